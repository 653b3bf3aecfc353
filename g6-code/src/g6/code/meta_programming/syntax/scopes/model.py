"""Scopes, their bindings, and the identifiers that mean them."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes.quoted import Quote
from g6.code.meta_programming.syntax.scopes.spans import identifier_span
from g6.code.meta_programming.syntax.source import Source

ScopeKind = Literal["module", "class", "function", "lambda", "comprehension", "annotation"]
Role = Literal[
    "load",
    "store",
    "update",  # `x += 1`
    "declare",  # `x: int`, which makes the name local and gives it no value
    "delete",
    "parameter",
    "function",
    "class",
    "import",
    "except",
    "capture",
    "type_parameter",
    "type_alias",
    "global",
    "nonlocal",
]
Certainty = Literal["yes", "no", "maybe"]
DEFERS_ANNOTATIONS = sys.version_info >= (3, 14)
"""Whether this Python evaluates an annotation when it is asked for, rather than where it stands."""


def is_builtin(name: str) -> bool:
    # An interactive prompt or gettext puts `_` among the builtins of this process alone.
    return name != "_" and hasattr(builtins, name)


def mangle(name: str, class_name: str | None) -> str:
    """The name that Python uses for `name` written inside that class."""
    if class_name is None or not name.startswith("__") or name.endswith("__"):
        return name
    stem = class_name.lstrip("_")
    return f"_{stem}{name}" if stem else name


@dataclass(eq=False, repr=False)
class Scope:
    """A namespace. An `annotation` scope holds type parameters or a type alias's value."""

    kind: ScopeKind
    node: ast.AST
    name: str
    parent: Scope | None
    class_name: str | None  # the innermost class, which mangles private names
    bindings: dict[str, Binding] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)
    nonlocals: set[str] = field(default_factory=set)
    occurrences: list[Occurrence] = field(default_factory=list)
    children: list[Scope] = field(default_factory=list)
    reaching: dict[ast.AST, list[Occurrence]] | None = None  # kept here by `reaching_definitions`

    @property
    def qualified_name(self) -> str:
        names = [scope.name for scope in self.outward() if scope.kind not in ("module", "annotation")]
        return ".".join(reversed(names)) or self.name

    def outward(self) -> Iterator[Scope]:
        """This scope and all around it, ending with the module."""
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def search_path(self, name: str) -> Iterator[Scope]:
        """The scopes in which Python looks for a (mangled) name used here, in order."""
        sees_class, is_global = True, False
        for scope in self.outward():
            if scope.kind == "module":
                yield scope
            elif not is_global and (scope.kind != "class" or sees_class):
                is_global = name in scope.globals
                if not is_global:
                    yield scope
            sees_class = sees_class and scope.kind == "annotation"

    def lookup(self, name: str) -> Binding | None:
        """The binding of a (mangled) name used here; `None` for a builtin or an unbound name."""
        if name in self.bindings:
            return self.bindings[name]
        for scope in self.search_path(name):
            if name in scope.bindings:
                return scope.bindings[name]
        return None


@dataclass(eq=False, repr=False)
class Binding:
    """One variable: every assignment to a name in one scope, and every use that reaches it."""

    name: str  # mangled
    scope: Scope
    occurrences: list[Occurrence] = field(default_factory=list)
    definitions: list[Occurrence] = field(default_factory=list)  # the occurrences that bind it


@dataclass(eq=False, repr=False)
class Occurrence:
    """One identifier in the text."""

    name: str  # as Python looks it up: normalized and mangled
    spelled: str  # normalized only
    role: Role
    node: ast.AST
    scope: Scope  # where it is evaluated
    source: Source
    class_name: str | None
    quote: Quote | None = None  # set inside a quoted annotation, where `node` belongs to the quote's tree
    deferred: bool = False  # in an annotation that Python does not evaluate there
    in_annotation: bool = False  # of a parameter, result or variable
    statement: ast.Import | ast.ImportFrom | None = None  # of an `import` role
    index: int = 0  # among the names of a `global` or `nonlocal` statement
    comprehension: Scope | None = None  # where a walrus target is written, if it binds further out
    bound: Certainty = "maybe"  # in a module or class body: has that body bound the name by now?
    binding: Binding | None = None
    fallback: Binding | None = None  # the global that a class body reads if `binding` has no value yet

    @property
    def binds(self) -> bool:
        return self.role not in ("load", "global", "nonlocal")

    @cached_property
    def span(self) -> Span:
        """The identifier itself: of an import, its alias or else the first part of its name."""
        if self.quote is None:
            return identifier_span(self.source, self.node, self.index)
        return self.quote.locate(identifier_span(self.quote.source, self.node))

    @property
    def line(self) -> int:
        return self.source.position(self.span.start)[0]


@dataclass(eq=False, repr=False)
class Scopes:
    """The analysis of one module. Occurrences are in the order of evaluation within a scope."""

    source: Source
    module: Scope
    scopes: list[Scope] = field(default_factory=list)
    occurrences: list[Occurrence] = field(default_factory=list)
    star_imports: list[ast.ImportFrom] = field(default_factory=list)
    quotes: list[tuple[Quote, Scope]] = field(default_factory=list)
    always_bound: set[str] = field(default_factory=set)  # module names with a value once it has run

    def scope_of(self, node: ast.AST) -> Scope:
        """The scope that a module, definition, lambda or comprehension opens."""
        return self._scopes_by_node[node]

    def occurrence_of(self, node: ast.AST) -> Occurrence | None:
        """The occurrence of a name, parameter, definition, alias, handler or pattern node."""
        return self._occurrences_by_node.get(node)

    def named(self, name: str) -> list[Occurrence]:
        """The occurrences spelled so, or mangled to it."""
        return [found for found in self.occurrences if name in (found.spelled, found.name)]

    def release(self) -> None:
        """Breaks the cycles that hold the tree, so that it is freed now and no collector need walk it."""
        for scope in self.scopes:
            for binding in scope.bindings.values():
                binding.occurrences.clear()
                binding.definitions.clear()
            scope.reaching = None
            for held in (scope.bindings, scope.occurrences, scope.children):
                held.clear()

    @cached_property
    def _scopes_by_node(self) -> dict[ast.AST, Scope]:
        # A generic definition opens its annotation scope first, so its body's scope wins.
        return {scope.node: scope for scope in self.scopes}

    @cached_property
    def _occurrences_by_node(self) -> dict[ast.AST, Occurrence]:
        return {occurrence.node: occurrence for occurrence in self.occurrences}


def runs_on_import(found: Occurrence) -> bool:
    return not found.deferred and not any(
        scope.kind in ("function", "lambda") for scope in found.scope.outward()
    )
