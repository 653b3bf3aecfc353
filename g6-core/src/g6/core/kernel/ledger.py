"""Appends what came of each call to a bounded ledger in G6's folder. `history` reads it.

A row holds names, codes and times: never an argument, a message or any of a reply's text.
"""

import atexit
import json
import os
import time
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from g6.core.kernel.home import HOME_SETTING, g6_home, home_from

FORMAT_VERSION = 1
SEGMENT_BYTES = 1_000_000
MOST_SEGMENTS = 4
OFF_SETTING = "G6_HISTORY"
OFF_MARKER = "off"

# Rows wait until their calls have taken this long together, which keeps the write under 2% of that.
_SECONDS_PER_WRITE = 0.02
_LONGEST_NAME = 200

_waiting: deque[tuple[str | None, str]] = deque()
"""Each unwritten row, after the `G6_HOME` that was in force for its call."""
_seconds_waiting = 0.0


def folder() -> Path:
    return g6_home() / "history"


def segments(within: Path) -> list[Path]:
    """The ledger's files, oldest first."""
    return sorted(within.glob("[0-9]" * 8 + ".jsonl"))


def is_off_by_setting() -> bool:
    return os.environ.get(OFF_SETTING, "").lower() in ("off", "0", "false", "no")


def record_call(
    op: str, code: str, ok: bool, seconds: float, checks: Iterable[str] = (), subject: str | None = None
) -> None:
    """Notes one call of `op`. `subject` is the id of what it made, to which later outcomes refer."""
    global _seconds_waiting
    about = f',"subject":{json.dumps(subject[:_LONGEST_NAME])}' if subject else ""
    _queue(f'{_call_members(op, code, ok, tuple(checks))},"micros":{int(seconds * 1e6)}{about}')
    _seconds_waiting += seconds
    if _seconds_waiting >= _SECONDS_PER_WRITE:
        flush()


def record_outcome(code: str, subject: str | None, op: str | None, step: int | None) -> None:
    """Notes what later became of the call that made `subject`, or of a call of `op`."""
    members = {"outcome": code, "subject": subject, "op": op and op[:_LONGEST_NAME], "step": step}
    _queue(_members({name: value for name, value in members.items() if value is not None}))
    flush()


@atexit.register
def flush() -> None:
    """Writes the rows that wait. They are dropped if the ledger can't be written."""
    global _seconds_waiting
    _seconds_waiting = 0.0
    rows: dict[str | None, list[str]] = defaultdict(list)
    with suppress(IndexError):
        while True:
            home, row = _waiting.popleft()
            rows[home].append(row)
    for home, lines in rows.items():
        # RuntimeError: the account has no home folder.
        with suppress(OSError, RuntimeError):
            _append(home_from(home) / "history", "".join(lines).encode())


def _queue(members: str) -> None:
    if not is_off_by_setting():
        row = f'{{"v":{FORMAT_VERSION},"time":{time.time_ns() // 1_000_000},{members}}}\n'
        _waiting.append((os.environ.get(HOME_SETTING), row))


@lru_cache(maxsize=1024)
def _call_members(op: str, code: str, ok: bool, checks: tuple[str, ...]) -> str:
    names = [name[:_LONGEST_NAME] for name in dict.fromkeys(checks)]
    return _members({"op": op[:_LONGEST_NAME], "code": code[:_LONGEST_NAME], "ok": ok, "checks": names})


def _members(row: dict[str, object]) -> str:
    return json.dumps(row, separators=(",", ":"))[1:-1]


def _append(within: Path, data: bytes) -> None:
    if (within / OFF_MARKER).exists():
        return
    kept = segments(within)
    if not kept or kept[-1].stat().st_size >= SEGMENT_BYTES:
        within.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Numbering from the last segment makes two processes that get here together choose one file.
        kept.append(within / f"{int(kept[-1].stem) + 1 if kept else 1:08}.jsonl")
        for oldest in kept[:-MOST_SEGMENTS]:
            oldest.unlink(missing_ok=True)
    # One unbuffered append is not interleaved with another process's.
    with kept[-1].open("ab", buffering=0) as file:
        file.write(data)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_waiting.clear)
