"""Judging what a sandboxed run returned. The right answers stay on this side of the sandbox."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.harness.matching import brief, difference
from g6.code.adapt_library_synthesizer.oracle.backend import CheckResult
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Property
from g6.code.adapt_library_synthesizer.oracle.findings import ExampleFailure
from g6.core.sandbox import Run

_LONGEST_ACTUAL = 10_000
_LONGEST_PROBLEM = 900


@dataclass(frozen=True)
class Oracle:
    """What an artefact is checked against, and for how long."""

    examples: Sequence[Example]
    properties: Sequence[Property] = ()
    max_mutants: int = 0
    timeout_seconds: float = 10.0

    def invocations(self) -> list[dict[str, Any]]:
        """Each example's `function`, `args` and `kwargs`: all that a child may be sent."""
        return [example.invocation() for example in self.examples]

    def judge(self, run: Run) -> CheckResult:
        """The `examples` check, from the JSON Lines that a child wrote to its result channel.

        The first is `{"loaded": true}` or `{"load_error": text}`. One follows for each invocation:
        `{"value": json}`, `{"raised": [class name, its bases...], "message": text}` or `{"error": text}`.
        The last is `{"done": true}`. Anything else, or less, fails.
        """
        first, *records = run.records() or [{}]
        if first.get("loaded") is not True:
            return _not_loaded(first, run)
        passed: list[int] = []
        failures: list[ExampleFailure] = []
        for index, (example, record) in enumerate(zip(self.examples, records, strict=False)):
            if problem := _problem(example, record):
                failures.append(_failure(index, example, problem, record.get("value")))
            else:
                passed.append(index)
        total = len(self.examples)
        code = codes.EXAMPLE_FAILED if failures else ending_code(run)
        if len(records) < total:
            failures.append(_failure(len(records), self.examples[len(records)], f"the run {ending(run)}"))
        finished = run.ok and len(records) == total + 1 and records[-1].get("done") is True
        if failures:
            message = f"{describe(failures[0])} {len(passed)} of {total} example(s) passed."
        elif finished:
            message = f"All {total} example(s) passed."
        else:
            message = f"After the last example, the run {ending(run)}."
        ok = finished and not failures
        return CheckResult("examples", ok, message, code, passed, failures, isolation=run.isolation)


def ending_code(run: Run) -> str:
    """The code for a run that stopped before it had reported everything."""
    if run.ending == "timed_out":
        return codes.TIMEOUT
    return codes.RESOURCE_LIMIT if run.ending.endswith("_limit") else codes.NO_RESULT


def ending(run: Run) -> str:
    return f"{run.explain()} without a complete report" if run.ok else run.explain()


def describe(failure: ExampleFailure) -> str:
    label = f" ({failure.name})" if failure.name else ""
    return f"Example {failure.index}{label}, {call_text(failure)}: {failure.problem}."


def call_text(example: Example | ExampleFailure, width: int = 200) -> str:
    positional = [brief(value, width) for value in example.args]
    named = [f"{name}={brief(value, width)}" for name, value in example.kwargs.items()]
    return f"{example.function}({', '.join(positional + named)})"


def _not_loaded(record: dict[str, Any], run: Run) -> CheckResult:
    if "load_error" in record:
        code, cause = str(codes.INVALID_CODE), str(record["load_error"])[:_LONGEST_PROBLEM]
    else:
        code, cause = ending_code(run), f"the run {ending(run)}"
    message = f"The implementation did not load: {cause}."
    return CheckResult("examples", False, message, code, isolation=run.isolation)


def _problem(example: Example, record: dict[str, Any]) -> str | None:
    answer = example.answer()
    wanted = f"it to raise {answer['raises']}" if example.raises else None
    match record:
        case {"raised": [raised, *bases], "message": message}:
            if example.raises and answer["raises"] in (raised, *bases):
                return None
            return f"expected {wanted or brief(example.expected)}, but it raised {raised}: {message}"
        case {"value": value} if _is_finite_json(value):
            if wanted:
                return f"expected {wanted}, got {brief(value)}"
            return difference(example.expected, value, answer.get("tolerance"))
        case {"error": str(error)} if error:
            return error
    return "the run reported no value for it"


def _is_finite_json(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return False
    return True


def _failure(index: int, example: Example, problem: str, actual: Any = None) -> ExampleFailure:
    fits = _is_finite_json(actual) and len(json.dumps(actual)) <= _LONGEST_ACTUAL
    return ExampleFailure(
        index=index,
        name=example.name,
        **example.invocation(),
        expected=example.expected,
        raises=example.raises,
        actual=actual if fits else None,
        problem=problem[:_LONGEST_PROBLEM].encode(errors="backslashreplace").decode(),
    )
