"""Notices what a stretch of code leaves written."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

_State = tuple[int, int, int] | None
_touched: ContextVar[dict[Path, _State] | None] = ContextVar("touched", default=None)

# Audit events that change a file, with the positions of their path arguments.
_PATH_ARGUMENTS = {
    "os.chmod": (0,),
    "os.link": (1,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
}


@contextmanager
def watch_writes(root: Path) -> Iterator[list[str]]:
    """Fills the list on exit with lasting changes: any under `root`, and this thread's anywhere.

    A temporary file that is gone again does not count, nor does Python's bytecode cache.
    """
    _install_hook()
    wrote: list[str] = []
    before = {path: _state(path) for path in root.rglob("*")}
    token = _touched.set(before)
    try:
        yield wrote
    finally:
        _touched.reset(token)
    for path in sorted({*before, *root.rglob("*")}):
        if _state(path) != before.get(path) and "__pycache__" not in path.parts:
            wrote.append(path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path))


@cache
def _install_hook() -> None:
    sys.addaudithook(_note_paths)


def _note_paths(event: str, args: tuple[Any, ...]) -> None:
    touched = _touched.get()
    if touched is None:
        return
    opens_to_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    for position in (0,) if opens_to_write else _PATH_ARGUMENTS.get(event, ()):
        if not isinstance(args[position], int):
            path = Path(os.fsdecode(args[position])).absolute()
            touched.setdefault(path, _state(path))


def _state(path: Path) -> _State:
    with suppress(OSError):
        status = path.lstat()
        # A folder's time moves with each temporary file, and a device's with each use.
        return (
            (status.st_mode, status.st_size, status.st_mtime_ns) if path.is_file() else (status.st_mode, 0, 0)
        )
    return None
