"""Checks a file whose imports were rewritten, apart from the code that rewrote them."""

import ast
import re
from typing import Any

from g6.code.meta_programming.checks.failure import COMMENTS_UNCHANGED, PARSES, failed_check
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import NotPython, Source

MOVE_CHECKS = [
    PARSES,
    COMMENTS_UNCHANGED,
    Check(check="tree_is_the_move", catches="any change to the tree but imports and the module's own name"),
]


def check_move(before: Source, text: str, old: str, new: str) -> Source:
    """`old` and `new` are the last parts of the module's names."""
    try:
        after = before.edited(text)
        after.compile()
    except NotPython as error:
        raise failed_check(before, PARSES.check, f"{error.reason} on line {error.line}") from None
    if before.comments != after.comments:
        raise failed_check(before, COMMENTS_UNCHANGED.check, "a comment changed")
    pending: list[tuple[Any, Any]] = [(before.tree, after.tree)]
    while pending:
        was, now = pending.pop()
        if _is_the_move(was, now, old, new):
            continue
        if isinstance(was, list) and isinstance(now, list):
            was, now = _without_imports(was), _without_imports(now)
            if len(was) == len(now):
                pending += zip(was, now, strict=True)
                continue
        elif isinstance(was, ast.AST) and type(was) is type(now):
            pending += [(getattr(was, field), getattr(now, field)) for field in was._fields]
            continue
        elif was == now:
            continue
        raise failed_check(before, "tree_is_the_move", "something other than the module's name changed")
    return after


def _without_imports(items: list[Any]) -> list[Any]:
    return [item for item in items if not isinstance(item, ast.Import | ast.ImportFrom)]


def _is_the_move(was: Any, now: Any, old: str, new: str) -> bool:
    if isinstance(was, str) and isinstance(now, str):
        # Words in a string may change only by the module's path, or a doctest's import of it.
        return re.search(rf"\b{re.escape(old)}\b", was) is not None and new in now
    return _path_end(was) == old and _path_end(now) == new


def _path_end(node: Any) -> str | None:
    """The last name of `a.b.c`."""
    last = getattr(node, "attr", None) or getattr(node, "id", None)
    while isinstance(node, ast.Attribute):
        node = node.value
    return last if isinstance(node, ast.Name) else None
