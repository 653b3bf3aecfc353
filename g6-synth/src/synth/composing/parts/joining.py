"""Steps that consult a register. Only a misreading leaves a row without a match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import columns
from synth.composing.parts.base import AddColumn, Step, mistake
from synth.composing.picking import Picker
from synth.composing.tables import Kind, Registers, Row, Rows, Table, grouped
from synth.composing.worlds.world import Facts


def _links_from(row: Row, key: str, link: str, entries: Mapping[str, Row]) -> list[str]:
    return [row[key], *(_links_from(entries[row[link]], key, link, entries) if row[link] else [])]


@dataclass(frozen=True)
class _Join(AddColumn):
    stage = "join"
    verifier: ClassVar[ModuleType] = columns
    reference: str
    on: str

    def registers(self) -> Sequence[str]:
        return (self.reference,)

    def entries(self, registers: Registers) -> dict[str, Row]:
        return {entry[self.on]: entry for entry in registers[self.reference].rows}


@dataclass(frozen=True)
class LookUpCategory(_Join):
    kind: ClassVar[Kind] = "category"
    first_for_all: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        choices = [
            (name, title, register.key)
            for title, register in pick.facts.registers.items()
            if title != world.records and "since" not in register.columns
            if register.key in pick.table.columns
            for name, kind in register.columns.items()
            if kind == cls.kind and name not in pick.table.columns
        ]
        name, title, on = pick.one([each for each in choices if each[2] in pick.table.unused] or choices)
        return cls(name, title, pick.named(on))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        place = facts.cite(self.reference)
        return (
            f"Give each {table.noun} the `{self.name}` that {place} lists for its `{self.on}`.",
            f"Look up each {table.noun}'s `{self.on}` in {place}, and take its `{self.name}` from there.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        entries = self.entries(registers)
        if self.first_for_all:
            entries = dict.fromkeys(entries, registers[self.reference].rows[0])
        return [
            {**row, self.name: entries[row[self.on]][self.name]} for row in rows if row[self.on] in entries
        ]

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"one entry for all": replace(self, first_for_all=True)}

    def sql(self, source: str) -> str:
        match = "ON r.id = 1" if self.first_for_all else f"USING ({self.on})"
        return f"SELECT t.*, r.{self.name} FROM {source} t JOIN {self.reference} r {match}"


class LookUpNumber(LookUpCategory):
    kind = "number"


@dataclass(frozen=True)
class LookUpAsOf(_Join):
    kind = "category"
    latest: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        pick.named("date")
        return cls(world.history[0], f"{world.party}_history", pick.named(world.party))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Give each {table.noun} the `{self.name}` that its `{self.on}` had on the {table.noun}'s "
            f"`date`. In {facts.cite(self.reference)}, an entry holds from its `since` day until that "
            f"{self.on}'s next entry begins.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        history = grouped(registers[self.reference].rows, self.on)

        def then(row: Row) -> object:
            begun = [entry for entry in history[row[self.on]] if self.latest or entry["since"] <= row["date"]]
            return begun[-1][self.name]

        return [{**row, self.name: then(row)} for row in rows if row[self.on] in history]

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"the latest entry taken": replace(self, latest=True)}

    def sql(self, source: str) -> str:
        begun = "" if self.latest else " AND r.since <= t.date"
        entries = f"SELECT r.{self.name} FROM {self.reference} r WHERE r.{self.on} = t.{self.on}{begun}"
        return f"SELECT t.*, ({entries} ORDER BY r.since DESC LIMIT 1) AS {self.name} FROM {source} t"


@dataclass(frozen=True)
class TopParent(_Join):
    kind = "party"
    hops: int = mistake(99)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        return cls(f"head_{world.party}", world.parties, pick.named(world.party))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Find each {table.noun}'s `{self.name}`: start at its `{self.on}` in "
            f"{facts.cite(self.reference)}, and follow `parent` until you reach one that has none, which may "
            "be the one you started at.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        entries = self.entries(registers)

        def head(code: str, hops: int) -> str:
            parent = entries[code]["parent"]
            return head(parent, hops - 1) if parent and hops else code

        return [{**row, self.name: head(row[self.on], self.hops)} for row in rows if row[self.on] in entries]

    def working(self, table: Table, registers: Registers) -> str:
        entries = self.entries(registers)
        lines = [_links_from(entries[code], self.on, "parent", entries) for code in table.values(self.on)]
        return f"Going up by `parent`: {'; '.join(' to '.join(line) for line in lines if line[1:])}."

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"parents ignored": replace(self, hops=0), "only one parent followed": replace(self, hops=1)}

    def sql(self, source: str) -> str:
        climb = (
            f"WITH RECURSIVE up AS (SELECT t.{self.on} AS code, 0 AS hops UNION ALL "
            f"SELECT r.parent, hops + 1 FROM up JOIN {self.reference} r ON r.{self.on} = code "
            f"WHERE r.parent IS NOT NULL AND hops < {self.hops}) "
            "SELECT code FROM up ORDER BY hops DESC LIMIT 1"
        )
        return f"SELECT t.*, ({climb}) AS {self.name} FROM {source} t"


@dataclass(frozen=True)
class FromOrigin(_Join):
    kind = "category"
    field: str
    leaves_table: bool = mistake(False)
    """Whether some link leads to a record that is no longer among the rows."""
    hops: int = mistake(99)
    only_those_left: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        pick.named("follows")
        field = pick.named(pick.one(list(world.categories)))
        gone = set(pick.table.values("follows")) - {"", *pick.table.values(world.key)}
        return cls(f"original_{field}", world.records, world.key, field, bool(gone))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        through = f", through {table.nouns} of any date and whether or not a step has dropped them,"
        return (
            f"Find each {table.noun}'s `{self.name}`: go back along `follows`{through * self.leaves_table} "
            f"to the {table.noun} that follows none, and take its `{self.field}`. One that follows none has "
            "its own.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        entries = {row[self.on]: row for row in rows} if self.only_those_left else self.entries(registers)

        def origin(row: Row, hops: int) -> Row:
            return origin(entries[row["follows"]], hops - 1) if row["follows"] in entries and hops else row

        return [{**row, self.name: origin(row, self.hops)[self.field]} for row in rows]

    def working(self, table: Table, registers: Registers) -> str:
        entries = self.entries(registers)
        lines = [_links_from(row, self.on, "follows", entries) for row in table.rows if row["follows"]]
        return f"Going back by `follows`: {'; '.join(map(' to '.join, lines))}."

    def misreadings(self) -> Mapping[str, Step | None]:
        beyond = (
            {"only those left followed": replace(self, only_those_left=True)} if self.leaves_table else {}
        )
        return {
            "links ignored": replace(self, hops=0),
            "only one link followed": replace(self, hops=1),
            **beyond,
        }


@dataclass(frozen=True)
class WithinLimit(Step):
    stage = "select"
    verifier: ClassVar[ModuleType] = columns
    column: str
    limit: str
    reference: str
    on: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        return cls(pick.named(world.measure.name), world.party_limit, world.parties, pick.named(world.party))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Leave out the {table.nouns} whose `{self.column}` is greater than the `{self.limit}` of their "
            f"`{self.on}` in {facts.cite(self.reference)}.",
        )

    def registers(self) -> Sequence[str]:
        return (self.reference,)

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        limits = {entry[self.on]: entry[self.limit] for entry in registers[self.reference].rows}
        return [row for row in rows if row[self.column] <= limits.get(row[self.on], -1)]

    def working(self, table: Table, registers: Registers) -> str:
        present = table.values(self.on)
        entries = [entry for entry in registers[self.reference].rows if entry[self.on] in present]
        return f"The limits are: {', '.join(f'{entry[self.on]} {entry[self.limit]}' for entry in entries)}."

    def sql(self, source: str) -> str:
        joined = f"{source} t JOIN {self.reference} r USING ({self.on})"
        return f"SELECT t.* FROM {joined} WHERE t.{self.column} <= r.{self.limit}"


PARTS = (WithinLimit, LookUpCategory, LookUpNumber, LookUpAsOf, TopParent, FromOrigin)
