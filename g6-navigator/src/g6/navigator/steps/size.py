"""The one pass over a plan's arguments that measures them."""

from typing import Any

from g6.navigator.limits import MAX_DEPTH, MAX_VALUES
from g6.navigator.steps.references import FROM, LITERAL

_CONTAINERS = (dict, list, tuple)


class TooDeep(Exception):
    """Arguments nested past `MAX_DEPTH`, which includes any that contain themselves."""


class TooManyValues(Exception):
    """A plan of more than `MAX_VALUES` values. A shared value, such as a YAML alias, counts at each use."""


class Survey:
    """Walks the arguments of one plan's steps, counting values across all of them."""

    def __init__(self) -> None:
        self._values = 0

    def has_markers(self, container: Any, depth: int = 1) -> bool:
        """Whether `$from` or `$literal` occurs anywhere in `container`."""
        if depth > MAX_DEPTH:
            raise TooDeep
        self._values += len(container)
        if self._values > MAX_VALUES:
            raise TooManyValues
        found = False
        if isinstance(container, dict):
            found = FROM in container or LITERAL in container
            container = container.values()
        for item in container:
            if isinstance(item, _CONTAINERS) and self.has_markers(item, depth + 1):
                found = True
        return found
