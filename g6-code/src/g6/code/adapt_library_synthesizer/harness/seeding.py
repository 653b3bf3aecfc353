"""Making random code repeat itself."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_entropy = random.Random(0)


@contextmanager
def seeded_entropy() -> Iterator[None]:
    """Inside, generators that the system would seed, such as `default_rng()`, follow `reseed`."""
    seed = random.Random.seed

    def seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    patches = [
        (os, "urandom", _entropy.randbytes),
        (random, "_urandom", _entropy.randbytes),
        (random.Random, "seed", seed_from_entropy),
    ]
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in patches]
    for patch in patches:
        setattr(*patch)
    try:
        yield
    finally:
        for original in originals:
            setattr(*original)


def reseed(seed: int) -> None:
    _entropy.seed(~seed)
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
