"""Temporary folders that a later run clears if their own is killed."""

import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = "g6-attempt-"
_IN_USE = "in-use"


class Scratch:
    """A folder that is locked for as long as its process lives."""

    def __init__(self) -> None:
        _clear_abandoned(tempfile.gettempdir())
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        lock = _lock(self.path)
        # Made after the lock is taken, so that a folder is never cleared between its making and its locking.
        (self.path / _IN_USE).touch()
        self.close = weakref.finalize(self, _release, self.path, lock, os.getpid())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty temporary folder. If this process is killed, the next that makes one removes it."""
    scratch = Scratch()
    try:
        (folder := scratch.path / "scratch").mkdir()
        yield folder
    finally:
        scratch.close()


def remove_tree(folder: Path) -> None:
    """Removes `folder` if it exists, read-only folders inside it included."""
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    folder.chmod(stat.S_IRWXU)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in [*folders, *files]):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder)


def _release(folder: Path, lock: int | None, owner: int) -> None:
    if os.getpid() == owner:  # A forked child, such as a data loader's worker, inherits the finalizer.
        remove_tree(folder)
    if lock is not None:
        os.close(lock)


def _lock(folder: Path) -> int | None:
    """A descriptor that holds the folder's lock, or None if it is taken or the system has no such locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


@cache
def _clear_abandoned(temporary: str) -> None:
    for folder in Path(temporary).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # It is another user's, or another run is clearing it.
            if (folder / _IN_USE).exists() and (lock := _lock(folder)) is not None:
                _release(folder, lock, os.getpid())
