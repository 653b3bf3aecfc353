"""What passes Monty's type check and would still stop a script halfway."""

import ast
import re
import sys
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module

from g6.core.planning import close_key
from g6.navigator.codes import OUTSIDE_SCRIPT, SCRIPT_INVALID, TYPE_MISMATCH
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
# Attributes that the type checker knows, each with a use that shows whether this version of Monty has it.
_OFTEN_LACKING = {
    name: f"{holder}.{name}{use}"
    for holder, uses in {
        "''": {"translate": "({})", "maketrans": "({})", "format_map": "({})"},
        "set()": {"difference_update": "()", "intersection_update": "()"},
        "import re\nre.match('', '')": {"lastgroup": "", "lastindex": "", "expand": "('')"},
        "import pathlib\npathlib.Path()": {"parents": "", "relative_to": "('')", "is_relative_to": "('')"},
        "import datetime\ndatetime.datetime(1, 1, 1)": {"isocalendar": "()", "timetuple": "()"},
        "import json\ntry: json.loads('')\nexcept ValueError as e: e": {"msg": "", "lineno": "", "colno": ""},
    }.items()
    for name, use in uses.items()
}
_BUILT_IN_ATTRIBUTES = frozenset(
    name for kind in (str, bytes, list, dict, set, tuple, int, float, range, Exception) for name in dir(kind)
)
_METHODS = frozenset(
    name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_")
)
_COMMON_MODULES = "json, re, csv, tomllib, math, collections, itertools, functools, datetime and pathlib"
_INSTEAD = {
    name: f" {advice}"
    for names, advice in {
        "ast": "Only `ast.literal_eval` is there.",
        "exit": "To stop, raise an exception such as `ValueError`.",
        "io StringIO": "`csv` reads a list of lines: pass `text.splitlines()`.",
        "operator itemgetter attrgetter": "Use a `lambda`.",
        "OrderedDict TypedDict asdict": "Use a plain `dict`.",
        "PurePath PurePosixPath": "Use `Path`.",
    }.items()
    for name in names.split()
}


def gaps(
    nodes: list[ast.AST], found: Survey, components: Mapping[str, str], is_reply: Callable[[ast.expr], object]
) -> list[Issue]:
    """`components` are the components by module name."""
    search = _Search(found, components, nodes)
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            search.read_import(node)
    op_calls = {site.node.func for site in found.sites}
    # The type checker reports `reply.items` or `reply.count` better.
    op_calls |= {node for node in nodes if isinstance(node, ast.Attribute) and is_reply(node.value)}
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and node not in op_calls:
            search.read_attribute(node, node in called)
        elif isinstance(node, ast.Name | ast.Call | ast.ClassDef | ast.Raise):
            search.read_construct(node)
    return search.issues


class _Search:
    def __init__(self, found: Survey, components: Mapping[str, str], nodes: list[ast.AST]) -> None:
        self.issues: list[Issue] = []
        self._bound = found.bound
        self._components = components
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        self._classes = {"object", *(node.name for node in classes)}
        # The script's classes and named tuples may have a field of their own named `time` or `items`.
        tuples = [node for node in nodes if isinstance(node, ast.Call) and _is_namedtuple(node.func)]
        self._own_attributes = {
            word for node in (*classes, *tuples) for word in re.findall(r"\w+", ast.unparse(node))
        }
        self._functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        self._known_attributes = set(_BUILT_IN_ATTRIBUTES)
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
                advice = self._component_named(module) or _advice_on(module if is_plain else alias.name)
                self._note(node, f"Monty can't `{statement}`.{advice}")
            else:
                self._known_attributes |= _attributes_in(package)
                if is_plain:
                    self._modules[alias.asname or package] = module if alias.asname else package

    def read_attribute(self, node: ast.Attribute, is_called: bool) -> None:
        name, holder = node.attr, node.value.id if isinstance(node.value, ast.Name) else ""
        module = None if holder in self._bound else self._modules.get(holder)
        if not module and name in self._own_attributes:
            return
        if name in self._outside:
            self._note(node, f"`{name}`: {_NO_OUTSIDE}", OUTSIDE_SCRIPT)
        elif module:
            if not monty.can_run(f"import {module}\n{module}.{name}"):
                advice = self._component_named(module) or _INSTEAD.get(name, _INSTEAD.get(module, ""))
                self._note(node, f"Monty's `{module}` has no `{name}`.{advice}")
        elif name in _OFTEN_LACKING and not monty.can_run(_OFTEN_LACKING[name]):
            self._note(node, f"Monty lacks `.{name}`. Write it another way.")
        elif (
            name in _METHODS
            and not is_called
            and not self._is_of_a_module(node)
            and not monty.can_run("{}.get")
        ):
            self._note(node, f"In Monty `.{name}` can only be called. Wrap it in a `lambda`.")
        # The type checker knows nothing of parsed data, but no value at all has `.startwith`.
        elif is_called and name not in self._known_attributes and (meant := close_key(name, _METHODS)):
            self._note(node, f"No value has a method `{name}`. Did you mean `{meant}`?", TYPE_MISMATCH)

    def _is_of_a_module(self, node: ast.Attribute) -> bool:
        """As `os.path.join` is."""
        return ast.unparse(node).partition(".")[0] in self._modules

    def read_construct(self, node: ast.Name | ast.Call | ast.ClassDef | ast.Raise) -> None:
        match node:
            case ast.Name("open") if "open" not in self._bound:
                self._note(node, f"`open`: {_NO_OUTSIDE}", OUTSIDE_SCRIPT)
            case ast.Name("exit" | "quit" as name) if name not in self._bound:
                self._note(node, f"Monty has no `{name}`.{_INSTEAD['exit']}")
            case ast.Call(ast.Attribute(holder, name), [first, *others]):
                self._read_method_call(node, holder, name, first, others)
            case ast.Raise(ast.Call(ast.Name(name), [_, _, *_])) if name not in self._bound:
                self._note(node, "In Monty an exception takes one argument, as text. Use an f-string.")
            case ast.ClassDef(bases=bases) if any(ast.unparse(base) not in self._classes for base in bases):
                advice = "To stop, raise a built-in exception such as `ValueError`."
                self._note(node, f"In Monty a class can inherit only from the script's own. {advice}")

    def _read_method_call(
        self, node: ast.Call, holder: ast.expr, name: str, first: ast.expr, others: list[ast.expr]
    ) -> None:
        is_of_re = isinstance(holder, ast.Name) and self._modules.get(holder.id) == "re"
        if name == "sub" and any(map(self._is_function, others[:1] if is_of_re else [first])):
            if not monty.can_run("import re\nre.sub('a', lambda found: '', 'a')"):
                self._note(node, "In Monty `sub` takes no function. Loop over `finditer`, or use `\\1`.")
        elif is_of_re and name != "escape" and isinstance(first, ast.Constant):
            trial = f"import re\nre.compile({first.value!r})"
            if not monty.can_run(trial):
                self._note(node, f"{first.value!r} is not a regular expression that Monty can compile.")

    def _is_function(self, node: ast.expr) -> bool:
        name = node.id if isinstance(node, ast.Name) else ""
        return isinstance(node, ast.Lambda) or (name in self._functions and self._bound[name] == 1)

    def _component_named(self, module: str) -> str:
        shadowed = self._components.get(f"{module}_") == module
        return f" For the component `{module}`, write `import {module}_`." if shadowed else ""

    def _note(self, node: ast.stmt | ast.expr, message: str, code: str = SCRIPT_INVALID) -> None:
        self.issues.append(Issue(None, code, message, line=node.lineno))


def _advice_on(imported: str) -> str:
    return _INSTEAD.get(imported, f" It has {_COMMON_MODULES}, among others.")


def _is_namedtuple(callee: ast.expr) -> bool:
    return "namedtuple" in (getattr(callee, "id", None), getattr(callee, "attr", None))


@cache
def _attributes_in(package: str) -> frozenset[str]:
    """Those of a standard module that Monty has, and of its classes and submodules."""
    module = import_module(package)
    return frozenset(name for member in (module, *vars(module).values()) for name in dir(member))
