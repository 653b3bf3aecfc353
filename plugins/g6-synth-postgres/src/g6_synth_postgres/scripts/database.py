"""The database as a verifier sees it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import psycopg2
from psycopg2.extensions import QueryCanceledError
from psycopg2.extensions import cursor as Cursor

from g6_synth_postgres.scripts.tables import Row, Table


class Rejected(Exception):
    """The database is not as the task asks. The message says why."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def comparable(value: object) -> object:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float):
        return Decimal(repr(value))
    return value if value is None or isinstance(value, str | int | Decimal) else repr(value)


class Database:
    def __init__(self, cursor: Cursor, schema: str) -> None:
        self.cursor = cursor
        self.schema = schema

    def fetch(self, query: str, parameters: Sequence[object] | None = None) -> list[tuple[Any, ...]]:
        self.cursor.execute(query, parameters)
        return self.cursor.fetchall()

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Whatever happens inside is undone."""
        self.cursor.execute("SAVEPOINT trial")
        try:
            yield
        finally:
            self.cursor.execute("ROLLBACK TO trial; RELEASE trial")

    def attempt(self, statement: str, parameters: Sequence[object] | None = None) -> str | None:
        """Runs a write as far as a commit would take it, and gives the error that refused it."""
        self.cursor.execute("SAVEPOINT attempt")
        try:
            self.cursor.execute(f"{statement}; SET CONSTRAINTS ALL IMMEDIATE; RELEASE attempt", parameters)
        except QueryCanceledError:
            raise  # A time-out must not pass for a constraint's refusal.
        except psycopg2.DatabaseError as error:
            self.cursor.execute("ROLLBACK TO attempt; RELEASE attempt")
            return first_line(error)
        return None

    def require_result(self, what: str, source: str, columns: Sequence[str], expected: Iterable[Row]) -> None:
        """`source` must give the `expected` rows, in any order."""
        wanted = Counter(tuple(row[name] for name in columns) for row in expected)
        try:
            rows = self.fetch(f"SELECT {', '.join(columns)} FROM {source} LIMIT {wanted.total() + 1000}")
        except (psycopg2.DatabaseError, ValueError) as error:
            raise Rejected(f"{what} can't be read: {first_line(error)}") from error
        found = Counter(tuple(map(comparable, row)) for row in rows)
        faults = [
            f"{rows.total()} {fault}, such as {dict(zip(columns, min(rows, key=repr), strict=True))}"
            for fault, rows in [("missing", wanted - found), ("unexpected", found - wanted)]
            if rows
        ]
        if faults:
            raise Rejected(f"{what} has the wrong rows: {'; '.join(faults)}")

    def require_rows(self, *tables: Table, when: str = "") -> None:
        for table in tables:
            columns = [column.name for column in table.columns]
            self.require_result(f"{when}`{table.name}`", table.name, columns, table.rows)
