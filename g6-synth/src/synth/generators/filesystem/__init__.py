"""The built-in generators, under their released name. They live in `synth.services.filesystem`."""

from synth.services.filesystem.generators import GENERATORS as REGISTRY

__all__ = ["REGISTRY"]
