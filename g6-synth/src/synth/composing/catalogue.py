"""Every installed part and world, gathered from the `g6_task_parts` hook."""

import inspect
from collections.abc import Sequence
from functools import cache
from types import ModuleType
from typing import NamedTuple

from g6.core.plugins import collect
from synth.composing.parts.base import Delivery, Part, Step
from synth.composing.parts.mess import Mess
from synth.composing.worlds.world import World


class Catalogue(NamedTuple):
    """Each in order of name, so that the order in which plugins load changes no task."""

    worlds: Sequence[World]
    messes: Sequence[type[Mess]]
    steps: Sequence[type[Step]]
    deliveries: Sequence[type[Delivery]]

    @property
    def verifiers(self) -> list[ModuleType]:
        """The modules that hold the parts' verifier pieces."""
        return list(dict.fromkeys(part.verifier for part in [*self.messes, *self.steps, *self.deliveries]))


@cache
def installed() -> Catalogue:
    found = [item for _, item in sorted(collect("g6_task_parts", key=_checked_name).items())]
    parts = [item for item in found if isinstance(item, type)]
    return Catalogue(
        [item for item in found if isinstance(item, World)],
        [part for part in parts if issubclass(part, Mess)],
        [part for part in parts if issubclass(part, Step)],
        [part for part in parts if issubclass(part, Delivery)],
    )


def _checked_name(item: object) -> str:
    if isinstance(item, World):
        return f"world {item.name}"
    if not (isinstance(item, type) and issubclass(item, Part)):
        raise TypeError(f"{item!r} is neither a World nor a subclass of Part")
    if inspect.isabstract(item):
        raise TypeError(f"{item.__name__} lacks {', '.join(sorted(item.__abstractmethods__))}")
    if not hasattr(getattr(item, "verifier", None), item.key):
        raise TypeError(f"{item.__name__}.verifier must be a module with the function `{item.key}`")
    return item.key
