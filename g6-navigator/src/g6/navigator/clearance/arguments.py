"""One step's arguments, with a stand-in for each reference, validated against the op's contract."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from g6.core import FieldProblem, ParamContract
from g6.core.codes import INPUT_VALIDATION
from g6.core.kernel.parameters import SchemaParameters
from g6.navigator.clearance.sealed import model_refuses
from g6.navigator.clearance.shortcut import plainly_fits
from g6.navigator.codes import UNPROVED
from g6.navigator.report import Issue
from g6.navigator.schemas.fit import size_fits
from g6.navigator.schemas.shapes import Location, Schema, Shapes, parameter_at


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in an op's parameters that a reference fills."""

    name: str
    wanted: Shapes
    fork: Location | None
    """The first container on the way that has several possible forms."""
    stand_in: object


@dataclass
class Arguments:
    """A step's arguments and what has been found in them."""

    step: int
    values: Any
    """None when they are malformed."""
    slots: dict[Location, Slot] = field(default_factory=dict)
    sealable: bool = True
    """False when a reference may give null, a boolean or a choice, which `is` tells apart unnoticed."""
    issues: list[Issue] = field(default_factory=list)
    unproved: list[Issue] = field(default_factory=list)

    def note(self, code: str, message: str, field: str | None) -> None:
        findings = self.unproved if code == UNPROVED else self.issues
        findings.append(Issue(self.step, code, message, field))

    def validate(self, contract: ParamContract) -> None:
        """Each problem becomes an issue, unless a stand-in may have caused it."""
        if _plainly_valid(self.values, contract):
            return
        problems = contract.problems(self.values)
        if not problems:
            return
        noted = {finding.field for finding in self.issues + self.unproved}
        for problem in problems:
            slot = self._slot_behind(problem)
            if slot is None and self._is_certain(problem, contract):
                self.note(INPUT_VALIDATION, str(problem), problem.field or "args")
            elif slot is None:
                reason = f"This rule needs the real values, and failed with stand-ins: {problem}"
                self.note(UNPROVED, reason, problem.field or "args")
            elif slot.name not in noted:
                noted.add(slot.name)
                self.note(UNPROVED, f"`{slot.name}`: the op has a rule that needs the real value.", slot.name)

    def _slot_behind(self, problem: FieldProblem) -> Slot | None:
        """The slot whose stand-in the problem is about."""
        path = problem.path[:-1] if problem.kind == "unknown" else problem.path
        slots = (self.slots.get(path[:depth]) for depth in range(len(path) + 1))
        return next((slot for slot in slots if slot and slot.wanted), None)

    def _is_certain(self, problem: FieldProblem, contract: ParamContract) -> bool:
        path = problem.path
        if any(path[:depth] in self._forks for depth in range(1, len(path) + 1)):
            return False
        if problem.kind != "value" or path not in self._containers:
            return True
        if not path and self.sealable and model_refuses(contract.parameters, self.values, self.slots):
            return True
        container = self.values
        for key in path:
            container = container[key]
        return not size_fits(container, parameter_at(Schema(contract.schema, contract.schema), path)[0])

    @cached_property
    def _containers(self) -> set[Location]:
        """The lists and objects that hold a stand-in, at any depth."""
        places = (location for location, slot in self.slots.items() if slot.wanted)
        return {location[:depth] for location in places for depth in range(len(location))}

    @cached_property
    def _forks(self) -> set[Location | None]:
        """The containers in which a stand-in may have picked the wrong member of a union."""
        return {slot.fork for slot in self.slots.values() if slot.wanted}


def _plainly_valid(values: Any, contract: ParamContract) -> bool:
    if not isinstance(contract.parameters, SchemaParameters) or type(values) is not dict:
        return False
    return plainly_fits(values, contract.schema, contract.schema)
