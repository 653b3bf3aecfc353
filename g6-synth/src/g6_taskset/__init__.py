"""What `vf-eval g6-taskset` loads: verifiers finds a taskset only in a top-level module."""

from synth.adapters.verifiers import SynthTaskset

__all__ = ["SynthTaskset"]
