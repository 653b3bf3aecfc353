"""The one place where a module is loaded and called. It has no right answers."""

import ast
import builtins
import dis
import io
import json
import re
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from importlib import import_module
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any, NamedTuple

from .gradients import gradients
from .loading import importer, share_imports
from .scenarios import UNCOMPARABLE
from .seeding import reseed
from .values import decode, encode

MAIN = "implementation"
# What an example may use without importing it, unless the module has its own.
CUSTOMARY_NAMES = {
    "math": "math",
    "np": "numpy",
    "numpy": "numpy",
    "torch": "torch",
    "jax": "jax",
    "jnp": "jax.numpy",
}
_TIMING_SECONDS = 0.05
_FEWEST_TIMINGS = 3


class _Misuse(Exception):
    """The invocation does not fit the module, so it was never put to the test."""


class Program(NamedTuple):
    statements: CodeType
    last_expression: CodeType | None
    names: frozenset[str]
    imported: frozenset[str]
    """The names that its imports bind."""
    modules: frozenset[str]


@lru_cache(maxsize=256)
def compiled(source: str) -> Program:
    tree = ast.parse(source, "<example>")
    names, imported, modules = set(), set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {alias.asname or alias.name for alias in node.names}
            modules |= {
                (getattr(node, "module", None) or alias.name).partition(".")[0] for alias in node.names
            }
    last = None
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        last = compile(ast.Expression(tree.body[-1].value), "<example>", "eval")
        tree.body.pop()
    return Program(compile(tree, "<example>", "exec"), last, *map(frozenset, (names, imported, modules)))


def evaluate(source: str, scope: dict[str, Any]) -> Any:
    """Runs the statements, and gives the value of the last if that is an expression."""
    program = compiled(source)
    exec(program.statements, scope)
    return eval(program.last_expression, scope) if program.last_expression else None


class Driver:
    """Calls the module in `folder`, which it imports under `package`.

    `settings` has `own`, the folder's top-level modules; `aliases`, the names by which examples may import
    the main one; the declared `imports`; and the `seed`.
    """

    def __init__(self, folder: str, package: str, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self._folder = folder
        self._package = package
        self._session: dict[str, Any] = {}
        self._session_imports: set[str] = set()
        self._after_setup: dict[str, dict[str, Any]] = {}
        self._aliases = {MAIN, *settings["aliases"]}
        self._array_library = next(
            (name for name in ("torch", "jax") if name in settings["imports"]), "numpy"
        )
        self._builtins = vars(builtins) | {"__import__": self._import}

    def load(self) -> dict[str, Any]:
        """`{"loaded": true}` or `{"load_error": text}`."""
        holder = sys.modules[self._package] = ModuleType(self._package)
        holder.__path__ = [self._folder]
        share_imports(self._package, self.settings["own"])
        try:
            # A library that the code first imported in mid-call would miss its seed.
            for library in {"numpy", "torch"}.intersection(self.settings["imports"]):
                import_module(library)
            reseed(self.settings["seed"])
            self.module = import_module(f"{self._package}.{MAIN}")
        except BaseException as error:
            return {"load_error": f"{type(error).__name__}: {self.explain(error)}"}
        return {"loaded": True}

    def observe(self, invocation: Mapping[str, Any]) -> dict[str, Any]:
        """The record of one invocation. It has `unused` if a `run` uses none of the module's names."""
        record = self._outcome(invocation)
        if not invocation.get("continues"):
            self._session_imports = set()
        if "run" in invocation:
            source = f"{invocation.get('setup', '')}\n{invocation['run']}"
            record |= {} if self.is_used_by(source, self._session_imports) else {"unused": True}
            self._session_imports |= compiled(source).imported
        return record

    def _outcome(self, invocation: Mapping[str, Any]) -> dict[str, Any]:
        try:
            returned = self._perform(invocation)
        except _Misuse as error:
            return {"error": str(error)}
        except BaseException as error:
            message = self.explain(error)
            if isinstance(error, NameError | ImportError) and not self.place_of(error):
                return {"error": f"the example's own code raised {type(error).__name__}: {message}"}
            names = [kind.__name__ for kind in type(error).__mro__[:-1]]
            return {"raised": names, "message": message, "on_purpose": self._raised_on_purpose(error)}
        try:
            data = encode(returned)
            if "base64" not in (data if isinstance(data, dict) else ()):
                json.dumps(data)  # An integer can have too many digits to write.
        except Exception as error:
            return {"error": f"{UNCOMPARABLE}: {self.explain(error)}"}
        return {"value": data}

    def scope(self, source: str, names: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Fresh globals for `source`: the module's names, or `names`, and the customary ones that it uses."""
        scope = dict(vars(self.module) if names is None else names)
        for word in CUSTOMARY_NAMES.keys() & compiled(source).names - scope.keys():
            scope[word] = import_module(CUSTOMARY_NAMES[word])
        return scope | {"__name__": "example", "__builtins__": self._builtins, MAIN: self.module}

    def is_used_by(self, source: str, imported_before: Collection[str] = ()) -> bool:
        """Code that imports an installed namesake, or calls only built-ins, would pass for any module."""
        program, members = compiled(source), vars(self.module)
        names = program.names.difference(program.imported, imported_before)
        if any(name in members and not isinstance(members[name], ModuleType) for name in names):
            return True
        return MAIN in names or not program.modules.isdisjoint({*self._aliases, *self.settings["own"]})

    def file_of(self, frame: FrameType) -> str | None:
        """The file that `frame` is running, if it is one of the module's."""
        if not str(frame.f_globals.get("__name__")).startswith(f"{self._package}."):
            return None
        path = frame.f_code.co_filename
        return path[len(self._folder) + 1 :] if path.startswith(self._folder) else None

    def place_of(self, error: BaseException) -> str | None:
        """The last line of the module that the error passed through."""
        place = None
        for step in _steps(error):
            if file := self.file_of(step.tb_frame):
                place = f"line {step.tb_lineno}" + ("" if file == f"{MAIN}.py" else f" in {file}")
        return place

    def explain(self, error: BaseException) -> str:
        if isinstance(error, MemoryError):
            raise error  # Left uncaught, it tells the sandbox which limit was met.
        place = self.place_of(error)
        return (str(error)[:300] or "no message") + (f" ({place})" if place else "")

    def _perform(self, invocation: Mapping[str, Any]) -> Any:
        inputs = decode(invocation.get("kwargs", {}), self._array_library)
        positional = {f"args[{index}]": each for index, each in enumerate(invocation.get("args", []))}
        inputs |= decode(positional, self._array_library)
        scope = self._scope_for(invocation)
        if not invocation.get("continues"):
            reseed(invocation.get("seed", self.settings["seed"]))

        def compute(given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
            if "run" in invocation:
                scope.update(given)
                return evaluate(invocation["run"], scope), scope
            keywords = {name: each for name, each in given.items() if name not in positional}
            return self._function(invocation["function"])(*map(given.get, positional), **keywords), {}

        if invocation.get("gradients"):
            return gradients(compute, inputs)
        if invocation.get("timed"):
            return _best_seconds(compiled(invocation["run"]), scope | inputs)
        if invocation.get("echo"):
            with redirect_stdout(io.StringIO()) as printed:
                scope.update(inputs)
                exec(
                    compile(ast.Interactive(ast.parse(invocation["run"]).body), "<example>", "single"), scope
                )
            return printed.getvalue()
        if "samples" in invocation:
            from copy import deepcopy

            # A shuffle in place must start from the same input, and not rewrite the earlier samples.
            return [deepcopy(compute(deepcopy(inputs))[0]) for _ in range(invocation["samples"])]
        return compute(inputs)[0]

    def _scope_for(self, invocation: Mapping[str, Any]) -> dict[str, Any]:
        if "run" not in invocation:
            self._session = {}
            return self._session
        run, setup = invocation["run"], invocation.get("setup", "")
        if invocation.get("continues"):
            self._session.update(self.scope(run, self._session or None))
            return self._session
        if setup and setup not in self._after_setup:
            prepared = self.scope(setup, vars(self.module) | _strategy_names(setup))
            reseed(self.settings["seed"])
            evaluate(setup, prepared)
            self._after_setup[setup] = prepared
        self._session = self.scope(run, self._after_setup.get(setup))
        return self._session

    def _function(self, name: str) -> Any:
        function = getattr(self.module, name, None)
        if not callable(function):
            members = vars(self.module).items()
            own = [
                key for key, each in members if str(getattr(each, "__module__", "")).startswith(self._package)
            ]
            instead = f", only {', '.join(own[:10])}" if own else ""
            raise _Misuse(f"the module has no function `{name}`{instead}")
        return function

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if name in self._aliases:
            return self.module
        return importer(self._package, self.settings["own"])(name, globals, locals, fromlist, level)

    def _raised_on_purpose(self, error: BaseException) -> bool:
        """Whether a `raise` statement of the module's made the error, as opposed to a slip or an `assert`."""
        last = _steps(error)[-1]
        is_raise = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        return is_raise and bool(self.file_of(last.tb_frame)) and not isinstance(error, AssertionError)


def _steps(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _strategy_names(setup: str) -> dict[str, Any]:
    """A property's `setup` may define strategies too. Most don't, and Hypothesis is slow to import."""
    if not re.search(r"\b(st|arrays|tensors)\b", setup):
        return {}
    from .strategies import NAMES

    return NAMES


def _best_seconds(program: Program, scope: dict[str, Any]) -> float:
    """The least processor time that the last expression takes, after the statements before it."""
    if program.last_expression is None:
        raise _Misuse("it must end with the expression to time")
    timings: list[float] = []
    started = time.process_time()
    while len(timings) < _FEWEST_TIMINGS or time.process_time() - started < _TIMING_SECONDS:
        exec(program.statements, scope)
        before = time.process_time()
        result = eval(program.last_expression, scope)
        if jax := sys.modules.get("jax"):
            jax.block_until_ready(result)
        timings.append(time.process_time() - before)
    return min(timings)
