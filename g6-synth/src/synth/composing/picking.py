"""What a part draws its arguments with."""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

from synth.composing.tables import Kind, Table
from synth.composing.worlds.world import Facts

T = TypeVar("T")


class Unfit(Exception):
    """The part does not fit here, so another is tried."""

    def __init__(self) -> None:
        super().__init__("the part does not fit this table")


def require(condition: object) -> None:
    if not condition:
        raise Unfit


class Picker:
    """Picks from `table`, and notes in `used` the columns that the step will read. Raises `Unfit`."""

    def __init__(self, facts: Facts, table: Table, rng: Random) -> None:
        self.facts = facts
        self.table = table
        self.rng = rng
        self.used: list[str] = []

    def one(self, choices: Sequence[T]) -> T:
        require(choices)
        return self.rng.choice(choices)

    def column(self, *kinds: Kind) -> str:
        """Another column of one of these kinds, whose values differ. One not yet read comes first."""
        table = self.table
        names = [name for name, kind in table.columns.items() if kind in kinds and name not in self.used]
        name = self.one([name for name in names if name in table.unused] or names)
        require(any(row[name] != table.rows[0][name] for row in table.rows))
        return self.named(name)

    def named(self, name: str) -> str:
        require(name in self.table.columns)
        self.used.append(name)
        return name

    def shared_column(self) -> str:
        """A category or party that several rows have in common."""
        name = self.column("category", "party")
        require(len(self.table.values(name)) < len(self.table.rows) * 0.7)
        return name

    def shown_columns(self) -> tuple[str, ...]:
        """What an answer lists: the key, and each column that nothing has read yet, or else some number."""
        return (
            self.table.key,
            *([self.named(name) for name in self.table.unused] or [self.column("number")]),
        )

    def value(self, column: str) -> Any:
        return self.rng.choice(self.table.rows)[column]

    def values(self, column: str, share: float) -> tuple[Any, ...]:
        """About this share of the column's different values: at least one, and never all."""
        values = self.table.values(column)
        count = min(max(1, round(share * len(values))), len(values) - 1)
        return tuple(sorted(self.rng.sample(values, count)))

    def cut(self, column: str, low: float, high: float) -> Any:
        """The value of a row that lies between these shares of the way up the column."""
        values = sorted(row[column] for row in self.table.rows)
        return values[int(self.rng.uniform(low, high) * len(values))]

    def records_only(self) -> None:
        require(self.table.ungrouped is None)
