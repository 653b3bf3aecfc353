"""Judges every step of a plan, and runs none."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from g6.core import Call, Effect, Refusal
from g6.core.suggest import did_you_mean
from g6.navigator import codes
from g6.navigator.catalog import Contracts, Target
from g6.navigator.clearance.admission import Clearance, Terms, explained, refusal_for
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.clearance.authority import Authority
from g6.navigator.limits import MAX_DEPTH, MAX_STEPS, MAX_VALUES
from g6.navigator.report import Issue, PlanReport, StepCheck
from g6.navigator.steps.dataflow import DataFlow
from g6.navigator.steps.size import Survey, TooDeep, TooManyValues

_STEP_KEYS = frozenset({"component", "op", "args"})
_LONGEST_NAME = 200


def check_plan(
    steps: object,
    contracts: Contracts | None = None,
    authority: Authority | None = None,
    max_effect: Effect | None = None,
    *,
    allow: Iterable[str] = (),
    call: Call | None = None,
    outputs: object = None,
) -> PlanReport:
    """Reports every problem of a list of `{"component", "op", "args"}` steps. It never raises.

    `contracts` are laid over the installed ones. `authority` replaces the reading in force, and `allow`
    names the sensitive ops (`component` or `component.op`) that may run; both must come from the person.
    With a `call`, paths and preconditions are checked too, under its policy.
    `outputs`, an object of names and references, chooses what a run gives back.
    """
    return Checker(Terms(contracts, authority, max_effect, allow, call)).check(steps, outputs)


class Checker:
    """The check of one plan."""

    clearance: Clearance

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._survey = Survey()
        self._flow = DataFlow()

    def check(self, steps: Any, outputs: object = None, begun: Collection[int] = ()) -> PlanReport:
        """The preconditions of the steps in `begun` are left out, as their own work may have undone them."""
        try:
            _require_list_of_steps(steps)
            self.clearance = Clearance(self._terms)
            checks = tuple(self._step(number, step, number in begun) for number, step in enumerate(steps))
            issues = [issue for check in checks for issue in check.issues]
            return PlanReport((*issues, *self._issues_in(outputs)), checks)
        except TooManyValues:
            message = f"The plan holds more than {MAX_VALUES:,} values. Split it."
            return PlanReport((Issue(None, codes.PLAN_TOO_LARGE, message),))
        except Exception as error:
            return PlanReport((Issue.of(None, refusal_for(error)),))

    def _step(self, number: int, step: object, begun: bool) -> StepCheck:
        try:
            return self._judge(number, step, begun)
        except TooManyValues:
            raise
        except (Exception, SystemExit) as error:
            # A step can hold any object at all, and plugins' validators run on it.
            self._flow.sources[number:] = [None]
            message = f"The step can't be checked: {explained(error)}"
            return StepCheck(number, issues=(Issue(number, codes.STEP_MALFORMED, message),))

    def _judge(self, number: int, step: object, begun: bool) -> StepCheck:
        component, op, args, issues = _read_step(number, step)
        arguments = Arguments(number, args, issues=issues)
        target = self.clearance.admit(component, op, arguments) if component and op else None
        self._follow_references(target, arguments)
        if target and arguments.values is not None:
            arguments.validate(target)
            if not isinstance(arguments.values, dict):
                arguments.values = None
            elif not begun:
                self.clearance.forecast(target, arguments)
        self._flow.sources.append((target, arguments.dry_run(target)) if target else None)
        return self.clearance.summary(component, op, target, arguments)

    def _follow_references(self, target: Target | None, arguments: Arguments) -> None:
        try:
            if arguments.values is not None and self._survey.has_markers(arguments.values):
                self._flow.follow(target, arguments)
        except TooDeep:
            arguments.note(codes.PLAN_TOO_LARGE, f"`args` nests more than {MAX_DEPTH} levels deep.", "args")
            arguments.values = None

    def _issues_in(self, outputs: object) -> list[Issue]:
        if outputs is None:
            return []
        if not isinstance(outputs, dict):
            example = '{"text": {"$from": 0, "path": "edited"}}'
            return [
                Issue(None, codes.STEP_MALFORMED, f"`outputs` is an object such as {example}.", "outputs")
            ]
        chosen = Arguments(len(self._flow.sources), {"outputs": outputs})
        self._follow_references(None, chosen)
        return [replace(issue, step=None) for issue in chosen.issues]


def _require_list_of_steps(steps: object) -> None:
    if not isinstance(steps, list | tuple):
        raise Refusal(codes.STEP_MALFORMED, f"A plan is a list of steps, not {type(steps).__name__}.")
    if not steps:
        raise Refusal(codes.EMPTY_PLAN, codes.EMPTY_PLAN.meaning)
    if len(steps) > MAX_STEPS:
        raise Refusal(codes.PLAN_TOO_LARGE, f"The plan has {len(steps):,} steps; the limit is {MAX_STEPS:,}.")


def _read_step(
    number: int, step: object
) -> tuple[str | None, str | None, dict[str, Any] | None, list[Issue]]:
    """A step's component, op and arguments, each None if it is malformed, and the issues that say so."""
    if not isinstance(step, dict):
        message = f"A step is an object with `component`, `op` and `args`, not {type(step).__name__}."
        return None, None, None, [Issue(number, codes.STEP_MALFORMED, message)]
    faults = {}
    component, op, args = step.get("component"), step.get("op"), step.get("args")
    if not isinstance(component, str) or not 0 < len(component) <= _LONGEST_NAME:
        component, faults["component"] = None, "`component` must be the name of a component."
    if not isinstance(op, str) or not 0 < len(op) <= _LONGEST_NAME:
        op, faults["op"] = None, "`op` must be the name of an op."
    if args is None:
        args = {}
    elif not isinstance(args, dict):
        args, faults["args"] = None, f"`args` must be an object, not {type(args).__name__}."
    if not step.keys() <= _STEP_KEYS:
        for name in (str(key)[:_LONGEST_NAME] for key in step if key not in _STEP_KEYS):
            hint = did_you_mean(name, _STEP_KEYS)
            faults[name] = f"A step names only `component`, `op` and `args`, not `{name}`.{hint}"
    issues = [Issue(number, codes.STEP_MALFORMED, message, name) for name, message in faults.items()]
    return component, op, args, issues
