"""Compiles the part of a module that a rename can affect, without optimizations that depend on spelling."""

import ast
from collections.abc import Sequence
from types import CodeType
from typing import Any

from g6.code.meta_programming.checks.spelling import Renaming
from g6.code.meta_programming.syntax.source import Source, touches


def compile_plainly(source: Source, lines: Sequence[int], renaming: Renaming) -> CodeType:
    """Only statements on `lines` are kept. The source's own tree is left as it is."""
    tree = ast.Module(source.tree.body, [])
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        for field in node._fields:
            value = getattr(node, field, None)
            if isinstance(value, list):
                kept = _statements_on(lines, value) if value and isinstance(value[0], ast.stmt) else value
                setattr(node, field, [_plain_copy(item, renaming, pending) for item in kept])
            else:
                setattr(node, field, _plain_copy(value, renaming, pending))
    # A method call compiles differently on any name that the module also imports, whatever its
    # scope. An import that never runs makes that so for both names, in both versions.
    tree.body += ast.parse(f"if 0: import {renaming.old}, {renaming.new}").body
    return source.compile(tree)


def _statements_on(lines: Sequence[int], block: list[ast.stmt]) -> list[ast.stmt]:
    """A statement that spells neither name can neither bind nor use one, so it is left out."""
    kept = [node for node in block if touches(node, lines) or getattr(node, "module", None) == "__future__"]
    return kept or [ast.copy_location(ast.Pass(), block[0])]


def _plain_copy(original: Any, renaming: Renaming, pending: list[ast.AST]) -> Any:
    """A shallow copy, which joins `pending` to have its own children copied."""
    if (
        not isinstance(original, ast.AST)
        or not original._fields
        or type(original) in (ast.Name, ast.Constant)
    ):
        return original
    simpler = _simplified(original, renaming)
    node = type(original)(**vars(original)) if simpler is None else ast.copy_location(simpler, original)
    pending.append(node)
    return node


def _simplified(node: ast.AST, renaming: Renaming) -> ast.AST | None:
    match node:
        # From Python 3.12 a comprehension shares its function's slots; a generator never does.
        case ast.ListComp() | ast.SetComp():
            return ast.GeneratorExp(node.elt, node.generators)
        case ast.DictComp():
            item = ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node)
            return ast.GeneratorExp(item, node.generators)
        # Python 3.14 inlines `all`, `any` and `tuple` around a lone generator, by the name alone.
        case ast.Call(func=ast.Name(id=name), args=[only], keywords=[]) if name in (
            renaming.old,
            renaming.new,
        ):
            return ast.Call(node.func, [only, ast.copy_location(ast.Constant(None), node)], [])
        case ast.Import():
            return ast.Import(_one_import_per_binding(node.names, renaming))
        case ast.Nonlocal():
            # The statements that bind its other names may have been left out.
            names = [name for name in node.names if any(stem in name for stem in renaming.stems)]
            return ast.Nonlocal(names) if names else ast.Pass()
    return None


def _one_import_per_binding(aliases: list[ast.alias], renaming: Renaming) -> list[ast.alias]:
    """Reads `import a.b` as `import a`, and `import a.b, a as new` as `import a as new`."""
    kept = []
    for alias, following in zip(aliases, [*aliases[1:], None], strict=True):
        package, dot, _ = alias.name.partition(".")
        if not dot or alias.asname or package not in (renaming.old, renaming.new):
            kept.append(alias)
        elif following is None or (following.name, following.asname) != (renaming.old, renaming.new):
            kept.append(ast.copy_location(ast.alias(package), alias))
    return kept
