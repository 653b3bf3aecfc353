"""The installed task generators, and what a generator for a new MCP service is made of."""

from synth.generators.base import Discard, Draft, TaskGenerator
from synth.generators.registry import REGISTRY
from synth.inlining import _render_verify
from synth.services.filesystem.generator import Generator

__all__ = ["REGISTRY", "Discard", "Draft", "Generator", "TaskGenerator", "_render_verify"]
