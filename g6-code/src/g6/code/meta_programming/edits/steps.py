"""An edit as what must happen to each path, forward or back, and how far the disk is from that."""

import hashlib
import operator
import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from g6.code.meta_programming.codes import EDIT_NOT_WRITTEN
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import PYTHON_SUFFIXES, on_disk
from g6.code.meta_programming.workspace.walking import entries_under
from g6.core import Policy, Refusal

_STAGING_NAME = re.compile(r"\.g6-[0-9a-f]{16}\.tmp")


@dataclass(frozen=True)
class Step:
    """One path's bytes before and after; `None` means that nothing is there."""

    name: str
    path: Path
    before: bytes | None
    after: bytes | None
    twin: Path | None = None
    """The other end of a move."""

    @property
    def staging(self) -> Path:
        """Where its new bytes are written first."""
        return self.path.with_name(f".g6-{hashlib.sha256(os.fsencode(self.path.name)).hexdigest()[:16]}.tmp")

    def is_due(self) -> bool:
        return _holds(self.path, self.before)

    def is_done(self) -> bool:
        return _holds(self.path, self.after)

    def is_torn(self) -> bool:
        """Whether it was cut off while written in place, as only a file with hard links is."""
        if self.before is None or self.after is None or not has_hard_links(self.path):
            return False
        data = self.path.read_bytes()
        for written, old in ((self.before, self.after), (self.after, self.before)):
            length = sum(takewhile(bool, map(operator.eq, data, written)))
            if data[length:] == old[length:]:
                return True
        return False


@dataclass(frozen=True)
class Carry:
    """A file, link or subfolder that goes along with its folder, unread."""

    name: str
    new_name: str
    path: Path
    new_path: Path
    is_folder: bool


@dataclass(frozen=True)
class Steps:
    """Each path is confined afresh, since a link may have appeared after the preview."""

    root: Path
    files: list[Step]
    folders: dict[str, str]
    policy: Policy
    is_forward: bool = True

    def reversed(self) -> "Steps":
        files = [replace(step, before=step.after, after=step.before) for step in self.files]
        folders = {new: old for old, new in self.folders.items()}
        return replace(self, files=files, folders=folders, is_forward=not self.is_forward)

    def remaining(self) -> "Steps":
        """Of steps that were cut off, those that can still be taken."""
        return replace(self, files=[step for step in self.files if step.is_due() or step.is_torn()])

    def carried(self) -> list[Carry]:
        """The moving folders with all else that is in them now, parents first."""
        own = {step.name for step in self.files}
        carries = []
        for old, new in self.folders.items():
            source, target = (self.policy.confine(on_disk(self.root, name)) for name in (old, new))
            if not source.is_dir():
                continue
            carries.append(Carry(old, new, source, target, is_folder=True))
            for name, entry in entries_under(self.root, old):
                if name not in own and not _STAGING_NAME.fullmatch(entry.name):
                    new_name = new + name.removeprefix(old)
                    path, new_path = (self._confined(name) for name in (name, new_name))
                    carries.append(Carry(name, new_name, path, new_path, entry.is_dir(follow_symlinks=False)))
        return carries

    def in_the_way(self) -> list[str]:
        """The files that are not as the steps expect, and code that has appeared in a moving folder."""
        names = [step.name for step in self.files if not step.is_due()]
        for carry in self.carried():
            if not carry.is_folder and os.path.lexists(carry.new_path):
                names.append(carry.new_name)
            elif not carry.is_folder and carry.name.endswith(PYTHON_SUFFIXES):
                names.append(carry.name)
        return names

    def require_writable(self, unedited: Iterable[str]) -> None:
        """Refuses to change a read-only file, or one that is also one of the `unedited` files."""
        others = [on_disk(self.root, name) for name in unedited]
        for step in self.files:
            source = step.path if step.before is not None else step.twin
            if source is None or step.after is None or _holds(source, step.after):
                continue
            if not source.stat().st_mode & stat.S_IWUSR:
                message = f"{source} is read-only, so nothing was written."
                raise Refusal(
                    EDIT_NOT_WRITTEN, message, "Make it writable, as with `chmod u+w`, and try again."
                )
            if source != step.path and has_hard_links(source):
                message = f"{source} has another hard link, which would keep the old text once it has moved."
                raise Refusal(EDIT_NOT_WRITTEN, message, "Replace the link with a copy first.")
            for other in filter(has_hard_links, others) if has_hard_links(source) else ():
                if other.samefile(source):
                    message = f"{source} and {other} are one file, and the edit changes only one of them."
                    raise Refusal(EDIT_NOT_WRITTEN, message, "Replace the link with a copy first.")

    def _confined(self, name: str) -> Path:
        """A link is carried as it is, so only its folder is resolved."""
        path = on_disk(self.root, name)
        return (
            self.policy.confine(path.parent) / path.name if path.is_symlink() else self.policy.confine(path)
        )


def steps_of(edit: Edit, policy: Policy) -> Steps:
    files = [file for file in edit.files if not file.is_carried]
    before = {file.path: file.before for file in files}
    after = {file.new_path or file.path: file.after for file in files}
    paths = {name: policy.confine(on_disk(edit.root, name)) for name in before | after}
    moves = {file.path: file.new_path for file in files if file.new_path}
    twins = {name: paths[other] for pair in moves.items() for name, other in (pair, pair[::-1])}
    steps: dict[Path, Step] = {}
    changes: dict[Path | tuple[int, int], Step] = {}
    for name, path in paths.items():
        step = Step(name, path, before.get(name), after.get(name), twins.get(name))
        is_change = None not in (step.before, step.after)
        if not is_change and on_disk(edit.root, name).is_symlink():
            raise Refusal(EDIT_NOT_WRITTEN, f"{name} is a link, which an edit does not move or replace.")
        file = (path.stat().st_dev, path.stat().st_ino) if is_change and has_hard_links(path) else path
        for other in (steps.setdefault(path, step), changes.setdefault(file, step)):
            if other.after != step.after:
                message = f"{name} and {other.name} are one file, and the edit changes them differently."
                raise Refusal(EDIT_NOT_WRITTEN, message)
    changed = [step for step in steps.values() if step.before != step.after]
    return Steps(edit.root, changed, edit.moved_folders, policy)


def has_hard_links(path: Path) -> bool:
    return path.is_file() and path.stat().st_nlink > 1


def _holds(path: Path, data: bytes | None) -> bool:
    if data is None:
        return not os.path.lexists(path)
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
