"""Where a symbol is used and how: the question that every refactoring starts with."""

import ast
from dataclasses import dataclass
from typing import Literal

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.semantics.clashes import invalid_name
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.signatures import (
    arguments_by_parameter,
    without_unfit_overloads,
)
from g6.code.meta_programming.semantics.inference.values import ClassObject, Function, Instance, Value
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.semantics.symbols.target import search
from g6.code.meta_programming.syntax.source import normalize
from g6.core import Refusal

Role = Literal["definition", "import", "call", "read", "write", "keyword", "text"]


@dataclass(frozen=True)
class Target:
    """A symbol as a caller names it. `name` may be qualified, as `Class.method` or `function.parameter`."""

    path: str
    name: str
    line: int | None = None
    column: int | None = None

    @property
    def word(self) -> str:
        return normalize(self.name).rpartition(".")[2]


@dataclass(frozen=True)
class CallSite:
    """`arguments` has, by parameter, those that are written out; what `*` and `**` bring is not known."""

    call: ast.Call
    function: Function
    arguments: dict[str, ast.expr]


def find_references(inference: Inference, target: Target) -> Findings:
    """Every use of the symbol, each certain or with its doubt. Refuses a target that is not one symbol."""
    require_name(target.word)
    module = inference.project.require_module(target.path)
    return search(inference, module, normalize(target.name), target.line, target.column)


def require_name(name: str) -> None:
    if problem := invalid_name(name):
        raise Refusal(RENAME_REFUSED, problem, "Give a plain name.", {"reason": "invalid_name"})


def role_of(use: Use) -> Role:
    match use.node:
        case ast.alias():
            return "import"
        case ast.keyword() | ast.MatchClass():
            return "keyword"
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()) | ast.Global() | ast.Nonlocal():
            return "call" if _call_of(use) else "read"
        case ast.Name() | ast.Attribute():
            return "write"
        case ast.Constant() | None:
            return "text"
    return "definition"


def call_site(inference: Inference, use: Use) -> CallSite | None:
    """The call that the use is the callee of, if it can reach only one function of the project."""
    call = _call_of(use)
    if call is None:
        return None
    functions: list[Value] = []
    for callee in without_unfit_overloads(inference.infer(use.module, call.func), call):
        if isinstance(callee, ClassObject):
            functions += inference.classes.attribute(Instance(callee.cls), "__init__")
        else:
            functions.append(callee)
    match functions:
        case [Function() as function]:
            given = arguments_by_parameter(function, call)
            return CallSite(call, function, {parameter.arg: value for parameter, value in given.items()})
    return None


def _call_of(use: Use) -> ast.Call | None:
    parent = use.module.parent(use.node) if isinstance(use.node, ast.Name | ast.Attribute) else None
    if isinstance(parent, ast.Call) and parent.func is use.node and not use.module.is_quoted(parent):
        return parent
    return None
