"""Calls that reach variables by their spelling at run time, such as `eval` and `locals`."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scopes, analyze_scopes
from g6.code.meta_programming.syntax.source import NotPython, parse_source

_READS_OWN_FRAME = ("locals", "vars", "dir")
_RUNS_TEXT = ("eval", "exec")
DYNAMIC_LOOKUPS = ("globals", *_READS_OWN_FRAME, *_RUNS_TEXT)


class Lookup(NamedTuple):
    call: ast.Call
    builtin: Occurrence


def find_lookups(scopes: Scopes, binding: Binding) -> Iterator[Lookup]:
    """The calls that may see the binding."""
    source = scopes.source
    is_global = binding.scope is scopes.module
    frames = {binding.scope} if is_global else {found.scope for found in binding.occurrences}
    for node in source.nodes_on(source.lines_spelling(*DYNAMIC_LOOKUPS)):
        if not isinstance(node, ast.Call):
            continue
        found = scopes.occurrence_of(node.func)
        if found is None or found.binding is not None:
            continue
        around = next(scope for scope in found.scope.outward() if scope.kind != "comprehension")
        in_frame = found.scope in frames or around in frames
        reads_frame = in_frame and found.name in _READS_OWN_FRAME and not node.args
        evaluates = found.name in _RUNS_TEXT and (in_frame or is_global)
        if reads_frame or evaluates or (is_global and found.name == "globals"):
            yield Lookup(node, found)


def find_broken_lookup(scopes: Scopes, binding: Binding, new: str) -> str | None:
    """Why the rename would break a lookup whose text is there to be read, if it would."""
    old = binding.definitions[0].spelled
    for call, builtin in find_lookups(scopes, binding):
        if builtin.name in _RUNS_TEXT:
            spelled = _names_run_by(call) & {old, new}
        elif builtin.name in ("locals", "vars") and binding.scope is not scopes.module:
            spelled = {name for name in (old, new) if _has_key(binding.scope.node, name)}
        else:
            continue
        # Where a nearer variable has the old name, the text means that one, before and after.
        if spelled and builtin.scope.lookup(binding.name) is binding:
            return f"`{builtin.name}` on line {call.lineno} looks `{min(spelled)}` up by its spelling."
    return None


def _names_run_by(call: ast.Call) -> set[str]:
    """The names that literal code shares with its caller, when it is given no namespace of its own."""
    match call:
        case ast.Call(args=[ast.Constant(value=str(text))], keywords=[]):
            try:
                code = analyze_scopes(parse_source(text.strip()))
            except NotPython:
                return set()
            return {found.name for found in code.occurrences if _comes_from_outside(found)}
    return set()


def _comes_from_outside(found: Occurrence) -> bool:
    return found.binding is None or found.binding.scope.kind == "module"


def _has_key(function: ast.AST, name: str) -> bool:
    """Whether a string in the function is the name, or a template with a field of that name."""
    key = re.compile(rf"\A{name}\Z|(?:\{{|%\(|\$){name}\b")
    strings = (node.value for node in ast.walk(function) if isinstance(node, ast.Constant))
    return any(isinstance(text, str) and key.search(text) for text in strings)
