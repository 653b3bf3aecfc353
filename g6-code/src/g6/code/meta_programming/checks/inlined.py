"""The checks of inlining: the new tree is the old one with the definition put in."""

import ast
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from g6.code.meta_programming.checks.failure import describe_node, failed_check
from g6.code.meta_programming.checks.meanings import Comparison, Form, Meanings, Origin
from g6.code.meta_programming.checks.signatures import bound_arguments, declared_parameters
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module

SAME_EVALUATIONS = Check(check="same_evaluations", catches="a call that would be made more or fewer times")
_NOT_REPEATABLE = ast.Call | ast.Await | ast.NamedExpr | ast.List | ast.Dict | ast.Set


class Expanded(Protocol):
    @property
    def call(self) -> ast.Call: ...
    @property
    def statement(self) -> ast.stmt | None: ...
    @property
    def assigned(self) -> tuple[str, ...]: ...
    @property
    def renamed(self) -> Mapping[str, str]: ...


def check_inlined_value(
    comparison: Comparison, home: Module, statement: Any, uses: Collection[ast.AST | None]
) -> None:
    _require_once(home, statement.value, len(uses))

    def expected(meanings: Meanings, module: Module, node: ast.AST) -> Form:
        return [] if node is statement else meanings.form(home, statement.value) if node in uses else None

    _compare(comparison, home, statement, expected)


def check_inlined_function(
    comparison: Comparison, home: Module, function: ast.FunctionDef, expansions: Iterable[Expanded]
) -> None:
    by_node = {each.statement or each.call: each for each in expansions}
    own = home.scopes.scope_of(function)
    statements: Any = function.body[ast.get_docstring(function) is not None :]
    body = [each for each in statements if not isinstance(each, ast.Pass)]
    result = body.pop().value if body and isinstance(body[-1], ast.Return) else None
    stack: list[_Frame] = []

    def expected(meanings: Meanings, module: Module, node: ast.AST) -> Form:
        if node is function:
            return []
        found = module.scopes.occurrence_of(node) if stack and module is home else None
        if found and found.binding and found.binding.scope is own:
            if isinstance(node, ast.Name):
                return stack[-1].locals[found.name]
            # A handler or a pattern holds its variable's name as a plain field.
            old, new = repr(found.name), repr(stack[-1].expansion.renamed[found.name])
            return tuple(new if part == old else part for part in meanings.own_form(module, node))
        if stack and node is stack[-1].expansion.call:
            return stack[-1].value
        return expand(meanings, module, by_node[node]) if node in by_node else None

    def expand(meanings: Meanings, module: Module, expansion: Expanded) -> Form:
        arguments = _arguments(home, function, module, expansion.call)
        given = {name: meanings.form(*argument) for name, argument in arguments.items()}
        for name, argument in arguments.items():
            _require_once(
                *argument, 1 if name in expansion.assigned else len(own.bindings[name].occurrences) - 1
            )
        variables = {name: _variable(module, expansion.call, new) for name, new in expansion.renamed.items()}
        stack.append(frame := _Frame(expansion, given | variables))
        forms = [("Assign", (variables[name],), given[name]) for name in expansion.assigned]
        forms += meanings.form(home, body)
        frame.value = meanings.form(home, result or ast.Constant(None))
        is_idle = isinstance(expansion.statement, ast.Expr) and isinstance(
            result, ast.Name | ast.Constant | None
        )
        if expansion.statement and not is_idle:
            forms.append(meanings.own_form(module, expansion.statement))
        stack.pop()
        return forms if expansion.statement else frame.value

    _compare(comparison, home, function, expected)


@dataclass
class _Frame:
    """One call that is being expanded, with the forms of the function's locals and of its result there."""

    expansion: Expanded
    locals: Mapping[str, Form]
    value: Form = None


def _variable(module: Module, call: ast.Call, name: str) -> Form:
    return ("Name", repr(name)) if module.function_around(call) else Origin(stem_of(module.path), (name,))


def _compare(comparison: Comparison, home: Module, definition: ast.stmt, expected: Any) -> None:
    comparison.before.expected = expected
    comparison.take(comparison.old[home.path], lambda piece: piece.node is definition)
    comparison.require_rest_equal()


def _arguments(
    home: Module, function: ast.FunctionDef, module: Module, call: ast.Call
) -> dict[str, tuple[Module, ast.expr]]:
    declared = declared_parameters(function)
    defaults = {name: (home, default) for name, (_, _, default) in declared.items() if default}
    is_method = isinstance(home.parent(function), ast.ClassDef) and not function.decorator_list
    holder = getattr(home.parent(function), "name", None)
    if (
        is_method
        and isinstance(call.func, ast.Attribute)
        and ast.unparse(call.func.value).rpartition(".")[2] != holder
    ):
        call = ast.Call(call.func, [call.func.value, *call.args], call.keywords)
    try:
        bound = bound_arguments(declared, False, call, 0)
    except TypeError:
        raise failed_check(
            module.source, SAME_EVALUATIONS.check, f"{describe_node(call.func)} does not fit"
        ) from None
    return defaults | {name: (module, node) for name, node in bound.items() if name in declared}


def _require_once(module: Module, value: ast.AST, times: int) -> None:
    if times != 1 and any(isinstance(part, _NOT_REPEATABLE) for part in ast.walk(value)):
        raise failed_check(
            module.source, SAME_EVALUATIONS.check, f"{describe_node(value)} would run {times} times"
        )
