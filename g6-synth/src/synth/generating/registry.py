"""Every installed generator by key, gathered from the `g6_task_generators` hook on first use."""

import inspect
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from g6.core.plugins import collect
from synth.generating.base import TaskGenerator

# These become folder names, and MCPMark splits its own names at a double underscore.
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


class _Registry(Mapping[str, type[TaskGenerator]]):
    @cached_property
    def _generators(self) -> dict[str, type[TaskGenerator]]:
        return collect("g6_task_generators", key=_checked_key)

    def __getitem__(self, key: str) -> type[TaskGenerator]:
        return self._generators[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._generators)

    def __len__(self) -> int:
        return len(self._generators)


def _checked_key(generator: object) -> str:
    if not (isinstance(generator, type) and issubclass(generator, TaskGenerator)):
        raise TypeError(f"{generator!r} is not a subclass of Generator")
    if inspect.isabstract(generator):
        raise TypeError(f"{generator.__name__} lacks {', '.join(sorted(generator.__abstractmethods__))}")
    for name in (generator.key, generator.service):
        if not _NAME.fullmatch(name):
            raise ValueError(f"{name!r} must be lower-case words joined by single underscores")
    return generator.key


REGISTRY: Mapping[str, type[TaskGenerator]] = _Registry()
