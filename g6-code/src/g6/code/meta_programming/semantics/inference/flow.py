"""Which assignments can reach a use, and what the tests around it have established."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from g6.code.meta_programming.syntax.control_flow.reaching import reaching_definitions
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_START = attrgetter("lineno", "col_offset")
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def definitions_seen_by(module: Module, use: Occurrence, binding: Binding) -> list[Occurrence]:
    """A function's overloads all count, though only the last definition is there when the code runs."""
    first = binding.definitions[0].node if binding.definitions else None
    if isinstance(first, FunctionNode) and "overload" in decorator_names(first):
        return binding.definitions
    return reaching_definitions(module.scopes, use, binding)


def _contains(outer: Any, inner: Any) -> bool:
    position = (inner.lineno, inner.col_offset)
    return bool((outer.lineno, outer.col_offset) <= position <= (outer.end_lineno, outer.end_col_offset))


def _block_of(child: ast.AST, parent: ast.AST | None) -> list[ast.stmt]:
    blocks = (getattr(parent, name, None) for name in ("body", "orelse", "finalbody"))
    return next((b for b in blocks if b and _START(b[0]) <= _START(child) <= _START(b[-1])), [])


def narrowing_classes(module: Module, subject: ast.Name | ast.Attribute) -> ast.expr | None:
    """The classes that the nearest `isinstance` or class pattern has shown the subject to be."""
    if not module.fact(_may_narrow) or module.is_quoted(subject):
        return None
    for child, parent in module.ancestry(subject):
        for test, outcome in _tests_passed(module, child, parent):
            classes = _tested_classes(test, outcome, subject)
            if classes is not None:
                return None if _is_assigned_since(module, test, subject) else classes
        pattern = child.pattern if isinstance(child, ast.match_case) else None
        if (
            isinstance(parent, ast.Match)
            and isinstance(pattern, ast.MatchClass)
            and _is_same(parent.subject, subject)
        ):
            return None if _is_assigned_since(module, pattern, subject) else pattern.cls
        if isinstance(parent, FunctionNode | ast.Lambda):
            break
    return None


def _tests_passed(module: Module, child: Any, parent: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """Each test that has run, with its outcome, by the time `child` does; nearest first."""
    block = _block_of(child, parent) if isinstance(child, ast.stmt) else []
    guards = module.fact(_guards).get(block[0], []) if block else []
    for index in reversed(range(bisect_left(guards, _START(child), key=_START) if guards else 0)):
        yield guards[index].test, isinstance(guards[index], ast.Assert)
    match parent:
        case ast.If() | ast.While() if block:
            yield parent.test, block is parent.body
        case ast.IfExp() if child is not parent.test:
            yield parent.test, child is parent.body
        case ast.BoolOp(op=operator, values=operands):
            for operand in operands[: operands.index(child)]:
                yield operand, isinstance(operator, ast.And)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            if isinstance(child, ast.expr):
                yield from ((test, True) for clause in parent.generators for test in clause.ifs)


def _may_narrow(module: Module) -> bool:
    return "isinstance" in module.source.text or "case " in module.source.text


def _guards(module: Module) -> dict[ast.stmt, list[ast.Assert | ast.If]]:
    """By each block's first statement, those in it that let the rest run only after an `isinstance` test."""
    guards = defaultdict(list)
    for node in module.nodes_spelling("isinstance"):
        if isinstance(node, ast.Assert) or (isinstance(node, ast.If) and isinstance(node.body[-1], _EXITS)):
            guards[_block_of(node, module.parent(node))[0]].append(node)
    return guards


def _tested_classes(test: ast.expr, outcome: bool, subject: ast.expr) -> ast.expr | None:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _tested_classes(operand, not outcome, subject)
        case ast.BoolOp(op=operator, values=operands) if isinstance(operator, ast.And) == outcome:
            return next(filter(None, (_tested_classes(part, outcome, subject) for part in operands)), None)
        case ast.Call(args=[tested, classes]) if outcome and last_name(test) == "isinstance":
            return classes if _is_same(tested, subject) else None
    return None


def _is_same(one: ast.AST, other: ast.AST) -> bool:
    if isinstance(one, ast.Attribute) and isinstance(other, ast.Attribute):
        return one.attr == other.attr and _is_same(one.value, other.value)
    return isinstance(one, ast.Name) and isinstance(other, ast.Name) and one.id == other.id


def _is_assigned_since(module: Module, test: ast.expr | ast.pattern, subject: ast.expr) -> bool:
    """Whether the subject may get a new value after the test: on the way to the use, or around a loop."""
    around = [parent for _, parent in module.ancestry(subject)]
    loops = [node for node in around if isinstance(node, _LOOPS) and not _contains(node, test)]
    last_line = (loops[-1].end_lineno or 0) if loops else subject.lineno - 1
    return any(
        isinstance(getattr(node, "ctx", None), ast.Store) and _is_same(node, subject)
        for node in module.source.nodes_on(range(test.lineno, last_line + 1))
    )
