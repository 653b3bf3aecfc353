"""The record of written edits, from which one can be undone, redone or, if it was cut off, rolled back.

SQLite gives durable writes, and a lock between processes that a killed process cannot leave held.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from g6.code.meta_programming.codes import EDIT_NOT_WRITTEN
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import disk_name, printable_name
from g6.core import Refusal
from g6.core.keys import g6_home

FORMAT = 2
MAX_RECORDS = 50
State = Literal["applied", "undone", "interrupted"]

_LOCK_SECONDS = 30
_LISTED = "number, edit_id, root, state, summary, file_count, made_in, time_ns"
# The record comes last, so that listing the edits reads none.
_TABLE = f"({_LISTED.replace('number', 'number INTEGER PRIMARY KEY')}, record)"
_FROM_FORMAT_1 = """SELECT number, edit_id, root, iif(finished, 'applied', 'interrupted') AS state,
    json_extract(record, '$.edit.summary') AS summary,
    json_array_length(record, '$.edit.files') AS file_count,
    NULL AS made_in, NULL AS time_ns, record FROM main.edits"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Record(BaseModel):
    """An edit, with what else is needed to put its files back."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    edit: Edit
    modes: dict[str, int]
    new_folders: list[str]


class Entry(NamedTuple):
    number: int
    edit_id: str
    root: Path
    state: State
    summary: str
    file_count: int
    made_in: Path | None
    """The current folder of the process that wrote it. Format 1 kept neither this nor the time."""
    time_ns: int | None
    """When its state last changed."""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def entries(self) -> list[Entry]:
        """The one whose state changed last comes first."""
        rows = self._database.execute(f"SELECT {_LISTED} FROM edits ORDER BY time_ns DESC, number DESC")
        return [
            Entry(number, edit_id, _path(root), state, summary, count, made_in and _path(made_in), time_ns)
            for number, edit_id, root, state, summary, count, made_in, time_ns in rows
        ]

    def record(self, number: int) -> Record:
        (text,) = self._database.execute("SELECT record FROM edits WHERE number = ?", [number]).fetchone()
        return Record.model_validate_json(text)

    def begin(self, edit_id: str, record: Record) -> int:
        """Adds an edit as `interrupted`, which is true of it until it is marked otherwise."""
        edit = record.edit
        root, made_in = (printable_name(str(folder)) for folder in (edit.root, Path.cwd()))
        values = [
            edit_id,
            root,
            edit.summary,
            len(edit.files),
            made_in,
            self._now(),
            record.model_dump_json(),
        ]
        added = self._database.execute(
            "INSERT INTO edits VALUES (NULL, ?, ?, 'interrupted', ?, ?, ?, ?, ?)", values
        )
        assert added.lastrowid is not None
        return added.lastrowid

    def mark(self, number: int, state: State) -> None:
        values = [state, self._now(), number]
        self._database.execute("UPDATE edits SET state = ?, time_ns = ? WHERE number = ?", values)

    def forget(self, number: int) -> None:
        self._database.execute("DELETE FROM edits WHERE number = ?", [number])

    def forget_oldest(self) -> None:
        """Past the limit; and an undone edit that has been written again."""
        entries = self.entries()
        applied = [entry for entry in entries if entry.state == "applied"]
        undone = [entry for entry in entries if entry.state == "undone"]
        repeated = [entry for entry in undone if entry.edit_id == entries[0].edit_id]
        for entry in [*applied[MAX_RECORDS:], *undone[MAX_RECORDS:], *repeated]:
            self.forget(entry.number)

    def _now(self) -> int:
        """Later than every entry, even if the clock has been set back."""
        (latest,) = self._database.execute("SELECT max(time_ns) FROM edits").fetchone()
        return max(time.time_ns(), (latest or 0) + 1)


@contextmanager
def open_journal(*, writing: bool) -> Iterator[Journal]:
    """Held alone while `writing`; otherwise nothing on disk is made or changed."""
    path = g6_home() / "edits.sqlite3"
    try:
        if writing and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            path.touch(mode=0o600)  # it holds the user's code
    except OSError as error:
        raise _unusable(path, error) from None
    try:
        location = path if writing or (path.exists() and path.stat().st_size) else ":memory:"
        with closing(sqlite3.connect(location, timeout=_LOCK_SECONDS, isolation_level=None)) as database:
            if writing:
                database.executescript("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT")
            _prepare(database, path, writing)
            yield Journal(database)
    except (sqlite3.Error, ValidationError) as error:
        raise _unusable(path, error) from None


def _prepare(database: sqlite3.Connection, path: Path, writing: bool) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    finish = f"PRAGMA user_version = {FORMAT}; COMMIT"
    if version == 0:
        database.executescript(f"BEGIN; CREATE TABLE edits {_TABLE}; {finish}")
    elif version == 1 and writing:
        database.executescript(
            f"BEGIN; CREATE TABLE migrated {_TABLE}; INSERT INTO migrated {_FROM_FORMAT_1};"
            f"DROP TABLE edits; ALTER TABLE migrated RENAME TO edits; {finish}"
        )
    elif version == 1:
        database.execute(f"CREATE TEMP VIEW edits AS {_FROM_FORMAT_1}")
    elif version != FORMAT:
        message = f"The journal of edits, {path}, has format {version}, and this G6 reads up to {FORMAT}."
        raise Refusal(EDIT_NOT_WRITTEN, message, "Use the newer G6 that wrote it.")


def _unusable(path: Path, error: Exception) -> Refusal:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if isinstance(error, ValidationError) or code in _DAMAGE:
        advice = "It is damaged. Move it away; only the means to undo earlier edits is lost."
    elif code == sqlite3.SQLITE_BUSY:
        advice = "Another G6 process is writing an edit. Try again when it has finished."
    else:
        advice = (
            "The journal is sound, so keep it. Check the free space, the limit on file size (`ulimit -f`) "
            "and the permissions there, then try again."
        )
    return Refusal(EDIT_NOT_WRITTEN, f"The journal of edits, {path}, cannot be used: {error}.", advice)


def _path(stored: str) -> Path:
    return Path(disk_name(stored))
