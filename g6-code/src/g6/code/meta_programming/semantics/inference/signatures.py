"""Matching a call's arguments to a function's parameters."""

from __future__ import annotations

import ast
from itertools import takewhile
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.inference.values import ClassObject, Function, Instance, Value, Values
from g6.code.meta_programming.workspace.modules import decorator_names, last_name

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference


def functions_called(inference: Inference, callees: Values) -> list[Function]:
    """The project's functions among the callees, with `__init__` for a class."""
    found: list[Value] = []
    for callee in callees:
        if isinstance(callee, ClassObject):
            found += inference.classes.attribute(Instance(callee.cls), "__init__")
        else:
            found.append(callee)
    return [function for function in found if isinstance(function, Function)]


def positional_parameters(function: Function) -> list[ast.arg]:
    """Those that a call fills: without `self` or `cls`, where the function is bound."""
    node = function.node
    every = [*node.args.posonlyargs, *node.args.args]
    decorators = decorator_names(node)
    if isinstance(function.receiver, ClassObject):
        return every[1:] if "classmethod" in decorators else every
    return every if function.receiver is None or "staticmethod" in decorators else every[1:]


def arguments_by_parameter(function: Function, call: ast.Call) -> dict[ast.arg, ast.expr]:
    by_name = {
        parameter.arg: parameter for parameter in (*function.node.args.args, *function.node.args.kwonlyargs)
    }
    given = {by_name[keyword.arg]: keyword.value for keyword in call.keywords if keyword.arg in by_name}
    placed = takewhile(lambda argument: not isinstance(argument, ast.Starred), call.args)
    return dict(zip(positional_parameters(function), placed, strict=False)) | given


def without_unfit_overloads(callees: Values, call: ast.Call) -> Values:
    """Where there are overloads, those that the call may fit stand for the function."""
    overloads = [c for c in callees if isinstance(c, Function) and "overload" in decorator_names(c.node)]
    fitting = frozenset(function for function in overloads if _may_fit(function, call))
    if not fitting:
        return callees
    names = {getattr(function.node, "name", "") for function in overloads}
    return fitting | {
        c for c in callees if not isinstance(c, Function) or getattr(c.node, "name", "") not in names
    }


def _may_fit(function: Function, call: ast.Call) -> bool:
    if any(isinstance(argument, ast.Starred) for argument in call.args) or not all(
        k.arg for k in call.keywords
    ):
        return True
    signature, positional = function.node.args, positional_parameters(function)
    given = arguments_by_parameter(function, call)
    required = positional[: len(positional) - len(signature.defaults)]
    required += [
        arg for arg, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if not default
    ]
    has_room = len(given) == len(call.args) + len(call.keywords) or signature.vararg or signature.kwarg
    return (
        bool(has_room)
        and given.keys() >= set(required)
        and not any(map(_is_text_for_callable, given.items()))
    )


def _is_text_for_callable(pair: tuple[ast.arg, ast.expr]) -> bool:
    """This tells `@decorator("name")` from `@decorator`."""
    parameter, argument = pair
    return isinstance(argument, ast.Constant) and last_name(parameter.annotation) == "Callable"
