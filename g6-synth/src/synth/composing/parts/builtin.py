"""The parts that come with G6, by stage."""

from synth.composing.parts import (
    cleaning,
    comparing,
    delivering,
    deriving,
    grouping,
    joining,
    ranking,
    selecting,
)
from synth.composing.parts.base import Part

PARTS: tuple[type[Part], ...] = (
    *cleaning.PARTS,
    *selecting.PARTS,
    *comparing.PARTS,
    *joining.PARTS,
    *deriving.PARTS,
    *grouping.PARTS,
    *ranking.PARTS,
    *delivering.PARTS,
)
