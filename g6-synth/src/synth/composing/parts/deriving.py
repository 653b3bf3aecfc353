"""Steps that work a new column out from those that are there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import columns
from synth.composing.parts.base import AddColumn, Derive, Step, listed, mistake, quoted
from synth.composing.picking import Picker, require
from synth.composing.tables import Registers, Row, Rows, Table, grouped, tags_of
from synth.composing.worlds.world import Facts

_NO_CAP = 10**9
# Longer sums and counts than these would test arithmetic, and little else.
_LONGEST_SUM = 30
_LONGEST_RUN = 20


class _Derive(Derive):
    verifier: ClassVar[ModuleType] = columns


def _days_from(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days


@dataclass(frozen=True)
class Multiply(_Derive):
    factors: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        world = pick.facts.world
        small = pick.named("weight" if "weight" in pick.table.columns else world.count)
        return cls("score", (pick.column("number"), small))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        first, second = self.factors
        return (
            f"Each {table.noun}'s `{self.name}` is its `{first}` times its `{second}`.",
            f"Multiply `{first}` by `{second}` to get each {table.noun}'s `{self.name}`.",
        )

    def value(self, row: Row) -> object:
        return row[self.factors[0]] * (row[self.factors[1]] if self.factors[1:] else 1)

    def expression(self) -> str:
        return " * ".join(self.factors)

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"not multiplied": replace(self, factors=self.factors[:1])}


@dataclass(frozen=True)
class Excess(_Derive):
    column: str
    allowance: int
    floor: int = mistake(0)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        return cls("excess", column, pick.cut(column, 0.25, 0.5))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is its `{self.column}` minus {self.allowance}, or "
            f"{self.floor} if that would be negative.",
        )

    def value(self, row: Row) -> object:
        return max(row[self.column] - self.allowance, self.floor)

    def expression(self) -> str:
        return f"greatest({self.column} - {self.allowance}, {self.floor})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {
            "nothing taken off": replace(self, allowance=0),
            "negatives kept": replace(self, floor=-_NO_CAP),
        }


@dataclass(frozen=True)
class Capped(_Derive):
    column: str
    cap: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        return cls(f"capped_{column}", column, pick.cut(column, 0.55, 0.8))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (f"Each {table.noun}'s `{self.name}` is its `{self.column}`, but no more than {self.cap}.",)

    def value(self, row: Row) -> object:
        return min(row[self.column], self.cap)

    def expression(self) -> str:
        return f"least({self.column}, {self.cap})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"no cap": replace(self, cap=_NO_CAP)}


@dataclass(frozen=True)
class DoubledFor(_Derive):
    column: str
    category: str
    values: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column, category = pick.column("number"), pick.column("category")
        return cls(f"adjusted_{column}", column, category, pick.values(category, 0.35))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is twice its `{self.column}` if its `{self.category}` is "
            f"{listed(self.values)}, and otherwise just its `{self.column}`.",
        )

    def value(self, row: Row) -> object:
        return row[self.column] * (2 if row[self.category] in self.values else 1)

    def expression(self) -> str:
        return f"{self.column} * CASE WHEN {self.category} IN ({quoted(*self.values)}) THEN 2 ELSE 1 END"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"nothing doubled": replace(self, values=("",))}


@dataclass(frozen=True)
class DaysOpen(_Derive):
    end: str
    if_empty: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        return cls("days_open", pick.column("end"), pick.one([30, 40, 45, 60]))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the number of days from its `date` to its `{self.end}` "
            f"(the next day is 1), or {self.if_empty} if `{self.end}` is empty.",
        )

    def value(self, row: Row) -> object:
        return _days_from(row["date"], row[self.end]) if row[self.end] else self.if_empty

    def expression(self) -> str:
        return f"coalesce({self.end} - date, {self.if_empty})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"empty taken for 0": replace(self, if_empty=0), "no days counted": replace(self, end="date")}


@dataclass(frozen=True)
class Band(_Derive):
    kind = "category"
    column: str
    bounds: tuple[int, int]
    labels: tuple[str, str, str]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        low, high = pick.cut(column, 0.25, 0.4), pick.cut(column, 0.6, 0.8)
        require(low < high)
        labels = pick.one(
            [("small", "medium", "large"), ("green", "yellow", "red"), ("minor", "mid", "major")]
        )
        return cls("band", column, (low, high), labels)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        (low, high), (bottom, middle, top) = self.bounds, self.labels
        return (
            f"Each {table.noun}'s `{self.name}` is `{bottom}` if its `{self.column}` is less than {low}, "
            f"`{top}` if it is {high} or more, and otherwise `{middle}`.",
        )

    def value(self, row: Row) -> object:
        return self.labels[sum(row[self.column] >= bound for bound in self.bounds)]

    def expression(self) -> str:
        low, high = self.bounds
        number = f"1 + ({self.column} >= {low})::int + ({self.column} >= {high})::int"
        return f"(ARRAY[{quoted(*self.labels)}])[{number}]"

    def misreadings(self) -> Mapping[str, Step | None]:
        low, high = self.bounds
        return {
            "no bottom band": replace(self, bounds=(-_NO_CAP, high)),
            "no top band": replace(self, bounds=(low, _NO_CAP)),
        }

    def slips(self) -> Mapping[str, Step]:
        return {"bounds in the band below": replace(self, bounds=(self.bounds[0] + 1, self.bounds[1] + 1))}


@dataclass(frozen=True)
class Period(_Derive):
    kind = "category"
    first_day: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        return cls("period", pick.one([10, 15, 20, 25]))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the month of its `date`, written `YYYY-MM`, except that "
            f"a date before day {self.first_day} of a month belongs to the month before.",
        )

    def value(self, row: Row) -> object:
        year, month, day = map(int, row["date"].split("-"))
        year, month = divmod(year * 12 + month - 1 - (day < self.first_day), 12)
        return f"{year}-{month + 1:02d}"

    def expression(self) -> str:
        return f"to_char(date - {self.first_day - 1}, 'YYYY-MM')"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"calendar months": replace(self, first_day=1)}


@dataclass(frozen=True)
class TagPoints(_Derive):
    column: str
    points: tuple[tuple[str, int], ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        tags = sorted(pick.rng.sample(pick.facts.world.tags, 3))
        points = zip(tags, pick.rng.sample(range(1, 9), 3), strict=True)
        return cls("points", pick.column("tags"), tuple(points))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        scale = ", ".join(f"{points} for `{tag}`" for tag, points in self.points)
        return (f"Each {table.noun}'s `{self.name}` are the sum over its `{self.column}`: {scale}, else 0.",)

    def value(self, row: Row) -> object:
        tags = tags_of(row, self.column)
        return sum(points for tag, points in self.points if tag in tags)

    def expression(self) -> str:
        tags = f"string_to_array({self.column}, ';')"
        return " + ".join(f"{points} * ({quoted(tag)} = ANY ({tags}))::int" for tag, points in self.points)

    def misreadings(self) -> Mapping[str, Step | None]:
        return {
            f"no points for tag {number}": replace(self, points=tuple(p for p in self.points if p != lost))
            for number, lost in enumerate(self.points, 1)
        }


@dataclass(frozen=True)
class _Sequence(AddColumn):
    """Works along the rows that share a value of `within`, or along all if that is empty."""

    stage = "derive"
    compares_rows = True
    verifier: ClassVar[ModuleType] = columns
    within: str
    order: str

    def runs(self, rows: Rows) -> list[Rows]:
        return list(grouped(rows, self.within).values()) if self.within else [rows]

    def in_order(self, rows: Rows) -> Rows:
        return sorted(rows, key=lambda row: row[self.order])

    def window(self) -> str:
        return f"OVER ({self.within and f'PARTITION BY {self.within} '}ORDER BY {self.order})"

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"all rows taken together": replace(self, within="")}


@dataclass(frozen=True)
class RunningTotal(_Sequence):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.records_only()
        require(len(pick.table.rows) <= _LONGEST_SUM)
        column = pick.column("number")
        return cls(f"running_{column}", pick.shared_column(), pick.table.key, column)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the sum of `{self.column}` over itself and the "
            f"{table.nouns} left at this point that have the same `{self.within}` and a lower "
            f"`{self.order}`.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        result = []
        for run in self.runs(rows):
            total = 0
            for row in run:
                total += row[self.column]
                result.append({**row, self.name: total})
        return self.in_order(result)

    def sql(self, source: str) -> str:
        return f"SELECT *, sum({self.column}) {self.window()} AS {self.name} FROM {source}"


@dataclass(frozen=True)
class DaysSinceLast(_Sequence):
    if_first: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        return cls("gap", pick.shared_column(), pick.table.key, pick.one([14, 21, 30]))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Put the {table.nouns} that are left in ascending order of `{self.order}`. Each one's "
            f"`{self.name}` is the number of days by which its `date` is after that of the previous one with "
            f"the same `{self.within}`, or {self.if_first} if there is none.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return self.in_order(
            [
                {
                    **row,
                    self.name: _days_from(run[index - 1]["date"], row["date"]) if index else self.if_first,
                }
                for run in self.runs(rows)
                for index, row in enumerate(run)
            ]
        )

    def misreadings(self) -> Mapping[str, Step | None]:
        return {**super().misreadings(), "the first given 0": replace(self, if_first=0)}

    def sql(self, source: str) -> str:
        gap = f"coalesce(date - lag(date) {self.window()}, {self.if_first})"
        return f"SELECT *, {gap} AS {self.name} FROM {source}"


@dataclass(frozen=True)
class Backlog(_Sequence):
    end: str
    empty_is_open: bool = mistake(True)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        within = pick.shared_column()
        require(len(pick.table.rows) <= len(pick.table.values(within)) * _LONGEST_RUN)
        return cls("backlog", within, pick.table.key, pick.column("end"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the number of {table.nouns} left at this point that have "
            f"the same `{self.within}` and a lower `{self.order}`, and were still open on its `date`: their "
            f"`{self.end}` is later than that day, or empty.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        result = []
        for run in self.runs(rows):
            ends: list[str] = []
            for row in run:
                ends = [end for end in ends if end > row["date"]]
                result.append({**row, self.name: len(ends)})
                ends.append(row[self.end] or ("9999-12-31" if self.empty_is_open else ""))
        return self.in_order(result)

    def misreadings(self) -> Mapping[str, Step | None]:
        return {**super().misreadings(), "empty taken for closed": replace(self, empty_is_open=False)}

    def sql(self, source: str) -> str:
        same = f"o.{self.within} = t.{self.within}" if self.within else "true"
        still_open = f"coalesce(o.{self.end} > t.date, {self.empty_is_open})"
        others = f"{source} o WHERE {same} AND o.{self.order} < t.{self.order} AND {still_open}"
        return f"SELECT *, (SELECT count(*) FROM {others}) AS {self.name} FROM {source} t"


PARTS = (
    *(Multiply, Excess, Capped, DoubledFor, DaysOpen, Band, Period, TagPoints),
    *(RunningTotal, DaysSinceLast, Backlog),
)
