"""Steps that keep a row for how it stands to the others, so that they depend on all the steps before."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from types import ModuleType
from typing import ClassVar, Self

from synth.composing.checking import selections
from synth.composing.parts.base import Step, mistake
from synth.composing.picking import Picker, require
from synth.composing.tables import Registers, Row, Rows, Table, grouped
from synth.composing.worlds.world import Facts, later


def _counts(table: Table, column: str) -> str:
    counts = ", ".join(f"{value} {len(rows)}" for value, rows in sorted(grouped(table.rows, column).items()))
    return f"The counts by `{column}` are: {counts}."


def _without(rows: Rows, dropped: Rows) -> Rows:
    """By identity, since a misreading may leave two equal rows."""
    gone = set(map(id, dropped))
    return [row for row in rows if id(row) not in gone]


class _Compare(Step):
    stage = "select"
    compares_rows = True
    verifier: ClassVar[ModuleType] = selections


@dataclass(frozen=True)
class AboveMedian(_Compare):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("number"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Find the median `{self.column}` of the {table.nouns} that are left, and keep only those "
            "that are above it.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        values = sorted(row[self.column] for row in rows)
        return [row for row in rows if row[self.column] > values[(len(values) - 1) // 2]]

    def working(self, table: Table, registers: Registers) -> str:
        values = sorted(row[self.column] for row in table.rows)
        middle = " and ".join(map(str, values[(len(values) - 1) // 2 : len(values) // 2 + 1]))
        return f"Of the {len(values)} values of `{self.column}` in order, the middle is {middle}."

    def sql(self, source: str) -> str:
        median = f"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY {self.column}) FROM {source}"
        return f"SELECT * FROM {source} WHERE {self.column} > ({median})"


@dataclass(frozen=True)
class DropCommonest(_Compare):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.shared_column()
        sizes = sorted(map(len, grouped(pick.table.rows, column).values()))
        require(sizes[-1] > sizes[-2])
        return cls(column)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Find the `{self.column}` that is commonest among the {table.nouns} that are left, and drop "
            f"the {table.nouns} that have it.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        groups = grouped(rows, self.column)
        commonest = max(groups, key=lambda value: len(groups[value]), default=None)
        return [row for row in rows if row[self.column] != commonest]

    def working(self, table: Table, registers: Registers) -> str:
        return _counts(table, self.column)

    def sql(self, source: str) -> str:
        commonest = f"SELECT mode() WITHIN GROUP (ORDER BY {self.column}) FROM {source}"
        return f"SELECT * FROM {source} WHERE {self.column} <> ({commonest})"


@dataclass(frozen=True)
class SincePeak(_Compare):
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        column = pick.column("number")
        values = sorted(row[column] for row in pick.table.rows)
        require(values[-1] > values[-2])
        return cls(column)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Of the {table.nouns} that are left, find the one with the highest `{self.column}`. Drop "
            "those whose `date` is earlier than its `date`.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        peak = max(rows, key=lambda row: row[self.column], default={})
        return [row for row in rows if row["date"] >= peak["date"]]

    def working(self, table: Table, registers: Registers) -> str:
        peak = max(table.rows, key=lambda row: row[self.column])
        return f"The highest `{self.column}` is {peak[self.column]}, in {peak[table.key]} of {peak['date']}."

    def sql(self, source: str) -> str:
        peak = f"SELECT date FROM {source} ORDER BY {self.column} DESC LIMIT 1"
        return f"SELECT * FROM {source} WHERE date >= ({peak})"


@dataclass(frozen=True)
class Recurring(_Compare):
    column: str
    times: int

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        column = pick.shared_column()
        sizes = sorted({len(group) for group in grouped(pick.table.rows, column).values()})
        return cls(column, pick.one(sizes[1:3]))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Count the {table.nouns} that are left for each `{self.column}`, and keep only those whose "
            f"`{self.column}` has {self.times} or more.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        groups = grouped(rows, self.column)
        return [row for row in rows if len(groups[row[self.column]]) >= self.times]

    def slips(self) -> Mapping[str, Step]:
        return {"one more asked for": replace(self, times=self.times + 1)}

    def working(self, table: Table, registers: Registers) -> str:
        return _counts(table, self.column)

    def sql(self, source: str) -> str:
        often = f"SELECT {self.column} FROM {source} GROUP BY 1 HAVING count(*) >= {self.times}"
        return f"SELECT * FROM {source} WHERE {self.column} IN ({often})"


@dataclass(frozen=True)
class AllButFirst(_Compare):
    column: str
    order: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.records_only()
        return cls(pick.shared_column(), pick.table.key)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"For each `{self.column}`, drop the {table.noun} with the lowest `{self.order}` among those "
            "that are left.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        groups = grouped(rows, self.column)
        return [row for row in rows if row is not groups[row[self.column]][0]]

    def sql(self, source: str) -> str:
        firsts = f"SELECT min({self.order}) FROM {source} GROUP BY {self.column}"
        return f"SELECT * FROM {source} WHERE {self.order} NOT IN ({firsts})"


@dataclass(frozen=True)
class NotFollowed(_Compare):
    link: str
    target: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        return cls(pick.column("link"), pick.table.key)

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Look at `{self.link}` in all the {table.nouns} that are left at this point, and then drop "
            f"every {table.noun} that is named there.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        followers = grouped(rows, self.link)
        return [row for row in rows if row[self.target] not in followers]

    def working(self, table: Table, registers: Registers) -> str:
        return f"Their `{self.link}` name {', '.join(filter(None, table.values(self.link)))}."

    def sql(self, source: str) -> str:
        follower = f"SELECT FROM {source} other WHERE other.{self.link} = t.{self.target}"
        return f"SELECT * FROM {source} t WHERE NOT EXISTS ({follower})"


@dataclass(frozen=True)
class CoolingOff(_Compare):
    column: str
    order: str
    days: int
    dropped_count: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.named("date")
        return cls(pick.shared_column(), pick.table.key, pick.rng.randint(2, 7))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Go through the {table.nouns} that are left in ascending order of `{self.order}`. Drop one if "
            f"its `date` is fewer than {self.days} days after that of the last {table.noun} that this step "
            f"kept with the same `{self.column}`.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        free_from: dict[str, str] = {}
        kept = []
        for row in rows:
            if is_free := row["date"] >= free_from.get(row[self.column], ""):
                kept.append(row)
            if is_free or self.dropped_count:
                free_from[row[self.column]] = later(row["date"], self.days)
        return kept

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "counted from a dropped one": replace(self, dropped_count=True)}

    def working(self, table: Table, registers: Registers) -> str:
        kept, clashes = self.apply(table.rows, registers), []
        last: dict[str, str] = {}
        for row in table.rows:
            if row in kept:
                last[row[self.column]] = f"{row[table.key]} of {row['date']}"
            else:
                clashes.append(f"{row[table.key]} after {last[row[self.column]]}")
        return f"Too soon come {'; '.join(clashes)}."

    def slips(self) -> Mapping[str, Step]:
        return {"a day too long": replace(self, days=self.days + 1)}


@dataclass(frozen=True)
class DropRepeats(_Compare):
    within: str
    order: str
    column: str

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.records_only()
        return cls(pick.shared_column(), pick.table.key, pick.column("category"))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"For each `{self.within}`, list the {table.nouns} that are left in ascending order of "
            f"`{self.order}`. Drop each one that has the same `{self.column}` as the one just before it in "
            "that list.",
        )

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        repeats = [
            row
            for run in grouped(rows, self.within).values()
            for before, row in pairwise(run)
            if before[self.column] == row[self.column]
        ]
        return _without(rows, repeats)

    def sql(self, source: str) -> str:
        before = f"lag({self.column}) OVER (PARTITION BY {self.within} ORDER BY {self.order})"
        repeats = (
            f"SELECT {self.order} FROM (SELECT *, {before} AS was FROM {source}) t WHERE was = {self.column}"
        )
        return f"SELECT * FROM {source} WHERE {self.order} NOT IN ({repeats})"


@dataclass(frozen=True)
class PairOff(_Compare):
    within: str
    order: str
    column: str
    value: str
    earliest: bool = mistake(False)

    @classmethod
    def draw(cls, pick: Picker) -> Self:
        pick.records_only()
        within, column = pick.shared_column(), pick.column("category")
        return cls(within, pick.table.key, column, pick.value(column))

    def wordings(self, table: Table, facts: Facts) -> Sequence[str]:
        return (
            f"Go through the {table.nouns} that are left in ascending order of `{self.order}`. Pair each one "
            f"whose `{self.column}` is `{self.value}` with the nearest one before it, if any, that has the "
            f"same `{self.within}`, has another `{self.column}` and is not yet paired. Then drop all that "
            "are paired.",
        )

    def pairs(self, rows: Rows) -> Iterator[tuple[Row, Row]]:
        for run in grouped(rows, self.within).values():
            waiting: Rows = []
            for row in run:
                if row[self.column] != self.value:
                    waiting.append(row)
                elif waiting:
                    yield row, waiting.pop(0 if self.earliest else -1)

    def apply(self, rows: Rows, registers: Registers) -> Rows:
        return _without(rows, [row for pair in self.pairs(rows) for row in pair])

    def working(self, table: Table, registers: Registers) -> str:
        pairs = "; ".join(
            f"{row[self.order]} with {other[self.order]}" for row, other in self.pairs(table.rows)
        )
        return f"The pairs are {pairs}."

    def misreadings(self) -> Mapping[str, Step | None]:
        return {"left out": None, "paired with the earliest": replace(self, earliest=True)}


PARTS = (
    *(AboveMedian, DropCommonest, SincePeak, Recurring, AllButFirst, NotFollowed, CoolingOff),
    *(DropRepeats, PairOff),
)
