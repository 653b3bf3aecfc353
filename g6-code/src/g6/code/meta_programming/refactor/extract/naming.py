"""Refuses a name for the new function that Python rejects, or that already means something."""

import ast
import builtins
import keyword

from g6.code.meta_programming.refactor.extract.conventions import spelled_name
from g6.code.meta_programming.refactor.extract.refusals import refuse
from g6.code.meta_programming.refactor.extract.selection import Selection
from g6.code.meta_programming.syntax.scopes import Scopes, mangle
from g6.code.meta_programming.syntax.star_imports import later_star_import

_ANOTHER = "Choose another name."


def require_free_name(name: str, selection: Selection, scopes: Scopes, *, as_method: bool) -> None:
    if not name.isidentifier() or keyword.iskeyword(name):
        problem = "a keyword" if keyword.iskeyword(name) else "not an identifier"
        refuse("bad_name", f"{name!r} is {problem}, so it cannot name a function.", _ANOTHER)
    if name.startswith("__") and name.endswith("__"):
        refuse("bad_name", f"Python reserves names of the form of `{name}` for its own use.", _ANOTHER)
    host = scopes.scope_of(selection.host)
    mangled = mangle(name, host.class_name)
    if as_method:
        _require_free_attribute({name, mangled}, scopes)
        return
    if mangled != name:
        message = f"In class `{host.class_name}`, a call of `{name}` would look for `{mangled}`."
        refuse("bad_name", message, "Use one leading underscore, or pass `as_method`.")
    if star := later_star_import(scopes, name, selection.ancestors[0].lineno):
        refuse("name_taken", f"The star import on line {star.lineno} also binds `{name}`.", _ANOTHER)
    visible = host.lookup(name)
    for found in scopes.named(name):
        if found.name == name and found.binding in (None, visible, scopes.module.bindings.get(name)):
            refuse("name_taken", f"`{name}` already means something else on line {found.line}.", _ANOTHER)


def _require_free_attribute(names: set[str], scopes: Scopes) -> None:
    """Any object may be an instance of the class, so any attribute spelled so is a clash."""
    source = scopes.source
    lines = [found.line for name in names for found in scopes.named(name) if found.scope.kind == "class"]
    for node in source.nodes_on(source.lines_spelling(*names)):
        match node:
            case ast.Attribute(attr=text) | ast.Constant(value=str(text)) if text in names:
                lines.append(node.lineno)
    if lines:
        message = f"`{min(names, key=len)}` may already be an attribute of the class: see line {min(lines)}."
        refuse("name_taken", message, _ANOTHER)
    classes = [scope.node for scope in scopes.scopes if isinstance(scope.node, ast.ClassDef)]
    for base in {spelled_name(base) for node in classes for base in node.bases}:
        if any(hasattr(getattr(builtins, base, object), name) for name in names):
            message = f"`{min(names, key=len)}` could override the method of `{base}` with that name."
            refuse("name_taken", message, _ANOTHER)
