"""The record of written edits, from which one can be undone or, if it was cut off, rolled back.

SQLite gives durable writes, and a lock between processes that a killed process cannot leave held.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from g6.code.meta_programming.codes import EDIT_NOT_WRITTEN
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Refusal
from g6.core.keys import g6_home

FORMAT = 1
MAX_RECORDS = 50
_LOCK_SECONDS = 30


class Record(BaseModel):
    """An edit, with what else is needed to put its files back."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    edit: Edit
    modes: dict[str, int]
    new_folders: list[str]


class Entry(NamedTuple):
    number: int
    edit_id: str
    root: Path
    finished: bool  # an unfinished edit is due to be rolled back


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def entries(self) -> list[Entry]:
        """Newest first."""
        rows = self._database.execute(
            "SELECT number, edit_id, root, finished FROM edits ORDER BY number DESC"
        )
        return [
            Entry(number, edit_id, Path(root), bool(finished)) for number, edit_id, root, finished in rows
        ]

    def record(self, number: int) -> Record:
        (text,) = self._database.execute("SELECT record FROM edits WHERE number = ?", [number]).fetchone()
        return Record.model_validate_json(text)

    def begin(self, edit_id: str, record: Record) -> int:
        values = [edit_id, str(record.edit.root), record.model_dump_json()]
        added = self._database.execute("INSERT INTO edits VALUES (NULL, ?, ?, 0, ?)", values)
        assert added.lastrowid is not None
        return added.lastrowid

    def mark(self, number: int, *, finished: bool) -> None:
        self._database.execute("UPDATE edits SET finished = ? WHERE number = ?", [finished, number])

    def forget(self, number: int) -> None:
        self._database.execute("DELETE FROM edits WHERE number = ?", [number])

    def forget_oldest(self) -> None:
        for entry in [entry for entry in self.entries() if entry.finished][MAX_RECORDS:]:
            self.forget(entry.number)


@contextmanager
def open_journal(*, writing: bool) -> Iterator[Journal]:
    """Held alone while `writing`; otherwise nothing on disk is made or changed."""
    path = g6_home() / "edits.sqlite3"
    if writing and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)  # it holds the user's code
    try:
        location = path if path.exists() else ":memory:"
        with closing(sqlite3.connect(location, timeout=_LOCK_SECONDS, isolation_level=None)) as database:
            if writing:
                database.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")
            _prepare(database)
            yield Journal(database)
    except (sqlite3.Error, ValidationError) as error:
        message = f"The journal of edits, {path}, cannot be used: {error}."
        advice = "If it is damaged, move it away; only the means to undo earlier edits is lost."
        raise Refusal(EDIT_NOT_WRITTEN, message, advice) from None


def _prepare(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version == 0:
        database.executescript(
            "BEGIN; CREATE TABLE edits (number INTEGER PRIMARY KEY, edit_id, root, finished, record);"
            f"PRAGMA user_version = {FORMAT}; COMMIT"
        )
    elif version != FORMAT:
        raise sqlite3.DatabaseError(f"its format is {version}, and this G6 reads format {FORMAT}")
