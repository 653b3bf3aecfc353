"""Which library an object comes from, where nothing else is known of it.

An origin is a dotted name in which `()` stands for a call: after `app = Flask(__name__)`, the origin of
`app.route` is `flask.Flask().route`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.exports import imported_modules, star_sources
from g6.code.meta_programming.semantics.inference.values import (
    ClassObject,
    Container,
    Foreign,
    Function,
    Instance,
    ModuleObject,
    Outside,
    Unknown,
    Value,
)
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, own_nodes

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference


class Origins:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._known: dict[ast.expr | Binding, list[str]] = {}

    def of(self, module: Module, node: ast.expr) -> list[str]:
        if node not in self._known:
            self._known[node] = []  # A variable may be made from itself.
            self._known[node] = sorted(set(self._of(module, node)))
        return self._known[node]

    def _of(self, module: Module, node: ast.expr) -> Iterator[str]:
        values = self.inference.infer(module, node)
        yield from (value.dotted for value in values if isinstance(value, Outside))
        yield from (f"{value.dotted}()" for value in values if isinstance(value, Foreign) and value.dotted)
        if not any(isinstance(value, Unknown | Container) for value in values):
            return
        match node:
            case ast.Call(func=callee):
                yield from (f"{origin}()" for origin in self.of(module, callee))
                for function in self.inference.infer(module, callee):
                    yield from self._returned(function) if isinstance(function, Function) else ()
            case ast.Subscript(value=generic):
                yield from self.of(module, generic)
            case ast.Attribute(value=owner, attr=name):
                yield from (f"{origin}.{name}" for origin in self.of(module, owner))
                for value in self.inference.infer(module, owner):
                    yield from self._of_attribute(value, name)
            case ast.Name(id=name) if use := module.scopes.occurrence_of(node):
                yield from self._bound(module, use.binding) if use.binding else self._global(module, name)

    def _returned(self, function: Function) -> Iterator[str]:
        for node in own_nodes(function.node) if isinstance(function.node, FunctionNode) else ():
            if isinstance(node, ast.Return) and node.value:
                yield from self.of(function.module, node.value)

    def _of_attribute(self, owner: Value, name: str) -> Iterator[str]:
        if isinstance(owner, ModuleObject):
            for module in self.inference.project.modules_of(owner.stem):
                yield from self._global(module, name)
        elif isinstance(owner, Instance | ClassObject):
            classes = self.inference.classes
            ancestry = classes.ancestry(owner.cls)
            for cls in ancestry.order:
                if binding := cls.scope.bindings.get(name):
                    yield from self._bound(cls.module, binding)
                    return
                if stores := classes.stores(cls, name):
                    yield from (origin for store in stores for origin in self._assigned(cls.module, store))
                    return
            yield from (f"{base}().{name}" for base in ancestry.outside)

    def _global(self, module: Module, name: str) -> list[str]:
        if binding := module.scopes.module.bindings.get(name):
            return self._bound(module, binding)
        sources = star_sources(self.inference.project, module, name)
        return [origin for _, source in sources for origin in self._global(source, name)]

    def _bound(self, module: Module, binding: Binding) -> list[str]:
        if binding not in self._known:
            self._known[binding] = []
            self._known[binding] = list(self._defined(module, binding))
        return self._known[binding]

    def _defined(self, module: Module, binding: Binding) -> Iterator[str]:
        for found in binding.definitions:
            match found.node, found.statement:
                case ast.alias(name=name), ast.ImportFrom() as statement:
                    for source in imported_modules(self.inference.project, module, statement):
                        yield from self._global(source, name)
                case ast.arg(annotation=ast.expr() as annotation), _:
                    yield from (f"{origin}()" for origin in self.of(module, annotation))
                case ast.Name(), _:
                    yield from self._assigned(module, found.node)

    def _assigned(self, module: Module, target: ast.AST) -> list[str]:
        match parent := module.parent(target):
            case ast.Tuple():
                return self._assigned(module, parent)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return self.of(module, value)
            case ast.For(iter=value) | ast.comprehension(iter=value) | ast.withitem(context_expr=value):
                return self.of(module, value)
        return []

    def of_callee(self, module: Module, callee: ast.expr) -> list[str]:
        """As `of`, and for an attribute of a decorated function, such as `cli.command`, by its decorator."""
        origins = list(self.of(module, callee))
        if isinstance(callee, ast.Attribute) and not origins:
            for owner in self.inference.infer(module, callee.value):
                if isinstance(owner, Function) and isinstance(owner.node, FunctionNode):
                    for decorator in owner.node.decorator_list[:1]:
                        made_by = self.of_callee(owner.module, called(decorator))
                        origins += [f"{origin}().{callee.attr}" for origin in made_by]
        return origins


def called(decorator: ast.expr) -> ast.expr:
    """`a.b` for both `@a.b` and `@a.b(...)`."""
    return decorator.func if isinstance(decorator, ast.Call) else decorator
