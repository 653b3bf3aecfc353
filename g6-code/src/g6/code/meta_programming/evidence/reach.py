"""Which of an edit's changed lines the tests run."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from g6.code.meta_programming.evidence.changes import ChangedFile
from g6.code.meta_programming.evidence.observer.instrumenting import (
    FUNCTIONS,
    UNINSTRUMENTED_FIELDS,
    is_inert,
)
from g6.code.meta_programming.evidence.observer.places import entry_place, node_place
from g6.code.meta_programming.evidence.testbed import Marks

# The parts of an expression or statement that may not run when the whole does.
_CONDITIONAL_FIELDS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.IfExp: ("body", "orelse"),
    ast.BoolOp: ("values",),
    ast.Lambda: ("body",),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.GeneratorExp: ("elt",),
    ast.DictComp: ("key", "value"),
    ast.comprehension: ("ifs", "iter"),
    ast.Assert: ("msg",),
    ast.ExceptHandler: ("type",),
    ast.match_case: ("guard",),
}


@dataclass(frozen=True)
class Mark:
    """A place whose running shows that a change on `line` ran. Line 0 is the import of the file."""

    path: str
    line: int
    place: str
    is_in_function: bool


def marks_for(files: Iterable[ChangedFile]) -> list[Mark]:
    marks = []
    for file in files:
        if file.after:
            path, tree = file.new_path, file.after.tree
            marks.append(Mark(path, 0, entry_place(path, tree), False))
            marks += filter(None, (_mark_at(path, tree, position) for position in file.changed_positions()))
    return marks


def by_file(marks: Iterable[Mark]) -> Marks:
    places: dict[str, dict[str, int]] = defaultdict(dict)
    for mark in marks:
        places[mark.path][mark.place] = mark.line
    return places


def lines_run(
    marks: Iterable[Mark], ran: Container[str]
) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """By file, the changed lines on which every change ran, and the others."""
    unrun = {(mark.path, mark.line) for mark in marks if mark.place not in ran}
    found: tuple[dict[str, list[int]], dict[str, list[int]]] = ({}, {})
    for path, line in sorted({(mark.path, mark.line) for mark in marks if mark.line}):
        found[(path, line) in unrun].setdefault(path, []).append(line)
    return found


def is_reached(marks: list[Mark], ran: Container[str]) -> bool:
    """Importing a module runs all of its top level, so that counts only if no function has changed."""
    in_functions = [mark for mark in marks if mark.is_in_function]
    return any(mark.place in ran for mark in in_functions or marks)


def _mark_at(path: str, tree: ast.Module, position: tuple[int, int]) -> Mark | None:
    """None in a docstring, or between statements."""
    place, is_in_function = None, False
    node: ast.AST = tree
    while found := next(((field, part) for field, part in _parts(node) if _holds(part, position)), None):
        field, part = found
        if is_inert(part):
            return None
        if field in UNINSTRUMENTED_FIELDS:
            break
        if isinstance(part, FUNCTIONS) and position[0] >= part.lineno:
            # A `def` line runs on import, but a change to it is tested only by a call.
            place, is_in_function = entry_place(path, part), True
        elif isinstance(part, ast.stmt) or field in _CONDITIONAL_FIELDS.get(type(node), ()):
            place = node_place(path, part)
        node = part
    return Mark(path, position[0], place, is_in_function) if place else None


def _parts(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    # Python versions place the parts of an f-string differently.
    for field, value in () if isinstance(node, ast.JoinedStr) else ast.iter_fields(node):
        yield from (
            (field, part)
            for part in (value if isinstance(value, list) else [value])
            if isinstance(part, ast.AST)
        )


def _holds(node: ast.AST, position: tuple[int, int]) -> bool:
    if not isinstance(node, ast.stmt | ast.expr | ast.excepthandler):
        return any(_holds(part, position) for _, part in _parts(node))
    first = min([node, *getattr(node, "decorator_list", ())], key=lambda part: part.lineno)
    start = (first.lineno, first.col_offset if first is node else 0)
    return start <= position < (node.end_lineno or 0, node.end_col_offset or 0)
