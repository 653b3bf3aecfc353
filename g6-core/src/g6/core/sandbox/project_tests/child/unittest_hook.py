"""Selects and reports unittest's tests, whichever runner starts them: its own, or one such as Django's."""

from __future__ import annotations

import sys
import traceback
import unittest
from typing import Any

from . import state

MESSAGE_CHARS = 4000
__unittest = True  # Keeps this module's frames out of failure texts.
_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
}


def name_of(test: Any) -> str:
    """As pytest would name it. A doctest, or a module that failed to import, has only its id."""
    kind = type(test)
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    if file.startswith(state.FOLDER + "/"):
        return f"{file[len(state.FOLDER) + 1 :]}::{kind.__qualname__}::{test._testMethodName}"
    return str(test.id())


def described(detail: object) -> str:
    is_error = isinstance(detail, tuple)
    return ("".join(traceback.format_exception(*detail)) if is_error else str(detail))[-MESSAGE_CHARS:]  # type: ignore[misc]


class Listener:
    """Stands in for the runner's result during one test. Any failure decides, a subtest's too."""

    def __init__(self, result: Any) -> None:
        self.result, self.outcome, self.message = result, "not_run", ""

    def __getattr__(self, name: str) -> Any:
        passed_on = getattr(self.result, name)

        def listen(test: Any, *details: Any) -> Any:
            is_good_subtest = name == "addSubTest" and details[-1] is None
            if self.outcome != "failed" and not is_good_subtest:
                self.outcome, self.message = _OUTCOMES[name], described(details[-1]) if details else ""
            return passed_on(test, *details)

        return listen if name in _OUTCOMES else passed_on


def report_unittest() -> None:
    run, add_error = unittest.TestCase.run, unittest.TestResult.addError

    def run_and_report(self: unittest.TestCase, result: Any = None) -> Any:
        if state.current_test or result is None:
            return run(self, result)
        name = name_of(self)
        is_import_failure = type(self).__module__ == "unittest.loader"
        if not is_import_failure and not state.is_wanted(name):
            state.report("deselected", name=name)
            return result
        listener: Any = Listener(result)
        state.report("started", name=name)
        state.switch_to(name)
        try:
            run(self, listener)
        finally:
            state.switch_to("")
        outcome = "error" if is_import_failure and listener.outcome == "failed" else listener.outcome
        state.report("result", name=name, outcome=outcome, message=listener.message)
        return result

    def add_error_and_report(self: unittest.TestResult, test: Any, err: Any) -> None:
        # `setUpClass` and `setUpModule` fail outside any test.
        if not state.current_test and not isinstance(test, unittest.TestCase):
            state.report("result", name=str(test), outcome="error", message=described(err))
        add_error(self, test, err)

    unittest.TestCase.run = run_and_report  # type: ignore[method-assign]
    unittest.TestResult.addError = add_error_and_report  # type: ignore[method-assign]
