"""The base class of filesystem generators, under its released name."""

from synth.inlining import _render_verify
from synth.services.filesystem.generator import Generator, Spec

__all__ = ["Generator", "Spec", "_render_verify"]
