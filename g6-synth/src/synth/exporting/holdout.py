"""Splits that keep whole generators, parts, chains, worlds or difficulties out of training."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from g6.core import Refusal, codes
from g6.core.suggest import did_you_mean
from synth.service.task import Structure


class Traits(NamedTuple):
    generator: str
    difficulty: str
    structure: Structure | None


_VALUES: dict[str, Callable[[Traits], Collection[str]]] = {
    "generator": lambda task: [task.generator],
    "part": lambda task: task.structure.chain if task.structure else [],
    # Each of the other generators has one way to make a task, which stands for its chain.
    "chain": lambda task: ["+".join(task.structure.chain) if task.structure else task.generator],
    "world": lambda task: [task.structure.world] if task.structure else [],
    "difficulty": lambda task: [task.difficulty],
}


@dataclass(frozen=True)
class Holdout:
    trait: str
    named: frozenset[str]
    """The values to hold out. With none, the seed chooses."""

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """From `world` or `world=lab,mail`. None stands for `environment`, the default split."""
        trait, sign, values = text.partition("=")
        trait, named = trait.strip().lower(), frozenset(filter(None, map(str.strip, values.split(","))))
        if (trait, sign) == ("environment", ""):
            return None
        if trait not in _VALUES or (sign and not named):
            raise Refusal(
                codes.INPUT_VALIDATION,
                f"`{text}` is not something to hold out.",
                next=f"Give `environment`, or one of {', '.join(_VALUES)}, perhaps with values, as in "
                "`world=lab,mail`.",
            )
        return cls(trait, named)

    def held_of(self, tasks: Sequence[Traits], fraction: float, seed: int) -> list[frozenset[str]]:
        """For each task, those of its values that are held out. Refuses if either split would be empty."""
        values = [_VALUES[self.trait](task) for task in tasks]
        present = {value for each in values for value in each}
        if missing := sorted(self.named - present):
            hint = did_you_mean(missing[0], sorted(present))
            raise Refusal(codes.INPUT_VALIDATION, f"No task has the {self.trait} `{missing[0]}`.{hint}")
        held = self.named or _drawn(present, fraction, seed)
        in_test = [held.intersection(each) for each in values]
        if all(in_test) or not any(in_test):
            raise Refusal(
                codes.INPUT_VALIDATION,
                f"Holding out by {self.trait} would leave no {'training' if held else 'test'} task: there "
                f"are {len(present)} different values, and {len(held)} would be held out.",
                next="Hold out something else. Only composed tasks have parts and worlds.",
            )
        return in_test


def _drawn(values: Collection[str], fraction: float, seed: int) -> frozenset[str]:
    """Each value has its own lot, so that two sets of tasks agree on it. The lowest is taken if none wins."""
    lots = {
        value: int.from_bytes(hashlib.sha256(ascii((seed, value)).encode()).digest()) / 2**256
        for value in values
    }
    winners = [value for value in lots if lots[value] < fraction]
    return frozenset(winners or sorted(lots, key=lots.__getitem__)[: fraction > 0])
