"""The typed tables that flow through a chain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

Kind = Literal["id", "date", "end", "link", "party", "category", "number", "tags", "text"]
"""Numbers are integers, and dates ISO text. `end` is a date and `link` an earlier id; only they and `tags`,
which are joined by `;`, may be empty. A `party` is a key of the world's main register."""
Row = dict[str, Any]
Rows = list[Row]

PATH = "_path"
"""In a record's row: the file that holds it."""
FILED = "_filed"
"""In a record's row: the day on which it was filed, which decides its folder."""
MEMBERS = "_members"
"""In a group's row: the rows of its records."""


class Register(NamedTuple):
    """A reference table. Its first column is the one to look up."""

    columns: Mapping[str, Kind]
    rows: Rows

    @property
    def key(self) -> str:
        return next(iter(self.columns))


Registers = Mapping[str, Register]


@dataclass(frozen=True)
class Table:
    """Rows are in order of `key`. Records' ids rise with their dates."""

    rows: Rows
    columns: Mapping[str, Kind]
    key: str
    noun: str
    """What one row is called."""
    unused: Sequence[str] = ()
    """Columns that a step has added, and that no later step has read yet."""
    ungrouped: "Table | None" = None
    """In a table of groups, the records from which they were made."""

    @property
    def nouns(self) -> str:
        return f"{self.noun}s"

    def with_column(self, name: str, kind: Kind) -> "Table":
        return replace(self, columns={**self.columns, name: kind}, unused=(*self.unused, name))

    def values(self, column: str) -> list[Any]:
        """The column's different values, in order."""
        return sorted({row[column] for row in self.rows})


def grouped(rows: Rows, column: str) -> dict[Any, Rows]:
    groups: dict[Any, Rows] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def tags_of(row: Row, column: str) -> list[str]:
    return str(row[column]).split(";") if row[column] else []
