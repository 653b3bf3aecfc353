"""Puts the new function back in place of its call, and requires the original tree."""

import ast
from dataclasses import dataclass
from typing import Any, NamedTuple

from g6.code.meta_programming.checks.failure import describe_node

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Mismatch(Exception):
    pass


@dataclass(frozen=True)
class Claim:
    """That the statements on `lines` of the original are now the function `name`."""

    name: str
    lines: range
    function_line: int  # Where the function starts in the edited text.
    reports_jumps: bool = False


@dataclass(frozen=True)
class Inlined:
    old_host: Function
    new_host: Function
    function: Function
    params: list[str]
    returns: list[str]


class _Pair(NamedTuple):
    old: Any
    new: Any
    hosts: tuple[Function, Function] | None = None
    class_name: str = ""
    moved: bool = False


def inline(before: ast.Module, after: ast.Module, claim: Claim) -> Inlined:
    comparison = _Comparison(claim)
    comparison.pending.append(_Pair(before, after))
    while comparison.pending:
        comparison.compare(comparison.pending.pop())
    if comparison.found is None:
        raise Mismatch("no statement was moved")
    return comparison.found


class _Comparison:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.pending: list[_Pair] = []
        self.function: Function | None = None
        self.found: Inlined | None = None

    def compare(self, pair: _Pair) -> None:
        old, new, hosts, class_name, moved = pair
        if type(old) is not type(new):
            raise Mismatch(f"{describe_node(old)} became {describe_node(new)}")
        if isinstance(old, ast.ClassDef) and not moved:
            class_name = old.name
        if isinstance(old, Function):
            hosts = old, new
        for field in old._fields:
            was, now = getattr(old, field), getattr(new, field)
            if moved and (_is_spelled_out(old, field, now, class_name) or _returns_nothing(old, new)):
                continue
            if type(was) is not list:
                was, now = [was], [now]
            elif was and isinstance(was[0], ast.stmt) and not moved:
                was, now = self._without_the_move(_Pair(was, now, hosts, class_name))
            if len(was) != len(now):
                raise Mismatch(f"the {field} of {describe_node(old)} changed in length")
            for old_part, new_part in zip(was, now, strict=True):
                if isinstance(old_part, ast.AST):
                    self.pending.append(_Pair(old_part, new_part, hosts, class_name, moved))
                elif type(old_part) is not type(new_part) or old_part != new_part:
                    raise Mismatch(f"the {field} of {describe_node(old)} changed")

    def _without_the_move(self, block: _Pair) -> tuple[list[ast.stmt], list[ast.stmt]]:
        """Takes the function, the moved statements and the call out of two versions of a block."""
        old, new = block.old, list(block.new)
        for statement in block.new if self.function is None else ():
            is_named = isinstance(statement, Function) and statement.name == self.claim.name
            if is_named and first_line_of(statement) == self.claim.function_line:
                self.function = statement
                new.remove(statement)
        moved = [s for s in old if s.lineno in self.claim.lines and s.end_lineno in self.claim.lines]
        if not moved:
            return old, new
        if self.function is None or block.hosts is None or self.found is not None:
            raise Mismatch("the function is not above one call in another function")
        first = old.index(moved[0])
        last = len(new) - (len(old) - first - len(moved))
        params, returns, body = _read_call(new[first:last], self.function)
        if len(body) != len(moved):
            raise Mismatch("the function does not hold just the moved statements")
        self.found = Inlined(*block.hosts, self.function, params, returns)
        self.pending += [_Pair(*both, None, block.class_name, True) for both in zip(moved, body, strict=True)]
        return old[:first] + old[first + len(moved) :], new[:first] + new[last:]


def _read_call(statements: list[ast.stmt], function: Function) -> tuple[list[str], list[str], list[ast.stmt]]:
    """What the call passes and gets back, and the function's body without the `return` that serves it."""
    body, returns = function.body, []
    match statements:
        case [ast.Assign(targets=[target], value=call), *rest] if isinstance(body[-1], ast.Return):
            returns = _names(target)
            if _names(body[-1].value) != returns:
                raise Mismatch("the call does not assign the names that the function returns")
            body = body[:-1]
        case [ast.Expr(value=call) | ast.Return(value=ast.expr() as call), *rest]:
            pass
        case _:
            raise Mismatch("the lines did not become a call")
    match rest:
        case [] | [ast.Delete()] | [ast.Return(value=None)]:
            pass
        case _:
            raise Mismatch("other statements were added after the call")
    if isinstance(call, ast.Await) != isinstance(function, ast.AsyncFunctionDef):
        raise Mismatch("only a coroutine is awaited, and always")
    params = [parameter.arg for parameter in function.args.args]
    match call.value if isinstance(call, ast.Await) else call:
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            pass
        case ast.Call(func=ast.Attribute(value=receiver, attr=name), args=others, keywords=[]):
            arguments = [receiver, *others]
        case _:
            raise Mismatch("the lines did not become a plain call")
    if name != function.name or _names(ast.Tuple(arguments, ast.Load())) != params:
        raise Mismatch("the call does not pass each parameter its own variable")
    return params, returns, body


def _names(node: ast.expr | None) -> list[str]:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    if len(names) != len(parts):
        raise Mismatch("something other than a variable is passed or returned")
    return names


def _returns_nothing(*nodes: ast.AST) -> bool:
    return all(
        isinstance(node, ast.Return) and getattr(node.value or ast.Constant(None), "value", 0) is None
        for node in nodes
    )


def _is_spelled_out(old: ast.AST, field: str, now: Any, class_name: str) -> bool:
    """Whether a field now says what the compiler made of it inside the class."""
    match old, field, now:
        case (ast.Name(id=was), "id", _) | (ast.Attribute(attr=was), "attr", _):
            return was.startswith("__") and now == f"_{class_name.lstrip('_')}{was}"
        case ast.Call(func=ast.Name(id="super"), args=[]), "args", [ast.Name(id="__class__"), ast.Name()]:
            return True
    return False


def first_line_of(function: Function) -> int:
    return function.decorator_list[0].lineno if function.decorator_list else function.lineno
