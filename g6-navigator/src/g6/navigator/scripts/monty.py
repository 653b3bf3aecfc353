"""Monty, the sandboxed Python that type-checks and runs scripts in worker processes of its own."""

from __future__ import annotations

import ast
import atexit
import json
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from g6.core import Refusal, require
from g6.core.codes import EXTRA_MISSING
from g6.navigator.codes import PLAN_TOO_LARGE
from g6.navigator.limits import ScriptLimits
from g6.navigator.scripts import additions

if TYPE_CHECKING:
    from pydantic_monty import ExternalModule, Monty, MontyError, MontySession

# A worker is held for the whole of a run, most of which is spent waiting for ops.
_MOST_WORKERS = 256
_LOADS = ("import", "import_stubs")
_HALT = "g6_halt"

Span = tuple[int, int, int, int]
"""The first line and its column, then the last line and its column. Columns count bytes, as `ast` does."""

_pools: list[Monty] = []
_starting = threading.Lock()


@dataclass(frozen=True)
class Diagnostic:
    rule: str
    message: str
    span: Span

    @property
    def line(self) -> int:
        return self.span[0]


def span_of(node: ast.AST) -> Span:
    located: Any = node
    return located.lineno, located.col_offset, located.end_lineno, located.end_col_offset


def engine() -> Any:
    """The `pydantic_monty` module. Raises `Refusal`."""
    return require("pydantic_monty", package="pydantic-monty>=1.7,<2")


def session(limits: ScriptLimits, modules: Mapping[str, ExternalModule], **options: Any) -> MontySession:
    """A session whose every wish for the clock, sleep or chance comes to the host, which grants none."""
    return _pool().checkout(
        limits={
            "max_feed_duration_secs": limits.seconds,
            "max_memory": limits.megabytes * 1_000_000,
            # The host counts calls itself; imports and `literal_eval` suspend a script too.
            "max_suspensions": limits.calls + 1_000_000,
        },
        os_policy={"datetime": "call_host", "sleep": "call_host", "random_start": "call_host"},
        external_modules={**modules, "ast": module(["literal_eval"], additions.AST_STUB)},
        **options,
    )


def module(functions: Iterable[str], stubs: str | None = None) -> ExternalModule:
    """A module whose functions suspend the script. The host answers each, so none is ever called."""
    made: ExternalModule = engine().ExternalModule({name: lambda: None for name in functions}, stubs=stubs)
    return made


def past_imports(snapshot: Any) -> Any:
    """The next suspension that is not the loading of a module, or the end."""
    while getattr(snapshot, "is_os_function", False) and snapshot.function_name in _LOADS:
        snapshot = snapshot.resume_auto()
    return snapshot


def diagnose(source: str, stubs: Mapping[str, str]) -> list[Diagnostic]:
    """What Monty's type checker and compiler say of a script. No line of it runs."""
    monty = engine()
    modules = {name: module((), text) for name, text in stubs.items()}
    options = {"type_check_format": "json", "type_check_stubs": f"def {_HALT}() -> None: ..."}
    # Monty can't check without running, so it is given a first line at which it suspends for good.
    halting = f"{_HALT}()\n{source}"
    lines = halting.split("\n")
    found: list[Diagnostic] = []
    try:
        with session(ScriptLimits(), modules, type_check=True, **options) as checking:
            try:
                past_imports(checking.feed_start(halting))
            except monty.MontyTypingError as error:
                found = [_diagnostic(entry, lines) for entry in json.loads(error.display())]
                # Syntax that Monty lacks, such as `yield`, is reported only after the type check.
                checking.feed_start(halting, skip_type_check=True)
    except (monty.MontySyntaxError, monty.MontyRuntimeError) as error:
        line = max((line_of(error) or 0) - 1, 1)
        found.append(Diagnostic("invalid-syntax", error.display("msg"), (line, 0, line, 0)))
    except monty.MontyCrashedError:
        raise Refusal(PLAN_TOO_LARGE, "The script is too complex to type-check.", "Split it.") from None
    return found


@lru_cache(maxsize=1024)
def can_run(statement: str) -> bool:
    """Whether Monty has a name or an import; its type checker knows some that it lacks, and the reverse."""
    monty = engine()
    with session(ScriptLimits(), {}) as trial:
        try:
            return isinstance(past_imports(trial.feed_start(statement)), monty.MontyComplete)
        except monty.MontyError:
            return False


def line_of(error: MontyError) -> int | None:
    """The script's innermost line, and not one of G6's additions."""
    frames = error.traceback() if hasattr(error, "traceback") else []
    return next((frame.line for frame in reversed(frames) if frame.filename == frames[0].filename), None)


def _diagnostic(entry: dict[str, Any], lines: list[str]) -> Diagnostic:
    def position(location: dict[str, int] | None) -> tuple[int, int]:
        row, column = (location["row"], location["column"]) if location else (2, 1)
        return row - 1, len("".join(lines[row - 1 : row])[: column - 1].encode())

    span = (*position(entry["location"]), *position(entry["end_location"]))
    return Diagnostic(entry["code"], entry["message"], span)


def _pool() -> Monty:
    with _starting:
        if not _pools:
            stack = ExitStack()
            try:
                pool = engine().Monty(max_processes=_MOST_WORKERS)
                _pools.append(stack.enter_context(pool))
            except (OSError, RuntimeError) as error:
                raise Refusal(EXTRA_MISSING, f"Monty's worker can't start: {error}.") from None
            atexit.register(stack.close)
        return _pools[0]
