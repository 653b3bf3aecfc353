"""What running a plan gives back."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

from g6.core import WarningCard
from g6.navigator.report import Envelope, PlanReport, without_empty_line


@dataclass(frozen=True)
class StepRun:
    """One call that the run reached. `resumed` means that the journal answered and the executor didn't."""

    step: int
    component: str
    op: str
    status: Literal["ok", "failed", "unknown"]
    result: Any = None
    error: str | None = None
    resumed: bool = False
    line: int | None = None
    """In a script, the line that made the call."""
    dry_run: bool = False

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    def to_dict(self) -> dict[str, Any]:
        fields = without_empty_line(vars(self)) | {"ok": self.ok}
        return {name: value for name, value in fields.items() if name != "dry_run" or value}

    @property
    def outcome(self) -> str:
        """The status, except that a dry run is not called `ok`."""
        return "dry run" if self.ok and self.dry_run else self.status


@dataclass(frozen=True)
class Undo:
    """What a rollback did about one call that had changed something, or may have."""

    run: StepRun
    obstacle: str | None
    """Why it was not undone; None if it was."""

    @property
    def undone(self) -> bool:
        return self.obstacle is None


@dataclass(frozen=True)
class PlanResult(Envelope):
    """A run, or the reason there was none. `executed` says whether the executor was called at all."""

    report: PlanReport
    ending: WarningCard | None = None
    """How the run ended; None when the report refused the plan."""
    runs: tuple[StepRun, ...] = ()
    executed: bool = False
    rollback: tuple[Undo, ...] | None = None
    """Latest call first; None if the run was not rolled back."""
    outputs: dict[str, Any] | None = None
    """What the plan chose to give back. The reply then leaves out the results of the steps that ran well."""

    def _card(self) -> WarningCard:
        return self.ending or self.report._card()

    def _fields(self) -> dict[str, Any]:
        fields = {"executed": self.executed, **self._account()}
        if self.rollback is not None:
            fields["undone"] = _tally([(undo.run, {}) for undo in self.rollback if undo.undone])
            standing = [(undo.run, {"why": undo.obstacle}) for undo in self.rollback if not undo.undone]
            fields["not_undone"] = _tally(standing)
        return fields

    def _account(self) -> dict[str, Any]:
        report = self.report.to_dict()
        if self.outputs is None:
            return {"runs": [run.to_dict() for run in self.runs], "report": report}
        runs = [(replace(run, result=None) if run.ok else run).to_dict() for run in self.runs]
        return {"outputs": self.outputs, "runs": runs, "report": report | {"steps": []}}


@dataclass(frozen=True)
class ScriptResult(PlanResult):
    """The run of a script. `runs` has every call, without its reply."""

    value: Any = None
    """The value of the script's last expression, as JSON data."""
    printed: str = ""

    def _account(self) -> dict[str, Any]:
        if self.ending is None:
            return {"report": self.report.to_dict()}
        calls = _tally([(run, {} if run.outcome == "ok" else {"status": run.outcome}) for run in self.runs])
        return {"value": self.value, "printed": self.printed, "calls": calls}


def _tally(runs: list[tuple[StepRun, dict[str, Any]]]) -> list[dict[str, Any]]:
    """One entry for all the calls that one line made with the same outcome."""
    entries = Counter(
        (
            ("line", run.line) if run.line else ("step", run.step),
            ("op", f"{run.component}.{run.op}"),
            *said.items(),
        )
        for run, said in runs
    )
    return [dict(entry) | ({"times": times} if times > 1 else {}) for entry, times in entries.items()]
