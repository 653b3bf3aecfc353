"""Parses an edited module again, reusing the trees of statements whose lines did not change.

Each run of such statements is swapped for a `pass`. If the parser finds every `pass` in its place,
it reaches each run in the state that it did before, and so would give the same tree for it.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from g6.code.meta_programming.syntax.source import (
    BOM,
    NotPython,
    Source,
    first_line,
    parse_source,
    split_lines,
    touches,
)

_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")


def reparse(before: Source, text: str) -> Source:
    """The same as `parse_source(text)`, in time that follows the size of the change."""
    return before.edited(text, _tree_with_reuse(before, split_lines(text)))


def _tree_with_reuse(before: Source, lines: list[str]) -> ast.Module | None:
    old_lines = split_lines(before.text)
    if len(lines) != len(old_lines):
        return None
    changed = [index + 1 for index, line in enumerate(lines) if line != old_lines[index]]
    runs = {first_line(run[0]): run for run in _unchanged_runs(before.tree, lines, changed)}
    for first, run in runs.items():
        last = _last_line(run[-1])
        indent = lines[first - 1][: run[0].col_offset]
        lines[first - 1 : last] = [f"{indent}pass\n", *["\n"] * (last - first)]
    try:
        tree = parse_source("".join(lines)).tree
    except NotPython:
        return None
    ends = {first: (run[-1].end_lineno, run[-1].end_col_offset) for first, run in runs.items()}
    pending: list[Any] = [tree]
    while pending:
        parent = pending.pop()
        if getattr(parent, "end_lineno", None) in ends:
            parent.end_lineno, parent.end_col_offset = ends[parent.end_lineno]
        for block in _blocks(parent):
            pending += block
            block[:] = [statement for node in block for statement in _restored(node, runs)]
    return None if runs else tree


def _restored(node: ast.AST, runs: dict[int, list[ast.stmt]]) -> Sequence[ast.AST]:
    return runs.pop(node.lineno, [node]) if isinstance(node, ast.Pass) else [node]


def _unchanged_runs(tree: ast.Module, lines: list[str], changed: list[int]) -> Iterator[list[ast.stmt]]:
    pending: list[ast.AST] = [tree]
    while pending:
        for block in _blocks(pending.pop()):
            reusable = {
                node
                for node, following in zip(block, [*block[1:], None], strict=True)
                if not touches(node, changed) and _has_its_lines_to_itself(node, following, lines)
            }
            for is_reusable, nodes in groupby(block, reusable.__contains__):
                if is_reusable:
                    yield list(nodes)
                else:
                    pending += nodes


def _has_its_lines_to_itself(node: Any, following: Any, lines: list[str]) -> bool:
    if not isinstance(node, ast.stmt) or (following and first_line(following) == _last_line(node)):
        return False
    if lines[_last_line(node) - 1].rstrip().endswith("\\"):
        return False
    line = lines[first_line(node) - 1].removeprefix(BOM)
    indent, code = line[: node.col_offset], line[node.col_offset :]
    if getattr(node, "decorator_list", None) and not code.startswith("@"):
        return False
    return not indent.strip() and not (isinstance(node, ast.If) and code.startswith("elif"))


def _blocks(node: ast.AST) -> list[list[Any]]:
    return [block for field in _BLOCK_FIELDS if (block := getattr(node, field, None))]


def _last_line(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
