"""Runs the calls' preconditions up front, allowing for what earlier calls will have written by then."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from g6.core import Call, Op, Refusal
from g6.core.codes import DESTINATION_NOT_EMPTY, FILE_SYSTEM_ERROR, PATH_OUTSIDE_ROOTS
from g6.core.planning import ModelParameters, Unmet
from g6.navigator.catalog import Target
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.codes import UNPROVED
from g6.navigator.report import Issue
from g6.navigator.schemas.shapes import Schema


@dataclass(frozen=True)
class Context:
    """Where a call stands in its plan. The defaults are those of a JSON step."""

    always: bool = True
    """Whether every run that gets this far makes the call."""
    ordered: bool = True
    """False in a loop or a function, where a call that is written further down may come first."""
    excuse: str | None = None
    """Why an unmet precondition need not be a fault here."""


class _Places:
    """Paths, each with the calls that write it."""

    def __init__(self) -> None:
        self._exactly: dict[Path, list[Arguments]] = {}
        self._at_or_below: dict[Path, list[Arguments]] = {}
        self._anywhere: list[Arguments] = []

    def add(self, path: Path | None, writer: Arguments) -> None:
        """None is a path that is not known, and so may be any."""
        if path is None:
            self._anywhere.append(writer)
            return
        self._exactly.setdefault(path, []).append(writer)
        for folder in (path, *path.parents):
            self._at_or_below.setdefault(folder, []).append(writer)

    def at_or_below(self, path: Path) -> Arguments | None:
        return next(iter(self._at_or_below.get(path, ())), None)

    def overlapping(self, path: Path, besides: Arguments) -> Arguments | None:
        groups = [*map(self._exactly.get, path.parents), self._at_or_below.get(path), self._anywhere]
        return next((writer for group in groups for writer in group or () if writer is not besides), None)


class Forecast:
    """Takes a plan's calls in the order written, and keeps track of the paths they write."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._filled = _Places()
        self._always_filled = _Places()
        self._changed = _Places()
        self._waiting: list[tuple[Unmet, dict[str, Path], Arguments, Context]] = []

    def check(self, target: Target, arguments: Arguments, context: Context) -> None:
        """Adds the call's unmet and undecidable preconditions to `arguments`, now or at `finish`."""
        op = target.declared
        if op is None or arguments.values is None:
            return
        unknown = arguments.unknown(target)
        unknown_paths = [name for name in _path_parameters(target) if name in unknown]
        for name in unknown_paths:
            arguments.note(UNPROVED, f"`{name}`: this path is known only during the run.", name)
        paths = self._paths(target, arguments.values, unknown)

        unmet = self._unmet_now(op, arguments, unknown)
        for name in sorted((op.fills & paths.keys()).difference(*(failed.fields for failed in unmet))):
            if filler := self._always_filled.at_or_below(paths[name]):
                message = f"{filler.place} fills {paths[name]} first."
                unmet.append(
                    Unmet((name,), Refusal(DESTINATION_NOT_EMPTY, message, "Choose another folder."))
                )
        for failed in unmet:
            if context.ordered:
                self._report(failed, paths, arguments, context)
            else:
                self._waiting.append((failed, paths, arguments, context))

        if target.acts and not (dry_run := arguments.dry_run(target)):
            for name in (*paths, *unknown_paths):
                (self._filled if name in op.fills else self._changed).add(paths.get(name), arguments)
                if name in op.fills and context.always and dry_run is False:
                    self._always_filled.add(paths.get(name), arguments)
            # Only a declared op's paths have a type of their own, so any other op might write anywhere.
            if not isinstance(op.parameters, ModelParameters):
                self._changed.add(None, arguments)

    def finish(self) -> None:
        for waiting in self._waiting:
            self._report(*waiting)

    def _unmet_now(self, op: Op, arguments: Arguments, unknown: set[str]) -> list[Unmet]:
        keyed = [
            name
            for name in unknown
            if type(arguments.values.get(name)) is dict and (name,) not in arguments.slots
        ]
        try:
            readiness = op.unmet(arguments.values, self._call, unknown, keyed)
        except OSError as error:
            return [Unmet((), Refusal(FILE_SYSTEM_ERROR, f"{error}."))]
        for name in readiness.not_run if unknown else ():
            arguments.note(UNPROVED, f"The precondition `{name}` needs a value from the run.", None)
        return readiness.unmet

    def _report(self, failed: Unmet, paths: dict[str, Path], arguments: Arguments, context: Context) -> None:
        concerned = [name for name in failed.fields if name in paths]
        field = next(iter(concerned or failed.fields), None)
        writer = self._may_mend(failed.refusal, [paths[name] for name in concerned], arguments)
        excuse = f"{writer.place} may change that first." if writer else context.excuse
        if excuse and failed.refusal.code != PATH_OUTSIDE_ROOTS:
            arguments.note(UNPROVED, f"{failed.refusal.message} {excuse}", field)
        else:
            arguments.note(failed.refusal.code, Issue.of(None, failed.refusal).message, field)

    def _may_mend(self, refusal: Refusal, paths: list[Path], caller: Arguments) -> Arguments | None:
        """Another call after which the precondition might hold."""
        # A call that fills a folder can't be what makes a destination empty.
        places = [self._changed] if refusal.code == DESTINATION_NOT_EMPTY else [self._changed, self._filled]
        writers = (written.overlapping(path, caller) for written in places for path in paths)
        return next(filter(None, writers), None)

    def _paths(self, target: Target, args: Mapping[str, Any], unknown: set[str]) -> dict[str, Path]:
        paths = {}
        for name in _path_parameters(target):
            if name not in unknown:
                # The contract reports a value that is no path, and the op's checks one outside the roots.
                with suppress(Refusal, TypeError, ValueError):
                    paths[name] = self._call.policy.confine(Path(target.argument(name, args)))
        return paths


@lru_cache(maxsize=256)
def _path_parameters(target: Target) -> tuple[str, ...]:
    return tuple(
        name
        for name, schema in target.parameters.items()
        if any(shape.keywords.get("format") == "path" for shape in Schema(schema, target.schema).shapes)
    )
