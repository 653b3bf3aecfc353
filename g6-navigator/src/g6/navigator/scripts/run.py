"""Runs a script that passed its check, in Monty, answering each of its calls from the journal or the op."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from g6.core import Call, Effect, Refusal, WarningCard
from g6.core.codes import INPUT_VALIDATION
from g6.core.planning import sendable
from g6.navigator import codes
from g6.navigator.catalog import Contracts
from g6.navigator.clearance.admission import Terms
from g6.navigator.clearance.authority import Authority
from g6.navigator.limits import MAX_PRINTED_CHARS, ScriptLimits
from g6.navigator.report import Issue, ScriptReport, count
from g6.navigator.running.journal import digest, open_journal
from g6.navigator.running.results import ScriptResult
from g6.navigator.running.rollback import conclude
from g6.navigator.running.runner import (
    Executor,
    OnUnknown,
    Request,
    Runner,
    advice_in,
    registry_executor,
    require_choice,
    was_cut_off,
)
from g6.navigator.scripts import monty
from g6.navigator.scripts.additions import PRELUDE, LiteralReader
from g6.navigator.scripts.check import ScriptChecker
from g6.navigator.scripts.values import NotJson, as_json

_LONGEST_ERROR = 2000


def run_script(
    script: str,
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
    limits: ScriptLimits | None = None,
) -> ScriptResult:
    """Checks as `check_script` does, then runs the script within `limits`.

    The parameters are those of `run_plan`, but without an `executor` the installed ops answer. In the
    script, a refusal is a `RuntimeError` whose text starts with the code.
    """
    checker = ScriptChecker(Terms(contracts, authority, max_effect, allow, call))
    limits, call = limits or ScriptLimits(), call or Call()
    with ExitStack() as stack:
        try:
            require_choice(on_unknown)
            if not all(0 < bound <= 10**9 for bound in (limits.seconds, limits.megabytes, limits.calls)):
                raise Refusal(
                    INPUT_VALIDATION, "Each of a script's limits must be above 0, and at most a billion."
                )
            record = stack.enter_context(open_journal(journal))
        except Refusal as refusal:
            return ScriptResult(ScriptReport((Issue.of(None, refusal),)))
        report = checker.check(script, resuming=bool(record.begun))
        if not report.valid:
            return ScriptResult(report)
        runner = Runner(executor or registry_executor(call), record, on_unknown, call)
        host = _Host(checker, runner, limits)
        ending = conclude(runner, host.run(), "call", rollback)
        return ScriptResult(
            report,
            ending.card,
            runner.runs,
            runner.executed,
            ending.rollback,
            value=host.value,
            printed=host.printed,
        )


class _Host:
    """The outside world, as one run of a script meets it."""

    def __init__(self, checked: ScriptChecker, runner: Runner, limits: ScriptLimits) -> None:
        self.value: Any = None
        self._printed: list[str] = []
        self._characters_printed = 0
        self._source = checked.source
        self._encoded = checked.source.encode()
        self._runner = runner
        self._limits = limits
        self._last_advice = ""
        self._targets = {
            f"{module}.{function}": target for (module, function), target in checked.targets.items()
        }
        self._modules = {module: monty.module(names) for module, names in checked.functions.items()}

    @property
    def printed(self) -> str:
        dropped = self._characters_printed - MAX_PRINTED_CHARS
        text = "".join(self._printed)[:MAX_PRINTED_CHARS]
        return f"{text}\n[{dropped:,} more characters were printed]\n" if dropped > 0 else text

    def run(self) -> WarningCard:
        try:
            self._drive()
            ran = f"The script ran to its end, with {count(len(self._runner.taken), 'call')}."
            if failed := sum(run.failed for run in self._runner.runs):
                ran += f" {failed} failed, and it went on."
            card = WarningCard(codes.RAN_UNCHECKED, f"{ran} Running a call is not checking it.")
        except monty.engine().MontyError as error:
            card = self._failure(error)
        except Refusal as refusal:
            card = WarningCard(refusal.code, refusal.message, refusal.next)
        journal, made = self._runner.journal, len(self._runner.taken)
        if card.code in (codes.RAN_UNCHECKED, codes.SCRIPT_FAILED) and max(journal.begun, default=-1) >= made:
            other = journal.of_another_plan(f"it has more calls than the {made} that this script made")
            self.value = None
            return WarningCard(other.code, f"{other.message} {card.message}", other.next)
        return card

    def _drive(self) -> None:
        engine = monty.engine()
        literals = LiteralReader(self._limits)
        with monty.session(self._limits, self._modules) as session:
            session.feed_run(PRELUDE)
            snapshot = monty.past_imports(session.feed_start(self._source, print_callback=self._print))
            while not isinstance(snapshot, engine.MontyComplete):
                name = getattr(snapshot, "function_name", "")
                if name in self._targets:
                    snapshot = snapshot.resume(self._answer(snapshot))
                elif name == "ast.literal_eval":
                    snapshot = snapshot.resume(literals.answer(snapshot.args))
                elif getattr(snapshot, "is_os_function", False):
                    message = (
                        f"Line {self._line(snapshot)}: a script can't use `{name}`. Call an op for that."
                    )
                    raise Refusal(codes.OUTSIDE_SCRIPT, message)
                else:
                    snapshot = self._undefined(snapshot)
                snapshot = monty.past_imports(snapshot)
        self.value = as_json(snapshot.output, "The script's value", strict=False)

    def _undefined(self, snapshot: Any) -> Any:
        if "." in getattr(snapshot, "function_name", ""):
            message = f"Line {self._line(snapshot)}: the check did not see this call."
            raise Refusal(codes.HIDDEN_CALL, message)
        # No other name is on offer, so this raises `NameError` in the script.
        return snapshot.resume_auto()

    def _answer(self, snapshot: Any) -> dict[str, Any]:
        """What the call returns or raises in the script. Raises `Refusal` to stop it for good."""
        runner, target, line = self._runner, self._targets[snapshot.function_name], self._line(snapshot)
        number = len(runner.taken)
        if number >= self._limits.calls:
            raise Refusal(
                codes.SCRIPT_LIMIT, f"Line {line}: the limit is {count(self._limits.calls, 'call')}."
            )
        runner.call.progress(number, None, target.name)
        try:
            args = as_json(snapshot.kwargs, f"Line {line}: an argument of `{target.name}`", strict=True)
        except NotJson as error:
            return {"exception": TypeError(str(error).partition(": ")[2])}
        request = Request(number, target, digest(target.component, target.op, args), lambda: args, line)
        run = runner.take(request, passed=number < runner.journal.reached)
        self._last_advice = advice_in(run.result) if run.failed else ""
        runner.release_last()
        if was_cut_off(run) and target.acts:
            raise Refusal(
                codes.STEP_FAILED, f"{request} may have acted, so the script was stopped. {run.error}"
            )
        if run.failed:
            return {"exception": RuntimeError(sendable(run.error))}
        return {"return_value": sendable(run.result)}

    def _failure(self, error: Any) -> WarningCard:
        engine = monty.engine()
        if isinstance(error, engine.MontyCrashedError):
            return WarningCard(codes.SCRIPT_LIMIT, f"Monty's worker ended, most likely at a limit: {error}")
        raised, line = error.exception(), monty.line_of(error)
        said = f"{type(raised).__name__}: {str(raised)[:_LONGEST_ERROR].removesuffix('.')}."
        said = f"Line {line}: {said}" if line else said
        if isinstance(raised, TimeoutError | MemoryError | RecursionError) and "exceeded" in str(raised):
            return WarningCard(codes.SCRIPT_LIMIT, said)
        for request, run in self._runner.taken[-1:]:
            if run.failed and str(raised) == sendable(run.error):
                message = f"{request} failed, and the script stopped. {run.error}"
                return WarningCard(codes.STEP_FAILED, message, self._last_advice)
        return WarningCard(codes.SCRIPT_FAILED, said)

    def _print(self, stream: str, text: str) -> None:
        if self._characters_printed < MAX_PRINTED_CHARS:
            self._printed.append(text)
        self._characters_printed += len(text)

    def _line(self, snapshot: Any) -> int:
        return self._encoded.count(b"\n", 0, snapshot.position.start) + 1
