"""Lists the files under a folder, and remembers what it saw so that the next walk costs one `stat` each.

Links are listed and never followed, and the policy is asked about every file and folder.
"""

import os
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path

from g6.code.meta_programming.syntax.source import MAX_SOURCE_BYTES
from g6.code.meta_programming.workspace.blobs import Blob, Stamp, is_settled, stamp_of
from g6.code.meta_programming.workspace.files import (
    NOTEBOOK_SUFFIX,
    OTHER_SUFFIXES,
    PYTHON_SUFFIXES,
    disk_name,
    on_disk,
    printable_name,
)
from g6.code.meta_programming.workspace.ignoring import IgnoreRules, is_ignored
from g6.code.meta_programming.workspace.progress import check_cancelled

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {".hypothesis", ".ipynb_checkpoints", "__pycache__", "__pypackages__", "node_modules", "site-packages"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_KNOWN_SUFFIXES = (*PYTHON_SUFFIXES, NOTEBOOK_SUFFIX, *OTHER_SUFFIXES)
# Past these, a data file is searched on disk.
_KEPT_DATA_FILE_BYTES = 1_000_000
_KEPT_DATA_BYTES = 32_000_000


@dataclass
class Walk:
    """What one walk found. A folder's path ends in `/`."""

    blobs: dict[str, Blob] = field(default_factory=dict)
    environments: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Folders that could not be opened."""
    ignored: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    kept_data_bytes: int = 0


@dataclass
class _Folder:
    """The paths in one folder, under the ignore rules that were in force."""

    rules: IgnoreRules
    has_gitignore: bool
    is_environment: bool
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class Walker:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.snapshots = 0
        """How many have been taken with it."""
        self._prefix = os.path.join(root, "")  # noqa: PTH118 - pathlib doubles a walk
        self._folders: dict[str, tuple[Stamp, _Folder]] = {}
        self._blobs: dict[str, tuple[Stamp, Blob]] = {}

    @property
    def size(self) -> int:
        """Roughly the bytes that it holds."""
        kept = sum(blob.size for _, blob in self._blobs.values() if blob.kept)
        return kept + 1000 * (len(self._folders) + len(self._blobs))

    def walk(self, withheld: Container[object], start: str = "", into: Walk | None = None) -> Walk:
        """From the root, by its ignore rules; or all that is under the folder `start`."""
        found = into or Walk()
        pending: list[tuple[str, IgnoreRules]] = [(start, ())]
        while pending:
            path, rules = pending.pop()
            location = self._prefix + disk_name(path)
            if path and location in withheld:
                continue
            try:
                folder = self._folder(path, location, rules, obeys_gitignore=not start)
            except OSError:
                found.unlisted.append(path)
                continue
            if path and folder.is_environment:
                found.environments.append(path)
                continue
            for file in folder.files:
                self.add_file(found, file, withheld)
            found.ignored += folder.ignored
            found.links += folder.links
            pending += zip(folder.folders, repeat(folder.rules))
        return found

    def add_file(self, found: Walk, path: str, withheld: Container[object]) -> None:
        location = self._prefix + disk_name(path)
        if location in withheld or not (path.endswith(_KNOWN_SUFFIXES) or _is_script(location)):
            return
        try:
            stamp = stamp_of(location)
        except OSError:
            return  # It has just been deleted.
        known = self._blobs.get(path)
        is_code = not path.endswith((*OTHER_SUFFIXES, NOTEBOOK_SUFFIX))
        if known and known[0] == stamp:
            blob = known[1]
        else:
            size = stamp[0]
            has_room = size <= _KEPT_DATA_FILE_BYTES and found.kept_data_bytes < _KEPT_DATA_BYTES
            blob = Blob(location, size, kept=size <= MAX_SOURCE_BYTES if is_code else has_room)
            self._blobs.pop(path, None)
            if is_settled(stamp):
                self._blobs[path] = stamp, blob
        found.blobs[path] = blob
        if blob.kept and not is_code:
            found.kept_data_bytes += blob.size

    def _folder(self, path: str, location: str, rules: IgnoreRules, obeys_gitignore: bool) -> _Folder:
        stamp = stamp_of(location)
        known = self._folders.get(path)
        if known and known[0] == stamp and obeys_gitignore:
            folder = known[1]
            if folder.rules == (_with_own_rules(rules, path, location) if folder.has_gitignore else rules):
                return folder
        check_cancelled()
        may_keep = obeys_gitignore and is_settled(stamp)
        folder = _list_folder(path, location, rules, obeys_gitignore)
        if may_keep:
            self._folders[path] = stamp, folder
        return folder


def entries_under(root: Path, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file, folder and link under a folder, parents first, but for cached bytecode."""
    pending = [folder]
    while pending:
        parent = pending.pop()
        with os.scandir(on_disk(root, parent)) as listing:
            entries = {f"{parent}/{printable_name(entry.name)}": entry for entry in listing}
        for path, entry in entries.items():
            if entry.name != "__pycache__":
                yield path, entry
                pending += [path] if entry.is_dir(follow_symlinks=False) else []


def is_in_tool_folder(path: str) -> bool:
    return any(map(_is_tool_folder, path.split("/")[:-1]))


def _list_folder(path: str, location: str, rules: IgnoreRules, obeys_gitignore: bool) -> _Folder:
    with os.scandir(location) as listing:
        entries = {entry.name: entry for entry in listing}
    gitignore = entries.get(".gitignore") if obeys_gitignore else None
    has_gitignore = gitignore is not None and gitignore.is_file(follow_symlinks=False)
    rules = _with_own_rules(rules, path, location) if has_gitignore else rules
    folder = _Folder(rules, has_gitignore, not _ENVIRONMENT_MARKS.isdisjoint(entries))
    for name, entry in entries.items():
        if entry.is_dir(follow_symlinks=False):
            if _is_tool_folder(name):
                continue
            inner, kept = f"{path}{printable_name(name)}/", folder.folders
        elif "." in name and not name.endswith(_KNOWN_SUFFIXES):
            continue
        elif entry.is_file(follow_symlinks=False):
            inner, kept = path + printable_name(name), folder.files
        else:
            folder.links += [path + printable_name(name)] if entry.is_symlink() else []
            continue
        (folder.ignored if rules and is_ignored(inner, rules) else kept).append(inner)
    return folder


def _with_own_rules(rules: IgnoreRules, path: str, location: str) -> IgnoreRules:
    return (*rules, (path, Path(location, ".gitignore").read_bytes()))


def _is_tool_folder(name: str) -> bool:
    return name in _TOOL_FOLDERS or name.endswith((".egg-info", ".dist-info"))


def _is_script(location: str) -> bool:
    try:
        with Path(location).open("rb") as file:
            first_line = file.readline(200)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line
