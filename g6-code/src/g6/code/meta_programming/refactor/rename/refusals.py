"""Which binding a caller means, and the renames that one module's text cannot make safely."""

import ast
import re
from collections.abc import Iterable

from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.refactor.rename.keyword_calls import find_keyword_call
from g6.code.meta_programming.refactor.rename.lookups import find_broken_lookup
from g6.code.meta_programming.semantics.clashes import find_clash
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scopes, analyze_scopes
from g6.code.meta_programming.syntax.source import normalize
from g6.code.meta_programming.syntax.statements import identifiers_in
from g6.core import Refusal
from g6.core.suggest import did_you_mean

_USE_PROJECT_RENAME = "Use `rename_symbol` (`g6 rename --project DIR`), which follows these."
_UNREAD_ROLES = {
    "capture": "in a `match` pattern",
    "type_parameter": "as a type parameter",
    "type_alias": "by a `type` statement",
}
_LISTED_LINES = 12


def _refusal(reason: str, message: str, advice: str) -> Refusal:
    return Refusal(RENAME_REFUSED, message, advice, {"reason": reason})


def choose_binding(scopes: Scopes, old: str, line: int | None, column: int | None) -> Binding:
    uses = [found for found in scopes.named(old) if found.binding is not None]
    if not uses:
        names = {found.spelled for found in analyze_scopes(scopes.source).occurrences if found.binds}
        raise _refusal(
            "not_bound",
            f"`{old}` is not bound in this module.{did_you_mean(old, names)}",
            "For an attribute, or a name from another file, use `rename_symbol` (`g6 rename --project DIR`).",
        )
    everywhere = _bindings(uses)
    if line is None:
        if len(everywhere) > 1:
            message = f"`{old}` is bound on {_lines(everywhere)}, in different scopes."
            raise _refusal("ambiguous", message, "Pass `line` to choose.")
        return everywhere[0]
    here = [found for found in uses if found.line == line and _covers(found, column)]
    candidates = _bindings(found for found in here if found.binds) or _bindings(here)
    if not candidates:
        place = f"line {line}" if column is None else f"line {line}, column {column}"
        message = f"No binding of `{old}` is on {place}; it is bound on {_lines(everywhere)}."
        raise _refusal("not_on_line", message, "Pass a `line` that binds or uses it.")
    if len(candidates) > 1:
        columns = sorted(scopes.source.position(found.span.start)[1] for found in here)[:_LISTED_LINES]
        message = f"`{old}` means different things on line {line}, at columns {', '.join(map(str, columns))}."
        raise _refusal("ambiguous", message, "Pass `column` to choose.")
    return candidates[0]


def _covers(found: Occurrence, column: int | None) -> bool:
    start = found.source.position(found.span.start)[1]
    return column is None or 0 <= column - start < found.span.end - found.span.start


def _bindings(uses: Iterable[Occurrence]) -> list[Binding]:
    return list(dict.fromkeys(found.binding for found in uses if found.binding is not None))


def _lines(bindings: list[Binding]) -> str:
    lines = [str(line) for line in sorted({binding.definitions[0].line for binding in bindings})]
    if len(lines) > _LISTED_LINES:
        lines[_LISTED_LINES:] = [f"{len(lines) - _LISTED_LINES} more"]
    return f"line {lines[0]}" if len(lines) == 1 else f"lines {', '.join(lines[:-1])} and {lines[-1]}"


def refuse_unsafe(scopes: Scopes, binding: Binding, new: str) -> None:
    first = binding.definitions[0]
    old = first.spelled
    if normalize(new) == old:
        raise _refusal("same_name", f"`{old}` already has that name.", "Give a different `new`.")
    if binding.scope.kind == "class":
        message = f"`{old}` is bound in the body of class `{binding.scope.name}`, so objects reach it."
        raise _refusal("class_body", message, _USE_PROJECT_RENAME)
    for found in binding.occurrences:
        if found.role in _UNREAD_ROLES:
            message = f"`{old}` is bound {_UNREAD_ROLES[found.role]} on line {found.line}."
            raise _refusal(found.role, message, _USE_PROJECT_RENAME)
        if found.quote is not None and not found.quote.exact:
            message = (
                f"The quoted annotation on line {found.line} means `{old}`, but is escaped or in pieces."
            )
            raise _refusal("quoted_annotation", message, "Write it as one plain string first.")
    if clash := find_clash(scopes, binding, new):
        raise _refusal("clash", clash, "Choose another name, or first rename the one in the way.")
    if passed := find_keyword_call(scopes.source, binding, normalize(new)):
        raise _refusal("keyword_argument", passed, _USE_PROJECT_RENAME)
    if looked_up := find_broken_lookup(scopes, binding, normalize(new)):
        raise _refusal("looked_up", looked_up, "First make that code use the variable itself.")
    if mangled := _private_name_that_would_break(scopes, binding, normalize(new)):
        raise _refusal("private_name", mangled, "Give that private name a plain spelling first.")


def refuse_following(findings: Findings, own: list[Use]) -> None:
    """Refuses a name that a library looks up: a fixture's, a parametrized value's, an endpoint's."""
    spans = {use.span for use in own}
    for use in findings.certain():
        if use.span not in spans and (use.respell or findings.is_injected):
            line = use.module.host.source.position(use.span.start)[0]
            raise _refusal(
                "looked_up", f"A library matches it by name with line {line}.", _USE_PROJECT_RENAME
            )
    if findings.is_injected and findings.obstacles:
        raise _refusal("looked_up", findings.obstacles[0], _USE_PROJECT_RENAME)


def _private_name_that_would_break(scopes: Scopes, binding: Binding, new: str) -> str | None:
    """A class's name is part of its private names: `__x` in `Box` is `_Box__x`."""
    renamed = {found.node for found in binding.occurrences if found.role == "class"}
    stems = {binding.definitions[0].spelled.lstrip("_"), new.lstrip("_")}
    if not renamed or len(stems) == 1:
        return None
    private = set().union(*(_private_names(scopes, node) for node in renamed))
    if not private:
        return None
    for scope in scopes.scopes:
        is_namesake = scope.kind == "class" and scope.node not in renamed and scope.name.lstrip("_") in stems
        if is_namesake and (shared := private & _private_names(scopes, scope.node)):
            return f"The rename would change whether this class shares `{min(shared)}` with `{scope.name}`."
    mangled = {f"_{stem}{name}" for stem in stems for name in private}
    for node in scopes.source.nodes_on(scopes.source.lines_spelling(*mangled)):
        if spelled := mangled.intersection(identifiers_in(node)):
            line = getattr(node, "lineno", 1)
            return f"`{min(spelled)}` on line {line} spells out one of the class's private names."
    return None


def _private_names(scopes: Scopes, definition: ast.AST) -> set[str]:
    names = re.findall(r"\b__\w+", normalize(scopes.source.segment(definition)))
    return {name for name in names if not name.endswith("__")}
