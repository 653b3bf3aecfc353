"""The check of the code that keeps an old name working: it is all that changed."""

import ast

from g6.code.meta_programming.checks.failure import describe_node, failed_check
from g6.code.meta_programming.checks.meanings import Comparison, Form, Meanings
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.workspace.modules import Module, last_name

ONLY_ADDED = Check(
    check="only_added", catches="a change to the code that was there, by what keeps the old name"
)


def check_only_added(comparison: Comparison, decorator: str) -> None:
    """`decorator` may have been put on functions, and a module's `__getattr__` may have gained a branch."""

    def without_decorator(meanings: Meanings, module: Module, node: ast.AST) -> Form:
        return [] if isinstance(node, ast.Call) and last_name(node) == decorator else None

    comparison.before.expected = comparison.after.expected = without_decorator
    for path, old in comparison.old.items():
        remaining = map(comparison.after.of_piece, comparison.new[path])
        for piece in old:
            if (
                getattr(piece.node, "name", "") != "__getattr__"
                and comparison.before.of_piece(piece) not in remaining
            ):
                raise failed_check(
                    piece.module.source, ONLY_ADDED.check, f"{describe_node(piece.node)} changed"
                )
