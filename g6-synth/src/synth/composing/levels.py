"""How large and how deep a composed task is at each difficulty."""

from typing import NamedTuple

from synth.composing.worlds.world import Size
from synth.generating.base import Difficulty


class Level(NamedTuple):
    size: Size
    steps: range
    """How many steps come between the mess and the delivery."""
    messes: range
    victims: int
    """About how many records each mess touches, among those that the chain starts from."""
    longest_answer: int
    """In rows."""
    least_share: float = 0.5
    """Of its rows, that a selection must keep, or the later steps would have little to decide."""
    compare_weight: float = 1
    """How much likelier than others a step is drawn if it compares rows."""
    handbook: bool = False
    """Whether the rules are in the environment's documents, and the task is about one quarter of it."""


LEVELS: dict[Difficulty, Level] = {
    "easy": Level(Size(records=10, months=1, parties=4), range(1, 3), range(1), 0, 10),
    "standard": Level(Size(records=18, months=2, parties=6), range(2, 5), range(1, 2), 2, 14),
    "hard": Level(Size(records=48, months=3, parties=9), range(4, 7), range(2, 4), 4, 20),
    "expert": Level(
        Size(records=1050, months=15, parties=16),
        steps=range(10, 13),
        messes=range(6, 9),
        victims=12,
        longest_answer=40,
        least_share=0.7,
        compare_weight=4,
        handbook=True,
    ),
}
