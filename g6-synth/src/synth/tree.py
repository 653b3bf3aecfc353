"""A folder held in memory, so that it can be compared, changed and written again cheaply."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

__all__ = ["Tree", "folder_of", "join", "name_of"]


@dataclass(frozen=True)
class Tree:
    """Paths are relative and use `/`. `folders` holds every folder, not just the empty ones."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    folders: frozenset[str] = frozenset()
    mtimes: Mapping[str, int] = field(default_factory=dict)
    """Modification times in seconds, of the files whose time matters."""
    modes: Mapping[str, int] = field(default_factory=dict)
    """Permissions, of the files that don't have the usual ones."""
    links: Mapping[str, bytes] = field(default_factory=dict)
    """Symbolic links to files outside the tree, with those files' bytes. Only wrong answers have any."""

    def with_files(self, files: Mapping[str, bytes]) -> "Tree":
        """With these files added or replaced, and the folders that they need."""
        new_folders = {folder_of(path) for path in files} - self.folders - {""}
        folders = self.folders.union(new_folders, *map(parents, new_folders)) if new_folders else self.folders
        return Tree({**self.files, **files}, folders, self.mtimes, self.modes, self.links)

    def with_folders(self, folders: Iterable[str]) -> "Tree":
        added = {each for folder in folders for each in (folder, *parents(folder))}
        return Tree(self.files, self.folders | added, self.mtimes, self.modes, self.links)

    def without(self, *paths: str) -> "Tree":
        """Without these files, or these empty folders."""
        files = dict(self.files)
        for path in paths:
            files.pop(path, None)
        return Tree(files, self.folders.difference(paths), self.mtimes, self.modes, self.links)

    def with_moves(self, moves: Mapping[str, str]) -> "Tree":
        """With each file moved to its new path, keeping its time and permissions."""
        if not moves:
            return self
        moved = self.without(*moves).with_files({new: self.files[old] for old, new in moves.items()})
        mtimes = {moves.get(path, path): time for path, time in self.mtimes.items()}
        modes = {moves.get(path, path): mode for path, mode in self.modes.items()}
        return Tree(moved.files, moved.folders, mtimes, modes, self.links)

    def same_content(self, other: "Tree") -> bool:
        return (self.files, self.folders, self.links) == (other.files, other.folders, other.links)

    def fingerprint(self) -> str:
        """A SHA-256 of the names, bytes and times."""
        digest = hashlib.sha256(ascii(sorted(self.folders)).encode())
        for path, data in sorted(self.files.items()):
            digest.update(ascii((path, len(data), self.mtimes.get(path))).encode() + data)
        return digest.hexdigest()

    def draw(self, name: str = ".") -> str:
        """The names, drawn as the `tree` program would."""
        children: dict[str, list[str]] = {}
        for path in [*sorted(self.folders), *sorted(self.files)]:
            children.setdefault(folder_of(path), []).append(path)

        def branches(folder: str, indent: str) -> Iterator[str]:
            for path in children.get(folder, []):
                is_last = path == children[folder][-1]
                slash = "/" if path in self.folders else ""
                yield f"{indent}{'└── ' if is_last else '├── '}{name_of(path)}{slash}"
                if slash:
                    yield from branches(path, indent + ("    " if is_last else "│   "))

        return "\n".join([f"{name}/", *branches("", "")])


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """The folder that holds `path`; empty for the top level."""
    return path.rpartition("/")[0]


def join(*parts: str) -> str:
    return "/".join(filter(None, parts))


def parents(path: str) -> Iterator[str]:
    while path := folder_of(path):
        yield path


def read_tree(root: Path) -> Tree:
    """All that is under `root`, with every file's time. Raises `ValueError` at a link or a device."""
    files: dict[str, bytes] = {}
    mtimes: dict[str, int] = {}
    modes: dict[str, int] = {}
    folders = [""]
    usual_mode = root.stat().st_mode & 0o666
    for folder in folders:
        for entry in sorted(os.scandir(f"{root}/{folder}"), key=lambda entry: entry.name):
            path, status = join(folder, entry.name), entry.stat(follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
                continue
            if not stat.S_ISREG(status.st_mode):
                raise ValueError(f"{path} is neither a regular file nor a folder")
            with open(entry.path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than the read)
                files[path] = file.readall()
            mtimes[path] = int(status.st_mtime)
            if stat.S_IMODE(status.st_mode) != usual_mode:
                modes[path] = stat.S_IMODE(status.st_mode)
    return Tree(files, frozenset(folders[1:]), mtimes, modes)


def write_tree(tree: Tree, root: Path) -> None:
    """Writes the files and folders under `root`, which is made if need be. Nothing is overwritten."""
    root.mkdir(parents=True, exist_ok=True)
    for folder in sorted(tree.folders):
        (root / folder).mkdir(exist_ok=True)
    # In order of name, so that the times of writing say nothing about how the files were made.
    for path, data in sorted(tree.files.items()):
        with open(f"{root}/{path}", "xb") as file:  # noqa: PTH123 (a Path costs as much)
            file.write(data)
        if path in tree.mtimes:
            os.utime(root / path, (tree.mtimes[path], tree.mtimes[path]))
        if path in tree.modes:
            (root / path).chmod(tree.modes[path])
