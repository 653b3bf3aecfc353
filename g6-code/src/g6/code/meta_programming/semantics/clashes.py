"""Whether a binding can take a new name with every identifier still meaning what it did."""

import ast
import keyword
from types import ModuleType

from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scope, Scopes, is_builtin, mangle
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.source import normalize
from g6.code.meta_programming.syntax.star_imports import later_star_import

_COMPILER_NAMES = frozenset({"__class__", "__classdict__", "__debug__", "super"})
_MODULE_HOOKS = frozenset({"__all__", "__annotations__", "__builtins__", "__dir__", "__getattr__"})
_MODULE_FACTS = frozenset({"__cached__", "__file__", "__path__", *vars(ModuleType("module"))})
_CLASS_FACTS = frozenset(
    {"__annotations__", "__doc__", "__firstlineno__", "__module__", "__qualname__", "__type_params__"}
)


def invalid_name(name: str) -> str | None:
    """Why nothing can be called `name`, if so."""
    if not name.isidentifier():
        return f"{name[:80]!r} is not a Python identifier."
    if keyword.iskeyword(normalize(name)):
        return f"`{name}` is a Python keyword."
    return None


def find_clash(scopes: Scopes, binding: Binding, new: str) -> str | None:
    """Why renaming the binding to `new` would change what some name means, if it would."""
    new = normalize(new)
    keys = {mangle(new, found.class_name) for found in binding.occurrences}
    if len(keys) > 1:
        return f"Inside a class Python mangles `{new}`, so its uses would no longer be one name."
    key = keys.pop()
    reserved = _COMPILER_NAMES
    if binding.scope is scopes.module:
        reserved |= _MODULE_HOOKS | _MODULE_FACTS
    if any(found.scope.kind == "class" for found in binding.occurrences):
        reserved |= _CLASS_FACTS
    for name in (binding.name, key):
        if name in reserved:
            return f"Python itself gives `{name}` a meaning here."
    return (
        _becomes_wildcard(scopes, binding, key)
        or _captured_by_another(binding, key)
        or _captures_another(scopes, binding, key)
        or _may_mean_something_else(scopes, binding, key)
    )


def _becomes_wildcard(scopes: Scopes, binding: Binding, key: str) -> str | None:
    if key != "_":
        return None
    nodes = scopes.source.nodes_on(sorted({found.line for found in binding.occurrences}))
    patterns = [node for node in nodes if isinstance(node, ast.pattern)]
    in_patterns = {part for pattern in patterns for part in ast.walk(pattern)}
    for found in binding.occurrences:
        if found.node in in_patterns:
            return f"In the pattern on line {found.line}, `_` would be the wildcard."
    return None


def _search_path(found: Occurrence) -> list[Scope]:
    return list((found.comprehension or found.scope).search_path(found.name))


def _captured_by_another(binding: Binding, key: str) -> str | None:
    for found in binding.occurrences:
        path = _search_path(found)
        # A `global` declaration takes its own scope off the path, and would now declare the new name.
        for scope in path if found.scope in path else [found.scope, *path]:
            if key in scope.bindings or key in scope.globals or key in scope.nonlocals:
                other = scope.bindings[key].definitions if key in scope.bindings else scope.occurrences
                line = next(use.line for use in other if use.name == key)
                return (
                    f"`{key}` is already bound in `{scope.qualified_name}` (line {line}), "
                    f"and would capture `{found.spelled}` on line {found.line}."
                )
            if scope is binding.scope:
                break
    return None


def _captures_another(scopes: Scopes, binding: Binding, key: str) -> str | None:
    claiming = {binding.scope, *(found.scope for found in binding.occurrences if found.role == "global")}
    for found in scopes.occurrences:
        if found.name != key:
            continue
        reads_global_too = (
            found.scope.kind == "class" and found.role in ("load", "update") and found.bound != "yes"
        )
        path = _search_path(found)
        if found.binding is not None and found.binding.scope in path:
            path = path[: path.index(found.binding.scope) + 1]
        if claiming.intersection(path) or (reads_global_too and binding.scope is scopes.module):
            meaning = "the builtin" if found.binding is None and is_builtin(key) else "the other"
            return f"The new name would capture {meaning} `{key}` that line {found.line} uses."
    return None


def _may_mean_something_else(scopes: Scopes, binding: Binding, key: str) -> str | None:
    """A read that runs before a module or class has bound its name gets a name from further out."""
    for found in scopes.occurrences:
        if found.fallback is not None and binding in (found.binding, found.fallback):
            return f"`{found.spelled}` on line {found.line} may mean the class's own name or the module's."
    if binding.scope is not scopes.module:
        return None
    for name in (binding.name, key):
        if star := later_star_import(scopes, name, binding.definitions[0].line):
            return f"The star import on line {star.lineno} also binds `{name}`."
    if shadowed := [name for name in (binding.name, key) if is_builtin(name)]:
        other = f"the builtin `{shadowed[0]}`"
        early = _unsure_read(scopes, binding) or _read_from_early_call(scopes, binding)
    elif scopes.star_imports:
        other = f"a name from the star import on line {scopes.star_imports[0].lineno}"
        early = _unsure_read(scopes, binding)
    else:
        return None
    if early is None:
        return None
    return f"`{early.spelled}` on line {early.line} may be read before it is bound, and then means {other}."


def _unsure_read(scopes: Scopes, binding: Binding) -> Occurrence | None:
    bound_so_far = False
    for found in binding.occurrences:
        if not runs_on_import(found):
            sure = binding.name in scopes.always_bound
        elif found.scope is scopes.module:
            sure = found.bound == "yes"
        else:
            sure = bound_so_far
        if not sure and found.role in ("load", "update"):
            return found
        bound_so_far |= found.binds and found.scope is scopes.module
    return None


def _read_from_early_call(scopes: Scopes, binding: Binding) -> Occurrence | None:
    """A read in a function that the module may call before it binds the name."""
    early_reads: dict[str, Occurrence] = {}
    for found in scopes.occurrences:
        reached = found if found.binding is binding else early_reads.get(found.name)
        if found.binding is binding and found.binds and found.scope is scopes.module:
            break
        if reached is None or found.role != "load" or found.deferred:
            continue
        if runs_on_import(found):
            return reached
        outermost = list(found.scope.outward())[-2]
        early_reads.setdefault(outermost.name, reached)
    return None
