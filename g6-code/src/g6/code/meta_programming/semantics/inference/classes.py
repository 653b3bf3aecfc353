"""A class's ancestors, and the values of its attributes."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.inference.origins import called
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    ClassObject,
    FieldsConstructor,
    Function,
    Instance,
    Outside,
    Super,
    Unknown,
    Value,
    Values,
    is_known,
    just,
    result_of,
    returning,
    union,
    with_unknown_contents,
)
from g6.code.meta_programming.semantics.libraries.facts import LibraryFact
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names, last_name

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference


@dataclass(frozen=True)
class Ancestry:
    order: tuple[Class, ...]
    """The class and its ancestors in the project, in the order that attributes are looked for."""
    metaclasses: tuple[Class, ...] = ()
    outside: tuple[str, ...] = ()
    """Dotted names of ancestors from outside the project."""
    unresolved: tuple[str, ...] = ()
    """Bases that are computed, as they are written."""

    @property
    def lineage(self) -> tuple[Class, ...]:
        return self.order + self.metaclasses

    @property
    def libraries(self) -> tuple[str, ...]:
        """The outside ancestors that are not the standard library's."""
        return tuple(base for base in self.outside if not is_standard(base.replace("_extensions.", ".")))


class Classes:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self._ancestries: dict[Class, Ancestry] = {}
        self._facts: dict[Class, list[LibraryFact]] = {}

    def ancestry(self, cls: Class) -> Ancestry:
        if cls not in self._ancestries:
            self._ancestries[cls] = Ancestry((cls,))  # A class may extend an earlier one of its own name.
            self._ancestries[cls] = self._trace(cls)
        return self._ancestries[cls]

    def facts(self, cls: Class) -> list[LibraryFact]:
        """What the table says of the class's bases, and of its own and its ancestors' decorators."""
        if cls not in self._facts:
            ancestry, table = self.ancestry(cls), self.inference.facts
            self._facts[cls] = table.of_bases(ancestry.outside)
            self._facts[cls] += [fact for owner in ancestry.order for fact in self._decorator_facts(owner)]
        return self._facts[cls]

    def _decorator_facts(self, cls: Class) -> list[LibraryFact]:
        origins = (
            o for node in cls.node.decorator_list for o in self.inference.origins.of(cls.module, called(node))
        )
        return [fact for origin in origins if (fact := self.inference.facts.of_call(origin))]

    def has_fields(self, cls: Class) -> bool:
        """Whether the class makes its constructor from its fields."""
        facts = self.inference.facts.of_bases(self.ancestry(cls).outside) + self._decorator_facts(cls)
        return any(fact.makes_constructor for fact in facts)

    def is_typed_dict(self, cls: Class) -> bool:
        return any(dotted.endswith(".TypedDict") for dotted in self.ancestry(cls).outside)

    def binds(self, cls: Class, name: str) -> bool:
        """Whether the body of the class, or of an ancestor in the project, binds the name."""
        return any(name in owner.scope.bindings for owner in self.ancestry(cls).order)

    def is_enum(self, cls: Class) -> bool:
        return any(dotted.startswith("enum.") for dotted in self.ancestry(cls).outside)

    def stores(self, cls: Class, name: str) -> list[ast.Attribute]:
        """Where the class's own methods assign the (mangled) attribute."""
        spelled = unmangled(name, cls.name)
        module, last = cls.module, cls.node.end_lineno or 0
        return [
            node
            for node in module.find(ast.Attribute, spelled)
            if isinstance(node.ctx, ast.Store)
            and cls.node.lineno <= node.lineno <= last
            and mangle(node.attr, cls.name) == name
            and isinstance(node.value, ast.Name)
            and any(getattr(value, "cls", None) == cls for value in self.inference.infer(module, node.value))
        ]

    def attribute(self, receiver: Instance | ClassObject | Super, name: str) -> Values:
        return self.inference.once((receiver, name), lambda: self._attribute(receiver, name))

    def _attribute(self, receiver: Instance | ClassObject | Super, name: str) -> Values:
        ancestry = self.ancestry(receiver.cls)
        if name == "__class__":
            return just(ClassObject(receiver.cls, exact=False))
        owners = ancestry.order[1:] if isinstance(receiver, Super) else ancestry.order
        declared = self._declared(receiver, owners, name)
        if isinstance(receiver, Instance) and not self._is_annotated(owners, name):
            stores = [(owner.module, node) for owner in owners for node in self.stores(owner, name)]
            for module, node in stores:
                if isinstance(module.parent(node), ast.AnnAssign):
                    return self.inference.names.assigned(module, node)
            assigned = union(self.inference.names.assigned(module, node) for module, node in stores)
            is_open = any(_is_added_to(module, node.attr) for module, node in stores)
            declared |= with_unknown_contents(assigned) if is_open else assigned
            if any(isinstance(value, Instance) for value in declared):
                declared |= self._set_from_outside(receiver.cls, name)
        if (
            not isinstance(receiver, Super)
            and not receiver.exact
            and self._is_left_to_subclasses(owners, name, declared)
        ):
            declared |= self._in_subclasses(receiver, name)
        if (
            not declared
            and isinstance(receiver, Instance)
            and not any(name in c.scope.bindings for c in owners)
        ):
            hooks = self._declared(receiver, owners, "__getattr__") if not ancestry.outside else NOTHING
            declared = self.inference.calls.of(hooks) if not name.endswith("__") else NOTHING
        if (
            not is_known(declared)
            and ancestry.libraries
            and (given := self._from_library(receiver.cls, name))
        ):
            return given
        if not declared and name in ("__new__", "_replace"):
            return returning(just(Instance(receiver.cls, exact=False)))
        return declared or UNKNOWN

    def _from_library(self, cls: Class, name: str) -> Values:
        instances = just(Instance(cls, exact=False))
        for fact in self.facts(cls):
            if name in fact.queries:
                return result_of("query", instances, fact)
            if name in fact.methods and not fact.queries and not self.binds(cls, name):
                return returning(result_of(fact.methods[name], instances, fact))
        return NOTHING

    def _set_from_outside(self, cls: Class, name: str) -> Values:
        """The project's objects that other code puts in an instance's attribute."""
        inference = self.inference
        store = rf"\.{re.escape(name)}(?<!self\.{re.escape(name)})\s*=(?!=)"
        values = union(
            inference.names.assigned(module, node)
            for module in inference.project.modules_matching(store, f".{name}")
            for node in module.find(ast.Attribute, name)
            if node.attr == name and isinstance(node.ctx, ast.Store) and last_name(node.value) != "self"
            if any(
                isinstance(owner, Instance) and cls in self.ancestry(owner.cls).order
                for owner in inference.infer(module, node.value)
            )
        )
        return frozenset(value for value in values if isinstance(value, Instance))

    def _is_left_to_subclasses(self, owners: tuple[Class, ...], name: str, values: Values) -> bool:
        """As with `factory = None` or `parser_class = Parser`, which subclasses set for themselves."""
        bindings = filter(None, (owner.scope.bindings.get(name) for owner in owners))
        is_declared = any(binding.definitions[0].role in ("store", "declare") for binding in bindings)
        return is_declared and all(isinstance(value, ClassObject | Unknown) for value in values)

    def _in_subclasses(self, receiver: Instance | ClassObject, name: str) -> Values:
        project = self.inference.project
        assigned = rf"{re.escape(name)}(?<=[ \t]{re.escape(name)})\s*(?::[^=\n]+)?=(?!=)"
        classes = (
            Class(module, node)
            for module in project.modules_matching(assigned, name)
            for node in module.find(ast.ClassDef, name)
        )
        below = (
            cls for cls in classes if name in cls.scope.bindings and receiver.cls in self.ancestry(cls).order
        )
        return union(self._declared(receiver, (cls,), name) for cls in below)

    def _is_annotated(self, owners: tuple[Class, ...], name: str) -> bool:
        """Whether the class body says what the attribute is, so that assignments add nothing."""
        for owner in owners:
            if binding := owner.scope.bindings.get(name):
                nodes = [found.node for found in binding.definitions]
                return any(
                    isinstance(node, FunctionNode) or isinstance(owner.module.parent(node), ast.AnnAssign)
                    for node in nodes
                )
        return False

    def _declared(self, receiver: Value, owners: tuple[Class, ...], name: str) -> Values:
        for owner in owners:
            if binding := owner.scope.bindings.get(name):
                values = self.inference.names.of_binding(owner.module, binding)
                if self.is_enum(owner) and all(found.role == "store" for found in binding.definitions):
                    return just(Instance(owner))
                return union(self._bound(receiver, value) for value in values)
            if name == "__init__" and self.has_fields(owner) and not _declines_init(owner):
                return just(FieldsConstructor(owner))
        return NOTHING

    def _bound(self, receiver: Value, value: Value) -> Values:
        """What reading a class's attribute gives, once descriptors have had their say."""
        if isinstance(value, Function):
            method = Function(value.module, value.node, receiver)
            decorators = decorator_names(value.node)
            if decorators & {"setter", "deleter"}:
                return NOTHING
            if not any(name.lower().endswith("property") for name in decorators):
                return just(method)
            return self.inference.calls.returned_by(method) or UNKNOWN
        if isinstance(value, Instance) and self.binds(value.cls, "__get__"):
            return UNKNOWN
        if isinstance(value, ClassObject):
            return just(ClassObject(value.cls, exact=False))  # Subclasses put their own in its place.
        return just(value)

    def _trace(self, cls: Class) -> Ancestry:
        parents: list[Ancestry] = []
        outside: list[str] = []
        unresolved: list[str] = []
        for base in cls.node.bases:
            values = self._base_values(cls, base)
            if not is_known(values) or not all(isinstance(v, ClassObject | Outside) for v in values):
                unresolved.append(ast.unparse(base))
            parents += [self.ancestry(v.cls) for v in values if isinstance(v, ClassObject) and v.cls != cls]
            outside += [value.dotted for value in values if isinstance(value, Outside)]
        metaclasses = [
            meta
            for keyword in cls.node.keywords
            if keyword.arg == "metaclass"
            for value in self.inference.infer(cls.module, keyword.value)
            if isinstance(value, ClassObject)
            for meta in self.ancestry(value.cls).order
        ]
        for keyword in cls.node.keywords:
            origins = (
                self.inference.origins.of(cls.module, keyword.value) if keyword.arg == "metaclass" else []
            )
            outside += [origin for origin in origins if not is_standard(origin)]
        inherited = [ancestor for parent in parents for ancestor in parent.order if ancestor != cls]
        return Ancestry(
            # Keeping the last of each puts a shared ancestor after all of its children, as Python does.
            (cls, *reversed(dict.fromkeys(reversed(inherited)))),
            tuple(dict.fromkeys(metaclasses + [meta for parent in parents for meta in parent.metaclasses])),
            tuple(dict.fromkeys(outside + [dotted for parent in parents for dotted in parent.outside])),
            tuple(dict.fromkeys(unresolved + [text for parent in parents for text in parent.unresolved])),
        )

    def _base_values(self, cls: Class, base: ast.expr) -> Values:
        if isinstance(base, ast.Call) and last_name(base) in ("namedtuple", "NamedTuple"):
            return just(Outside("builtins.tuple"))
        if isinstance(base, ast.Call) and last_name(base) == "with_metaclass":
            return union(self._base_values(cls, argument) for argument in base.args[1:]) or just(
                Outside("builtins.object")
            )
        values = self.inference.infer(cls.module, base.value if isinstance(base, ast.Subscript) else base)
        if values != UNKNOWN:
            return values
        # A library may make its base class at run time, as `declarative_base()` does.
        origins = self.inference.origins.of(cls.module, base)
        return frozenset(Outside(origin) for origin in origins if not is_standard(origin)) or UNKNOWN


def _declines_init(cls: Class) -> bool:
    calls = (decorator for decorator in cls.node.decorator_list if isinstance(decorator, ast.Call))
    keywords = (keyword for call in calls for keyword in call.keywords)
    return any(
        keyword.arg == "init" and getattr(keyword.value, "value", None) is False for keyword in keywords
    )


def _is_added_to(module: Module, name: str) -> bool:
    for node in (node for node in module.find(ast.Attribute, name) if node.attr == name):
        match module.parent(node):
            case ast.Attribute(
                attr="append" | "appendleft" | "add" | "extend" | "insert" | "update" | "setdefault"
            ):
                return True
            case ast.Subscript(ctx=ast.Store()) | ast.AugAssign():
                return True
    return False


def unmangled(name: str, class_name: str) -> str:
    """The attribute as that class's own code writes it."""
    prefix = f"_{class_name.lstrip('_')}"
    return name.removeprefix(prefix) if name.startswith(f"{prefix}__") else name
