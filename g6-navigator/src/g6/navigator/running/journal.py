"""The record that lets a stopped run resume: one JSON line before each call and one after it."""

import hashlib
import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from g6.core import Refusal
from g6.core.planning import sendable
from g6.navigator.codes import JOURNAL_UNUSABLE

_HEADER = b'{"format": "g6-journal", "version": 1}'
_ANOTHER_FILE = "Give the run a journal file of its own."


Status = Literal["started", "ok", "failed", "undone"]


class Entry(BaseModel):
    """The last thing known about a step. `started` alone means that its outcome is unknown."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    step: NonNegativeInt
    sha256: str
    status: Status
    result: Any = None


class Journal:
    """What earlier runs left at `path`, and the way to add to it. With no path, nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.entries, self._intact_bytes = _read(path) if path else ({}, 0)
        self.begun = {step for step, entry in self.entries.items() if entry.status in ("started", "ok")}
        """The steps that finished, or may have."""
        self.reached = max(
            (step for step, entry in self.entries.items() if entry.status != "undone"), default=-1
        )
        """The last step that an earlier run got to, and did not roll back."""

    def of_another_plan(self, difference: str) -> Refusal:
        message = f"{self._path} is the journal of another plan: {difference}."
        return Refusal(JOURNAL_UNUSABLE, message, _ANOTHER_FILE)

    def record(self, number: int, sha256: str, status: Status, result: Any = None) -> None:
        """Puts the entry on the disk before returning, so that it outlives a kill or a power cut."""
        if self._path is None:
            return
        line = _line(Entry(step=number, sha256=sha256, status=status, result=result))
        lead = b"\n" if self._intact_bytes else _HEADER + b"\n"
        # Results hold whatever the ops read, so a new file is its owner's alone.
        with _as_refusal(self._path), open(self._path, "ab", opener=partial(os.open, mode=0o600)) as file:
            file.truncate(self._intact_bytes)
            file.write(lead + line + b"\n")
            self._intact_bytes += len(lead + line)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def open_journal(given: str | os.PathLike[str] | None) -> Iterator[Journal]:
    """The journal at that path, locked against other runs. The file is made when the first step starts."""
    if not given:
        yield Journal(None)
        return
    path = Path(given)
    with ExitStack() as stack:
        with _as_refusal(path):
            path = path.resolve()
            stack.enter_context(FileLock(f"{path}.lock", timeout=0))
            journal = Journal(path)
        yield journal


@contextmanager
def _as_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise Refusal(JOURNAL_UNUSABLE, f"Another run is using {path}.", "Wait for it to end.") from None
    except OSError as error:
        raise Refusal(JOURNAL_UNUSABLE, f"Can't keep a journal at {path}: {error.strerror}.") from error


def digest(component: str, op: str, args: object) -> str:
    written = [component, op, sendable(args)]
    return hashlib.sha256(json.dumps(written, sort_keys=True).encode()).hexdigest()


def _line(entry: Entry) -> bytes:
    try:
        text = json.dumps(dict(entry))
    except (TypeError, ValueError, RecursionError):
        # The step still counts as done. A later `$from` into it fails rather than get a changed value.
        text = json.dumps({**dict(entry), "result": None})
    return text.encode()


def _read(path: Path) -> tuple[dict[int, Entry], int]:
    """Each step's latest entry, and the length of the file up to the newline after its last whole one."""
    if not path.exists():
        return {}, 0
    if not path.is_file():
        raise Refusal(JOURNAL_UNUSABLE, f"{path} is not a file.", next=_ANOTHER_FILE)
    entries = {}
    with path.open("rb") as file:
        first = file.readline(len(BOM_UTF8 + _HEADER + b"\r\n"))
        if _HEADER.startswith(first):
            return {}, 0
        if first.removeprefix(BOM_UTF8).rstrip() != _HEADER:
            raise Refusal(JOURNAL_UNUSABLE, f"{path} is not a version 1 G6 journal.", next=_ANOTHER_FILE)
        intact = len(first.rstrip())
        for number, line in enumerate(file, start=2):
            if entry := _entry(line):
                entries[entry.step] = entry
                intact = file.tell() - line.endswith(b"\n")
            elif line.strip() and line.endswith(b"\n"):  # With no newline, a kill cut it short.
                message = f"{path}, line {number} is damaged, so what ran is not known."
                raise Refusal(JOURNAL_UNUSABLE, message)
    return entries, intact


def _entry(line: bytes) -> Entry | None:
    try:
        return Entry.model_validate(json.loads(line))
    except (ValidationError, ValueError, RecursionError):
        return None
