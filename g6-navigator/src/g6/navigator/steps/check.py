"""Judges every step of a plan, and runs none."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from g6.core import EFFECTS, Call, Effect, Policy, Refusal
from g6.core.codes import INPUT_VALIDATION, SENSITIVE_DENIED
from g6.core.suggest import did_you_mean
from g6.navigator import codes
from g6.navigator.catalog import Catalog, Contracts, Target
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.clearance.authority import Authority, class_of, finding_for
from g6.navigator.clearance.readiness import Forecast
from g6.navigator.clearance.reading import reading_in_force
from g6.navigator.report import Issue, PlanReport, StepCheck
from g6.navigator.steps.dataflow import DataFlow
from g6.navigator.steps.size import MAX_DEPTH, MAX_STEPS, MAX_VALUES, Survey, TooDeep, TooManyValues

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
) -> PlanReport:
    """Reports every problem of a list of `{"component", "op", "args"}` steps. It never raises.

    `contracts` are laid over the installed ones. `authority` replaces the reading in force, and `allow`
    names the sensitive ops (`component` or `component.op`) that may run; both must come from the person.
    With a `call`, paths and preconditions are checked too, under its policy.
    """
    return Checker(contracts, authority, max_effect, allow, call).check(steps)


@dataclass(frozen=True)
class _Admission:
    """What holds for every step that names one op. Its issues have no step yet."""

    target: Target | None
    authority: str | None
    issues: tuple[Issue, ...]


class Checker:
    """The check of one plan."""

    catalog: Catalog

    def __init__(
        self,
        contracts: Contracts | None,
        authority: Authority | None,
        max_effect: Effect | None,
        allow: Iterable[str],
        call: Call | None,
    ) -> None:
        self._contracts = contracts
        self._authority = authority
        self._max_effect = max_effect
        self._allow = allow
        self._call = call
        self._admissions: dict[tuple[str, str], _Admission] = {}
        self._survey = Survey()
        self._flow = DataFlow()
        self._forecast = Forecast(call) if call is not None else None

    def check(self, steps: Any, begun: Collection[int] = ()) -> PlanReport:
        """The preconditions of the steps in `begun` are left out, as their own work may have undone them."""
        try:
            _require_list_of_steps(steps)
            self._read_settings()
            checks = tuple(self._step(number, step, number in begun) for number, step in enumerate(steps))
        except Refusal as refusal:
            return PlanReport((Issue.of(None, refusal),))
        except TooManyValues:
            message = f"The plan holds more than {MAX_VALUES:,} values. Split it."
            return PlanReport((Issue(None, codes.PLAN_TOO_LARGE, message),))
        except Exception as error:
            message = f"The plan or its settings can't be read: {_explained(error)}"
            return PlanReport((Issue(None, INPUT_VALIDATION, message),))
        return PlanReport(tuple(issue for check in checks for issue in check.issues), checks)

    def _read_settings(self) -> None:
        if self._max_effect is not None and self._max_effect not in EFFECTS:
            hint = did_you_mean(str(self._max_effect), EFFECTS)
            raise Refusal(INPUT_VALIDATION, f"`max_effect` must be one of {', '.join(EFFECTS)}.{hint}")
        self._reading = reading_in_force() if self._authority is None else self._authority
        if not callable(self._reading) and not isinstance(self._reading, Mapping):
            raise Refusal(INPUT_VALIDATION, "`authority` must be a reading, `(component, op) -> class`.")
        self.catalog = Catalog(self._contracts)
        entries = [self._allow] if isinstance(self._allow, str) else self._allow or ()
        allowed = frozenset(name.strip() for entry in entries for name in entry.split(","))
        if self._call is not None:
            allowed |= self._call.policy.allowed
        # Not even the owner's plan runs a sensitive op unless the owner names it.
        self._policy = Policy(trusted=False, allowed=allowed)

    def _step(self, number: int, step: object, begun: bool) -> StepCheck:
        try:
            return self._judge(number, step, begun)
        except TooManyValues:
            raise
        except (Exception, SystemExit) as error:
            # A step can hold any object at all, and plugins' validators run on it.
            self._flow.sources[number:] = [None]
            message = f"The step can't be checked: {_explained(error)}"
            return StepCheck(number, issues=(Issue(number, codes.STEP_MALFORMED, message),))

    def _judge(self, number: int, step: object, begun: bool) -> StepCheck:
        component, op, args, issues = _read_step(number, step)
        admission = self._admission(component, op) if component and op else _Admission(None, None, ())
        if admission.issues:
            issues += [replace(issue, step=number) for issue in admission.issues]
        target = admission.target
        arguments = self._arguments(number, target, args)
        if target is None:
            self._flow.sources.append(None)
            return StepCheck(number, component, op, issues=(*issues, *arguments.issues))

        dry_run = _is_dry_run(target, arguments)
        self._flow.sources.append((target, dry_run))
        if target.contract is None:
            reason = f"`{target.name}` has no contract, so only the op itself can check its arguments."
            arguments.note(codes.UNPROVED, reason, "args")
        if self._forecast and not begun and arguments.values is not None:
            self._forecast.check(target, arguments, bool(dry_run))
        return StepCheck(
            number,
            component,
            op,
            exists=True,
            effect=target.effect,
            authority=admission.authority,
            contract_sha256=target.sha256,
            dry_run=bool(dry_run),
            issues=(*issues, *arguments.issues),
            unproved=tuple(arguments.unproved),
        )

    def _arguments(self, number: int, target: Target | None, args: dict[str, Any] | None) -> Arguments:
        arguments = Arguments(number, args)
        if args is None:
            return arguments
        try:
            if self._survey.has_markers(args):
                self._flow.follow(target, arguments)
        except TooDeep:
            arguments.note(codes.PLAN_TOO_LARGE, f"`args` nests more than {MAX_DEPTH} levels deep.", "args")
            arguments.values = None
            return arguments
        if target and target.contract:
            arguments.validate(target.contract)
        if not isinstance(arguments.values, dict):
            arguments.values = None
        return arguments

    def _admission(self, component: str, op: str) -> _Admission:
        key = (component, op)
        if key not in self._admissions:
            try:
                target = self.catalog.target(component, op)
            except Refusal as refusal:
                field = "op" if refusal.code == codes.UNKNOWN_OP else "component"
                self._admissions[key] = _Admission(None, None, (Issue.of(None, refusal, field),))
            else:
                self._admissions[key] = self._admit(target)
        return self._admissions[key]

    def _admit(self, target: Target) -> _Admission:
        refusals: list[tuple[str, str]] = []
        if target.sensitive and not self._policy.allows(target.component, target.op):
            refusals.append((SENSITIVE_DENIED, self._how_to_allow(target.name)))
        held = class_of(target, self._reading)
        if finding := finding_for(target, held):
            refusals.append((finding.code, finding.message))
        budget = self._max_effect
        if budget and target.effect not in EFFECTS[: EFFECTS.index(budget) + 1]:
            has = f"has the side effect `{target.effect}`" if target.effect else "declares no side effect"
            refusals.append(
                (codes.EFFECT_OVER_BUDGET, f"`{target.name}` {has}, and `max_effect` is `{budget}`.")
            )
        return _Admission(target, held, tuple(Issue(None, code, message, "op") for code, message in refusals))

    def _how_to_allow(self, name: str) -> str:
        if self._call is None or self._call.policy.trusted:
            return f"`{name}` is sensitive. Allow it with `--allow {name}`, or `allow=[{name!r}]` in Python."
        return (
            f"`{name}` is sensitive. The person who runs G6 can add it to G6_MCP_SENSITIVE; a request can't."
        )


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


def _is_dry_run(target: Target, arguments: Arguments) -> bool | None:
    if "dry_run" not in target.parameters:
        return False
    if arguments.values is None or () in arguments.slots or ("dry_run",) in arguments.slots:
        return None
    return target.argument("dry_run", arguments.values) is True


def _explained(error: BaseException) -> str:
    # An exception's own `__str__` can raise too, so only text that it holds is shown.
    details = [detail for detail in error.args if type(detail) is str]
    return ": ".join([type(error).__name__, *details])
