"""What checking and running a plan give back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

from g6.core import EFFECTS, Effect, Refusal, Result, WarningCard
from g6.core.kernel.results import CompletionState
from g6.navigator.codes import RAN_UNCHECKED, STATIC_CHECK


@dataclass(frozen=True)
class Issue:
    """One finding. `step` is None for the plan as a whole; `field` is a step's key or a dotted argument."""

    step: int | None
    code: str
    message: str
    field: str | None = None

    @classmethod
    def of(cls, step: int | None, refusal: Refusal, field: str | None = None) -> "Issue":
        return cls(step, refusal.code, " ".join(filter(None, [refusal.message, refusal.next])), field)

    def to_dict(self) -> dict[str, Any]:
        return {"step": self.step, "code": str(self.code), "message": self.message, "field": self.field}


@dataclass(frozen=True)
class StepCheck:
    """How one step was judged. `unproved` holds what only the run can tell."""

    step: int
    component: str | None = None
    op: str | None = None
    exists: bool = False
    effect: Effect | None = None
    authority: str | None = None
    contract_sha256: str | None = None
    dry_run: bool = False
    issues: tuple[Issue, ...] = ()
    unproved: tuple[Issue, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"issues": _dicts(self.issues), "unproved": _dicts(self.unproved)}


class _Envelope(ABC):
    """The reply that every G6 answer has, made from a subclass's card and fields."""

    @abstractmethod
    def _card(self) -> WarningCard: ...

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    @property
    def completion_state(self) -> CompletionState:
        return (
            "qualified-draft" if self._card().code in (STATIC_CHECK, RAN_UNCHECKED) else "blocked-escalated"
        )

    @property
    def warning_card(self) -> dict[str, str]:
        return self._card().to_dict()

    def as_result(self) -> Result:
        return Result(self.completion_state, self._card(), self._fields())

    def to_dict(self) -> dict[str, Any]:
        return self.as_result().to_dict()


@dataclass(frozen=True)
class PlanReport(_Envelope):
    """The verdict on a plan, none of which has run."""

    issues: tuple[Issue, ...]
    steps: tuple[StepCheck, ...] = ()

    @property
    def valid(self) -> bool:
        return not self.issues

    @property
    def effect(self) -> Effect | Literal["undeclared"] | None:
        """The worst side effect of the steps whose ops exist."""
        effects = {step.effect for step in self.steps if step.exists}
        if None in effects:
            return "undeclared"
        return next((effect for effect in reversed(EFFECTS) if effect in effects), None)

    @property
    def unproved(self) -> tuple[Issue, ...]:
        return tuple(note for step in self.steps for note in step.unproved)

    @property
    def dry_runs(self) -> tuple[int, ...]:
        """The steps that would only be dry runs."""
        return tuple(step.step for step in self.steps if step.dry_run)

    def _fields(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "effect": self.effect,
            "issues": _dicts(self.issues),
            "unproved": _dicts(self.unproved),
            "dry_runs": list(self.dry_runs),
            "steps": _dicts(self.steps),
        }

    def _card(self) -> WarningCard:
        if self.issues:
            first = self.issues[0]
            if first.step is None:
                return WarningCard(first.code, f"{first.message} Nothing ran.")
            message = f"{refused_for(len(self.issues))} Step {first.step}: {first.message}"
            return WarningCard(first.code, message, "Mend every issue listed, and send the plan again.")
        message = f"The plan of {count(len(self.steps), 'step')} is statically consistent. Nothing ran."
        if self.unproved:
            message += f" {count(len(self.unproved), 'point')} can be checked only during the run."
        return WarningCard(STATIC_CHECK, message + self.dry_run_notice())

    def dry_run_notice(self) -> str:
        if not self.dry_runs:
            return ""
        return f" Dry runs, which act only with `dry_run: false`: step {', '.join(map(str, self.dry_runs))}."


@dataclass(frozen=True)
class StepRun:
    """One step that the run reached. `resumed` means that the journal answered and the executor didn't."""

    step: int
    component: str
    op: str
    status: Literal["ok", "failed", "unknown"]
    result: Any = None
    error: str | None = None
    resumed: bool = False

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"ok": self.ok}


@dataclass(frozen=True)
class PlanResult(_Envelope):
    """A run, or the reason there was none. `executed` says whether the executor was called at all."""

    report: PlanReport
    ending: WarningCard | None = None
    """How the run ended; None when the report refused the plan."""
    runs: tuple[StepRun, ...] = ()
    executed: bool = False

    def _card(self) -> WarningCard:
        return self.ending or self.report._card()

    def _fields(self) -> dict[str, Any]:
        return {"executed": self.executed, "runs": _dicts(self.runs), "report": self.report.to_dict()}


def refused_for(issues: int) -> str:
    return f"The plan has {count(issues, 'issue')}, and nothing ran."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _dicts(items: tuple[Issue | StepCheck | StepRun, ...]) -> list[dict[str, Any]]:
    return [item.to_dict() for item in items]
