"""Takes a set of files from one state to another, with as short a mixed moment as can be."""

import glob
import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from g6.code.meta_programming.codes import EDIT_NOT_WRITTEN
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Policy, Refusal


@dataclass(frozen=True)
class Step:
    """One path's bytes before and after; `None` means that nothing is there."""

    name: str
    path: Path
    before: bytes | None
    after: bytes | None

    def reversed(self) -> "Step":
        return Step(self.name, self.path, self.after, self.before)


def steps_of(edit: Edit, policy: Policy) -> list[Step]:
    """One step a path, each confined afresh, since a link may have appeared after the preview."""
    before = {file.path: file.before for file in edit.files}
    after = {file.new_path or file.path: file.after for file in edit.files}
    steps: dict[Path, Step] = {}
    for name in before | after:
        step = Step(name, policy.confine(edit.root / name), before.get(name), after.get(name))
        if None in (step.before, step.after) and (edit.root / name).is_symlink():
            raise Refusal(EDIT_NOT_WRITTEN, f"{name} is a link, which an edit does not move or replace.")
        if steps.setdefault(step.path, step).after != step.after:
            message = (
                f"{name} and {steps[step.path].name} are one file, and the edit changes them differently."
            )
            raise Refusal(EDIT_NOT_WRITTEN, message)
    return [step for step in steps.values() if step.before != step.after]


def holds(path: Path, data: bytes | None) -> bool:
    if data is None:
        return not os.path.lexists(path)
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def modes_of(edit: Edit) -> dict[str, int]:
    """Each file's permissions, under its old name and its new one."""
    modes: dict[str, int] = {}
    for file in edit.files:
        if file.before is not None:
            mode = stat.S_IMODE((edit.root / file.path).stat().st_mode)
            modes |= {file.path: mode, file.new_path or file.path: mode}
    return modes


def folders_of(steps: Iterable[Step], root: Path) -> list[Path]:
    """The folders between the root and the files, deepest first."""
    folders = {folder for step in steps for folder in step.path.parents if root in folder.parents}
    return sorted(folders, reverse=True)


def write(steps: list[Step], modes: dict[str, int]) -> None:
    """Writes every new file beside its place first, so a full disk is met before anything changes."""
    filled = [(step, step.after) for step in steps if step.after is not None]
    try:
        for step, data in filled:
            _stage(step.path, data, modes.get(step.name))
        for step, _ in filled:
            _staging(step.path).replace(step.path)
        for step in steps:
            if step.after is None:
                step.path.unlink()
            _drop_cached_bytecode(step.path)
    finally:
        discard_staged(steps)


def discard_staged(steps: list[Step]) -> None:
    for step in steps:
        with suppress(OSError):
            _staging(step.path).unlink()


def remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        for candidate in (folder / "__pycache__", folder):
            with suppress(OSError):
                candidate.rmdir()


def _staging(path: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
    return path.with_name(f".g6-{digest}.tmp")


def _stage(path: Path, data: bytes, mode: int | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = _staging(path)
    staging.unlink(missing_ok=True)
    with staging.open("xb") as file:
        if path.exists():
            _copy_owner(path, staging)
            mode = stat.S_IMODE(path.stat().st_mode)
        if mode is not None:
            staging.chmod(mode)
        file.write(data)
        file.flush()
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
