"""Train and test splits that share no environment."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from g6.core import Refusal, codes
from synth.exporting.holdout import Holdout, Traits
from synth.service import Task


@dataclass(frozen=True)
class Origin:
    """Where a row comes from: its task's category, and the digest of its state if that is known."""

    category: str
    state_sha256: str | None
    traits: Traits

    @classmethod
    def of(cls, task: Task) -> "Origin":
        return cls(
            task.category_id, task.digests()[0], Traits(task.generator, task.difficulty, task.structure)
        )


@dataclass(frozen=True)
class Placement:
    environment: str
    split: str
    held_out: frozenset[str] = frozenset()
    """The generators, parts or the like for which it is a test row."""


def held_out_in(placements: Sequence[Placement]) -> list[str]:
    return sorted({value for placement in placements for value in placement.held_out})


@dataclass(frozen=True)
class Splitter:
    test_fraction: float
    seed: int
    holdout: Holdout | None = None

    def place(self, origins: Sequence[Origin]) -> list[Placement]:
        environments = _environments(origins)
        if not self.holdout:
            held_out = self._held_out(set(environments))
            return [Placement(name, "test" if name in held_out else "train") for name in environments]
        held = self.holdout.held_of([origin.traits for origin in origins], self.test_fraction, self.seed)
        return [
            Placement(name, "test" if values else "train", values)
            for name, values in zip(environments, held, strict=True)
        ]

    def _held_out(self, environments: set[str]) -> set[str]:
        shuffled = sorted(
            environments, key=lambda name: hashlib.sha256(ascii((self.seed, name)).encode()).digest()
        )
        wanted = max(1, round(self.test_fraction * len(shuffled))) if self.test_fraction else 0
        return set(shuffled[: min(wanted, len(shuffled) - 1)])


def split_tasks(
    tasks: Sequence[Task], hold_out: str = "environment", *, test_fraction: float = 0.1, seed: int = 0
) -> tuple[list[Task], list[Task]]:
    """The training and the test tasks, split as `g6 synth export` splits them with the same options.

    `hold_out` is `environment`, `generator`, `part`, `chain`, `world` or `difficulty`, and all but the first
    may name their values, as in `world=lab,mail`. Refuses any other, and values that no task has.
    """
    if not 0 <= test_fraction < 1:
        raise Refusal(
            codes.INPUT_VALIDATION, f"`test_fraction` must be from 0 to below 1, not {test_fraction}."
        )
    placements = Splitter(test_fraction, seed, Holdout.parse(hold_out)).place(list(map(Origin.of, tasks)))
    splits: dict[str, list[Task]] = {"train": [], "test": []}
    for task, placement in zip(tasks, placements, strict=True):
        splits[placement.split].append(task)
    return splits["train"], splits["test"]


def _environments(origins: Sequence[Origin]) -> list[str]:
    """A name for each row's environment. Rows linked by category or by content get the same."""
    alias: dict[str, str] = {}

    def name_of(key: str) -> str:
        while key in alias:
            key = alias[key]
        return key

    for origin in origins:
        if origin.state_sha256:
            first, second = sorted([name_of(origin.category), name_of(origin.state_sha256)])
            if first != second:
                alias[second] = first
    return [name_of(origin.category) for origin in origins]
