"""The places that have the same receiver: one unchanged variable, or one fixture."""

import ast
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from g6.code.meta_programming.evidence.observer.places import spelling_place
from g6.code.meta_programming.semantics.fixtures import Fixture, fixtures_for
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name
from g6.code.meta_programming.workspace.snapshot import Snapshot

_TYPE_TESTS = frozenset({"isinstance", "issubclass", "hasattr", "getattr", "type", "callable"})


@dataclass(frozen=True)
class Variables:
    """`loaded` holds the files that the tests imported."""

    project: Snapshot
    loaded: Container[str]
    _by_fixture: dict[Fixture, list[str]] = field(default_factory=dict)

    def places_like(self, module: Module, receiver: ast.expr) -> list[str]:
        binding = _unchanged_variable(module, receiver)
        if binding is None:
            return []
        fixture = self._fixture(module, binding)
        if fixture is None:
            return list(_attribute_places(module, binding))
        if fixture not in self._by_fixture:
            self._by_fixture[fixture] = list(self._fixture_places(fixture, binding.name))
        return self._by_fixture[fixture]

    def _fixture(self, module: Module, binding: Binding) -> Fixture | None:
        function = binding.scope.node
        if binding.definitions[0].role != "parameter" or not isinstance(function, FunctionNode):
            return None
        return next(iter(fixtures_for(self.project, module, function, binding.name)), None)

    def _fixture_places(self, fixture: Fixture, name: str) -> Iterator[str]:
        for module in self.project.modules(p for p in self.project.paths_spelling(name) if p in self.loaded):
            for parameter in module.find(ast.arg, name):
                binding = _unchanged_variable(module, parameter) if parameter.arg == name else None
                if binding and self._fixture(module, binding) == fixture:
                    yield from _attribute_places(module, binding)


def _unchanged_variable(module: Module, node: ast.AST) -> Binding | None:
    """Bound once. One whose type is tested may be something else in a branch that did not run."""
    found = module.scopes.occurrence_of(node) if isinstance(node, ast.Name | ast.arg) else None
    binding = found.binding if found else None
    if binding is None or len([one for one in binding.definitions if one.role != "declare"]) != 1:
        return None
    for occurrence in binding.occurrences:
        parent = module.parent(occurrence.node)
        is_tested = isinstance(parent, ast.Call) and last_name(parent) in _TYPE_TESTS
        if is_tested or isinstance(parent, ast.Match) or getattr(parent, "attr", None) == "__class__":
            return None
    return binding


def _attribute_places(module: Module, binding: Binding) -> Iterator[str]:
    for occurrence in binding.occurrences:
        if isinstance(parent := module.parent(occurrence.node), ast.Attribute):
            yield spelling_place(module.path, parent, parent.attr)
