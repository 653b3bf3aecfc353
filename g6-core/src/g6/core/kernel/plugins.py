"""Loads the `g6` entry points. A plugin's failure is kept as data and never stops another."""

import threading
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any, cast

import pluggy

from g6.core.kernel import hookspecs
from g6.core.kernel.stdout import stdout_kept_clean
from g6.core.kernel.suggest import did_you_mean


@dataclass(frozen=True)
class PluginFailure:
    plugin: str
    """The entry point's name."""
    message: str


_lock = threading.RLock()
_manager = pluggy.PluginManager("g6")
_manager.add_hookspecs(hookspecs)
_entry_points: list[metadata.EntryPoint] | None = None
_failures: list[PluginFailure] = []


def collect(hook: str, key: Callable[[Any], str], taken: Container[str] = ()) -> dict[str, Any]:
    """What the plugins return for `hook`, by name. The first to claim a name keeps it."""
    found: dict[str, Any] = {}
    with _lock:
        installed()
        for implementation in getattr(_manager.hook, hook).get_hookimpls():
            plugin = implementation.plugin_name
            with _contained(plugin, f"{hook} failed"):
                named = [(key(item), item) for item in implementation.function() or ()]
                for name, item in named:
                    if name in found or name in taken:
                        _record(plugin, f"{hook}: the name `{name}` is already taken")
                    else:
                        found[name] = item
    return found


def installed() -> list[metadata.EntryPoint]:
    """Every `g6` entry point, loading them on first use."""
    global _entry_points
    with _lock:
        if _entry_points is None:
            _entry_points = _in_order_of_precedence()
            for entry_point in _entry_points:
                with _contained(entry_point.name, "could not be loaded"):
                    _register(entry_point)
        return _entry_points


def failures() -> list[PluginFailure]:
    """What has gone wrong so far, in loading and in the hooks that were collected."""
    return list(_failures)


def _register(entry_point: metadata.EntryPoint) -> None:
    # Only the names that two plugins' hooks return can clash, not their entry points'.
    name = entry_point.module if _manager.has_plugin(entry_point.name) else entry_point.name
    plugin = entry_point.load()
    _manager.register(plugin, name)
    for hook in _manager.get_hookcallers(plugin) or ():
        if not hook.has_spec():
            hint = did_you_mean(hook.name, (each for each in vars(hookspecs) if each.startswith("g6_")))
            _record(name, f"there is no hook `{hook.name}`.{hint}")


def _in_order_of_precedence() -> list[metadata.EntryPoint]:
    # Distributions released with this core go first, so that a stranger can't take their names.
    release = metadata.version("g6-core")

    def precedence(entry_point: metadata.EntryPoint) -> tuple[bool, str]:
        return cast(metadata.Distribution, entry_point.dist).version != release, entry_point.name

    return sorted(metadata.entry_points(group="g6"), key=precedence)


@contextmanager
def _contained(plugin: str, problem: str) -> Iterator[None]:
    try:
        with stdout_kept_clean():
            yield
    except (Exception, SystemExit) as error:
        _record(plugin, f"{problem}: {type(error).__name__}: {error}")


def _record(plugin: str, message: str) -> None:
    failure = PluginFailure(plugin, message)
    if failure not in _failures:
        _failures.append(failure)
