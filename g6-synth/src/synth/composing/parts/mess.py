"""A mess: one way to spoil the records' files, and the rule that undoes it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from synth.composing.parts.base import Part
from synth.composing.picking import Unfit, require
from synth.composing.tables import FILED, PATH, Kind, Register, Row, Rows
from synth.composing.worlds.world import Facts, later
from synth.tree import name_of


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

    def elsewhere(self, row: Row, days: range = range(13)) -> Row:
        """The record in another file, filed one of these numbers of days after its date, and by today."""
        for _ in range(8):
            filed = min(later(row["date"], self.rng.choice(days)), self.facts.today)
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
    filed_late: bool = False
    """Whether an entry that counts may be in any later month's folder."""


class Mess(Part):
    """Its verifier piece is `key(entries, registers, **fields) -> entries`, on fields that are still text."""

    stage = "clean"

    @classmethod
    @abstractmethod
    def plant(cls, site: Site) -> Planting:
        """Raises `Unfit` if this mess can't matter here."""
