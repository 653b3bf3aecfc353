"""The classes whose attributes of one name must stay one attribute, and who else has that name."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from g6.code.meta_programming.semantics.inference.expressions import Inference, attribute_name
from g6.code.meta_programming.semantics.inference.values import (
    Class,
    ClassObject,
    Container,
    Foreign,
    Function,
    Instance,
    ModuleObject,
    Outside,
    Super,
    Value,
)
from g6.code.meta_programming.semantics.search.installed import Installed
from g6.code.meta_programming.semantics.search.subclasses import Subclasses
from g6.code.meta_programming.semantics.search.substitutes import lenders, substitutions
from g6.code.meta_programming.semantics.search.uses import Whose, combined, judged
from g6.code.meta_programming.syntax import standard
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.workspace.modules import Module, decorator_names, last_name, string_value

_NAME_LISTS = ("__slots__", "__match_args__")
_CONTAINER_TYPES = (list, dict, set, tuple)


class Family:
    """`name` is the attribute as it is written, `key` as Python looks it up."""

    def __init__(
        self,
        inference: Inference,
        start: Class,
        name: str,
        key: str,
        modules: list[Module],
        subclasses: Subclasses,
    ) -> None:
        self.inference = inference
        self.ancestry = inference.classes.ancestry
        self.subclasses = subclasses
        self.libraries = Installed(inference)
        self.name, self.key, self.modules = name, key, modules
        self.definers = {start, *definers_in(inference, modules, name, key)}
        self.members = {start}
        self._grow()

    def heirs(self) -> list[Class]:
        """The members, and the classes in which a member meets another base."""
        joiners = (joiner for member in self.members for joiner in self.subclasses.joining(member))
        return sorted({*self.members, *joiners}, key=lambda cls: (cls.module.path, cls.node.lineno))

    def sorted_members(self) -> list[Class]:
        return sorted(self.members, key=lambda cls: (cls.module.path, cls.node.lineno))

    def declaration(self, cls: Class) -> ast.stmt | None:
        """The statement of a class's own body that assigns or annotates the attribute."""
        binding = cls.scope.bindings.get(self.key)
        for found in binding.definitions if binding else ():
            statement = cls.module.statement_of(found.node)
            if found.role in ("store", "declare") and isinstance(statement, ast.stmt):
                return statement
        return None

    def is_data(self) -> bool:
        """Whether some member holds a value under the name, and not only a method."""
        return any(self.declaration(cls) or self.key not in cls.scope.bindings for cls in self.members)

    def is_related(self, cls: Class) -> bool:
        """Whether an instance of the class, or of a known subclass, has the attribute."""
        return not self.members.isdisjoint(self.reached(cls, exact=False))

    def reached(self, cls: Class, *, exact: bool) -> set[Class]:
        """The definers whose attribute an instance may have."""
        if own := self._definers_above(cls):
            return own
        if exact:
            return set()
        below = [other for other in self.definers if cls in self.ancestry(other).lineage]
        return {
            found for other in below + self.subclasses.joining(cls) for found in self._definers_above(other)
        }

    def judge(self, owner: Value) -> Whose:
        match owner:
            case Instance(cls, exact) | ClassObject(cls, exact):
                return self._judge_class(cls, exact)
            case Super(cls):
                return self._judge_class(cls, exact=False)
            case ModuleObject():
                return "other"
            case Function(node=node):
                return (
                    judged(self.judge, self.inference.calls.decorated(owner))
                    if decorator_names(node)
                    else "other"
                )
            case Container(kind="sequence" | "mapping" | "tuple"):
                return "other" if any(hasattr(kind, self.key) for kind in _CONTAINER_TYPES) else "unknown"
            case Foreign(dotted):
                return (
                    "other"
                    if not dotted or self.libraries.claim(dotted, self.key) == "defines"
                    else "unknown"
                )
            case Outside(dotted):
                # A library's module or class is its own; an object in it may be a proxy for one of ours.
                last = dotted.rpartition(".")[2]
                is_class = last[0].isupper() and not last.isupper()
                return "other" if standard.is_standard(dotted) or "." not in dotted or is_class else "unknown"
        return "unknown"

    def _judge_class(self, cls: Class, exact: bool) -> Whose:
        outside = self.ancestry(cls).outside
        if not self._definers_above(cls) and any(
            self.libraries.claim(b, self.key) == "defines" for b in outside
        ):
            return "other"
        whose = combined(
            "ours" if found in self.members else "unknown" if self.is_only_declared(found) else "other"
            for found in self.reached(cls, exact=exact)
        )
        return "unknown" if whose == "other" and not exact and self._has_a_proxy else whose

    def is_only_declared(self, cls: Class) -> bool:
        """A class that only a stub has describes objects of some other class, which may be a member."""
        paths = (twin.module.path for twin in namesakes(self.inference, cls))
        return cls.module.path.endswith(".pyi") and all(path.endswith(".pyi") for path in paths)

    @cached_property
    def _has_a_proxy(self) -> bool:
        """A class with `__getattr__` may be given wherever the class that it wraps is declared."""
        return any(self.inference.classes.binds(cls, "__getattr__") for cls in self.members)

    def _definers_above(self, cls: Class) -> set[Class]:
        lineage = self.ancestry(cls).lineage
        return {owner for owner in lineage if owner in self.definers or self.key in owner.scope.bindings}

    def _grow(self) -> None:
        size = 0
        while size != len(self.members):
            size = len(self.members)
            for group in self._groups():
                if not self.members.isdisjoint(group):
                    self.members |= group

    def _groups(self) -> Iterator[set[Class]]:
        """Sets of definers that must share the name, since one lookup may reach any of them."""
        for cls in [*self.definers, *self.heirs()]:
            yield self._definers_above(cls)
        for member in list(self.members):
            yield set(namesakes(self.inference, member))
        for cls in self._users_through_self:
            yield self.reached(cls, exact=False)
        for declared, given in self._substitutions:
            yield self._definers_above(declared) | self._definers_above(given)
        for borrower in self.definers:
            for lender in lenders(self.inference, borrower):
                yield {borrower} | self._definers_above(lender)
        for protocol in filter(is_protocol, self.definers):
            yield {protocol, *(cls for cls in self.definers if self._implements(cls, protocol))}

    @cached_property
    def _users_through_self(self) -> set[Class]:
        """Classes that use the attribute on themselves and leave its definition to subclasses."""
        return {
            value.cls
            for module in self.modules
            for node in module.find(ast.Attribute, self.name)
            if node.attr == self.name and last_name(node.value) in ("self", "cls", "super")
            for value in self.inference.infer(module, node.value)
            if isinstance(value, Instance | ClassObject | Super) and not self._definers_above(value.cls)
        }

    @cached_property
    def _substitutions(self) -> set[tuple[Class, Class]]:
        return substitutions(self.inference, self.modules, self.definers) if len(self.definers) > 1 else set()

    def _implements(self, cls: Class, protocol: Class) -> bool:
        needed = {name for owner in self.ancestry(protocol).order for name in owner.scope.bindings}
        ancestry = self.ancestry(cls)
        return all(
            any(
                name in owner.scope.bindings or self.inference.classes.stores(owner, name)
                for owner in ancestry.order
            )
            or any(self.libraries.claim(base, name) == "defines" for base in ancestry.outside)
            for name in needed - {"__slots__"}
        )


def definers_in(inference: Inference, modules: Iterable[Module], name: str, key: str) -> Iterator[Class]:
    """The classes that bind an attribute in their body, list it in `__slots__`, or have it assigned."""
    for module in modules:
        for node in module.nodes_spelling(name):
            if isinstance(node, ast.ClassDef):
                cls = Class(module, node)
                if key in cls.scope.bindings or any(listed_names(cls, name, key)):
                    yield cls
            elif isinstance(node, ast.Attribute) and attribute_name(module, node) == key:
                yield from (
                    _assigned_classes(inference, module, node) if isinstance(node.ctx, ast.Store) else ()
                )


def _assigned_classes(inference: Inference, module: Module, target: ast.Attribute) -> Iterator[Class]:
    is_own = last_name(target.value) in ("self", "cls")
    for value in inference.infer(module, target.value):
        # Through a base class's annotation, the object may be of any subclass.
        if isinstance(value, Instance | ClassObject) and (
            is_own or value.exact or module.class_around(target) is value.cls.node
        ):
            yield value.cls


def listed_names(cls: Class, name: str, key: str) -> Iterator[ast.Constant]:
    """The attribute's entries in `__slots__`, `__match_args__` and a `namedtuple` base."""
    lists: list[ast.AST] = [
        base for base in cls.node.bases if last_name(base) in ("namedtuple", "NamedTuple")
    ]
    for binding in filter(None, map(cls.scope.bindings.get, _NAME_LISTS)):
        lists += [cls.module.statement_of(found.node) for found in binding.definitions]
    for node in (node for holder in lists for node in ast.walk(holder)):
        names = (string_value(node) or "").replace(",", " ").split()
        if isinstance(node, ast.Constant) and name in names and mangle(name, cls.name) == key:
            yield node


def namesakes(inference: Inference, cls: Class) -> Iterator[Class]:
    """The class, its stubs, and its alternatives in other branches of an `if` or `try`."""
    project = inference.project
    twins = (
        project.modules(project.layout.twins(cls.module.path))
        if cls.module.host is cls.module
        else [cls.module]
    )
    for module in twins:
        for node in module.find(ast.ClassDef, cls.name):
            other = Class(module, node)
            if other.scope.qualified_name == cls.scope.qualified_name:
                yield other


def is_protocol(cls: Class) -> bool:
    return any(last_name(base) == "Protocol" for base in cls.node.bases)
