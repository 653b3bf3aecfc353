"""Ends a run: after a failure, takes its calls back, latest first."""

import threading
from dataclasses import replace
from typing import NamedTuple, cast

from g6.core import Block, Refusal, WarningCard, get_registry
from g6.navigator import codes
from g6.navigator.report import count
from g6.navigator.running.results import StepRun, Undo
from g6.navigator.running.runner import Request, Runner, was_cut_off

# The other ways to stop, such as cancelling or an unknown outcome, leave a run that can be resumed.
_FAILURES = (
    codes.STEP_FAILED,
    codes.SCRIPT_FAILED,
    codes.SCRIPT_LIMIT,
    codes.OUTSIDE_SCRIPT,
    codes.HIDDEN_CALL,
)


class Ending(NamedTuple):
    card: WarningCard
    rollback: tuple[Undo, ...] | None


def conclude(runner: Runner, card: WarningCard, unit: str, rollback: bool) -> Ending:
    """The run's last word, after a rollback if one was asked for and the run failed."""
    message = card.message + runner.notices(unit)
    if card.code == codes.STEP_FAILED:
        request = runner.taken[-1][0]
        runner.call.record_outcome(card.code, op=request.target.name, step=request.number)
    if not rollback or card.code not in _FAILURES:
        return Ending(replace(card, message=message), None)
    undos = _roll_back(runner)
    standing = sum(not undo.undone for undo in undos)
    message += f" Rolled back {count(len(undos) - standing, unit)}"
    message += f"; {standing} could not be undone." if standing else "; none is left to undo."
    return Ending(replace(card, message=message), undos)


def _roll_back(runner: Runner) -> tuple[Undo, ...]:
    undos: list[Undo] = []
    all_undone = True
    for request, run in reversed(runner.taken):
        try:
            if _may_have_acted(request, run):
                undos.append(Undo(run, _undo(runner, request, run)))
                all_undone &= undos[-1].undone
            elif all_undone:
                # What it read may no longer be so, and no later call that stands depends on it.
                runner.journal.record(request.number, request.sha256, "undone")
        except Refusal as unwritable:
            all_undone = False
            if _may_have_acted(request, run):
                undos.append(Undo(run, str(unwritable)))
    return tuple(undos)


def _may_have_acted(request: Request, run: StepRun) -> bool:
    return request.target.acts and not run.dry_run and (not run.failed or was_cut_off(run))


def _undo(runner: Runner, request: Request, run: StepRun) -> str | None:
    """Takes one call back. Gives the reason if that can't be done."""
    target, journal = request.target, runner.journal
    if not run.ok:
        return "Its outcome is unknown."
    if not target.has_inverse:
        return "Its op declares no inverse."
    args = request.arguments()
    # A kill in the middle leaves the call's outcome unknown, as one during the call itself would.
    journal.record(request.number, request.sha256, "started")
    block = cast(Block, get_registry().component(target.component))
    call = replace(runner.call, on_progress=None, cancel=threading.Event())
    outcome = block.undo(target.op, args, run.result, call)
    if not outcome.ok:
        journal.record(request.number, request.sha256, "ok", run.result)
        return f"{outcome.code}: {outcome.card.message}"
    journal.record(request.number, request.sha256, "undone")
    call.record_outcome(outcome.code, op=target.name, step=request.number)
    return None
