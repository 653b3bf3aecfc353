"""What a child that runs tests reports, for the ops that run them.

The child writes JSON Lines to the result channel, each with an `event`: `collected`, `deselected` and
`started` with a `name`; `result` with `name`, `outcome` and `message`; `problem` with a `message`; and
last of all, `finished`.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from g6.core import Output
from g6.core.sandbox.run import Run

__all__ = ["Suite", "Verdict", "pytest_reporter", "read_suite", "tally"]

_NOT_REACHED = "The run ended before it."


class Verdict(Output):
    """What became of one test."""

    name: str = Field(description="The test.")
    outcome: Literal["passed", "failed", "error", "skipped", "xfailed", "unsupported", "not_run"] = Field(
        description="`error` is a failure outside the test's own body, such as in a fixture or an import."
    )
    message: str = Field(description="Why, unless it passed.")


@dataclass(frozen=True)
class Suite:
    verdicts: list[Verdict]
    deselected: list[str]
    problem: str | None
    """Why the run as a whole can't be believed to be complete."""
    other_events: list[dict[str, Any]] = field(default_factory=list)


def pytest_reporter() -> dict[str, bytes]:
    """`files` that give a child the module `g6_pytest_reporter`: a `Reporter` plugin, and `report`."""
    return {"g6_pytest_reporter.py": Path(__file__).with_name("pytest_reporter.py").read_bytes()}


def read_suite(run: Run, name_prefix: str = "") -> Suite:
    """Every test that the child announced, less `name_prefix`. One with no result is `not_run`."""
    verdicts: dict[str, Verdict] = {}
    deselected: list[str] = []
    problems: list[str] = []
    others = []
    finished = False
    for record in run.records():
        name = _encodable(str(record.get("name"))).removeprefix(name_prefix)
        match record:
            case {"event": "collected"}:
                # Each of xdist's workers collects every test, and one may start late.
                verdicts.setdefault(name, Verdict(name=name, outcome="not_run", message=_NOT_REACHED))
            case {"event": "started"}:
                message = f"During this test the run {run.explain()}."
                verdicts[name] = Verdict(name=name, outcome="not_run", message=message)
            case {"event": "result", "outcome": outcome, "message": str(message)}:
                try:
                    verdicts[name] = Verdict(name=name, outcome=outcome, message=_encodable(message))
                except ValidationError:
                    problems.append(f"The result for `{name}` is malformed.")
            case {"event": "deselected"}:
                deselected.append(name)
            case {"event": "problem", "message": str(message)}:
                problems.append(_encodable(message))
            case {"event": "finished"}:
                finished = True
            case _:
                others.append(record)
    if not (finished and run.ok):
        problems.append(f"The run did not finish: it {run.explain()}.")
    return Suite(list(verdicts.values()), deselected, problems[0] if problems else None, others)


def tally(verdicts: Iterable[Verdict]) -> str:
    """Such as "3 passed, 1 failed"."""
    counts = Counter(verdict.outcome for verdict in verdicts)
    return ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in counts.items())


def _encodable(text: str) -> str:
    """A test's message may hold lone surrogates, which no reply can carry."""
    return text.encode(errors="backslashreplace").decode()
