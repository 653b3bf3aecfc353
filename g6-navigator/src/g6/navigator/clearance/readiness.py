"""Runs the steps' preconditions up front, allowing for what earlier steps will have written by then."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from g6.core import Call, Op, Policy, Refusal
from g6.core.codes import DESTINATION_NOT_EMPTY, FILE_SYSTEM_ERROR, PATH_OUTSIDE_ROOTS
from g6.core.kernel.parameters import ModelParameters
from g6.core.kernel.preconditions import Unmet
from g6.navigator.catalog import Target
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.clearance.sealed import preconditions_refused
from g6.navigator.codes import UNPROVED
from g6.navigator.report import Issue
from g6.navigator.schemas.shapes import Schema

_OCCUPIED_FOLDER = Path(__file__).parent


class _Places:
    """Paths, each with the first step that writes it."""

    def __init__(self) -> None:
        self._exactly: dict[Path, int] = {}
        self._at_or_below: dict[Path, int] = {}
        self._anywhere: int | None = None

    def add(self, path: Path | None, step: int) -> None:
        """None is a path that is not known, and so may be any."""
        if path is None:
            self._anywhere = step
            return
        self._exactly.setdefault(path, step)
        for folder in (path, *path.parents):
            self._at_or_below.setdefault(folder, step)

    def at_or_below(self, path: Path) -> int | None:
        return self._at_or_below.get(path)

    def overlapping(self, path: Path) -> int | None:
        above = (self._exactly[folder] for folder in path.parents if folder in self._exactly)
        return next(above, self._at_or_below.get(path, self._anywhere))


class Forecast:
    """Takes a plan's steps in order, and keeps track of the paths they write."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._filled = _Places()
        self._changed = _Places()

    def check(self, target: Target, arguments: Arguments, dry_run: bool) -> None:
        """Adds the step's unmet and undecidable preconditions to `arguments`."""
        op = target.declared
        if op is None:
            return
        unknown = set(target.parameters) if () in arguments.slots else {str(at[0]) for at in arguments.slots}
        unknown_paths = [name for name in _path_parameters(target) if name in unknown]
        for name in unknown_paths:
            arguments.note(UNPROVED, f"`{name}`: this path is known only during the run.", name)
        paths = self._paths(target, arguments.values, unknown)
        destinations = {
            name
            for name in (*paths, *unknown_paths)
            if _must_be_vacant(op, name, arguments.values, unknown - {name})
        }

        unmet = self._unmet_now(op, arguments, unknown)
        for name in sorted(destinations.difference(unknown, *(failed.fields for failed in unmet))):
            if (filler := self._filled.at_or_below(paths[name])) is not None:
                message = f"Step {filler} fills {paths[name]} first."
                unmet.append(
                    Unmet((name,), Refusal(DESTINATION_NOT_EMPTY, message, "Choose another folder."))
                )
        for failed in unmet:
            self._report(failed, paths, arguments)

        if target.effect != "read" and not dry_run:
            for name in (*paths, *unknown_paths):
                (self._filled if name in destinations else self._changed).add(paths.get(name), arguments.step)
            # Only a declared op's paths have a type of their own, so any other op might write anywhere.
            if not isinstance(op.parameters, ModelParameters):
                self._changed.add(None, arguments.step)

    def _unmet_now(self, op: Op, arguments: Arguments, unknown: set[str]) -> list[Unmet]:
        try:
            readiness = op.unmet(arguments.values, self._call, unknown)
        except OSError as error:
            return [Unmet((), Refusal(FILE_SYSTEM_ERROR, f"{error}."))]
        if not unknown:
            return readiness.unmet
        refused = {}
        if arguments.sealable and () not in arguments.slots:
            refused = preconditions_refused(
                op, readiness.not_run, arguments.values, arguments.slots, self._call
            )
        for name in readiness.not_run:
            if name not in refused:
                arguments.note(UNPROVED, f"The precondition `{name}` needs a value from the run.", None)
        return [*readiness.unmet, *refused.values()]

    def _report(self, failed: Unmet, paths: dict[str, Path], arguments: Arguments) -> None:
        concerned = [name for name in failed.fields if name in paths]
        field = next(iter(concerned or failed.fields), None)
        writer = self._may_mend(failed.refusal, [paths[name] for name in concerned])
        if writer is None:
            arguments.issues.append(Issue.of(arguments.step, failed.refusal, field))
        else:
            arguments.note(UNPROVED, f"{failed.refusal.message} Step {writer} may change that first.", field)

    def _may_mend(self, refusal: Refusal, paths: list[Path]) -> int | None:
        """An earlier step after which the precondition might hold."""
        if refusal.code == PATH_OUTSIDE_ROOTS:
            return None
        # Filling a folder never empties one.
        places = [self._changed] if refusal.code == DESTINATION_NOT_EMPTY else [self._changed, self._filled]
        writers = (written.overlapping(path) for written in places for path in paths)
        return next((step for step in writers if step is not None), None)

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
    root = target.contract.schema if target.contract else None
    return tuple(
        name
        for name, schema in target.parameters.items()
        if any(shape.keywords.get("format") == "path" for shape in Schema(schema, root).shapes)
    )


def _must_be_vacant(op: Op, name: str, args: Mapping[str, Any], unknown: Collection[str]) -> bool:
    """Whether the op needs a new or empty folder here, found by offering its preconditions a full one."""
    trial = Call(Policy.owner([_OCCUPIED_FOLDER]))
    with suppress(OSError):
        readiness = op.unmet({**args, name: str(_OCCUPIED_FOLDER)}, trial, unknown)
        return any(
            unmet.refusal.code == DESTINATION_NOT_EMPTY and name in unmet.fields for unmet in readiness.unmet
        )
    return False
