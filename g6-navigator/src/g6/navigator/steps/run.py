"""Runs a JSON plan that passed its check, step by step, stopping at the first failure."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from typing import Any

from g6.core import Call, Effect, Refusal, WarningCard
from g6.navigator import codes
from g6.navigator.catalog import Catalog, Contracts
from g6.navigator.clearance.admission import Terms
from g6.navigator.clearance.authority import Authority
from g6.navigator.report import Issue, PlanReport, count
from g6.navigator.running.journal import Journal, digest, open_journal
from g6.navigator.running.results import PlanResult
from g6.navigator.running.rollback import conclude
from g6.navigator.running.runner import Executor, OnUnknown, Request, Runner, require_choice
from g6.navigator.schemas.shapes import Location, dotted
from g6.navigator.steps.check import Checker
from g6.navigator.steps.references import BadReference, fill, parse_reference, value_at


def run_plan(
    steps: Any,
    executor: Executor | None = None,
    contracts: Contracts | None = None,
    authority: Authority | None = None,
    max_effect: Effect | None = None,
    *,
    allow: Iterable[str] = (),
    call: Call | None = None,
    journal: str | os.PathLike[str] | None = None,
    on_unknown: OnUnknown = "stop",
    rollback: bool = False,
    outputs: dict[str, Any] | None = None,
) -> PlanResult:
    """Checks as `check_plan` does, then gives each step to `executor(component, op, args)`.

    A step fails if the executor raises or returns a refusal. With a `journal` file, running the plan
    again resumes it; `on_unknown` says what to do about a step that acts, began, and was never seen to end.
    With `rollback`, a failure undoes the finished steps whose ops declare an inverse.
    """
    checker = Checker(Terms(contracts, authority, max_effect, allow, call))
    with ExitStack() as stack:
        try:
            require_choice(on_unknown)
            record = stack.enter_context(open_journal(journal))
            report = checker.check(steps, outputs, record.begun)
            if not report.valid:
                return PlanResult(report)
            _require_record_of(steps, record)
        except Refusal as refusal:
            return PlanResult(PlanReport((Issue.of(None, refusal),)))
        if executor is None:
            advice = "Pass `executor=get_registry().invoke`, or your own."
            return PlanResult(report, WarningCard(codes.NO_EXECUTOR, codes.NO_EXECUTOR.meaning, advice))
        runner = Runner(executor, record, on_unknown, call or Call())
        card = _take_steps(steps, checker.clearance.catalog, runner)
        chosen: dict[str, Any] | None = None if outputs is None else {}
        if card is None:
            chosen, absent = _chosen(outputs, runner)
            ran = (
                f"The plan of {count(len(steps), 'step')} ran to its end. Running a step is not checking it."
            )
            card = WarningCard(codes.RAN_UNCHECKED, ran + absent)
        ending = conclude(runner, card, "step", rollback)
        return PlanResult(report, ending.card, runner.runs, runner.executed, ending.rollback, chosen)


def _require_record_of(steps: list[dict[str, Any]], journal: Journal) -> None:
    """A step that failed or never began may be changed before resuming; the others may not."""
    for number in sorted(journal.begun):
        if number >= len(steps) or journal.entries[number].sha256 != _digest(steps[number]):
            raise journal.of_another_plan(f"its step {number} differs")


def _digest(step: dict[str, Any]) -> str:
    return digest(step["component"], step["op"], step.get("args") or {})


def _take_steps(steps: list[dict[str, Any]], catalog: Catalog, runner: Runner) -> WarningCard | None:
    """Gives the reason that the run stopped, if it did."""
    for number, step in enumerate(steps):
        target = catalog.target(step["component"], step["op"])
        request = Request(number, target, _digest(step), partial(_real_arguments, step, number, runner))
        later = f"{count(len(steps) - number - 1, 'later step')} did not run."
        try:
            runner.call.progress(number, len(steps), target.name)
            run = runner.take(request)
        except Refusal as refusal:
            stopped = "" if refusal.code == codes.OUTCOME_UNKNOWN else f"Stopped at step {number}: "
            return WarningCard(refusal.code, f"{stopped}{refusal.message} {later}", refusal.next)
        if run.failed:
            return WarningCard(codes.STEP_FAILED, f"{request} failed, and {later} {run.error}")
    return None


def _real_arguments(step: dict[str, Any], number: int, runner: Runner) -> Any:
    try:
        return fill(step.get("args") or {}, lambda _, marker: _earlier_output(marker, number, runner))
    except BadReference as bad:
        raise Refusal(codes.BAD_REFERENCE, str(bad)) from None


def _earlier_output(marker: dict[Any, Any], earlier: int, runner: Runner) -> Any:
    reference = parse_reference(marker, earlier)
    output = runner.taken[reference.step][1].result
    if output is None:
        raise BadReference(f"There is no output of step {reference.step} to read.")
    # The executor may change what it is given, and the earlier result must stay as it was.
    value = value_at(output, reference)
    return deepcopy(value) if isinstance(value, dict | list) else value


def _chosen(outputs: dict[str, Any] | None, runner: Runner) -> tuple[dict[str, Any] | None, str]:
    """The outputs, and a notice of any that were absent: the steps have all run, so that is no failure."""
    notices = []

    def supply(location: Location, marker: dict[Any, Any]) -> Any:
        try:
            return _earlier_output(marker, len(runner.taken), runner)
        except BadReference as bad:
            notices.append(f" `{dotted(('outputs', *location))}` is null: {bad}")
            return None

    return fill(outputs, supply), "".join(notices)
