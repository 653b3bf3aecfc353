"""What code depends on the frame that it runs in, rather than on names that it spells."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from g6.code.meta_programming.refactor.extract.conventions import Conventions, spelled_name
from g6.code.meta_programming.refactor.extract.selection import Function
from g6.code.meta_programming.syntax.control_flow.evaluation import builtin_name, evaluated_at_once
from g6.code.meta_programming.syntax.scopes import Scopes
from g6.code.meta_programming.syntax.source import NotPython, parse_source

_READ_LOCALS = frozenset({"dir", "eval", "exec", "locals", "vars"})


@dataclass(frozen=True)
class FrameUses:
    """Nodes of one function, by how they reach its frame."""

    unknown: list[ast.expr] = field(default_factory=list)  # May see any local.
    evaluated: dict[ast.Call, set[str]] = field(default_factory=dict)  # `eval` of a literal, with its names.
    supers: list[ast.Call] = field(default_factory=list)  # `super()`, which takes the first parameter.


def own_nodes(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of the statements in source order, without the bodies of what they define."""
    waiting = list(statements)[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(evaluated_at_once(node))


def frame_uses(function: Function, scopes: Scopes, conventions: Conventions) -> FrameUses:
    uses = FrameUses()
    scope = scopes.scope_of(function)
    nodes = list(own_nodes(function.body))
    calls: dict[ast.AST, ast.Call] = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if not isinstance(node, ast.Name | ast.Attribute):
            continue
        name, call, found = builtin_name(node, scopes), calls.get(node), scopes.occurrence_of(node)
        # Whether a comprehension has a frame of its own depends on the version of Python.
        in_comprehension = found is not None and found.scope is not scope
        if spelled_name(node) == "f_locals" or (call and spelled_name(call) in conventions.locals_readers):
            uses.unknown.append(node)
        elif call is None:
            uses.unknown.extend([node] if name in ("eval", "exec", "locals", "super") else [])
        elif name == "super" and not call.args:
            (uses.unknown if in_comprehension else uses.supers).append(call)
        elif name in _READ_LOCALS and not _has_own_namespace(name, call):
            names = _names_evaluated(call) if name == "eval" and not in_comprehension else None
            if names is None:
                uses.unknown.append(call)
            else:
                uses.evaluated[call] = names
    return uses


def _has_own_namespace(name: str, call: ast.Call) -> bool:
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return False
    if name not in ("eval", "exec"):
        return bool(call.args)
    namespaces = [*call.args[1:], *(k.value for k in call.keywords if k.arg in ("globals", "locals"))]
    return any(not isinstance(namespace, ast.Constant) for namespace in namespaces)


def _names_evaluated(call: ast.Call) -> set[str] | None:
    """The names that `eval("...")` reads, if that is all it does with the frame."""
    match call.args:
        case [ast.Constant(value=str(text))]:
            try:
                nodes = list(ast.walk(parse_source(text.strip()).tree))
            except NotPython:
                return None
            names = {node.id for node in nodes if isinstance(node, ast.Name)}
            writes = any(isinstance(node, ast.NamedExpr) for node in nodes)
            reaches_frame = names & {*_READ_LOCALS, "super", "__class__"} or "frame" in text
            return None if writes or reaches_frame else names
    return None
