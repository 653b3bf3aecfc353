"""Fixtures and parametrized values, which pytest matches to a test's parameters by name."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.fixtures import (
    Fixture,
    explicit_name,
    fixtures_named,
    is_called_by_pytest,
    parametrizing_strings,
    visible_fixtures,
)
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.origins import called
from g6.code.meta_programming.semantics.search.bindings import add_binding
from g6.code.meta_programming.semantics.search.uses import (
    Findings,
    identifier_use,
    place,
    string_uses,
)
from g6.code.meta_programming.semantics.symbols.variables import find_global
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name
from g6.code.meta_programming.workspace.snapshot import Snapshot

_REQUESTING_CALLS = frozenset({"usefixtures", "getfixturevalue", "lazy_fixture", "lf"})
_BUILT_IN_FIXTURES = frozenset(
    {"cache", "capfd", "capfdbinary", "caplog", "capsys", "capsysbinary", "doctest_namespace", "monkeypatch"}
    | {"pytestconfig", "pytester", "record_property", "recwarn", "request", "subtests", "testdir", "tmp_path"}
    | {"tmp_path_factory", "tmpdir", "tmpdir_factory"}
)


def find_test_parameter(inference: Inference, module: Module, binding: Binding) -> Findings | None:
    """The search for a parameter that pytest fills; None for any other."""
    function, name = binding.scope.node, binding.name
    if not isinstance(function, FunctionNode) or not is_filled_by_pytest(
        inference.project, module, function, name
    ):
        return None
    marks = parametrizing_strings(module, function, name)
    fixtures = _fixtures_meant(inference.project, module, function, name)
    if fixtures:
        return find_fixture(inference, fixtures[0], name)
    findings = Findings(
        f"parameter `{name}` of `{function.name}` ({place(module, function)})", is_injected=True
    )
    if not marks:
        add_binding(findings, module, binding)
        findings.obstacles.append(
            f"pytest fills `{name}` by its name, with a fixture from outside the project."
        )
    for other, found in _requests(inference.project, module, name):
        if shared := set(marks) & set(parametrizing_strings(module, other, name)):
            add_binding(findings, module, found)
            findings.uses += [use for mark in shared for use in string_uses(module, mark, name)]
    findings.clash_finders.append(lambda new: _clash(inference.project, new, {module}))
    return findings


def find_fixture(inference: Inference, start: Fixture, name: str) -> Findings:
    project = inference.project
    modules = [module for module in project.code_spelling(name) if module.host is module]
    fixtures = _with_overrides(project, modules, start, name)
    findings = Findings(f"fixture `{name}` ({place(*start)})", is_injected=True)
    for module, node in sorted(fixtures, key=lambda fixture: (fixture[0].path, fixture[1].lineno)):
        if isinstance(given := explicit_name(node), ast.Constant):
            findings.uses += string_uses(module, given, name)
        elif module.parent(node) is module.source.tree:
            findings.extend(find_global(inference, module, name))
        else:
            findings.uses.append(identifier_use(module, node, "definition"))
    for module in modules:
        for function, binding in _requests(project, module, name):
            if not fixtures.isdisjoint(_fixtures_meant(project, module, function, name)):
                add_binding(findings, module, binding)
                for mark in parametrizing_strings(module, function, name):
                    findings.uses += string_uses(module, mark, name)
        for string, value in module.strings_spelling(name):
            is_request = value == name and last_name(module.parent(string)) in _REQUESTING_CALLS
            if is_request and not fixtures.isdisjoint(_fixtures_meant(project, module, string, name)):
                findings.uses += string_uses(module, string, name)
    if name in _BUILT_IN_FIXTURES:
        findings.obstacles.append(f"`{name}` overrides one of pytest's own fixtures.")
    findings.clash_finders.append(lambda new: _clash(project, new, None))
    return findings


def is_filled_by_pytest(project: Snapshot, module: Module, function: FunctionNode, name: str) -> bool:
    if not is_called_by_pytest(project, module, function) or name in ("self", "cls"):
        return False
    if parametrizing_strings(module, function, name):
        return True
    # `patch` and `given` fill parameters themselves, and pytest leaves those with a default alone.
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    patches = [
        node
        for node in function.decorator_list
        if "patch" in (last_name(node), last_name(getattr(called(node), "value", None)))
    ]
    asked = [arg.arg for arg in required if arg.arg not in ("self", "cls")][len(patches) :]
    return name in asked and "given" not in map(last_name, function.decorator_list)


def _requests(project: Snapshot, module: Module, name: str) -> Iterator[tuple[FunctionNode, Binding]]:
    for found in module.scopes.named(name):
        function = found.scope.node
        if found.role != "parameter" or found.binding is None or not isinstance(function, FunctionNode):
            continue
        if is_filled_by_pytest(project, module, function, name):
            yield function, found.binding


def _fixtures_meant(project: Snapshot, module: Module, asker: ast.AST, name: str) -> list[Fixture]:
    """Those in sight, or else those that an import, a base class or a plugin may bring."""
    if visible := list(visible_fixtures(project, module, asker, name)):
        return visible
    if isinstance(asker, FunctionNode) and parametrizing_strings(module, asker, name):
        return []
    others = (other for other in project.code_spelling(name) if not other.path.endswith("conftest.py"))
    return [(other, node) for other in others for node in fixtures_named(other, name)]


def _with_overrides(project: Snapshot, modules: list[Module], start: Fixture, name: str) -> set[Fixture]:
    groups = [
        {(m, node), *visible_fixtures(project, m, node, name)}
        for m in modules
        for node in fixtures_named(m, name)
    ]
    groups += [
        set(_fixtures_meant(project, m, function, name))
        for m in modules
        for function, _ in _requests(project, m, name)
    ]
    fixtures, size = {start}, 0
    while size != len(fixtures):
        size = len(fixtures)
        fixtures = fixtures.union(*(group for group in groups if not fixtures.isdisjoint(group)))
    return fixtures


def _clash(project: Snapshot, new: str, within: set[Module] | None) -> str | None:
    if new in _BUILT_IN_FIXTURES:
        return f"`{new}` is one of pytest's own fixtures."
    for module in project.code_spelling(new):
        if (within is None or module in within or module.path.endswith("conftest.py")) and fixtures_named(
            module, new
        ):
            return f"{module.path} already has a fixture `{new}`."
    return None
