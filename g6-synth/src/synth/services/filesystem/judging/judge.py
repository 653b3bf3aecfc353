"""Finds the original inputs by their digests, works the answer out from them, and compares."""

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple

__all__ = ["Expected", "Inputs", "Rules"]

LARGEST_FILE = 4_000_000

Rules = Mapping[str, Any]


class Rejected(Exception):
    """The result is wrong, for the reason given."""


class Inputs(NamedTuple):
    """The environment as it was before the agent began."""

    files: Mapping[str, bytes]
    folders: Collection[str]

    def texts(self, prefix: str = "", suffix: str = "") -> dict[str, str]:
        """The text of each file whose path starts and ends so, in order of path."""
        paths = sorted(path for path in self.files if path.startswith(prefix) and path.endswith(suffix))
        return {path: self.files[path].decode() for path in paths}


class Expected(NamedTuple):
    """All that may differ from the inputs."""

    moves: Mapping[str, str] = {}
    outputs: Mapping[str, Callable[[str], None]] = {}
    """For each new file, a check that gets its text, with LF line ends and no final newline."""
    folders: Collection[str] = ()
    """New folders that hold no file."""


class Layout(NamedTuple):
    inputs: Mapping[str, bytes]
    outputs: Mapping[str, Callable[[str], None]]
    paths: set[str]
    required_folders: Set[str]
    allowed_folders: Set[str]


class Judge:
    def __init__(
        self, digests: Mapping[str, str], folders: Collection[str], expect: Callable[[Inputs], Expected]
    ) -> None:
        self.digests = digests
        self.folders = folders
        self.expect = expect
        self.layout: Layout | None = None

    def problem(self, files: Mapping[str, bytes], folders: Set[str], others: Collection[str]) -> str | None:
        """Why the result is wrong, or None if it is right."""
        try:
            complain(others, "is a link or another special file")
            # The digests fix the inputs, so any result that holds them all gives the same layout.
            self.layout = self.layout or self.lay_out(self.recover(files))
            compare(self.layout, files, folders)
        except Rejected as reason:
            return str(reason)
        return None

    def recover(self, files: Mapping[str, bytes]) -> Inputs:
        complain([path for path, data in files.items() if len(data) > LARGEST_FILE], "is far too large")
        found = {hashlib.sha256(data).hexdigest(): data for data in files.values()}
        lost = [path for path, digest in self.digests.items() if digest not in found]
        complain(lost, "was deleted or changed")
        return Inputs({path: found[digest] for path, digest in self.digests.items()}, self.folders)

    def lay_out(self, inputs: Inputs) -> Layout:
        expected = self.expect(inputs)
        placed = {expected.moves.get(path, path): data for path, data in inputs.files.items()}
        never_held_files = set(self.folders) - ancestors(inputs.files)
        required = {*expected.folders, *never_held_files}
        paths = {*placed, *expected.outputs}
        required |= ancestors(required | paths)
        return Layout(placed, expected.outputs, paths, required, required.union(self.folders))


def compare(layout: Layout, files: Mapping[str, bytes], folders: Set[str]) -> None:
    complain(layout.paths.difference(files), "is missing")
    complain(files.keys() - layout.paths, "should not be there")
    complain(layout.required_folders - folders, "is a missing folder")
    complain(folders - layout.allowed_folders, "is a folder that should not be there")
    complain([path for path, data in layout.inputs.items() if files[path] != data], "was changed")
    for path, check in layout.outputs.items():
        try:
            check(files[path].decode().replace("\r\n", "\n").removesuffix("\n"))
        except UnicodeDecodeError:
            raise Rejected(f"{path!r} is not UTF-8 text") from None
        except Rejected as reason:
            raise Rejected(f"{path!r}: {reason}") from None


def complain(paths: Collection[str], fault: str) -> None:
    if paths:
        more = f" (and {len(paths) - 1} more)" if len(paths) > 1 else ""
        raise Rejected(f"{min(paths)!r} {fault}{more}")


def ancestors(paths: Collection[str]) -> set[str]:
    found = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def read_result(root: Path) -> tuple[dict[str, bytes], set[str], list[str]]:
    """The files, the folders and everything else under `root`. Links are not followed."""
    files, folders, others = {}, [""], []
    for folder in folders:
        for entry in list(os.scandir(root / folder)):
            path = f"{folder}/{entry.name}" if folder else entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif not entry.is_file(follow_symlinks=False):
                others.append(path)
            else:
                with (root / path).open("rb") as file:
                    files[path] = file.read(min(entry.stat().st_size, LARGEST_FILE + 1))
    return files, set(folders[1:]), others


def main(judge: Judge) -> int:
    root = os.environ.get("FILESYSTEM_TEST_DIR")
    try:
        problem = judge.problem(*read_result(Path(root))) if root else "FILESYSTEM_TEST_DIR is not set"
    except OSError as error:
        problem = str(error)
    line = f"FAIL: {problem}" if problem else "PASS"
    sys.stdout.write(line.encode("ascii", "backslashreplace").decode() + "\n")
    return 1 if problem else 0
