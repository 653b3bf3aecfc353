"""A pytest plugin that runs in a child, and reports each test in the form that `read_suite` reads.

It may run on a repository's own Python and pytest, so it imports neither G6 nor pytest.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any

RESULT_FD = 3
MESSAGE_CHARS = 4000


def report(event: str, **fields: str) -> None:
    os.write(RESULT_FD, json.dumps({"event": event, **fields}).encode() + b"\n")


def failure_text(phase: Any) -> str:
    printed = phase.capstdout + phase.capstderr
    text: str = phase.longreprtext[-MESSAGE_CHARS:]
    return f"{text}\nIt printed:\n{printed[-MESSAGE_CHARS // 4 :]}" if printed else text


def verdict(phases: list[Any]) -> tuple[str, str]:
    """One outcome for a test's set-up, call, subtests and tear-down. Any failure among them decides."""
    for phase in phases:
        if phase.failed:
            return "failed" if phase.when == "call" else "error", failure_text(phase)
    # The test's own report follows those of its subtests.
    decisive = [phase for phase in phases if phase.when == "call" or phase.skipped][-1:]
    for phase in decisive:
        if phase.passed:
            return "passed", ""
        if hasattr(phase, "wasxfail"):
            return "xfailed", phase.wasxfail
        if phase.skipped:
            return "skipped", str(phase.longrepr[-1])
    return "not_run", "pytest never called it."


class Reporter:
    def __init__(self, send: Callable[..., None] = report) -> None:
        self.send = send
        self.phases: list[Any] = []

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.conclude(report.nodeid, [report])

    def pytest_deselected(self, items: list[Any]) -> None:
        for item in items:
            self.send("deselected", name=item.nodeid)

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            self.send("collected", name=item.nodeid)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.phases = []
        self.send("started", name=nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.phases.append(report)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.conclude(nodeid, self.phases)

    def pytest_internalerror(self, excrepr: object) -> None:
        self.send("problem", message=f"pytest failed:\n{str(excrepr)[-MESSAGE_CHARS:]}")

    def conclude(self, name: str, phases: list[Any]) -> None:
        outcome, message = verdict(phases)
        self.send("result", name=name, outcome=outcome, message=message)
