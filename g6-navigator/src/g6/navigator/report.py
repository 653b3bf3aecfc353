"""What checking a plan gives back."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from g6.core import EFFECTS, Effect, Refusal, Result, WarningCard
from g6.core.codes import SENSITIVE_DENIED
from g6.core.planning import CompletionState
from g6.navigator.codes import ACTS_BELOW_A2, NOT_CLEARED, RAN_UNCHECKED, STATIC_CHECK

# What only the person can clear; no change to the plan's text mends these.
_FOR_THE_PERSON = (SENSITIVE_DENIED, NOT_CLEARED, ACTS_BELOW_A2)


@dataclass(frozen=True)
class Issue:
    """One finding. `step` is None if it is about no one call; `field` is a step's key or an argument."""

    step: int | None
    code: str
    message: str
    field: str | None = None
    line: int | None = None
    """In a script, the line."""

    @classmethod
    def of(cls, step: int | None, refusal: Refusal, field: str | None = None) -> "Issue":
        return cls(step, refusal.code, " ".join(filter(None, [refusal.message, refusal.next])), field)

    def to_dict(self) -> dict[str, Any]:
        found = {"step": self.step, "code": str(self.code), "message": self.message, "field": self.field}
        return found | {"line": self.line} if self.line else found


@dataclass(frozen=True)
class StepCheck:
    """How one step, or one call in a script, was judged. `unproved` holds what only the run can tell."""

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
    undoable: bool = True
    """False if it may change something and its op declares no inverse."""
    line: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return without_empty_line(vars(self)) | {
            "issues": _dicts(self.issues),
            "unproved": _dicts(self.unproved),
        }


class Envelope(ABC):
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
class PlanReport(Envelope):
    """The check of a plan, none of which has run."""

    issues: tuple[Issue, ...]
    steps: tuple[StepCheck, ...] = ()

    _UNIT: ClassVar[str] = "step"

    @property
    def valid(self) -> bool:
        return not self.issues

    @property
    def verdict(self) -> Literal["passes", "needs_permission", "wrong"]:
        """`needs_permission` when nothing is amiss but what the person has not allowed."""
        if not self.issues:
            return "passes"
        return "needs_permission" if all(issue.code in _FOR_THE_PERSON for issue in self.issues) else "wrong"

    @property
    def needs_permission(self) -> tuple[str, ...]:
        """The ops, as `component.op`, that the person would have to allow or clear."""
        held = (step for step in self.steps if any(issue.code in _FOR_THE_PERSON for issue in step.issues))
        return tuple(dict.fromkeys(f"{step.component}.{step.op}" for step in held))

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
        """The steps (in a script, the lines) that would only be dry runs."""
        return _numbers(step for step in self.steps if step.dry_run)

    @property
    def cannot_undo(self) -> tuple[int, ...]:
        """The steps (in a script, the lines) that a rollback could not take back."""
        return _numbers(step for step in self.steps if not step.undoable)

    def _fields(self) -> dict[str, Any]:
        return {
            "valid": self.valid,
            "verdict": self.verdict,
            "effect": self.effect,
            "issues": _dicts(self.issues),
            "needs_permission": list(self.needs_permission),
            "unproved": _dicts(self.unproved),
            "dry_runs": list(self.dry_runs),
            "cannot_undo": list(self.cannot_undo),
            "steps": self._steps(),
        }

    def _steps(self) -> list[dict[str, Any]]:
        return _dicts(self.steps)

    def _subject(self) -> str:
        return f"The plan of {count(len(self.steps), 'step')}"

    def _card(self) -> WarningCard:
        if self.verdict == "needs_permission":
            message = (
                f"The plan needs permission for {count(len(self.needs_permission), 'op')}, and nothing ran."
            )
            command = shlex.join(["g6", "trust", "add", *self.needs_permission])
            advice = (
                f"The check found nothing to mend. The person who runs G6 can allow it for good: {command}"
            )
            return WarningCard(self.issues[0].code, message, advice)
        if self.issues:
            first = self.issues[0]
            if first.step is None and first.line is None:
                return WarningCard(first.code, f"{first.message} Nothing ran.")
            message = f"{refused_for(len(self.issues))} {place(first.step, first.line)}: {first.message}"
            return WarningCard(first.code, message, "Mend every issue listed, and send the plan again.")
        message = f"{self._subject()} is statically consistent. Nothing ran."
        if self.unproved:
            message += f" {count(len(self.unproved), 'point')} can be checked only during the run."
        return WarningCard(STATIC_CHECK, message + self.dry_run_notice())

    def dry_run_notice(self) -> str:
        return dry_run_notice(self._UNIT, self.dry_runs) if self.dry_runs else ""


@dataclass(frozen=True)
class ScriptReport(PlanReport):
    """The check of a script. Its `steps` are the calls written in it, each of which may run many times."""

    doubts: tuple[Issue, ...] = ()
    """What the type checker could neither prove nor refute."""

    _UNIT: ClassVar[str] = "line"

    @property
    def unproved(self) -> tuple[Issue, ...]:
        return tuple(sorted((*super().unproved, *self.doubts), key=lambda note: note.line or 0))

    def _steps(self) -> list[dict[str, Any]]:
        shown = ("step", "line", "component", "op", "effect", "authority", "dry_run")
        return [{name: getattr(step, name) for name in shown} for step in self.steps]

    def _subject(self) -> str:
        return f"The script, with {count(len(self.steps), 'call')} written in it,"


def place(step: int | None, line: int | None) -> str:
    return f"Line {line}" if line else f"Step {step}"


def dry_run_notice(unit: str, places: Iterable[int]) -> str:
    listed = ", ".join(map(str, places))
    return f" Dry runs, which act only with `dry_run: false`: {unit} {listed}. A dry run is not a pass."


def refused_for(issues: int) -> str:
    return f"The plan has {count(issues, 'issue')}, and nothing ran."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def without_empty_line(fields: dict[str, Any]) -> dict[str, Any]:
    """A JSON plan's steps have no lines."""
    return {name: value for name, value in fields.items() if name != "line" or value}


def _numbers(steps: Iterable[StepCheck]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(step.line or step.step for step in steps))


def _dicts(items: Iterable[Issue | StepCheck]) -> list[dict[str, Any]]:
    return [item.to_dict() for item in items]
