"""Makes a plan's calls one at a time, or answers them from the journal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, get_args

from g6.core import Call, G6Error, Refusal, Result, get_registry
from g6.core.codes import INPUT_VALIDATION
from g6.navigator import codes
from g6.navigator.catalog import Target
from g6.navigator.report import count, dry_run_notice, place
from g6.navigator.running.journal import Entry, Journal
from g6.navigator.running.results import StepRun

Executor = Callable[[str, str, dict[str, Any]], Any]
OnUnknown = Literal["stop", "retry", "skip"]


@dataclass(frozen=True)
class Request:
    """One call that a plan asks for."""

    number: int
    target: Target
    sha256: str
    """How the journal knows the call again."""
    arguments: Callable[[], dict[str, Any]]
    """Gives the real arguments, or raises `Refusal`."""
    line: int | None = None

    def __str__(self) -> str:
        return f"{place(self.number, self.line)} (`{self.target.name}`)"

    def as_run(self) -> StepRun:
        """The call as it will stand if it goes well."""
        try:
            dry_run = bool(self.target.dry_run_switch) and self.target.is_dry_run(self.arguments())
        except (Refusal, AttributeError):  # A `$from` for the whole of `args` may give nothing, or no object.
            dry_run = False
        return StepRun(
            self.number, self.target.component, self.target.op, "ok", line=self.line, dry_run=dry_run
        )


def registry_executor(call: Call) -> partial[Result]:
    """Runs ops under the caller's policy. Progress counts a plan's calls, so an op's own is not passed on."""
    return partial(get_registry().invoke, call=replace(call, on_progress=None))


def require_choice(on_unknown: str) -> None:
    if on_unknown not in get_args(OnUnknown):
        raise Refusal(INPUT_VALIDATION, "`on_unknown` must be stop, retry or skip.")


def was_cut_off(run: StepRun) -> bool:
    """Whether the op refused without knowing if it had acted, as when its server dies."""
    return run.failed and isinstance(run.result, Mapping) and run.result.get("outcome_unknown") is True


def advice_in(reply: object) -> str:
    """What a refusal says to do next."""
    card = reply.get("warning_card") if isinstance(reply, Mapping) else None
    return str(card.get("next") or "") if isinstance(card, Mapping) else ""


class Runner:
    """The calls of one run."""

    def __init__(self, executor: Executor, journal: Journal, on_unknown: OnUnknown, call: Call) -> None:
        self.journal = journal
        self.call = call
        self.taken: list[tuple[Request, StepRun]] = []
        self.executed = False
        self._executor = executor
        self._on_unknown = on_unknown
        self._notices: dict[str, None] = {}
        self._previews: dict[str, Request] = {}

    @property
    def runs(self) -> tuple[StepRun, ...]:
        return tuple(run for _, run in self.taken)

    def notices(self, unit: str) -> str:
        """Sentences to end the run's message with."""
        said = list(self._notices)
        if resumed := sum(run.resumed and run.ok for _, run in self.taken):
            said.append(f"The journal gave {count(resumed, f'finished {unit}')}, which did not run again.")
        dry_runs = [run for run in self.runs if run.ok and run.dry_run]
        places = list(dict.fromkeys(run.line or run.step for run in dry_runs))
        notice = dry_run_notice("line" if dry_runs[0].line else "step", places) if dry_runs else ""
        return notice + "".join(f" {sentence}" for sentence in said)

    def take(self, request: Request, *, passed: bool = False) -> StepRun:
        """Answers one call. Raises `Refusal` if the run must stop without it.

        `passed` says that an earlier run went on beyond this call, so a failure or a skip there stands."""
        entry = self.journal.entries.get(request.number)
        run = request.as_run()
        if entry is None or entry.status == "undone" or (entry.status == "failed" and not passed):
            return self._execute(request, run)
        if entry.sha256 != request.sha256:
            raise self.journal.of_another_plan(f"its call {request.number} differs from {request}")
        if entry.status == "started":
            return self._settle(request, run, "skip" if passed else self._on_unknown)
        run = self._recall(request, run, entry)
        self.taken.append((request, run))
        return run

    def release_last(self) -> None:
        """Lets go of the last call's data unless a rollback needs it, so that a long loop holds none."""
        request, run = self.taken[-1]
        if not request.target.has_inverse and not was_cut_off(run):
            self.taken[-1] = (replace(request, arguments=dict), replace(run, result=None))

    def _recall(self, request: Request, run: StepRun, entry: Entry) -> StepRun:
        fields = entry.result if isinstance(entry.result, dict) else {}
        run = replace(run, result=entry.result, resumed=True)
        if entry.status == "failed":
            return replace(run, status="failed", error=_refusal_in(fields) or str(fields.get("error")))
        made = fields.get(request.target.declared.subject) if request.target.declared else None
        if isinstance(made, str) and not request.target.acts:
            self._previews[made] = request
        return run

    def _settle(self, request: Request, run: StepRun, choice: OnUnknown) -> StepRun:
        """Deals with a call that began in an earlier run and was not seen to end."""
        unknown = f"{request} began in an earlier run, and its outcome is unknown"
        # Reading again can do no harm.
        if choice == "retry" or (choice == "stop" and not request.target.acts):
            self._notices[f"{unknown}, so it was run again."] = None
            return self._execute(request, run)
        run = replace(run, status="unknown", resumed=True)
        self.taken.append((request, run))
        if choice == "stop":
            advice = "See whether it took effect, then resume with `on_unknown` set to `retry` or `skip`."
            raise Refusal(codes.OUTCOME_UNKNOWN, f"{unknown}.", advice)
        self._notices[f"{unknown}, so it was skipped."] = None
        return run

    def _execute(self, request: Request, run: StepRun) -> StepRun:
        try:
            args = self._valid_arguments(request)
            self._preview_again(args)
        except Exception as error:
            # Besides refusals, a plugin's validator may raise anything on a value it did not expect.
            run = replace(run, status="failed", error=str(error))
        else:
            self.journal.record(request.number, request.sha256, "started")
            run = self._call_executor(run, args)
        self.taken.append((request, run))
        # A tool that was cut off may have acted all the same, so its entry stays open.
        if not (was_cut_off(run) and request.target.acts):
            result = {"error": run.error} if run.failed and run.result is None else run.result
            self.journal.record(request.number, request.sha256, "ok" if run.ok else "failed", result)
        return run

    def _valid_arguments(self, request: Request) -> dict[str, Any]:
        target, args = request.target, request.arguments()
        if target.has_changed():
            message = f"`{target.name}` has changed since the plan was checked."
            raise Refusal(codes.NOT_CLEARED, message, "Check the plan again.")
        if target.contract:
            if problems := target.contract.problems(args):
                raise Refusal(INPUT_VALIDATION, " ".join(map(str, problems)))
            for problem in target.contract.parameters.unchecked(args):
                self._notices[f"`{target.name}`: {problem}"] = None
        return args

    def _preview_again(self, args: dict[str, Any]) -> None:
        """What a read made, such as an edit's preview, lived in the process that wrote the journal."""
        for made in {*_texts_in(args)} & self._previews.keys() if self._previews else ():
            request = self._previews.pop(made)
            again = self._call_executor(request.as_run(), request.arguments())
            if not again.ok or made not in _texts_in(again.result):
                message = f"{request} no longer gives `{made}`: its input has changed since the earlier run."
                raise Refusal(codes.BAD_REFERENCE, message, "Run the plan with a new journal.")

    def _call_executor(self, run: StepRun, args: dict[str, Any]) -> StepRun:
        self.executed = True
        try:
            reply = _as_reply(self._executor(run.component, run.op, args))
        except G6Error as error:
            reply = Result.refused(error).to_dict()
        except (Exception, SystemExit) as error:
            return replace(run, status="failed", error=f"{type(error).__name__}: {error}")
        refused = _refusal_in(reply)
        return replace(run, status="failed" if refused else "ok", result=reply, error=refused)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(item)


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
