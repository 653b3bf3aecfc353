"""The mess of real folders. Each part spoils the files in one way, and states the rule that undoes it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from random import Random
from types import ModuleType
from typing import ClassVar

from synth.composing.checking import repairs
from synth.composing.parts.base import Part
from synth.composing.picking import Unfit, require
from synth.composing.tables import FILED, PATH, Kind, Register, Row, Rows, Table
from synth.composing.worlds.world import Facts, later, party_code
from synth.tree import folder_of, name_of


@dataclass(frozen=True)
class Site:
    """Where a mess may be made."""

    facts: Facts
    victims: Rows
    """Records that no other mess has touched. Some of them count towards the answer."""
    used: Sequence[str]
    """The columns that the chain reads."""
    touches_records: bool
    rng: Random

    def column(self, *kinds: Kind) -> str:
        """A column of the records that the chain reads."""
        names = [
            name for name, kind in self.facts.table.columns.items() if kind in kinds and name in self.used
        ]
        require(names)
        return self.rng.choice(names)

    def altered(self, row: Row) -> Row:
        """One field that matters, with a value that this record doesn't have."""
        name = self.column("category", "number", "party")
        other = self.rng.choice([value for value in self.facts.table.values(name) if value != row[name]])
        return {name: other}

    def lookalike(self, row: Row) -> Row:
        """A record that would fare much as this one does, under an id that no true record has."""
        world = self.facts.world
        number = int(row[world.key].removeprefix(world.id_prefix)) + 1
        twin = {**row, world.key: f"{world.id_prefix}{number}", "follows": ""}
        twin[world.measure.name] += world.measure.choices.step * self.rng.randint(1, 4)
        twin["subject"] = self.rng.choice(self.facts.table.rows)["subject"]
        return {**twin, PATH: world.path_for(twin, self.rng)}

    def elsewhere(self, row: Row) -> Row:
        """The record in another file, within the months in which it may be filed."""
        for _ in range(8):
            filed = later(row["date"], self.rng.randint(0, 12))
            path = self.facts.world.path_for({**row, FILED: filed}, self.rng)
            if name_of(path) != name_of(row[PATH]):
                return {**row, PATH: path, FILED: filed}
        raise Unfit

    def misread(self, changed: Mapping[str, Row] | None = None, added: Sequence[Row] = ()) -> Rows:
        """The true records, with these fields changed by id, and these entries added."""
        key, changed = self.facts.world.key, changed or {}
        rows = [{**row, **changed[row[key]]} if row[key] in changed else row for row in self.facts.table.rows]
        return sorted([*rows, *added], key=lambda row: row[key])


@dataclass(frozen=True)
class Planting:
    """How the files differ from the truth."""

    mess: "Mess"
    misreadings: Mapping[str, Rows]
    """For each rule that the wording states, the records as they are read without it."""
    finding: str
    """What a careful reader learns. `{}` stands for the cases that this reader has seen."""
    cases: Mapping[str, str]
    """For each record that is affected, its id and a few words about it."""
    changed: Mapping[str, Row] = field(default_factory=dict)
    """By id, fields that are written otherwise than they truly are."""
    added: Sequence[Row] = ()
    """Entries that don't count."""
    defaults: Row = field(default_factory=dict)
    """Fields that every entry gets."""
    registers: Mapping[str, Register] = field(default_factory=dict)


class Mess(Part):
    """Its verifier piece is `key(entries, registers, **fields) -> entries`, on fields that are still text."""

    stage = "clean"
    verifier: ClassVar[ModuleType] = repairs

    @classmethod
    @abstractmethod
    def plant(cls, site: Site) -> Planting:
        """Raises `Unfit` if this mess can't matter here."""


def _uncounted(mess: Mess, site: Site, entries: Rows, finding: str) -> Planting:
    names = [entry[site.facts.world.key] for entry in entries]
    cases = {name: name for name in names}
    return Planting(mess, {"ignored": site.misread(added=entries)}, finding, cases, added=entries)


@dataclass(frozen=True)
class Drafts(Mess):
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
class Backups(Mess):
    suffix: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        mess = cls(site.rng.choice([".bak", ".old", ".orig"]))
        entries = [{**twin, PATH: twin[PATH] + mess.suffix} for twin in map(site.lookalike, site.victims)]
        return _uncounted(mess, site, entries, f"Only in `{mess.suffix}` files, and so not counted: {{}}.")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"A file whose name ends in `{self.suffix}` is a leftover, and nothing in it counts.",)


@dataclass(frozen=True)
class Cancellations(Mess):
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
class Copies(Mess):
    @classmethod
    def plant(cls, site: Site) -> Planting:
        require(not site.touches_records)
        entries = list(map(site.elsewhere, site.victims))
        return _uncounted(cls(), site, entries, "Filed twice, and counted once: {}.")

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Some {table.nouns} were filed twice, with identical fields. Each counts once.",)


@dataclass(frozen=True)
class Revisions(Mess):
    column: str

    @classmethod
    def plant(cls, site: Site) -> Planting:
        key = site.facts.world.key
        changed = {row[key]: {"revision": site.rng.randint(2, 3)} for row in site.victims}
        stale = [{**site.elsewhere(row), **site.altered(row)} for row in site.victims]
        misreadings = {
            "the first revision taken": site.misread({row[key]: row for row in stale}),
            "every revision counted": site.misread(added=stale),
        }
        cases = {name: f"{name} (revision {fields['revision']})" for name, fields in changed.items()}
        finding = "These have several revisions, and I use the highest: {}."
        return Planting(cls(key), misreadings, finding, cases, changed, stale, defaults={"revision": 1})

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Where entries share their `{self.column}` and differ in `revision`, the {table.noun} is the "
            "entry with the highest `revision`. Treat the others as if they were not there.",
        )


@dataclass(frozen=True)
class Corrections(Mess):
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
class FormerCodes(Mess):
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
class LetterCase(Mess):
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
class Units(Mess):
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
class BlankMeansOne(Mess):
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
