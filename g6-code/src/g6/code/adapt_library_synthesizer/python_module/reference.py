"""The checks against a reference, which always runs in a child of its own."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.harness import scenarios
from g6.code.adapt_library_synthesizer.oracle.examples import Growth
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult, GrowthReport, Timings
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle, call_text, ending, ending_code
from g6.code.adapt_library_synthesizer.python_module.running import Child
from g6.code.adapt_library_synthesizer.python_module.searches import compare_on_generated_inputs
from g6.core import Refusal

_SHORTEST_TIMING = 1e-9


def with_answers(child: Child) -> Oracle:
    """The child's oracle, with the reference's value for each example that has no answer of its own."""
    oracle = child.oracle
    indexes = scenarios.run_by_reference(oracle.example_data)
    if oracle.answers or not indexes:
        return oracle
    invocations = oracle.invocations()
    records = _reference_records(child, [invocations[index] for index in indexes])
    answers: dict[int, Any] = {}
    by_call: dict[str | None, list[int]] = defaultdict(list)
    for index, record in zip(indexes, records, strict=True):
        if not scenarios.needs_reference(oracle.example_data[index]):
            continue
        if "value" not in record:
            raise _no_answer(
                oracle, index, scenarios.failure_in(record), "If it should raise, give `raises`."
            )
        answers[index] = record["value"]
        by_call[oracle.examples[index].function or oracle.examples[index].run].append(index)
    for same_call in by_call.values():
        if all(answers[index] is None for index in same_call):
            advice = "Use `run`, and end it with what should be compared. If None is meant, give `expected`."
            raise _no_answer(oracle, same_call[0], "its value is None, as an update in place gives", advice)
    return replace(oracle, answers=answers)


def check_reference(child: Child) -> CheckResult:
    """Generated inputs. The examples that the reference answers have already passed."""
    generated = compare_on_generated_inputs(child)
    if generated:
        agreed = f"It agrees with the reference on {generated.message}."
        return replace(generated, message=agreed) if generated.passed else generated
    if not child.oracle.answers:
        message = "Every example has its own answer, and no property gives inputs to compare on."
        return CheckResult("reference", True, message, ran=False)
    answered = f"The reference answered {len(child.oracle.answers)} example(s)."
    return CheckResult("reference", True, f"{answered} No property generates more inputs.")


def check_gradients(child: Child) -> CheckResult:
    """On each example and generated input that gives the reference a gradient."""
    oracle = child.oracle
    invocations = [invocation | {"gradients": True} for invocation in oracle.invocations()]
    wanted = _reference_records(child, invocations) if invocations else []
    answers = {index: record["value"] for index, record in enumerate(wanted) if record.get("value")}
    results, compared = [], []
    if answers:
        results.append(_gradients_of_examples(child, invocations, answers))
        compared.append(f"{len(answers)} example(s)")
    if all(result.passed for result in results) and (
        generated := compare_on_generated_inputs(child, gradients=True)
    ):
        results.append(generated)
        compared.append(generated.message)
    if not results:
        message = (
            "The reference has no gradient to compare. An example or property needs floating-point PyTorch "
            "or JAX inputs or, in `run`, a tensor made with `requires_grad=True`."
        )
        return CheckResult("gradients", False, message, codes.BAD_REFERENCE)
    largest_error = max(result.largest_error or 0 for result in results)
    last = results[-1]
    message = (
        f"Its gradients agree with the reference's on {', and '.join(compared)}."
        if last.passed
        else last.message
    )
    return replace(last, message=message, largest_error=largest_error)


def _gradients_of_examples(
    child: Child, invocations: Sequence[Mapping[str, Any]], answers: Mapping[int, Any]
) -> CheckResult:
    run = child.observe(invocations)
    records = run.records()[1:]
    if len(records) <= len(invocations):
        return CheckResult("gradients", False, f"For the gradients, the run {ending(run)}.", ending_code(run))
    largest_error = 0.0
    for index, answer in answers.items():
        example = {"tolerance": child.oracle.example_data[index].get("tolerance")}
        matcher = scenarios.matcher_for(example)
        problem = scenarios.problem_with(example, records[index], matcher, answer)
        largest_error = max(largest_error, matcher.largest_error)
        if problem:
            message = (
                f"The gradient of example {index}, {call_text(child.oracle.examples[index])}: {problem}."
            )
            return CheckResult(
                "gradients", False, message, codes.REFERENCE_DIFFERS, largest_error=largest_error
            )
    return CheckResult("gradients", True, "", largest_error=largest_error)


def measure_growth(child: Child, growth: Growth) -> CheckResult:
    """Slow code is advice, not failure. The two are timed in turn, so as not to disturb each other."""
    invocations = [{"run": growth.run, "kwargs": {"n": size}, "timed": True} for size in growth.sizes]
    timings = []
    for side in [child, child.for_reference()] if child.oracle.reference else [child]:
        run = side.observe(invocations)
        records = run.records()[1:]
        seconds = []
        for size, record in zip(growth.sizes, [*records, *[{}] * len(growth.sizes)], strict=False):
            if type(record.get("value")) is not float:
                cause = scenarios.failure_in(record) if record else f"the run {ending(run)}"
                whose = "reference" if side.is_reference else "implementation"
                code = codes.BAD_EXAMPLE if record else ending_code(run)
                return CheckResult(
                    "growth", False, f"The {whose} could not be timed at n={size}: {cause}.", code
                )
            seconds.append(max(record["value"], _SHORTEST_TIMING))
        slope = statistics.linear_regression(
            *([*map(math.log, each)] for each in (growth.sizes, seconds))
        ).slope
        timings.append(Timings(seconds=seconds, exponent=round(slope, 2)))
    ours, theirs = timings[0], timings[1] if len(timings) > 1 else None
    message = f"Its time grows as n^{ours.exponent:g}."
    if theirs:
        ratio = ours.seconds[-1] / theirs.seconds[-1]
        message += f" The reference's grows as n^{theirs.exponent:g}."
        message += f" At n={growth.sizes[-1]}, it takes {ratio:.3g} times as long as the reference."
    report = GrowthReport(sizes=growth.sizes, implementation=ours, reference=theirs)
    return CheckResult("growth", True, message, growth=report)


def _reference_records(child: Child, invocations: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    run = child.for_reference().observe(invocations)
    first, *records = run.records() or [{}]
    if "load_error" in first:
        raise Refusal(codes.BAD_REFERENCE, f"The reference did not load: {first['load_error']}.")
    if len(records) <= len(invocations):
        advice = "Raise `timeout_seconds`, or use smaller inputs." if run.ending == "timed_out" else None
        raise Refusal(codes.BAD_REFERENCE, f"The reference's run {ending(run)}.", advice)
    return records[: len(invocations)]


def _no_answer(oracle: Oracle, index: int, cause: str, advice: str) -> Refusal:
    example = f"example {index}, {call_text(oracle.examples[index])}"
    return Refusal(codes.BAD_REFERENCE, f"The reference has no answer for {example}: {cause}.", advice)
