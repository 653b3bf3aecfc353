"""One call's arguments, with a stand-in for each value still to come, validated against the op's contract."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from g6.core import FieldProblem
from g6.core.codes import INPUT_VALIDATION
from g6.navigator.catalog import Target
from g6.navigator.codes import UNPROVED
from g6.navigator.report import Issue, place
from g6.navigator.schemas.fit import size_fits, stand_in
from g6.navigator.schemas.shapes import Location, Schema, Shapes, dotted, parameter_at


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in an op's parameters that a value from the run fills."""

    name: str
    wanted: Shapes
    fork: Location | None
    """The first container on the way that has several possible forms."""
    stand_in: object

    @classmethod
    def at(cls, target: Target | None, location: Location) -> "Slot":
        schema = target.schema if target else {}
        wanted, fork = parameter_at(Schema(schema, schema), location)
        return cls(dotted(location) or "args", wanted, fork, stand_in(wanted))


@dataclass
class Arguments:
    """A call's arguments and what has been found in them."""

    step: int
    values: Any
    """None when they are malformed."""
    line: int | None = None
    slots: dict[Location, Slot] = field(default_factory=dict)
    sampled: set[Location] = field(default_factory=set)
    """The lists that hold only samples of their items, as the run decides how many there are."""
    complete: bool = True
    """False when the run may add more, as `**options` does."""
    may_be_null: bool = False
    """Whether an argument with a stand-in may turn out null, and so count as not given."""
    issues: list[Issue] = field(default_factory=list)
    unproved: list[Issue] = field(default_factory=list)

    @property
    def place(self) -> str:
        return place(self.step, self.line)

    def note(self, code: str, message: str, field: str | None) -> None:
        findings = self.unproved if code == UNPROVED else self.issues
        findings.append(Issue(self.step, code, message, field, self.line))

    def unknown(self, target: Target) -> set[str]:
        """The parameters whose values are known, in whole or in part, only during the run."""
        if self.values is None or () in self.slots:
            return set(target.parameters)
        added = () if self.complete else target.parameters.keys() - self.values.keys()
        return {*(str(location[0]) for location in (*self.slots, *self.sampled)), *added}

    def dry_run(self, target: Target) -> bool | None:
        """None when the run decides it."""
        if target.dry_run_switch is None:
            return False
        return None if target.dry_run_switch in self.unknown(target) else target.is_dry_run(self.values)

    def validate(self, target: Target) -> None:
        """Each problem becomes an issue, unless a stand-in may have caused it."""
        if target.contract is None:
            reason = f"`{target.name}` has no contract, so only the op itself can check its arguments."
            self.note(UNPROVED, reason, "args")
            return
        if problems := target.contract.problems(self.values):
            self._sort_out(problems, target)
        for problem in target.contract.parameters.unchecked(self.values):
            self.note(UNPROVED, str(problem), problem.field or "args")

    def _sort_out(self, problems: list[FieldProblem], target: Target) -> None:
        noted = {finding.field for finding in self.issues + self.unproved}
        for problem in problems:
            if not self.complete and len(problem.path) <= (problem.kind == "missing"):
                continue  # What the run adds may supply a missing argument, or meet a rule across several.
            slot = self._slot_behind(problem)
            if slot is None and self._is_certain(problem, target):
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

    def _is_certain(self, problem: FieldProblem, target: Target) -> bool:
        path = problem.path
        if any(path[:depth] in self._forks for depth in range(1, len(path) + 1)):
            return False
        if problem.kind not in ("value", "combination") or path not in self._containers:
            return True
        if problem.kind == "combination":
            return not self.may_be_null
        if path in self.sampled:
            return False
        container = self.values
        for key in path:
            container = container[key]
        return not size_fits(container, parameter_at(Schema(target.schema, target.schema), path)[0])

    @cached_property
    def _containers(self) -> set[Location]:
        """The lists and objects that hold a stand-in, at any depth."""
        places = (location for location, slot in self.slots.items() if slot.wanted)
        inside = (*places, *((*location, 0) for location in self.sampled))
        return {location[:depth] for location in inside for depth in range(len(location))}

    @cached_property
    def _forks(self) -> set[Location | None]:
        """The containers in which a stand-in may have picked the wrong member of a union."""
        return {slot.fork for slot in self.slots.values() if slot.wanted}
