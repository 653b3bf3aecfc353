"""Steps that put the rows in order of a number, and then cut, number or share them out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import groups
from synth.composing.parts.base import AddColumn, Step, listed, mistake, quoted
from synth.composing.picking import Picker, require
from synth.composing.tables import Registers, Rows, Table, grouped
from synth.composing.worlds.world import Facts


@dataclass(frozen=True)
class Ranking:
    """An order by `column`, highest first. `ties` is 1 or -1 if ties go by `by_key` up or down, else 0."""

    column: str
    by_key: str
    ties: int

    def ranked(self, rows: Rows) -> Rows:
        by_key = sorted(rows, key=lambda row: row[self.by_key], reverse=self.ties < 0)
        return sorted(by_key, key=lambda row: -row[self.column])

    def tie_rule(self) -> str:
        direction = "first" if self.ties > 0 else "last"
        rule = f" Of two that are equal, the one whose `{self.by_key}` sorts {direction} comes first."
        return rule if self.ties else ""

    def other_ties(self) -> dict[str, Self]:
        return {"ties the other way": replace(self, ties=-self.ties)} if self.ties else {}

    def order_by(self) -> str:
        return f'ORDER BY {self.column} DESC, {self.by_key} COLLATE "C"{" DESC" * (self.ties < 0)}'


def draw_ties(pick: Picker, tied: bool) -> int:
    """A rule for ties is stated only where there is a tie to break."""
    return pick.one([1, 1, -1]) if tied else 0


def has_ties(rows: Rows, column: str) -> bool:
    return len(grouped(rows, column)) < len(rows)


def _tied_at(rows: Rows, column: str, count: int) -> bool:
    values = sorted((row[column] for row in rows), reverse=True)
    return count < len(values) and bool(values[count - 1] == values[count])


class _Rank(Ranking, Step):
    stage = "rank"
    verifier: ClassVar[ModuleType] = groups

    def by_their_key(self, rows: Rows) -> Rows:
        return sorted(rows, key=lambda row: row[self.by_key])

    def working(self, table: Table, registers: Registers) -> str:
        order = ", ".join(f"{row[self.by_key]} ({row[self.column]})" for row in self.ranked(table.rows))
        return f"By `{self.column}` the order is {order}."

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, **self.other_ties()}


@dataclass(frozen=True)
class Highest(_Rank):
    count: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column, rows = pick.column("number"), pick.table.rows
        count = min(max(2, int(len(rows) * pick.rng.uniform(0.35, 0.7))), 20)
        return cls(column, pick.table.key, draw_ties(pick, _tied_at(rows, column, count)), count)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Keep the {self.count} {table.nouns} with the highest `{self.column}`.{self.tie_rule()}",
            f"Rank the {table.nouns} by `{self.column}`, highest first, and keep the first {self.count}."
            f"{self.tie_rule()}",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return self.by_their_key(self.ranked(rows)[: self.count])

    def slips(self) -> Mapping[str, Step]:
        return {"one too many": replace(self, count=self.count + 1)}

    def sql(self, source: str) -> str:
        return f"SELECT * FROM {source} {self.order_by()} LIMIT {self.count}"


@dataclass(frozen=True)
class HighestOfEach(_Rank):
    within: str
    count: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column, within = pick.column("number"), pick.shared_column()
        runs = grouped(pick.table.rows, within).values()
        count = max(1, min(3, len(pick.table.rows) // len(runs) - 1))
        ties = draw_ties(pick, any(_tied_at(run, column, count) for run in runs))
        return cls(column, pick.table.key, ties, within, count)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        kept = f"up to {self.count} {table.nouns}, those" if self.count > 1 else f"only the {table.noun}"
        return (f"For each `{self.within}`, keep {kept} with the highest `{self.column}`.{self.tie_rule()}",)

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        runs = grouped(self.ranked(rows), self.within).values()
        return self.by_their_key([row for run in runs for row in run[: self.count]])

    def sql(self, source: str) -> str:
        place = f"row_number() OVER (PARTITION BY {self.within} {self.order_by()}) AS place_in_group"
        return f"SELECT * FROM (SELECT *, {place} FROM {source}) t WHERE place_in_group <= {self.count}"


@dataclass(frozen=True)
class FillBudget(_Rank):
    budget: int
    stops: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column, rows = pick.column("number"), pick.table.rows
        values = sorted((row[column] for row in rows), reverse=True)
        require(values[-1] > 0)
        taken = max(1, min(len(rows) // 3, 12))
        budget = list(accumulate(values))[taken - 1] + pick.cut(column, 0.1, 0.4)
        untied = [cls(column, pick.table.key, ties, budget).apply(rows, {}) for ties in (1, -1)]
        return cls(column, pick.table.key, draw_ties(pick, untied[0] != untied[1]), budget)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Go through the {table.nouns} from the highest `{self.column}` to the lowest.{self.tie_rule()} "
            f"Keep each one that leaves the sum of the kept ones' `{self.column}` at {self.budget} or less; "
            "drop one that would not, and carry on to the end.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        left, kept = self.budget, []
        for row in self.ranked(rows):
            if row[self.column] <= left:
                left -= row[self.column]
                kept.append(row)
            elif self.stops:
                break
        return self.by_their_key(kept)

    def misreadings(self) -> Mapping[str, Step | None]:
        return {**super().misreadings(), "stopped at the first too large": replace(self, stops=True)}

    def working(self, table: Table, registers: Registers) -> str:
        sums = accumulate(row[self.column] for row in self.ranked(self.apply(table.rows, registers)))
        order = super().working(table, registers)
        return f"{order} Those that fit bring the sum to {', '.join(map(str, sums))}."


@dataclass(frozen=True)
class DealOut(_Rank):
    name: str
    hands: tuple[str, ...]

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.column("number")
        require(5 < len(pick.table.rows) < 40)
        hands = tuple(pick.rng.sample(["ana", "ben", "chloe", "dev", "emil", "farah"], 3))
        return cls(
            column, pick.table.key, draw_ties(pick, has_ties(pick.table.rows, column)), "reviewer", hands
        )

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Rank the {table.nouns} by `{self.column}`, highest first.{self.tie_rule()} Down that list, "
            f"give each a `{self.name}` in turn: {listed(self.hands, 'then')}, and round again.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        dealt = enumerate(self.ranked(rows))
        return self.by_their_key(
            [{**row, self.name: self.hands[turn % len(self.hands)]} for turn, row in dealt]
        )

    def shape(self, table: Table) -> Table:
        return table.with_column(self.name, "category")

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"dealt in another order": replace(self, hands=self.hands[::-1]), **self.other_ties()}

    def sql(self, source: str) -> str:
        turn = f"1 + (row_number() OVER ({self.order_by()}) - 1) % {len(self.hands)}"
        return f"SELECT *, (ARRAY[{quoted(*self.hands)}])[{turn}] AS {self.name} FROM {source}"


@dataclass(frozen=True)
class CountAhead(AddColumn):
    stage = "rank"
    verifier: ClassVar[ModuleType] = groups
    column: str
    sign: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        require(len(pick.table.rows) < 25)
        column, sign = pick.column("number"), pick.one([1, 1, -1])
        return cls("beaten_by" if sign > 0 else "ahead_of", column, sign)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Each {table.noun}'s `{self.name}` is the number of {table.nouns} left at this point "
            f"that have a {'higher' if self.sign > 0 else 'lower'} `{self.column}`.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        values = sorted((row[self.column] for row in rows), reverse=self.sign > 0)
        return [{**row, self.name: values.index(row[self.column])} for row in rows]

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"ranked the other way": replace(self, sign=-self.sign)}

    def sql(self, source: str) -> str:
        order = self.column + " DESC" * (self.sign > 0)
        return f"SELECT *, rank() OVER (ORDER BY {order}) - 1 AS {self.name} FROM {source}"


PARTS = (Highest, HighestOfEach, FillBudget, DealOut, CountAhead)
