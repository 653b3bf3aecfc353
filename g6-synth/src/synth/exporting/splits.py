"""Train and test splits that share no environment."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """Where a row comes from: its task's category, and the digest of its state if that is known."""

    category: str
    state_sha256: str | None


@dataclass(frozen=True)
class Placement:
    environment: str
    split: str


@dataclass(frozen=True)
class Splitter:
    test_fraction: float
    seed: int

    def place(self, origins: Sequence[Origin]) -> list[Placement]:
        environments = _environments(origins)
        held_out = self._held_out(set(environments))
        return [Placement(name, "test" if name in held_out else "train") for name in environments]

    def _held_out(self, environments: set[str]) -> set[str]:
        shuffled = sorted(
            environments, key=lambda name: hashlib.sha256(ascii((self.seed, name)).encode()).digest()
        )
        wanted = max(1, round(self.test_fraction * len(shuffled))) if self.test_fraction else 0
        return set(shuffled[: min(wanted, len(shuffled) - 1)])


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
