"""The records as they lie in files, with the mess that was made of them."""

from collections.abc import Callable, Mapping, Sequence
from random import Random

from synth.changes import Changes
from synth.composing.chain import Chain
from synth.composing.levels import Level
from synth.composing.parts.base import Outcome
from synth.composing.parts.mess import Mess, Planting, Site
from synth.composing.picking import Unfit
from synth.composing.tables import PATH, Register, Row, Rows, grouped
from synth.composing.worlds.formats import FORMATS, delimited
from synth.composing.worlds.world import BODY, Facts
from synth.tree import Tree, name_of, parents

_PLANTING_TRIES = 4


def make_mess(
    chain: Chain,
    scope: Rows,
    outcome_from: Callable[[Rows], Outcome],
    level: Level,
    messes: Sequence[type[Mess]],
    rng: Random,
) -> tuple[list[Planting], dict[str, Outcome]]:
    """Plantings whose rules all change the answer, and those wrong answers. No record is spoiled twice."""
    facts, key = chain.facts, chain.facts.world.key
    free = {row[key]: row for row in facts.table.rows}
    # Records outside the scope are spoiled too, or the mess would show which ones matter.
    outside = level.victims * (len(free) - len(scope)) // len(scope) // 2
    pools = [
        (chain.counted, (level.victims + 1) // 2),
        (scope, level.victims),
        (facts.table.rows, level.victims + outside),
    ]

    def victims() -> Rows:
        chosen: dict[str, Row] = {}
        for pool, total in pools:
            names = [row[key] for row in pool if row[key] in free and row[key] not in chosen]
            chosen |= {name: free[name] for name in rng.sample(names, min(total - len(chosen), len(names)))}
        return list(chosen.values())

    wanted, plantings, wrong = rng.choice(level.messes), list[Planting](), dict[str, Outcome]()
    for mess in rng.sample(messes, len(messes)):
        for _ in range(_PLANTING_TRIES * (len(plantings) < wanted)):
            site = Site(facts, victims(), chain.used, chain.delivery.touches_records, rng)
            try:
                planting = mess.plant(site)
            except Unfit:
                continue
            outcomes = {
                f"{mess.key}: {name}": outcome_from(rows) for name, rows in planting.misreadings.items()
            }
            if chain.answer not in outcomes.values():
                plantings.append(planting)
                wrong |= outcomes
                for row in site.victims:
                    del free[row[key]]
                break
    return plantings, wrong


class Archive:
    def __init__(self, facts: Facts, plantings: Sequence[Planting]) -> None:
        self._key = facts.world.key
        defaults = {name: value for planting in plantings for name, value in planting.defaults.items()}
        changed = {name: fields for planting in plantings for name, fields in planting.changed.items()}
        entries = [{**defaults, **row, **changed.get(row[self._key], {})} for row in facts.table.rows]
        entries += [{**defaults, **entry} for planting in plantings for entry in planting.added]
        self._fields = [*facts.table.columns, *defaults]
        self.entries: Mapping[str, Rows] = grouped(sorted(entries, key=lambda row: row[self._key]), PATH)

    def files(self) -> dict[str, str]:
        return {path: self._text(path, entries) for path, entries in self.entries.items()}

    def changes(self, outcome: Outcome, state: Tree) -> Changes:
        """The outcome as steps on the files."""
        writes = dict(outcome.writes)
        for path in dict.fromkeys(path for path, _ in outcome.edits):
            edits = {name: dict([edit]) for (where, name), edit in outcome.edits.items() if where == path}
            writes[path] = self._text(
                path, [entry | edits.get(entry[self._key], {}) for entry in self.entries[path]]
            )
        folders = {folder for path in [*outcome.moves.values(), *writes] for folder in parents(path)}
        return Changes(sorted(folders - state.folders), outcome.moves, writes)

    def _text(self, path: str, entries: Rows) -> str:
        fields = [{name: entry[name] for name in self._fields} for entry in entries]
        return FORMATS[name_of(path).split(".")[1]].write(fields, entries[0][BODY])


def register_path(name: str) -> str:
    return f"reference/{name}.csv"


def register_text(register: Register) -> str:
    return delimited(
        [list(register.columns), *([row[name] for name in register.columns] for row in register.rows)]
    )
