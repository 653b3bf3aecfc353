from dataclasses import dataclass, replace

from g6.core import hookimpl
from outside_parts import pieces
from synth.composing import Delivery, Mess, Outcome, Planting, Select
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


@dataclass(frozen=True)
class FlaggedVoid(Mess):
    verifier = pieces

    @classmethod
    def plant(cls, site):
        void = [site.lookalike(row) | {"void": "yes"} for row in site.victims]
        cases = {row[site.facts.world.key]: row[site.facts.world.key] for row in void}
        misreadings = {"ignored": site.misread(added=void)}
        return Planting(cls(), misreadings, "Void: {}.", cases, added=void, defaults={"void": "no"})

    def wordings(self, table, facts):
        return [f"The {table.nouns} whose `void` is `yes` don't count."]


@dataclass(frozen=True)
class WriteSum(Delivery):
    verifier = pieces
    column: str

    @classmethod
    def draw(cls, pick):
        return cls(pick.column("number"))

    def wordings(self, table, facts):
        return [f"Write the sum of `{self.column}` over the {table.nouns} that are left to `sum.txt`."]

    def outcome(self, rows):
        return Outcome(writes={"sum.txt": f"{sum(row[self.column] for row in rows)}\n"})


@hookimpl
def g6_task_parts():
    return [
        OddOnly,
        FlaggedVoid,
        WriteSum,
        replace(OFFICE, name="depot", noun="shipment", folder="shipments"),
    ]
