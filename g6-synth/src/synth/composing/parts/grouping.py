"""Steps that turn records into groups, and groups back into records."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import groups
from synth.composing.parts.base import Step, listed, mistake, quoted
from synth.composing.picking import Picker, require
from synth.composing.tables import MEMBERS, Registers, Rows, Table, grouped
from synth.composing.worlds.world import Facts


@dataclass(frozen=True)
class _Group(Step):
    stage = "group"
    verifier: ClassVar[ModuleType] = groups
    by: str
    name: str

    @staticmethod
    def grouping_column(pick: Picker) -> str:
        pick.records_only()
        by = pick.shared_column()
        require(len(pick.table.values(by)) > 2)
        return by

    @abstractmethod
    def meaning(self, table: Table) -> str:
        """What the new column is, as a noun phrase."""

    @abstractmethod
    def measure(self, members: Rows) -> int: ...

    @abstractmethod
    def aggregate(self) -> str:
        """`measure` in SQL."""

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Group the {table.nouns} that are left by `{self.by}`. A group's `{self.name}` is "
            f"{self.meaning(table)}.",
            f"Make one group for each `{self.by}` that still has {table.nouns}, whose `{self.name}` is "
            f"{self.meaning(table)}.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return [
            {self.by: value, self.name: self.measure(members), MEMBERS: members}
            for value, members in sorted(grouped(rows, self.by).items())
        ]

    def shape(self, table: Table) -> Table:
        columns = {self.by: table.columns[self.by], self.name: "number"}
        return Table([], columns, self.by, "group", (self.name,), ungrouped=table)

    def sql(self, source: str) -> str:
        return f"SELECT {self.by}, {self.aggregate()} AS {self.name} FROM {source} GROUP BY {self.by}"


@dataclass(frozen=True)
class GroupCount(_Group):
    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(cls.grouping_column(pick), "entries")

    def meaning(self, table: Table) -> str:
        return f"the number of its {table.nouns}"

    def measure(self, members: Rows) -> int:
        return len(members)

    def aggregate(self) -> str:
        return "count(*)"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"each group counted once": GroupDistinct(self.by, self.name, self.by)}


@dataclass(frozen=True)
class GroupTotal(_Group):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(cls.grouping_column(pick), "total", pick.column("number"))

    def meaning(self, table: Table) -> str:
        return f"the sum of `{self.column}` over its {table.nouns}"

    def measure(self, members: Rows) -> int:
        return sum(row[self.column] for row in members)

    def aggregate(self) -> str:
        return f"sum({self.column})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"counted, not added": GroupCount(self.by, self.name)}


@dataclass(frozen=True)
class GroupSpread(_Group):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(cls.grouping_column(pick), "spread", pick.column("number"))

    def meaning(self, table: Table) -> str:
        return f"the highest `{self.column}` among its {table.nouns} minus the lowest"

    def measure(self, members: Rows) -> int:
        values: list[int] = [row[self.column] for row in members]
        return max(values) - min(values)

    def aggregate(self) -> str:
        return f"max({self.column}) - min({self.column})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"added up instead": GroupTotal(self.by, self.name, self.column)}


@dataclass(frozen=True)
class GroupDistinct(_Group):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(cls.grouping_column(pick), "variety", pick.column("category", "party"))

    def meaning(self, table: Table) -> str:
        return f"the number of different values of `{self.column}` among its {table.nouns}"

    def measure(self, members: Rows) -> int:
        return len(grouped(members, self.column))

    def aggregate(self) -> str:
        return f"count(DISTINCT {self.column})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"repeats counted": GroupCount(self.by, self.name)}


@dataclass(frozen=True)
class GroupBalance(_Group):
    column: str
    category: str
    negative: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        by, column, category = cls.grouping_column(pick), pick.column("number"), pick.column("category")
        return cls(by, "balance", column, category, pick.values(category, 0.3))

    def meaning(self, table: Table) -> str:
        return (
            f"the sum of `{self.column}` over its {table.nouns}, in which those whose `{self.category}` is "
            f"{listed(self.negative)} are subtracted instead of added"
        )

    def measure(self, members: Rows) -> int:
        return sum(row[self.column] * (-1 if row[self.category] in self.negative else 1) for row in members)

    def aggregate(self) -> str:
        sign = f"CASE WHEN {self.category} IN ({quoted(*self.negative)}) THEN -1 ELSE 1 END"
        return f"sum({self.column} * {sign})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"nothing subtracted": GroupTotal(self.by, self.name, self.column)}


@dataclass(frozen=True)
class BackToRecords(Step):
    stage = "group"
    verifier: ClassVar[ModuleType] = groups
    order: str
    at_most: int | None = mistake(None)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        table, records = pick.table, pick.table.ungrouped
        require(records and not table.unused and len(table.rows) < len(records.values(table.key)))
        return cls(pick.facts.world.key)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"From here on, work with all the {facts.world.records} in the groups that are left.",)

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        members = (member for row in rows for member in row[MEMBERS][: self.at_most])
        return sorted(members, key=lambda row: row[self.order])

    def shape(self, table: Table) -> Table:
        return table.ungrouped or table

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"one record a group": replace(self, at_most=1)}


PARTS = (GroupCount, GroupTotal, GroupSpread, GroupDistinct, GroupBalance, BackToRecords)
