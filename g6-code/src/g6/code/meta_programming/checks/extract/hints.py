"""That what was added for a type checker leaves the program as it was."""

import ast

from g6.code.meta_programming.checks.failure import failed_check
from g6.code.meta_programming.syntax.source import Source


def check_only_hints_added(plain: Source, hinted: Source) -> None:
    if plain.text == hinted.text:
        return
    hinted.compile()
    if _running_parts(plain.tree) != _running_parts(hinted.tree):
        raise failed_check(plain, "tree_is_the_extract", "more than annotations and comments was added")


def _running_parts(tree: ast.Module) -> list[tuple[type, list[object]]]:
    parts, waiting = [], list[ast.AST]([tree])
    while waiting:
        node = waiting.pop()
        is_declaration = isinstance(node, ast.AnnAssign) and node.value is None
        if not (is_declaration or (isinstance(node, ast.ImportFrom) and node.module == "typing")):
            values = [value for _, value in ast.iter_fields(node) if not isinstance(value, ast.AST | list)]
            parts.append((type(node), values))
            waiting += ast.iter_child_nodes(node)
    return parts
