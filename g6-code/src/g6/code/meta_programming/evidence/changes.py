"""What an edit changes, read from the bytes before and after, whichever refactoring made it."""

import ast
import keyword
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from importlib.util import decode_source
from pathlib import Path

from g6.code.meta_programming.syntax.source import fewer_collections
from g6.code.meta_programming.workspace.edit import Edit

WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Parsed:
    lines: list[str]
    tree: ast.Module


@dataclass(frozen=True)
class ChangedFile:
    """Paths are relative to the project. A file that is not a module has no trees and no hunks."""

    path: str
    new_path: str
    is_edited: bool
    before: Parsed | None
    after: Parsed | None
    hunks: list[tuple[range, range]]
    """The indexes of the lines that go, and of those that come in their place."""

    @property
    def words(self) -> set[str]:
        """The names that come or go."""
        words: set[str] = set()
        for old, new in self.hunks:
            assert self.before and self.after
            gone = Counter(WORD.findall("\n".join(self.before.lines[old.start : old.stop])))
            come = Counter(WORD.findall("\n".join(self.after.lines[new.start : new.stop])))
            words.update(gone - come, come - gone)
        return words - set(keyword.kwlist)

    def changed_positions(self) -> Iterator[tuple[int, int]]:
        """The line and UTF-8 column of the first and the last changed character of each new line."""
        for old, new in self.hunks:
            assert self.before and self.after
            for offset, index in enumerate(new):
                line = self.after.lines[index].encode().rstrip()
                was = self.before.lines[old[offset]].encode().rstrip() if len(old) == len(new) else b""
                indent = len(line) - len(line.lstrip())
                if not line or line == was or line[indent:].startswith(b"#"):
                    continue
                first = min(max(_shared_start(line, was), indent), len(line) - 1)
                yield index + 1, first
                if was:
                    yield index + 1, max(len(line) - 1 - _shared_start(line[::-1], was[::-1]), first)


def _shared_start(one: bytes, other: bytes) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def parsed(source: bytes) -> Parsed | None:
    try:
        with warnings.catch_warnings(action="ignore"), fewer_collections():
            return Parsed(decode_source(source).split("\n"), ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return None


def changed_files(edit: Edit, root: Path) -> list[ChangedFile]:
    files = []
    for file in edit.files:
        path, new_path = (
            (edit.root / inner).relative_to(root).as_posix()
            for inner in (file.path, file.new_path or file.path)
        )
        before = after = None
        if path.endswith(".py"):
            before, after = parsed(file.before or b""), parsed(file.after or b"")
        hunks = _hunks(before.lines, after.lines) if before and after else []
        files.append(ChangedFile(path, new_path, file.before != file.after, before, after, hunks))
    return files


def _hunks(before: list[str], after: list[str]) -> list[tuple[range, range]]:
    """Lines that change in place, as in a rename, are paired directly: matching them would be quadratic."""
    if len(before) == len(after):
        differing = [index for index, line in enumerate(before) if line != after[index]]
        if {before[index] for index in differing}.isdisjoint(after[index] for index in differing):
            return [(range(index, index + 1),) * 2 for index in differing]
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [(range(a, b), range(c, d)) for step, a, b, c, d in steps if step != "equal"]
