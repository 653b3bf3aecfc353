"""The seam between an MCP service's generators and the code that numbers and writes tasks."""

import re
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from random import Random
from typing import Any, ClassVar, Literal, Self, TypeVar

from synth.blueprint import Blueprint
from synth.content import Content
from synth.selfcheck import Draft, self_check
from synth.service.registry import service_named

Difficulty = Literal["easy", "standard", "hard", "expert"]
T = TypeVar("T")


class TaskGenerator(ABC):
    """One kind of task, for any service. The first line of a subclass's docstring is its summary."""

    service: ClassVar[str]
    """MCPMark's name for the service."""
    key: ClassVar[str]
    """The name in `--types`; by default the class's, in snake case and without `Generator`."""
    category: ClassVar[str] = "custom"
    """The MCPMark category whose kind of work this is."""
    strategy: ClassVar[Literal["recomputable", "planted"]] = "recomputable"
    only_when_named: ClassVar[bool] = False
    """Keeps a generator of the default service out of runs whose `--types` don't name it."""
    difficulties: ClassVar[tuple[Difficulty, ...]] = ("easy", "standard", "hard")
    """The levels that it has. A run at another is refused."""
    difficulty: Difficulty = "standard"

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "key" not in vars(cls):
            words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", cls.__name__.removesuffix("Generator"))
            cls.key = "_".join(words).lower()

    @classmethod
    def at(cls, difficulty: Difficulty) -> Self:
        generator = cls()
        generator.difficulty = difficulty
        return generator

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or cls.key).strip().partition("\n")[0]

    @classmethod
    def task_id(cls) -> str:
        """The name of the task's folder inside its category's."""
        return cls.key

    @classmethod
    def open_service(cls) -> AbstractContextManager[Any]:
        """Starts what the service's self-checks share, such as a server, and gives a picklable handle.

        It is entered once a run for each service; on a cluster, once a batch, on the worker.
        """
        return nullcontext()

    def scale(self, easy: T, standard: T, hard: T) -> T:
        """The value for this generator's difficulty. `expert` gets that of `hard`."""
        return {"easy": easy, "standard": standard}.get(self.difficulty, hard)

    @abstractmethod
    def draft(self, llm: Content, rng: Random, handle: Any) -> Draft:
        """Makes and checks one task, or raises `Discard`. Several threads or processes may do so at once.

        A `Refusal` ends the whole run; any other exception counts as a discard.
        """


class BlueprintGenerator(TaskGenerator):
    """A generator for an installed `Service`, which checks and writes the blueprints that it makes."""

    @classmethod
    def open_service(cls) -> AbstractContextManager[Any]:
        return service_named(cls.service).open_checks()

    @abstractmethod
    def blueprint(self, llm: Content, rng: Random) -> Blueprint[Any, Any]:
        """One task as a value, with all its randomness from `rng` and `llm`. May raise `Discard`."""

    def draft(self, llm: Content, rng: Random, handle: Any = None) -> Draft:
        return self_check(service_named(self.service), self.blueprint(llm, rng), handle)
