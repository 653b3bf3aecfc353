from dataclasses import dataclass, replace

from g6.core import hookimpl
from outside_parts import pieces
from synth.composing import Select
from synth.composing.worlds.builtin import OFFICE


@dataclass(frozen=True)
class OddOnly(Select):
    verifier = pieces
    column: str

    @classmethod
    def draw(cls, pick):
        return cls(pick.named(pick.facts.world.count))

    def wordings(self, table, facts):
        return [f"Keep only the {table.nouns} whose `{self.column}` is odd."]

    def keeps(self, row):
        return row[self.column] % 2 == 1


@hookimpl
def g6_task_parts():
    return [OddOnly, replace(OFFICE, name="depot", noun="shipment", folder="shipments")]
