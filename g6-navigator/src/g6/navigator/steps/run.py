"""Runs a plan that passed its check, step by step, stopping at the first failure."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from g6.core import Call, Effect, G6Error, Refusal, Result, WarningCard
from g6.core.codes import INPUT_VALIDATION
from g6.navigator import codes
from g6.navigator.catalog import Catalog, Contracts, Target
from g6.navigator.clearance.authority import Authority
from g6.navigator.report import Issue, PlanReport, PlanResult, StepRun, count
from g6.navigator.running.journal import Journal, open_journal
from g6.navigator.steps.check import Checker
from g6.navigator.steps.references import BadReference, fill, parse_reference, value_at

Executor = Callable[[str, str, dict[str, Any]], Any]
OnUnknown = Literal["stop", "retry", "skip"]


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
) -> PlanResult:
    """Checks as `check_plan` does, then gives each step to `executor(component, op, args)`.

    A step fails if the executor raises or returns a refusal. With a `journal` file, running the plan
    again resumes it; `on_unknown` says what to do about a step that acts, began, and was never seen to end.
    """
    checker = Checker(contracts, authority, max_effect, allow, call)
    with ExitStack() as stack:
        try:
            if on_unknown not in get_args(OnUnknown):
                raise Refusal(INPUT_VALIDATION, "`on_unknown` must be stop, retry or skip.")
            record = stack.enter_context(open_journal(Path(journal))) if journal else Journal(None)
            report = checker.check(steps, record.begun)
            if not report.valid:
                return PlanResult(report)
            record.require_record_of(steps)
        except Refusal as refusal:
            return PlanResult(PlanReport((Issue.of(None, refusal),)))
        if executor is None:
            advice = "Pass `executor=get_registry().invoke`, or your own."
            return PlanResult(report, WarningCard(codes.NO_EXECUTOR, codes.NO_EXECUTOR.meaning, advice))
        return _Run(checker.catalog, executor, record, on_unknown, call or Call()).through(steps, report)


class _Run:
    def __init__(
        self, catalog: Catalog, executor: Executor, journal: Journal, on_unknown: OnUnknown, call: Call
    ) -> None:
        self._catalog = catalog
        self._executor = executor
        self._journal = journal
        self._on_unknown = on_unknown
        self._call = call
        self._runs: list[StepRun] = []
        self._executed = False
        self._notices = ""

    def through(self, steps: list[dict[str, Any]], report: PlanReport) -> PlanResult:
        stop = None
        for number, step in enumerate(steps):
            later = f"{count(len(steps) - number - 1, 'later step')} did not run."
            try:
                self._call.progress(number, len(steps), f"{step['component']}.{step['op']}")
                stop = self._advance(number, step, later)
            except Refusal as refusal:
                stop = WarningCard(refusal.code, f"Stopped at step {number}: {refusal.message} {later}")
            if stop:
                break
        if resumed := sum(run.resumed and run.ok for run in self._runs):
            self._notices += f" The journal gave {count(resumed, 'finished step')}, which did not run again."
        ending = f"The plan of {count(len(steps), 'step')} ran to its end. Running a step is not checking it."
        card = stop or WarningCard(codes.RAN_UNCHECKED, ending + report.dry_run_notice())
        card = replace(card, message=card.message + self._notices)
        return PlanResult(report, card, tuple(self._runs), self._executed)

    def _advance(self, number: int, step: dict[str, Any], later: str) -> WarningCard | None:
        """Takes one step, from the journal or the executor. Gives the reason to stop, if there is one."""
        target = self._catalog.target(step["component"], step["op"])
        run = StepRun(number, target.component, target.op, "ok")
        entry = self._journal.entries.get(number)
        if entry and entry.status == "ok":
            self._runs.append(replace(run, result=entry.result, resumed=True))
            return None
        if entry and entry.status == "started":
            # Reading again can do no harm.
            choice = "retry" if target.effect == "read" and self._on_unknown == "stop" else self._on_unknown
            unknown = f"Step {number} (`{target.name}`) began in an earlier run, and its outcome is unknown"
            if choice != "retry":
                self._runs.append(replace(run, status="unknown", resumed=True))
            if choice == "stop":
                advice = "See whether it took effect, then resume with `on_unknown` set to `retry` or `skip`."
                return WarningCard(codes.OUTCOME_UNKNOWN, f"{unknown}. {later}", advice)
            self._notices += f" {unknown}, so it was {'skipped' if choice == 'skip' else 'run again'}."
            if choice == "skip":
                return None
        self._execute(run, target, step)
        run = self._runs[-1]
        if run.ok:
            return None
        message = f"Step {number} (`{target.name}`) failed, and {later} {run.error}"
        return WarningCard(codes.STEP_FAILED, message)

    def _execute(self, run: StepRun, target: Target, step: dict[str, Any]) -> None:
        try:
            args = self._real_arguments(target, step.get("args") or {})
        except Exception as error:
            # Besides refusals, a plugin's validator may raise anything on a value it did not expect.
            self._runs.append(replace(run, status="failed", error=str(error)))
            return
        self._journal.record(run.step, step, "started")
        run = self._call_executor(run, args)
        self._runs.append(run)
        # A tool that was cut off may have acted all the same, so its entry stays open.
        cut_off = run.failed and run.result is not None and run.result.get("outcome_unknown") is True
        if not cut_off:
            self._journal.record(run.step, step, "ok" if run.ok else "failed", run.result)

    def _call_executor(self, run: StepRun, args: dict[str, Any]) -> StepRun:
        self._executed = True
        try:
            reply = _as_reply(self._executor(run.component, run.op, args))
        except G6Error as error:
            reply = Result.refused(error).to_dict()
        except (Exception, SystemExit) as error:
            return replace(run, status="failed", error=f"{type(error).__name__}: {error}")
        refused = _refusal_in(reply)
        return replace(run, status="failed" if refused else "ok", result=reply, error=refused)

    def _real_arguments(self, target: Target, written: dict[str, Any]) -> Any:
        def earlier_output(_: object, marker: dict[Any, Any]) -> Any:
            reference = parse_reference(marker, earlier=len(self._runs))
            output = self._runs[reference.step].result
            if output is None:
                raise BadReference(f"There is no output of step {reference.step} to read.")
            # The executor may change what it is given, and the earlier result must stay as it was.
            value = value_at(output, reference)
            return deepcopy(value) if isinstance(value, dict | list) else value

        try:
            args = fill(written, earlier_output)
        except BadReference as bad:
            raise Refusal(codes.BAD_REFERENCE, str(bad)) from None
        if target.contract and (problems := target.contract.problems(args)):
            raise Refusal(INPUT_VALIDATION, " ".join(map(str, problems)))
        return args


def _as_reply(returned: object) -> Any:
    reply = returned.to_dict() if isinstance(returned, Result) else returned
    if isinstance(reply, Mapping) and reply.get("completion_state") == "verified":
        return {**reply, "completion_state": "qualified-draft"}
    return reply


def _refusal_in(reply: object) -> str | None:
    if not isinstance(reply, Mapping) or reply.get("completion_state") != "blocked-escalated":
        return None
    card = reply.get("warning_card")
    return f"{card.get('code')}: {card.get('message', '')}" if isinstance(card, Mapping) else "It refused."
