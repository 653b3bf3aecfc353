"""What a module's `__all__` holds, as far as its text tells."""

import ast
from dataclasses import dataclass

from g6.code.meta_programming.codes import DOES_NOT_PARSE
from g6.code.meta_programming.syntax.scopes import Scopes
from g6.core import Refusal

_NEVER_A_NAME = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp)


@dataclass
class Exports:
    names: list[str] | None = None
    complete: bool = True


def read_exports(scopes: Scopes) -> Exports:
    binding = scopes.module.bindings.get("__all__")
    if binding is None:
        return Exports()
    names: list[str | None] = []  # `None` stands for names known only at run time
    understood: set[ast.AST] = set()
    source = scopes.source
    top_level = set(source.tree.body)
    uses = {found.node for found in binding.occurrences}
    for node in source.nodes_on(source.lines_spelling("__all__")):
        target, added, replaces = _change(node, uses)
        if target is None:
            continue
        understood.add(target)
        if node not in top_level:
            names += [*added, None]
        else:
            names = added if replaces else names + added
    complete = None not in names and all(found.node in understood for found in binding.definitions)
    return Exports([name for name in names if name is not None], complete)


def _change(node: ast.AST, uses: set[ast.AST]) -> tuple[ast.AST | None, list[str | None], bool]:
    """The `__all__` that a statement changes, the names it adds, and whether they replace the rest."""
    match node:
        case ast.Assign(targets=targets, value=value) if uses.intersection(targets):
            return uses.intersection(targets).pop(), _names(value), True
        case ast.AnnAssign(target=target, value=value) if target in uses:
            return target, _names(value) if value else [], value is not None
        case ast.AugAssign(target=target, op=ast.Add(), value=value) if target in uses:
            return target, _names(value), False
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=target, attr=method), args=[value])) if (
            target in uses
        ):
            if method == "append":
                return target, [_name(value)], False
            return target, _names(value) if method == "extend" else [None], False
    return None, [], False


def _names(value: ast.expr) -> list[str | None]:
    names: list[str | None] = []
    pending = [value]
    while pending:
        part = pending.pop()
        if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Add):
            pending += [part.right, part.left]
        elif isinstance(part, ast.List | ast.Tuple):
            names += map(_name, part.elts)
        elif isinstance(part, _NEVER_A_NAME):
            raise _malformed(part)
        else:
            names.append(None)
    return names


def _name(item: ast.expr) -> str | None:
    if isinstance(item, ast.Constant) and isinstance(item.value, str):
        return item.value
    if isinstance(item, _NEVER_A_NAME):
        raise _malformed(item)
    return None


def _malformed(node: ast.expr) -> Refusal:
    return Refusal(
        DOES_NOT_PARSE,
        f"`__all__` on line {node.lineno} is not a list or tuple of strings.",
        next='Write it as `__all__ = ["name", ...]`.',
        fields={"line": node.lineno},
    )
