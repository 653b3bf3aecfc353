"""What passes Monty's type check and would still stop a script halfway."""

import ast
import sys
from collections.abc import Mapping

from g6.navigator.codes import OUTSIDE_SCRIPT, SCRIPT_INVALID
from g6.navigator.report import Issue
from g6.navigator.scripts import monty
from g6.navigator.scripts.calls import Survey

# The functions and methods of each module that reach outside the script.
_OUTSIDE = {
    module: frozenset(names.split())
    for module, names in {
        "asyncio": "sleep",
        "datetime": "now today utcnow",
        "os": "environ getenv listdir scandir walk stat mkdir makedirs rmdir rename unlink urandom"
        " exists isdir isfile getsize getmtime realpath",
        "pathlib": "exists is_dir is_file is_symlink iterdir glob rglob stat resolve open touch mkdir rmdir"
        " rename unlink read_bytes read_text write_bytes write_text",
        "time": "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns sleep",
    }.items()
}
_NO_OUTSIDE = "A script has no files, clock or environment of its own. Call an op for that."
_NEXT = "next(item for item in [0])"
_COMMON_MODULES = "json, re, csv, tomllib, math, collections, itertools, datetime and pathlib"


def gaps(nodes: list[ast.AST], found: Survey, components: Mapping[str, str]) -> list[Issue]:
    """`components` are the components by module name."""
    search = _Search(found, components, [node for node in nodes if isinstance(node, ast.ClassDef)])
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            search.read_import(node)
    op_calls = {site.node.func for site in found.sites}
    for node in nodes:
        if isinstance(node, ast.Attribute) and node not in op_calls:
            search.read_attribute(node)
        elif isinstance(node, ast.Call | ast.ClassDef | ast.Raise):
            search.read_construct(node)
    return search.issues


class _Search:
    def __init__(self, found: Survey, components: Mapping[str, str], classes: list[ast.ClassDef]) -> None:
        self.issues: list[Issue] = []
        self._bound = found.bound
        self._components = components
        self._classes = {"object", *(node.name for node in classes)}
        members = (member for node in classes for member in ast.walk(node))
        self._own_attributes = {
            getattr(member, key, None) for member in members for key in ("name", "id", "attr")
        }
        self._modules: dict[str, str] = {}
        self._outside: set[str] = set()

    def read_import(self, node: ast.Import | ast.ImportFrom) -> None:
        is_plain = isinstance(node, ast.Import)
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
            package = module.partition(".")[0]
            if package not in sys.stdlib_module_names:
                continue
            self._outside |= _OUTSIDE.get(package, frozenset())
            statement = f"import {module}" if is_plain else f"from {module} import {alias.name}"
            if not is_plain and alias.name in _OUTSIDE.get(package, ()):
                self._note(node, f"`{alias.name}`: {_NO_OUTSIDE}", OUTSIDE_SCRIPT)
            elif not monty.can_run(statement):
                advice = self._component_named(module) or f" It has {_COMMON_MODULES}, among others."
                self._note(node, f"Monty can't `{statement}`.{advice}")
            elif is_plain:
                self._modules[alias.asname or package] = module if alias.asname else package

    def read_attribute(self, node: ast.Attribute) -> None:
        holder = node.value.id if isinstance(node.value, ast.Name) else ""
        module = None if holder in self._bound else self._modules.get(holder)
        # The script may have a method or a field of its own named `time` or `exists`.
        if node.attr in self._outside and (module or node.attr not in self._own_attributes):
            self._note(node, f"`{node.attr}`: {_NO_OUTSIDE}", OUTSIDE_SCRIPT)
        elif module and not monty.can_run(f"import {module}\n{module}.{node.attr}"):
            self._note(node, f"Monty's `{module}` has no `{node.attr}`.{self._component_named(module)}")

    def read_construct(self, node: ast.Call | ast.ClassDef | ast.Raise) -> None:
        match node:
            case ast.Call(ast.Name("open")) if "open" not in self._bound:
                self._note(node, f"`open`: {_NO_OUTSIDE}", OUTSIDE_SCRIPT)
            case ast.Call(ast.Name("next"), [ast.GeneratorExp(), *_]) if not monty.can_run(_NEXT):
                self._note(node, "In Monty a generator expression is a list. Write `next(iter(...))`.")
            case ast.Raise(ast.Call(ast.Name(name), [_, _, *_])) if name not in self._bound:
                self._note(node, "In Monty an exception takes one argument, as text. Use an f-string.")
            case ast.ClassDef(bases=bases) if any(ast.unparse(base) not in self._classes for base in bases):
                advice = "To stop, raise a built-in exception such as `ValueError`."
                self._note(node, f"In Monty a class can inherit only from the script's own. {advice}")

    def _component_named(self, module: str) -> str:
        shadowed = self._components.get(f"{module}_") == module
        return f" For the component `{module}`, write `import {module}_`." if shadowed else ""

    def _note(self, node: ast.stmt | ast.expr, message: str, code: str = SCRIPT_INVALID) -> None:
        self.issues.append(Issue(None, code, message, line=node.lineno))
