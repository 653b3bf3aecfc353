"""The two markers a step's arguments may hold: `$from` (an earlier output) and `$literal` (the escape)."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from g6.core.suggest import did_you_mean
from g6.navigator.schemas.shapes import Location, dotted

FROM = "$from"
LITERAL = "$literal"

_LONGEST_PATH = 4096
_BRACKETED_INDEX = re.compile(r"\[([0-9]+)\](?=[.[]|\Z)")
_INDEX = re.compile(r"[0-9]{1,18}")


class BadReference(ValueError):
    """A reference that is misspelt, or that points at nothing."""


@dataclass(frozen=True)
class Reference:
    """The output of step `step` at `path`. An empty path is the whole output."""

    step: int
    path: tuple[str, ...]

    def __str__(self) -> str:
        return f"step {self.step}'s `{dotted(self.path)}`" if self.path else f"step {self.step}'s output"


def list_index(segment: str) -> int | None:
    return int(segment) if _INDEX.fullmatch(segment) else None


def parse_reference(marker: Mapping[Any, Any], earlier: int) -> Reference:
    """The reference in `marker`, for a step that has `earlier` steps before it."""
    for key in marker:
        if key not in (FROM, "path"):
            raise BadReference(
                f"A reference holds only `$from` and `path`, not `{key}`.{did_you_mean(str(key), ['path'])} "
                'To pass this object as it is, wrap it in {"$literal": ...}.'
            )
    step = marker[FROM]
    if type(step) is not int:
        raise BadReference(f"`$from` must be a whole number such as 0, not {type(step).__name__}.")
    if not 0 <= step < earlier:
        choices = f"from 0 to {earlier - 1}" if earlier else "and this step has none"
        raise BadReference(f"`$from` must be the number of an earlier step, {choices}.")
    return Reference(step, _parse_path(marker.get("path", "")))


def _parse_path(path: object) -> tuple[str, ...]:
    # The list form reaches keys that hold a dot, such as file names.
    if isinstance(path, list) and all(type(segment) in (str, int) for segment in path):
        return tuple(map(str, path))
    if not isinstance(path, str):
        raise BadReference('`path` must be dotted text such as "changes.0.line", or a list of keys.')
    if len(path) > _LONGEST_PATH:
        raise BadReference(f"`path` is longer than {_LONGEST_PATH} characters.")
    if not path:
        return ()
    spelled_with_dots = _BRACKETED_INDEX.sub(r".\1", path)
    if path.startswith("["):
        spelled_with_dots = spelled_with_dots.removeprefix(".")
    segments = tuple(spelled_with_dots.split("."))
    if "" in segments:
        raise BadReference(f"`path` {path!r} has an empty part.")
    return segments


def fill(value: Any, supply: Callable[[Location, dict[Any, Any]], Any], location: Location = ()) -> Any:
    """Copy `value`, with each `$from` replaced by what `supply` gives and each `$literal` unwrapped."""
    if isinstance(value, dict):
        if FROM in value:
            return supply(location, value)
        if LITERAL in value and len(value) == 1:
            return value[LITERAL]
        return {key: fill(item, supply, (*location, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, supply, (*location, index)) for index, item in enumerate(value)]
    return value


def value_at(output: Any, reference: Reference) -> Any:
    """What a step really returned at the reference's path."""
    value = output
    for segment in reference.path:
        index = list_index(segment)
        if isinstance(value, Mapping) and segment in value:
            value = value[segment]
        elif isinstance(value, list | tuple) and index is not None and index < len(value):
            value = value[index]
        else:
            raise BadReference(f"Step {reference.step} returned nothing at `{dotted(reference.path)}`.")
    return value
