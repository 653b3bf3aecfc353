"""The things that an expression can turn out to be.

Inference gives a set of them. A set that holds `UNKNOWN` is not the whole story, and `None` is
left out, since it has no attribute that a project could rename.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from g6.code.meta_programming.semantics.libraries.facts import LibraryFact, Result
from g6.code.meta_programming.syntax.scopes import Scope
from g6.code.meta_programming.workspace.modules import FunctionNode, Module


@dataclass(frozen=True)
class Class:
    """A class statement of the project."""

    module: Module
    node: ast.ClassDef

    @property
    def scope(self) -> Scope:
        return self.module.scopes.scope_of(self.node)

    @property
    def name(self) -> str:
        return self.node.name


@dataclass(frozen=True)
class Unknown:
    is_module: bool = False
    """Set for the result of an import by a computed name."""


@dataclass(frozen=True)
class ModuleObject:
    stem: str


@dataclass(frozen=True)
class ClassObject:
    cls: Class
    exact: bool = True
    """False where a subclass may stand in its place."""


@dataclass(frozen=True)
class Instance:
    cls: Class
    exact: bool = True


@dataclass(frozen=True)
class Super:
    cls: Class


@dataclass(frozen=True)
class Function:
    module: Module
    node: FunctionNode | ast.Lambda
    receiver: Value | None = field(default=None)


@dataclass(frozen=True)
class FieldsConstructor:
    """The `__init__` that a dataclass or its like makes from its fields."""

    cls: Class


@dataclass(frozen=True)
class Outside:
    """Something imported from outside the project, or a builtin, by its dotted name."""

    dotted: str


@dataclass(frozen=True)
class Foreign:
    """An instance of a standard class. With no name: plain data, which holds nothing of the project's."""

    dotted: str = ""


@dataclass(frozen=True)
class Container:
    """`parts` is the items of a `sequence`, a mapping's keys and values, or each item of a `tuple`."""

    kind: Literal["sequence", "mapping", "tuple", "awaitable", "context", "callable", "raised", "query"]
    parts: tuple[Values, ...]
    library: LibraryFact | None = field(default=None, compare=False)
    """What gives a `query` its methods."""


Value = (
    Unknown
    | ModuleObject
    | ClassObject
    | Instance
    | Super
    | Function
    | FieldsConstructor
    | Outside
    | Foreign
    | Container
)
Values = frozenset[Value]

NOTHING: Values = frozenset()
UNKNOWN: Values = frozenset({Unknown()})
PLAIN: Values = frozenset({Foreign()})


def just(value: Value) -> Values:
    return frozenset({value})


def union(sets: Iterable[Values]) -> Values:
    return NOTHING.union(*sets)


def sequence_of(items: Values) -> Values:
    return just(Container("sequence", (items or UNKNOWN,)))


def returning(result: Values) -> Values:
    return just(Container("callable", (result,)))


def result_of(result: Result, instances: Values, library: LibraryFact | None) -> Values:
    """What a library's function gives, in the terms of the table of facts."""
    if result == "query":
        return just(Container("query", (instances,), library))
    return instances if result == "instance" else just(Container("tuple", (instances, UNKNOWN)))


def is_known(values: Values) -> bool:
    return bool(values) and not any(isinstance(value, Unknown) for value in values)


def instances_of(classes: Values) -> Values:
    """What passes `isinstance` for these classes."""
    found: set[Value] = set()
    for value in classes:
        match value:
            case ClassObject(cls):
                found.add(Instance(cls, exact=False))
            case Outside(dotted):
                found.add(Foreign(dotted))
            case Container("tuple", parts):
                found |= instances_of(union(parts))
            case _:
                found |= UNKNOWN
    return frozenset(found)


def with_unknown_contents(values: Values) -> Values:
    """For a list or dict that other code can add to."""
    return frozenset(
        Container(value.kind, (UNKNOWN,) * len(value.parts))
        if isinstance(value, Container) and value.kind in ("sequence", "mapping")
        else value
        for value in values
    )
