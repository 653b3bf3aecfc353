"""Tasks composed from parts. A plugin returns its own parts and worlds from the `g6_task_parts` hook."""

from synth.composing.parts.base import Delivery, Derive, Outcome, Select, Step, quoted
from synth.composing.parts.mess import Mess, Planting, Site
from synth.composing.picking import Picker, Unfit
from synth.composing.tables import Kind, Register, Rows, Table
from synth.composing.worlds.world import Facts, Measure, World

__all__ = [
    "Delivery",
    "Derive",
    "Facts",
    "Kind",
    "Measure",
    "Mess",
    "Outcome",
    "Picker",
    "Planting",
    "Register",
    "Rows",
    "Select",
    "Site",
    "Step",
    "Table",
    "Unfit",
    "World",
    "quoted",
]
