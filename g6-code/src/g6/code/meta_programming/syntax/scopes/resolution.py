"""Joins each identifier to the binding that it means."""

from collections.abc import Sequence

from g6.code.meta_programming.syntax.scopes.model import (
    DEFERS_ANNOTATIONS,
    Binding,
    Occurrence,
    Scopes,
    is_builtin,
)
from g6.code.meta_programming.syntax.scopes.walk import collect
from g6.code.meta_programming.syntax.source import Source


def analyze_scopes(source: Source, lines: Sequence[int] | None = None) -> Scopes:
    """The scopes, bindings and occurrences of a module.

    Given sorted `lines`, it is quicker, and complete only for names that no other line spells.
    """
    scopes = collect(source, lines)
    valued: set[Binding] = set()
    for found in scopes.occurrences:
        if found.binds and found.name not in found.scope.nonlocals:
            owner = scopes.module if found.name in found.scope.globals else found.scope
            if found.name not in owner.bindings:
                owner.bindings[found.name] = Binding(found.name, owner)
            if found.role != "declare":
                valued.add(owner.bindings[found.name])
    set_elsewhere = {name for scope in scopes.scopes for name in scope.globals}
    for found in scopes.occurrences:
        binding = found.binding = found.scope.lookup(found.name)
        if binding is None:
            continue
        if binding.scope.kind == "class":
            _resolve_in_class_body(found, binding, scopes)
        elif _reads_builtin_early(found) and found.name not in set_elsewhere and not scopes.star_imports:
            found.binding = None
        if found.binding is not binding and binding in valued:
            _resolve_when_asked_for(found, binding)
        if found.binding is not None:
            found.binding.occurrences.append(found)
            if found.binds:
                found.binding.definitions.append(found)
    return scopes


def _resolve_when_asked_for(found: Occurrence, later: Binding) -> None:
    """From Python 3.14 an annotation sees a name that is bound below it: `T` in `x: T; T = int`.

    The same code may run on an older Python too, so where that finds another variable, it may mean either.
    """
    if not DEFERS_ANNOTATIONS or not found.in_annotation or found.deferred:
        return
    if found.binding is not None:
        found.binding, found.fallback = later, found.binding
    elif not is_builtin(found.name):
        found.binding = later
    elif later.scope.kind == "module":
        found.fallback = later


def _reads_builtin_early(found: Occurrence) -> bool:
    """As `open` does in `real_open = open`, above the module's own `def open`."""
    is_early = found.bound == "no" and found.role == "load" and not found.deferred
    return is_early and found.scope.kind == "module" and is_builtin(found.name)


def _resolve_in_class_body(found: Occurrence, attribute: Binding, scopes: Scopes) -> None:
    """A class body that reads its own name before it has a value gets the global, past any function."""
    if found.role not in ("load", "update"):
        return
    outer = scopes.module.bindings.get(found.name)
    if found.deferred and found.scope.kind == "class":
        # Type checkers and `get_type_hints` look outside the class, unless it has defined that type.
        roles = {definition.role for definition in attribute.definitions}
        around = attribute.scope.parent.lookup(found.name) if attribute.scope.parent else None
        if (found.bound != "yes" and around) or roles == {"function"}:
            found.binding = around
    elif found.bound == "no" and found.role == "load" and not found.deferred:
        found.binding = outer
    elif found.bound != "yes":
        found.fallback = outer
