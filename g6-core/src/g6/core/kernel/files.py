"""Reading people's files with clear refusals, and writing whole or not at all."""

import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from g6.core.kernel import codes
from g6.core.kernel.results import Refusal
from g6.core.kernel.traits import precondition

DEFAULT_LIMIT = 64_000_000
_SECONDS_TO_CLAIM = 60


def read_bytes(path: Path, limit: int = DEFAULT_LIMIT) -> bytes:
    try:
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise Refusal(codes.FILE_UNREADABLE, f"{path} is not a regular file.")
        if path.stat().st_size > limit:
            raise Refusal(codes.FILE_UNREADABLE, f"{path} is over the limit of {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(codes.FILE_UNREADABLE, f"Can't read {path}: {error.strerror}.") from error


def read_text(path: Path, limit: int = DEFAULT_LIMIT) -> str:
    """UTF-8 text without its BOM. Line ends are left as they are."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(
            codes.FILE_UNREADABLE,
            f"{path} is not UTF-8 text ({error.reason} at byte {error.start}).",
            "Save it as UTF-8.",
        ) from error


def read_json(path: Path, limit: int = DEFAULT_LIMIT) -> Any:
    return parse_json(read_bytes(path, limit), str(path), codes.FILE_UNREADABLE)


def parse_json(data: str | bytes, origin: str, code: str) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_without_repeated_keys)
    except ValueError as error:
        cause = error if data.strip() else "it is empty"
        rules = "JSON has double quotes, and no comments, trailing commas or code fences."
        raise Refusal(code, f"{origin} is not valid JSON: {cause}.", rules) from error
    except RecursionError as error:
        raise Refusal(code, f"{origin} is nested too deeply.") from error


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} is given twice in one object")
        members[key] = value
    return members


def write_atomically(path: Path, data: bytes) -> None:
    """Replaces the file in one step, keeping its mode. A link keeps pointing at it."""
    target = Path(os.path.realpath(path))
    staging = _staging_beside(target)
    try:
        with staging.open("xb") as file:
            if target.exists():
                shutil.copymode(target, staging)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        staging.replace(target)
    finally:
        staging.unlink(missing_ok=True)


@precondition(vacant=["destination"])
def require_vacant(destination: Path) -> None:
    """Refuses unless `destination` is new or an empty folder."""
    is_empty_folder = destination.is_dir() and not destination.is_symlink() and not any(destination.iterdir())
    if os.path.lexists(destination) and not is_empty_folder:
        raise Refusal(
            codes.DESTINATION_NOT_EMPTY, f"{destination} already exists.", "Choose a new or empty folder."
        )


@contextmanager
def staged_directory(destination: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `destination` (new or empty) only if the block finishes.

    Such folders that killed processes left beside `destination` are removed."""
    require_vacant(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    staging = _staging_beside(destination)
    _clear_abandoned(staging.parent)
    staging.mkdir()
    try:
        with _claimed(staging):
            yield staging
            if destination.is_dir() and destination.samefile("."):
                # Replacing the folder would strand the shell that is in it.
                for child in list(staging.iterdir()):
                    child.rename(destination / child.name)
                return
            if destination.is_dir():
                shutil.copymode(destination, staging)
                destination.rmdir()
            staging.rename(destination)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@lru_cache(maxsize=1024)
def _clear_abandoned(parent: Path) -> None:
    """Once a process, since a run stages thousands of folders in one parent."""
    for staging in parent.glob(f".g6-{'[0-9a-f]' * 16}.tmp"):
        with suppress(OSError):
            # An empty one may be so new that its owner has yet to claim it.
            if any(staging.iterdir()) or time.time() - staging.stat().st_mtime > _SECONDS_TO_CLAIM:
                with _claimed(staging) as unowned:
                    if unowned:
                        shutil.rmtree(staging)


@contextmanager
def _claimed(folder: Path) -> Iterator[bool]:
    """Whether this process now holds the folder's lock, which the system drops when a process dies."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        held = False
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = True
        yield held
    finally:
        os.close(descriptor)


def _staging_beside(path: Path) -> Path:
    # A rename is atomic only within one file system.
    return path.absolute().with_name(f".g6-{os.urandom(8).hex()}.tmp")
