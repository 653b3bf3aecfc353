"""Judging what a sandboxed run returned. The right answers stay on this side of the sandbox."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.harness import scenarios
from g6.code.adapt_library_synthesizer.harness.values import brief, kind_of, parts, plain
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Growth, Property
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult, ExampleFailure
from g6.core.sandbox import Run

FAILURES_SHOWN = 20
_LONGEST_VALUE = 10_000
_LONGEST_PROBLEM = 900


@dataclass(frozen=True)
class Oracle:
    """What an artefact is checked against, and for how long."""

    examples: Sequence[Example]
    properties: Sequence[Property] = ()
    max_mutants: int = 0
    timeout_seconds: float = 10.0
    reference: Mapping[str, str] = field(default_factory=dict)
    """The files of a module that is known to be right. They must never reach the artefact's child."""
    gradients: bool = False
    growth: Growth | None = None
    seed: int = 0
    module_names: Sequence[str] = ()
    """The names by which examples and properties may import the module."""
    answers: Mapping[int, Any] = field(default_factory=dict)
    """The reference's values, by the index of the example that needs one."""

    @cached_property
    def example_data(self) -> list[dict[str, Any]]:
        return [example.as_data() for example in self.examples]

    def invocations(self) -> list[dict[str, Any]]:
        """Each example without its answer: all that a child may be sent."""
        return list(map(scenarios.invocation_of, self.example_data))

    def optional_checks(self) -> dict[str, bool]:
        """The checks that run only on request, and whether each is asked for."""
        return {
            "properties": any(rule.holds is not None for rule in self.properties),
            "reference": bool(self.reference),
            "gradients": self.gradients,
            "growth": self.growth is not None,
            "strength": self.max_mutants > 0,
        }

    def example_forms(self) -> set[str]:
        """What the examples need of a backend's `example_forms`."""
        examples = self.examples
        values = [value for each in examples for value in (*each.args, *each.kwargs.values(), each.expected)]
        is_needed = {
            "run": any(each.run is not None for each in examples),
            "distribution": any(each.distribution for each in examples),
            "tagged_values": any(map(kind_of, parts(values))),
        }
        return {form for form, needed in is_needed.items() if needed}

    def only(self, indexes: Sequence[int]) -> Self:
        """The oracle with just those examples."""
        answers = {new: self.answers[old] for new, old in enumerate(indexes) if old in self.answers}
        return replace(self, examples=[self.examples[index] for index in indexes], answers=answers)

    def judge(self, run: Run) -> CheckResult:
        """The `examples` check, from the JSON Lines that a child wrote to its result channel.

        The first is `{"loaded": true}` or `{"load_error": text}`. One follows for each invocation:
        `{"value": json}`, `{"raised": [class name, its bases...], "message": text}` or `{"error": text}`.
        The last is `{"done": true}`. Anything else, or less, fails.
        """
        first, *records = run.records() or [{}]
        if first.get("loaded") is not True:
            return _not_loaded(first, run)
        total = len(self.examples)
        problems, largest_error = self._problems(records[:total])
        passed = [index for index in range(min(total, len(records))) if index not in problems]
        failures = [
            self._failure(index, problem, records[index].get("value")) for index, problem in problems.items()
        ]
        code = codes.EXAMPLE_FAILED if failures else ending_code(run)
        if len(records) < total:
            failures.append(self._failure(len(records), f"the run {ending(run)}"))
        finished = run.ok and len(records) == total + 1 and records[-1].get("done") is True
        if failures:
            message = f"{describe(failures[0])} {len(passed)} of {total} example(s) passed."
        elif finished:
            message = f"All {total} example(s) passed.{self._false_alarms()}" if total else "It loads."
        else:
            message = f"After the last example, the run {ending(run)}."
        ok = finished and not failures
        return CheckResult(
            "examples",
            ok,
            message,
            code,
            passed,
            failures,
            isolation=run.isolation,
            largest_error=largest_error,
        )

    def _problems(self, records: Sequence[dict[str, Any]]) -> tuple[dict[int, str], float | None]:
        """What is wrong with each failed example, and the largest difference from the reference."""
        problems: dict[int, str] = {}
        errors = []
        for index, (example, record) in enumerate(zip(self.example_data, records, strict=False)):
            matcher = scenarios.matcher_for(example)
            answer = self.answers[index] if matcher.computed else None
            if problem := scenarios.problem_with(example, record, matcher, answer):
                problems[index] = problem
            if matcher.computed and "distribution" not in example:
                errors.append(matcher.largest_error)
        for session in sessions(self.examples):
            if session[-1] < len(records) and all("unused" in records[index] for index in session):
                problems.setdefault(session[0], scenarios.UNUSED)
        return dict(sorted(problems.items())), max(errors, default=None)

    def _false_alarms(self) -> str:
        rate = sum(example.distribution.false_alarm for example in self.examples if example.distribution)
        return f" Right code fails their distributions with a chance of at most {rate:g}." if rate else ""

    def _failure(self, index: int, problem: str, actual: Any = None) -> ExampleFailure:
        example = self.examples[index]
        return ExampleFailure(
            index=index,
            name=example.name,
            function=example.function or "",
            run=example.run,
            args=list(map(_without_bulk, example.args)),
            kwargs={name: _without_bulk(value) for name, value in example.kwargs.items()},
            expected=_readable(self.answers[index])
            if index in self.answers
            else _without_bulk(example.expected),
            raises=example.raises,
            actual=_readable(actual),
            problem=problem[:_LONGEST_PROBLEM].encode(errors="backslashreplace").decode(),
        )


def sessions(examples: Sequence[Example]) -> list[list[int]]:
    """The examples' indexes, with each that `continues` another in the same list."""
    found: list[list[int]] = []
    for index, example in enumerate(examples):
        if not (found and example.continues):
            found.append([])
        found[-1].append(index)
    return found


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
    if example.run is None:
        return f"{example.function}({', '.join(positional + named)})"
    code = example.run.strip()
    shown = code if len(code) <= width else f"...{code[-width:]}"
    return f"`{shown}`" + (f" with {', '.join(named)}" if named else "")


def _not_loaded(record: dict[str, Any], run: Run) -> CheckResult:
    if "load_error" in record:
        code, cause = str(codes.INVALID_CODE), str(record["load_error"])[:_LONGEST_PROBLEM]
    else:
        code, cause = ending_code(run), f"the run {ending(run)}"
    message = f"The implementation did not load: {cause}."
    return CheckResult("examples", False, message, code, isolation=run.isolation)


def _without_bulk(value: Any) -> Any:
    """A large array is described, since a reply is read by a person or a model."""
    return brief(value) if kind_of(value) == "array" and len(json.dumps(value)) > _LONGEST_VALUE else value


def _readable(value: Any) -> Any:
    try:
        return plain(value) if len(json.dumps(value, allow_nan=False)) <= _LONGEST_VALUE else None
    except (ValueError, TypeError, LookupError, RecursionError):
        return None
