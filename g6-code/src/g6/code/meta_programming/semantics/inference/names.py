"""What a name is bound to: through assignments, parameters and imports."""

from __future__ import annotations

import ast
import builtins
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.exports import imported_modules, imported_stem, star_sources
from g6.code.meta_programming.semantics.fixtures import fixtures_for, is_filled_by_a_fixture
from g6.code.meta_programming.semantics.inference.flow import definitions_seen_by
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    ClassObject,
    Container,
    Foreign,
    Function,
    Instance,
    ModuleObject,
    Outside,
    Values,
    instances_of,
    is_known,
    just,
    sequence_of,
    union,
    with_unknown_contents,
)
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.syntax.standard import standard_object
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference

_CLASS_FIRST = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_READING_METHODS = frozenset({"items", "keys", "values", "get", "index", "count", "copy", "sort"})


class Names:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    def of_use(self, module: Module, node: ast.Name) -> Values:
        use = module.scopes.occurrence_of(node)
        if use is None:
            return UNKNOWN
        if use.binding is None:
            return self._unbound(module, node.id)
        return self.of_binding(module, use.binding, definitions_seen_by(module, use, use.binding))

    def of_binding(self, module: Module, binding: Binding, among: list[Occurrence] | None = None) -> Values:
        definitions = binding.definitions if among is None else among
        values = union(self._of_definition(module, found) for found in definitions if found.role != "delete")
        if _may_be_added_to(module, binding, values):
            values = with_unknown_contents(values)
        declared = self._declared(module, binding)
        has_literal = any(isinstance(value, Container) for value in values)
        if is_known(declared) and (has_literal or not is_known(values)):
            return declared
        return values

    def in_module(self, stem: str, name: str) -> Values:
        """The attribute of a module: a global of its own, or else a submodule."""
        submodule = self.project.layout.submodule(stem, name)
        # Most packages never spell their submodules' names, and so need no parse.
        if submodule is not None and not self._is_spelled(stem, name):
            return just(ModuleObject(submodule))
        values = union(self.global_of(module, name) for module in self.project.modules_of(stem))
        if submodule is not None and not is_known(values):
            return just(ModuleObject(submodule))
        return values or UNKNOWN

    def global_of(self, module: Module, name: str) -> Values:
        def work() -> Values:
            if binding := module.scopes.module.bindings.get(name):
                return self.of_binding(module, binding) or UNKNOWN
            return union(
                self.global_of(source, name) for _, source in star_sources(self.project, module, name)
            )

        return self.inference.once((module, name), work)

    def aliased_types(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.expr]]:
        """What a name stands for, if it is a type alias or a type variable."""
        if isinstance(node, ast.Name):
            use = module.scopes.occurrence_of(node)
            return self._alias_targets(module, use.binding if use else None, set())
        owners = self.inference.infer(module, node.value) if isinstance(node, ast.Attribute) else NOTHING
        return [
            target
            for owner in owners
            if isinstance(owner, ModuleObject)
            for source in self.project.modules_of(owner.stem)
            for target in self._alias_targets(
                source, source.scopes.module.bindings.get(last_name(node)), set()
            )
        ]

    def _alias_targets(
        self, module: Module, binding: Binding | None, seen: set[Binding]
    ) -> list[tuple[Module, ast.expr]]:
        if binding is None or binding in seen:
            return []
        seen.add(binding)
        targets = []
        for found in binding.definitions:
            if isinstance(found.statement, ast.ImportFrom) and isinstance(found.node, ast.alias):
                for source in imported_modules(self.project, module, found.statement):
                    targets += self._alias_targets(
                        source, source.scopes.module.bindings.get(found.node.name), seen
                    )
            elif found.role in ("store", "type_alias", "type_parameter"):
                holder = found.node if found.role == "type_parameter" else module.parent(found.node)
                if value := getattr(holder, "bound", None) or getattr(holder, "value", None):
                    targets.append((module, value))
        return targets

    def _is_spelled(self, stem: str, name: str) -> bool:
        word = name.encode()
        paths = self.project.layout.files(stem)
        return bool(self.project.paths_where(lambda data: word in data or b"import *" in data, paths))

    def _unbound(self, module: Module, name: str) -> Values:
        if found := self.global_of(module, name) or self.global_of(module.host, name):
            return found
        if hasattr(builtins, name):
            return just(Outside(f"builtins.{name}"))
        for statement in reversed(module.scopes.star_imports):
            if standard_object(f"{statement.module}.{name}") is not None:
                return just(Outside(f"{statement.module}.{name}"))
        return UNKNOWN

    def _declared(self, module: Module, binding: Binding) -> Values:
        for found in binding.definitions:
            if isinstance(found.node, ast.arg) and found.node.annotation:
                return self._of_definition(module, found)
            if isinstance(found.node, ast.Name) and isinstance(
                parent := module.parent(found.node), ast.AnnAssign
            ):
                return self.inference.annotated(module, parent.annotation)
        return NOTHING

    def _of_definition(self, module: Module, found: Occurrence) -> Values:
        match node := found.node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return just(Function(module, node))
            case ast.ClassDef():
                return just(ClassObject(Class(module, node)))
            case ast.alias() if found.statement:
                return self._imported(module, found.statement, node)
            case ast.arg():
                return self.inference.once(node, lambda: self._of_parameter(module, found, node))
            case ast.ExceptHandler(type=ast.expr() as caught):
                return instances_of(self.inference.infer(module, caught))
            case ast.MatchAs(pattern=ast.MatchClass(cls=cls)):
                return instances_of(self.inference.infer(module, cls))
            case ast.Name() if isinstance(update := module.parent(node), ast.AugAssign):
                return self.inference.once(update, lambda: self._updated(module, found, update.op))
            case ast.Name():
                return self.assigned(module, node)
        return UNKNOWN

    def _updated(self, module: Module, target: Occurrence, operator: ast.operator) -> Values:
        """The variable after `+=` or its like: known if the operator keeps to the classes it starts with."""
        definitions = target.binding.definitions if target.binding else []
        starts = union(
            self._of_definition(module, found)
            for found in definitions
            if not (isinstance(found.node, ast.Name) and isinstance(module.parent(found.node), ast.AugAssign))
        )
        classes = {value.cls for value in starts if isinstance(value, Instance)}
        results = self.inference.updated(starts, operator)
        is_closed = all(isinstance(value, Instance) and value.cls in classes for value in results)
        return results if results and is_closed else UNKNOWN

    def _imported(self, module: Module, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> Values:
        if isinstance(statement, ast.Import):
            stem = self.project.layout.resolve(module.path, alias.name)
            if alias.asname:
                return just(Outside(alias.name) if stem is None else ModuleObject(stem))
            top, *rest = alias.name.split(".")
            if stem is None:
                stem = self.project.layout.resolve(module.path, top)
                return just(Outside(top) if stem is None else ModuleObject(stem))
            return just(ModuleObject("/".join(stem.split("/")[: -len(rest) or None])))
        stem = imported_stem(self.project, module, statement)
        if stem is None:
            return UNKNOWN if statement.level else just(Outside(f"{statement.module}.{alias.name}"))
        submodule = self.project.layout.submodule(stem, alias.name)
        if submodule is not None and module.path in self.project.layout.files(stem) and module.host is module:
            return just(ModuleObject(submodule))
        return self.in_module(stem, alias.name)

    def _of_parameter(self, module: Module, found: Occurrence, parameter: ast.arg) -> Values:
        function = found.scope.node
        assert isinstance(function, FunctionNode | ast.Lambda)
        if receiver := receiver_of(module, function, parameter):
            return receiver
        declared = self.inference.annotated(module, parameter.annotation) if parameter.annotation else UNKNOWN
        if parameter is function.args.vararg:
            return sequence_of(declared)
        if parameter is function.args.kwarg:
            return just(Container("mapping", (UNKNOWN, declared)))
        if isinstance(function, ast.Lambda) and (items := _items_given_to(module, function)):
            return self.inference.items(self.inference.infer(module, items))
        if parameter.annotation is None and isinstance(function, FunctionNode):
            fixtures = fixtures_for(self.project, module, function, parameter.arg)
            if not fixtures and is_filled_by_a_fixture(self.project, module, function, parameter.arg):
                return self._library_fixture(parameter.arg)
            return union(self.inference.calls.provided_by(*fixture) for fixture in fixtures) or UNKNOWN
        return declared

    def _library_fixture(self, name: str) -> Values:
        classes = (fact.fixtures[name] for fact in self.inference.facts.facts if name in fact.fixtures)
        return frozenset(map(Foreign, classes)) or UNKNOWN

    def assigned(self, module: Module, target: ast.AST) -> Values:
        """The value that an assignment, loop or `with` puts in a target."""
        inference = self.inference
        match parent := module.parent(target):
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return inference.infer(module, value)
            case ast.AnnAssign(annotation=annotation, value=value):
                declared = inference.annotated(module, annotation)
                if value is None or (is_known(declared) and last_name(annotation) != "TypeAlias"):
                    return declared
                return inference.infer(module, value) if last_name(annotation) != "Any" else UNKNOWN
            case ast.For(iter=source) | ast.AsyncFor(iter=source) | ast.comprehension(iter=source):
                return inference.items(inference.infer(module, source))
            case ast.withitem(context_expr=manager):
                return inference.entered(inference.infer(module, manager))
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                has_star = any(isinstance(other, ast.Starred) for other in targets)
                index = None if has_star else [id(other) for other in targets].index(id(target))
                return inference.unpacked(self.assigned(module, parent), index)
        return UNKNOWN


def receiver_of(module: Module, function: FunctionNode | ast.Lambda, parameter: ast.arg) -> Values:
    """What `self` or `cls` is, if the parameter is one."""
    if isinstance(function, ast.Lambda) or [*function.args.posonlyargs, *function.args.args][:1] != [
        parameter
    ]:
        return NOTHING
    definition = module.scopes.occurrence_of(function)
    if definition is None or not isinstance(owner := definition.scope.node, ast.ClassDef):
        return NOTHING
    decorators = decorator_names(function)
    if function.name in _CLASS_FIRST or decorators & {"classmethod", "classproperty"}:
        return just(ClassObject(Class(module, owner), exact=False))
    return NOTHING if "staticmethod" in decorators else just(Instance(Class(module, owner), exact=False))


def _items_given_to(module: Module, function: ast.Lambda) -> ast.expr | None:
    """What a sort key, or the function of `map` or `filter`, is called with the items of."""
    parent = module.parent(function)
    is_key = isinstance(parent, ast.keyword) and parent.arg == "key"
    match module.parent(parent) if is_key else parent:
        case ast.Call(func=ast.Name(id="sorted" | "min" | "max"), args=[items]) if is_key:
            return items
        case ast.Call(func=ast.Attribute(value=items, attr="sort")) if is_key:
            return items
        case ast.Call(func=ast.Name(id="map" | "filter"), args=[first, items]) if first is function:
            return items
    return None


def _may_be_added_to(module: Module, binding: Binding, values: Values) -> bool:
    if not any(isinstance(value, Container) for value in values):
        return False
    if binding.scope.kind == "class":
        return True
    for use in binding.occurrences:
        match module.parent(use.node):
            case ast.Attribute(attr=method) if method not in _READING_METHODS:
                return True
            case ast.Subscript(ctx=ast.Store()) | ast.AugAssign():
                return True
    return False
