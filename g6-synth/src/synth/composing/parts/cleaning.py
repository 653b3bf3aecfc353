"""The mess of real folders: drafts, backups, revisions, other units and the like."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from types import ModuleType
from typing import ClassVar

from synth.composing.checking import repairs
from synth.composing.parts.base import mistake
from synth.composing.parts.mess import Mess, Planting, Site
from synth.composing.picking import require
from synth.composing.tables import PATH, Kind, Register, Row, Rows, Table
from synth.composing.worlds.world import Facts, party_code
from synth.tree import folder_of, name_of

_LATE_REVISION_DAYS = range(30, 200)


class _Mess(Mess):
    verifier: ClassVar[ModuleType] = repairs


def _uncounted(mess: Mess, site: Site, entries: Rows, finding: str) -> Planting:
    names = [entry[site.facts.world.key] for entry in entries]
    cases = {name: name for name in names}
    return Planting(mess, {"ignored": site.misread(added=entries)}, finding, cases, added=entries)


@dataclass(frozen=True)
class Drafts(_Mess):
    folder: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        mess = cls(site.rng.choice(["drafts", "unsent", "scratch"]))
        twins = list(map(site.lookalike, site.victims))
        entries = [{**t, PATH: f"{folder_of(t[PATH])}/{mess.folder}/{name_of(t[PATH])}"} for t in twins]
        return _uncounted(mess, site, entries, f"In `{mess.folder}` folders, and so not counted: {{}}.")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Nothing in a folder named `{self.folder}` counts.",)


@dataclass(frozen=True)
class Backups(_Mess):
    suffix: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        mess = cls(site.rng.choice([".bak", ".old", ".orig"]))
        entries = [{**twin, PATH: twin[PATH] + mess.suffix} for twin in map(site.lookalike, site.victims)]
        return _uncounted(mess, site, entries, f"Only in `{mess.suffix}` files, and so not counted: {{}}.")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"A file whose name ends in `{self.suffix}` is a leftover, and nothing in it counts.",)


@dataclass(frozen=True)
class Cancellations(_Mess):
    reference: str
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key, entries = site.facts.world.key, list(map(site.lookalike, site.victims))
        reasons = ["entered in error", "withdrawn", "test entry", "raised twice"]
        rows = [{key: name, "reason": site.rng.choice(reasons)} for name in sorted(e[key] for e in entries)]
        registers = {"cancelled": Register({key: "id", "reason": "text"}, rows)}
        finding = "Cancelled, and so not counted: {}."
        return replace(_uncounted(cls("cancelled", key), site, entries, finding), registers=registers)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"The {table.nouns} that are listed in {facts.cite(self.reference)} don't count.",)


@dataclass(frozen=True)
class Copies(_Mess):
    @classmethod
    def plant(cls, site: Site) -> Planting:
        require(not site.touches_records)
        entries = list(map(site.elsewhere, site.victims))
        return _uncounted(cls(), site, entries, "Filed twice, and counted once: {}.")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Some {table.nouns} were filed twice, with identical fields. Each counts once.",)


@dataclass(frozen=True)
class Revisions(_Mess):
    column: str
    late: bool = mistake(False)

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key = site.facts.world.key
        changed: dict[str, Row] = {row[key]: {"revision": site.rng.randint(2, 3)} for row in site.victims}
        # The oracle moves and edits a record where it was first filed, so there its last revision must stay.
        late = not site.touches_records
        if late:
            stale = [{**row, **site.altered(row)} for row in site.victims]
            for row in site.victims:
                changed[row[key]][PATH] = site.elsewhere(row, _LATE_REVISION_DAYS)[PATH]
        else:
            stale = [{**site.elsewhere(row), **site.altered(row)} for row in site.victims]
        misreadings = {
            "the first revision taken": site.misread({row[key]: row for row in stale}),
            "every revision counted": site.misread(added=stale),
        }
        cases = {name: f"{name} (revision {fields['revision']})" for name, fields in changed.items()}
        finding = "These have several revisions, and I use the highest: {}."
        mess = cls(key, late)
        return Planting(mess, misreadings, finding, cases, changed, stale, {"revision": 1}, filed_late=late)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Where entries share their `{self.column}` and differ in `revision`, the {table.noun} is the "
            "entry with the highest `revision`. Treat the others as if they were not there."
            + " A new revision may be filed in any later month."
            * self.late,
        )


@dataclass(frozen=True)
class Corrections(_Mess):
    reference: str
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key = site.facts.world.key
        upheld = {row[key]: (row, site.altered(row)) for row in site.victims[::2]}
        refused = {row[key]: site.altered(row) for row in site.victims[1::2]}
        rows = [
            {key: name, "field": column, "value": row[column], "decision": "upheld"}
            for name, (row, wrong) in upheld.items()
            for column in wrong
        ]
        cases = {row[key]: f"{row[key]} has `{row['field']}` {row['value']}" for row in rows}
        rows += [
            {key: name, "field": column, "value": value, "decision": site.rng.choice(["refused", "pending"])}
            for name, wrong in refused.items()
            for column, value in wrong.items()
        ]
        changed = {name: wrong for name, (_, wrong) in upheld.items()}
        columns: dict[str, Kind] = {key: "id", "field": "text", "value": "text", "decision": "category"}
        return Planting(
            cls("corrections", key),
            {"ignored": site.misread(changed), "all applied": site.misread(refused)},
            "By the corrections that were upheld, {}.",
            cases,
            changed,
            registers={"corrections": Register(columns, sorted(rows, key=lambda row: row[key]))},
        )

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"An entry of {facts.cite(self.reference)} whose `decision` is `upheld` gives the true `value` "
            f"of one `field` of one {table.noun}: use it in place of what the {table.noun}'s file says, "
            "without correcting the file. Other entries have no effect.",
        )


@dataclass(frozen=True)
class FormerCodes(_Mess):
    reference: str
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        world, column = site.facts.world, site.column("party")
        codes = sorted({row[column] for row in site.victims})
        numbers = site.rng.sample(range(60, 100), len(codes))
        surnames = ["Hart", "Moss", "Pike", "Reed", "Vale"]
        former = {
            c: party_code(world, site.rng.choice(surnames), n) for c, n in zip(codes, numbers, strict=True)
        }
        changed = {row[world.key]: {column: former[row[column]]} for row in site.victims}
        rows = [{"former": old, "current": code} for code, old in former.items()]
        cases = {row[world.key]: f"{row[world.key]} belongs to {row[column]}" for row in site.victims}
        return Planting(
            cls("former_codes", column),
            {"ignored": site.misread(changed)},
            "By the list of former codes, {}.",
            cases,
            changed,
            registers={"former_codes": Register({"former": "party", "current": "party"}, rows)},
        )

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Where `{self.column}` is one that {facts.cite(self.reference)} lists as `former`, use the "
            "`current` one instead.",
        )


@dataclass(frozen=True)
class LetterCase(_Mess):
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key, column = site.facts.world.key, site.column("category")
        spellings = [str.upper, str.title]
        changed = {row[key]: {column: site.rng.choice(spellings)(row[column])} for row in site.victims}
        cases = {row[key]: f"{row[key]} is `{row[column]}`" for row in site.victims}
        return Planting(cls(column), {"ignored": site.misread(changed)}, "In lower case, {}.", cases, changed)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"People type `{self.column}` in any letter case. Read it, and report it, in lower case.",)


@dataclass(frozen=True)
class Units(_Mess):
    column: str
    large_unit: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key, (column, _, unit, large_unit) = site.facts.world.key, site.facts.world.measure
        require(column in site.used)
        changed = {row[key]: {column: f"{Decimal(row[column]) / 1000} {large_unit}"} for row in site.victims}
        misread = site.misread({row[key]: {column: row[column] // 1000} for row in site.victims})
        cases = {row[key]: f"{row[key]} is {row[column]}" for row in site.victims}
        return Planting(cls(column, large_unit), {"ignored": misread}, f"In {unit}, {{}}.", cases, changed)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        unit = facts.world.measure.unit
        return (
            f"`{self.column}` is in {unit}, unless it is marked `{self.large_unit}`, which is 1000 {unit}. "
            f"Work in {unit}.",
        )


@dataclass(frozen=True)
class BlankMeansOne(_Mess):
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key, column = site.facts.world.key, site.facts.world.count
        ones = [row[key] for row in site.victims if row[column] == 1]
        require(ones and column in site.used)
        misread = site.misread({name: {column: 0} for name in ones})
        finding = f"`{column}` is empty, and so 1, for {{}}."
        changed = {name: {column: ""} for name in ones}
        return Planting(cls(column), {"ignored": misread}, finding, {name: name for name in ones}, changed)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"An empty `{self.column}` means 1.",)


PARTS = (
    Drafts,
    Backups,
    Cancellations,
    Copies,
    Revisions,
    Corrections,
    FormerCodes,
    LetterCase,
    Units,
    BlankMeansOne,
)
