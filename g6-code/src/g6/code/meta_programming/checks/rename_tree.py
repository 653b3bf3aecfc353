"""Compares an edited tree with the original, which may differ only in the fields that were to change."""

import ast
from collections.abc import Collection
from itertools import pairwise
from typing import Any

from g6.code.meta_programming.checks.failure import describe_node
from g6.code.meta_programming.checks.spelling import Renaming


def tree_difference(
    before: ast.AST, after: ast.AST, renamed: Collection[tuple[ast.AST, str]], renaming: Renaming
) -> str | None:
    """The first difference that the rename does not explain, or a field that it missed."""
    unseen = {node for node, _ in renamed}
    labels: set[ast.AST] = set()
    pending: list[tuple[Any, Any]] = [(before, after)]
    while pending:
        old, new = pending.pop()
        if old is new:
            continue
        unseen.discard(old)
        kind = type(old)
        if kind is not type(new):
            return f"{describe_node(old)} became {describe_node(new)}"
        if kind.__name__ in ("JoinedStr", "TemplateStr"):
            labels.update(_labels(old))
        for field in kind._fields:
            was, now = getattr(old, field), getattr(new, field)
            if (old, field) in renamed:
                if not _is_renamed(was, now, renaming):
                    return f"the {field} of {describe_node(old)} was not renamed as planned"
                if kind is ast.Import:
                    unseen.difference_update(was)
            elif was is now:
                continue
            elif isinstance(was, ast.AST):
                pending.append((was, now))
            elif type(was) is list and len(was) == len(now) and _holds_nodes(was):
                pending.extend(zip(was, now, strict=True))
            elif not _same(was, now) and not (
                old in labels and isinstance(was, str) and renaming.explains(was, now)
            ):
                return f"the {field} of {describe_node(old)} changed"
    return f"{describe_node(unseen.pop())} was not renamed" if unseen else None


def _holds_nodes(items: list[Any]) -> bool:
    return not items or not isinstance(items[0], str)


def _same(was: object, now: object) -> bool:
    return type(was) is type(now) and was == now


def _labels(string: Any) -> list[ast.expr]:
    """The constants into which `{x=}` puts its own text, and the fields of a t-string, which keep theirs."""
    return [part for part in string.values if type(part).__name__ == "Interpolation"] + [
        part
        for part, following in pairwise(string.values)
        if isinstance(part, ast.Constant)
        and not isinstance(following, ast.Constant)
        and "=" in str(part.value)
    ]


def _is_renamed(was: Any, now: Any, renaming: Renaming) -> bool:
    if was is None:
        return now in (renaming.old, renaming.new)  # an import gained an alias
    if isinstance(was, str):
        return isinstance(now, str) and was != now and renaming.explains(was, now)
    if isinstance(was[0], ast.alias):
        return _imports_package_again(was, now, renaming)
    return was != now and len(was) == len(now) and all(map(renaming.explains, was, now))


def _imports_package_again(was: list[ast.alias], now: list[ast.alias], renaming: Renaming) -> bool:
    expected: list[tuple[str, str | None]] = []
    for alias in was:
        package, dot, _ = alias.name.partition(".")
        if (alias.asname or package) != renaming.old:
            expected.append((alias.name, alias.asname))
        elif dot and alias.asname is None:
            expected += [(alias.name, None), (package, renaming.new)]
        else:
            expected.append((alias.name, renaming.new))
    return expected == [(alias.name, alias.asname) for alias in now]
