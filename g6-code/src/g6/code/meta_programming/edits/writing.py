"""Takes a set of files from one state to another, with as short a mixed moment as can be."""

import glob
import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from g6.code.meta_programming.edits.steps import Carry, Step, Steps, has_hard_links


def modes_of(steps: Steps) -> dict[str, int]:
    """The permissions of the files that are there, for when one that is deleted must be made again."""
    return {
        step.name: stat.S_IMODE(step.path.stat().st_mode) for step in steps.files if step.before is not None
    }


def folders_above(paths: Iterable[Path], root: Path) -> list[Path]:
    """The folders between the root and the paths, deepest first."""
    return sorted(
        {folder for path in paths for folder in path.parents if root in folder.parents}, reverse=True
    )


def write(steps: Steps, carried: list[Carry], modes: Mapping[str, int]) -> None:
    """Writes every new file beside its place first, so a full disk is met before anything changes."""
    filled = [(step, step.after) for step in steps.files if step.after is not None]
    try:
        for carry in carried:
            if carry.is_folder and not carry.new_path.is_dir():
                carry.new_path.mkdir(parents=True)
                shutil.copystat(carry.path, carry.new_path)
        for step, data in filled:
            _stage(step, data, modes.get(step.name))
        for step, data in filled:
            if has_hard_links(step.path):
                _overwrite(step.path, data)
            else:
                step.staging.replace(step.path)
        for carry in carried:
            if not carry.is_folder and not os.path.lexists(carry.new_path):
                carry.path.rename(carry.new_path)
        for step in steps.files:
            if step.after is None:
                step.path.unlink()
            _drop_cached_bytecode(step.path)
    finally:
        discard_staged(steps)
    for carry in reversed(carried):
        if carry.is_folder:
            shutil.rmtree(carry.path / "__pycache__", ignore_errors=True)
            remove_if_empty([carry.path])


def discard_staged(steps: Steps) -> None:
    for step in steps.files:
        with suppress(OSError):
            step.staging.unlink()


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        for candidate in (folder / "__pycache__", folder):
            with suppress(OSError):
                candidate.rmdir()


def _stage(step: Step, data: bytes, mode: int | None) -> None:
    step.path.parent.mkdir(parents=True, exist_ok=True)
    staging = step.staging
    staging.unlink(missing_ok=True)
    original = next((path for path in (step.path, step.twin) if path and path.is_file()), None)
    if original and original != step.path and has_hard_links(original) and original.read_bytes() == data:
        staging.hardlink_to(original)
        return
    with staging.open("xb") as file:
        if original:
            _copy_owner(original, staging)
            shutil.copystat(original, staging)  # The mode, and extended attributes such as an ACL.
        elif mode is not None:
            staging.chmod(mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _overwrite(path: Path, data: bytes) -> None:
    """Replacing the file would leave its other names with the old text."""
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _copy_owner(path: Path, staging: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(staging, path.stat().st_uid, path.stat().st_gid)


def _drop_cached_bytecode(path: Path) -> None:
    """Python trusts a cache by size and whole seconds, both of which a quick rename can keep."""
    cache = path.with_name("__pycache__")
    if path.suffix == ".py" and not cache.is_symlink():
        for compiled in cache.glob(f"{glob.escape(path.stem)}.*.pyc"):
            with suppress(OSError):
                compiled.unlink()
