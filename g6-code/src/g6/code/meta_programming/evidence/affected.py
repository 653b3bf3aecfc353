"""The tests that an edit can affect, told from what each one ran before it."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from g6.code.meta_programming.evidence.changes import WORD, ChangedFile, Parsed, parsed
from g6.code.meta_programming.evidence.observer.instrumenting import FUNCTIONS, is_inert
from g6.code.meta_programming.evidence.observer.places import UNOBSERVED, first_line, function_place
from g6.code.meta_programming.evidence.recording import SHARED, Recording
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES, spells
from g6.code.meta_programming.workspace.modules import FunctionNode, decorator_names

_EVERYTHING = "(everything)"
# These don't hand the function to anything that could list it or read its signature.
_PLAIN_DECORATORS = frozenset(
    {"property", "setter", "deleter", "staticmethod", "classmethod", "abstractmethod", "overload", "override"}
)


@dataclass(frozen=True)
class _Region:
    """The statement that a line belongs to, and for a function, the names that lead to it."""

    statement: ast.stmt
    names: list[str]


def affected_tests(recording: Recording, files: Collection[ChangedFile], root: Path) -> set[str]:
    """Those that ran a changed function, or one that spells a name which comes or goes.

    All are affected if such code ran outside any one test, as a class's body or a session's fixture does.
    """
    words = {word for file in files for word in (*file.words, *_imported_names(file))}
    places = {place for file in files for place in _changed_places(recording, file)}
    numbers = set(recording.ran.get(UNOBSERVED, ()))
    for place in chain(places, _places_spelling(recording, words, root)):
        numbers.update(recording.ran.get(place, ()))
        if place == _EVERYTHING or SHARED in recording.ran.get(place, ()):
            return set(recording.passed)
    # A test may read a module as text. Importing it opens it too, so that is not counted as shared work.
    numbers.update(number for file in files for number in recording.ran.get(file.path, ()))
    return {test.name for number, test in enumerate(recording.tests) if number in numbers} & {
        *recording.passed
    }


def _changed_places(recording: Recording, file: ChangedFile) -> Iterator[str]:
    if file.path != file.new_path or file.path not in recording.loaded or not (file.before and file.after):
        is_unused = file.path.endswith((".py", ".pyi", *PROSE_SUFFIXES)) and file.path not in recording.ran
        if file.path != file.new_path or not is_unused:
            yield _EVERYTHING
        return
    for line, region in _changed_regions(file):
        statement = region.statement
        if isinstance(statement, FUNCTIONS):
            yield function_place(file.path, region.names)
            if line < statement.body[0].lineno:
                yield from _places_near_signature(recording, file.path, statement, region.names)
        elif not isinstance(statement, ast.Import | ast.ImportFrom):
            yield _EVERYTHING


def _places_near_signature(
    recording: Recording, path: str, function: FunctionNode, names: list[str]
) -> Iterator[str]:
    """A test can depend on a function's name or parameters without calling it, as through `dir`."""
    if decorator_names(function) - _PLAIN_DECORATORS:
        yield _EVERYTHING
    if len(names) > 1:
        start = function_place(path, [*names[:-1], ""])
        yield from (place for place in recording.ran if place.startswith(start))


def _imported_names(file: ChangedFile) -> Iterator[str]:
    for _, region in _changed_regions(file):
        if isinstance(region.statement, ast.Import | ast.ImportFrom):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in region.statement.names)


def _changed_regions(file: ChangedFile) -> Iterator[tuple[int, _Region]]:
    for side, module in enumerate((file.before, file.after)):
        if module:
            yield from _regions(module, (index + 1 for hunk in file.hunks for index in hunk[side]))


def _places_spelling(recording: Recording, words: set[str], root: Path) -> Iterator[str]:
    for path in recording.loaded.union(place for place in recording.ran if ":" not in place):
        file = root / path
        data = file.read_bytes() if file.is_file() and not path.endswith(".pyc") else b""
        if not any(spells(data, word) for word in words):
            continue
        module = parsed(data) if path in recording.loaded else None
        if module is None:
            yield _EVERYTHING  # Such as a template, which may be read once and used by many tests.
            continue
        lines = (n for n, line in enumerate(module.lines, 1) if not words.isdisjoint(WORD.findall(line)))
        for line, region in _regions(module, lines):
            if isinstance(region.statement, FUNCTIONS):
                yield function_place(path, region.names)
                if line < region.statement.lineno and not region.names[-1].startswith("test"):
                    yield _EVERYTHING
            elif not isinstance(region.statement, ast.Import | ast.ImportFrom):
                yield _EVERYTHING


def _regions(module: Parsed, lines: Iterable[int]) -> Iterator[tuple[int, _Region]]:
    """Comments and docstrings outside functions have none."""
    for line in lines:
        text = module.lines[line - 1].strip()
        region = _region_at(module.tree, line, []) if text and not text.startswith("#") else None
        if region and not is_inert(region.statement):
            yield line, region


def _region_at(holder: ast.AST, line: int, names: list[str]) -> _Region | None:
    for part in ast.iter_child_nodes(holder):
        if isinstance(part, ast.ExceptHandler | ast.match_case) and (found := _region_at(part, line, names)):
            return found
        if isinstance(part, ast.stmt) and first_line(part) <= line <= (part.end_lineno or 0):
            inner = [*names, part.name] if isinstance(part, (ast.ClassDef, *FUNCTIONS)) else names
            is_whole = isinstance(part, FUNCTIONS) or line == part.lineno
            return (None if is_whole else _region_at(part, line, inner)) or _Region(part, inner)
    return None
