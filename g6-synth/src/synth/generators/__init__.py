"""The installed task generators, and what a generator is made of."""

from synth.blueprint import Discard
from synth.generating.base import BlueprintGenerator, Difficulty, TaskGenerator
from synth.generating.registry import REGISTRY
from synth.inlining import _render_verify
from synth.selfcheck import Draft
from synth.services.filesystem.generator import Generator

__all__ = [
    "REGISTRY",
    "BlueprintGenerator",
    "Difficulty",
    "Discard",
    "Draft",
    "Generator",
    "TaskGenerator",
    "_render_verify",
]
