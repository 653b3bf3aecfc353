"""pytest's rule for parameters: each names a fixture or a parametrized value."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.semantics.collection import is_collected
from g6.code.meta_programming.workspace.layout import folders_above, join
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    decorator_names,
    last_name,
    string_value,
)
from g6.code.meta_programming.workspace.snapshot import Snapshot

Fixture = tuple[Module, FunctionNode]


def is_fixture(node: ast.AST) -> bool:
    return isinstance(node, FunctionNode) and bool(decorator_names(node) & {"fixture", "yield_fixture"})


def explicit_name(fixture: FunctionNode) -> ast.expr | None:
    """The `name=` that a fixture goes by in place of its function's."""
    calls = [
        node for node in fixture.decorator_list if isinstance(node, ast.Call) and last_name(node) == "fixture"
    ]
    return next((keyword.value for call in calls for keyword in call.keywords if keyword.arg == "name"), None)


def is_called_by_pytest(project: Snapshot, module: Module, function: FunctionNode) -> bool:
    return is_fixture(function) or is_collected(project, module, function, function.name)


def is_filled_by_a_fixture(project: Snapshot, module: Module, function: FunctionNode, name: str) -> bool:
    return is_called_by_pytest(project, module, function) and not parametrizing_strings(
        module, function, name
    )


def parametrizing_strings(module: Module, function: FunctionNode, name: str) -> list[ast.Constant]:
    """The strings in `parametrize` marks that give this function's parameter its values."""
    marks: list[ast.AST] = []
    for holder in (function, *(parent for _, parent in module.ancestry(function))):
        marks += getattr(holder, "decorator_list", ())
        if isinstance(holder, ast.ClassDef | ast.Module):
            marks += [
                statement.value
                for statement in holder.body
                if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == "pytestmark"
            ]
    return [string for mark in marks for string in _argument_names(module, mark) if name in _words(string)]


def _argument_names(module: Module, mark: ast.AST) -> Iterator[ast.Constant]:
    match mark:
        case ast.List(elts=marks) | ast.Tuple(elts=marks):
            for inner in marks:
                yield from _argument_names(module, inner)
        case ast.Name(id=shared) if binding := module.scopes.module.bindings.get(shared):
            for definition in binding.definitions:
                statement = module.parent(definition.node)
                if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
                    yield from _argument_names(module, statement.value)
        case ast.Call() if last_name(mark) == "parametrize":
            keywords = [keyword.value for keyword in mark.keywords if keyword.arg in ("argnames", "indirect")]
            for names in mark.args[:1] + keywords:
                yield from (node for node in ast.walk(names) if isinstance(node, ast.Constant))


def _words(string: ast.Constant) -> list[str]:
    return re.findall(r"\w+", string_value(string) or "")


def fixtures_named(module: Module, name: str) -> list[FunctionNode]:
    functions = [
        node for node in module.nodes_spelling(name) if isinstance(node, FunctionNode) and is_fixture(node)
    ]
    return [node for node in functions if (string_value(explicit_name(node)) or node.name) == name]


def visible_fixtures(project: Snapshot, module: Module, place: ast.AST, name: str) -> Iterator[Fixture]:
    """The fixtures of that name that code at `place` can ask for, nearest first."""
    classes = [parent for _, parent in module.ancestry(place) if isinstance(parent, ast.ClassDef)]
    for owner in (*classes, None):
        yield from (
            (module, node) for node in fixtures_named(module, name) if module.class_around(node) is owner
        )
    paths = (join(folder, "conftest.py") for folder in folders_above(module.path))
    for conftest in project.modules(
        path for path in paths if project.is_python(path) and path != module.path
    ):
        yield from (
            (conftest, node) for node in fixtures_named(conftest, name) if not conftest.class_around(node)
        )


def fixtures_for(project: Snapshot, module: Module, function: FunctionNode, name: str) -> list[Fixture]:
    """The fixture that fills a parameter, if one does."""
    if not is_filled_by_a_fixture(project, module, function, name):
        return []
    others = (
        found for found in visible_fixtures(project, module, function, name) if found[1] is not function
    )
    nearest = next(others, None)
    return [nearest] if nearest else []
