"""Tasks composed from parts. A plugin returns its own parts and worlds from the `g6_task_parts` hook."""

from synth.composing.parts.base import Derive, Select, Step
from synth.composing.picking import Picker, Unfit
from synth.composing.worlds.world import Measure, World

__all__ = ["Derive", "Measure", "Picker", "Select", "Step", "Unfit", "World"]
