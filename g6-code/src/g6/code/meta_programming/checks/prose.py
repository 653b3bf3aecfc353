"""The check of following a rename into comments and strings: no code changes with them."""

import ast
from itertools import zip_longest

from g6.code.meta_programming.checks.failure import describe_node, failed_check
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import Source

ONLY_TEXT = Check(check="only_text", catches="code changed along with a comment, a docstring or a string")


def check_only_text(before: Source, after: Source) -> None:
    for old, new in zip_longest(ast.walk(before.tree), ast.walk(after.tree)):
        if _own_fields(old) != _own_fields(new):
            raise failed_check(before, ONLY_TEXT.check, f"{describe_node(old)} changed")


def _own_fields(node: ast.AST | None) -> list[object]:
    if node is None or isinstance(getattr(node, "value", None), str):
        return [type(node)]
    return [
        type(node),
        *(value for _, value in ast.iter_fields(node) if not isinstance(value, ast.AST | list)),
    ]
