"""The order in which Python evaluates the parts of one statement or expression."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Evaluation(NamedTuple):
    node: ast.AST
    is_once: bool
    """False where it may be skipped, repeated or put off."""


def in_evaluation_order(node: ast.AST, is_once: bool = True) -> Iterator[Evaluation]:
    """Every node under `node`, each after the parts that it needs."""
    always, sometimes = _parts(node)
    for part in filter(None, always):
        yield from in_evaluation_order(part, is_once)
    for part in filter(None, sometimes):
        yield from in_evaluation_order(part, False)
    yield Evaluation(node, is_once)


def _parts(node: ast.AST) -> tuple[Sequence[Any], Sequence[Any]]:
    children = list(ast.iter_child_nodes(node))
    match node:
        case (
            ast.BoolOp(values=[first, *_])
            | ast.IfExp(test=first)
            | ast.If(test=first)
            | ast.Match(subject=first)
            | ast.For(iter=first)
        ):
            return [first], [each for each in children if each is not first]
        case ast.Compare(left=left, comparators=[right, *rest]):
            return [left, right], rest
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            loop = node.generators[0]
            return [loop.iter], [loop.target, *loop.ifs, *(each for each in children if each is not loop)]
        case ast.Dict(keys=keys, values=values):
            return [part for pair in zip(keys, values, strict=True) for part in pair], []
        case ast.Assign(targets=targets, value=value):
            return [value, *targets], []
        case ast.AnnAssign():
            return [node.value, node.target], [node.annotation]
        case ast.NamedExpr():
            return [node.value, node.target], []
        case ast.With(items=[first_item, *_]):
            return [first_item], children[1:]
        case ast.Return() | ast.Expr() | ast.Raise() | ast.AugAssign() | ast.Delete():
            return children, []
        case ast.stmt() | ast.Lambda():
            return [], children
    return children, []
