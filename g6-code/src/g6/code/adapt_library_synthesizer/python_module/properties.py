"""The `properties` check: the caller's rules, tested by Hypothesis in the sandbox."""

import json
from collections import ChainMap
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, CheckResult
from g6.code.adapt_library_synthesizer.oracle.examples import Property
from g6.code.adapt_library_synthesizer.oracle.findings import Counterexample
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle, ending, ending_code
from g6.code.adapt_library_synthesizer.python_module.source_checks import syntax_problem
from g6.core import Call, Refusal
from g6.core.sandbox import Limits, Run, run_python

_START_UP_SECONDS = 5


def require_compilable(properties: Sequence[Property]) -> None:
    for rule in properties:
        expressions = {"holds": rule.holds, "assume": rule.assume}
        expressions |= {f"given.{name}": strategy for name, strategy in rule.given.items()}
        problems = {field: syntax_problem(text.strip(), "eval") for field, text in expressions.items()}
        for field, problem in {**problems, "setup": syntax_problem(rule.setup)}.items():
            if problem:
                raise Refusal(
                    codes.BAD_PROPERTY, f"In property `{rule.name}`, `{field}` is not valid: {problem}."
                )


def check_properties(artefact: Artefact, oracle: Oracle, call: Call) -> CheckResult:
    request = {
        "functions": sorted({example.function for example in oracle.examples}),
        "properties": [rule.model_dump() for rule in oracle.properties],
    }
    seconds = _START_UP_SECONDS + oracle.timeout_seconds * len(oracle.properties)
    run = run_python(
        Path(__file__).with_name("property_child.py"),
        packages=True,
        stdin=json.dumps(request).encode(),
        files=artefact.files,
        limits=Limits(seconds=seconds, memory_mb=1024, result_bytes=64_000_000),
        cancel=call.cancel,
    )
    call.check_cancelled()
    return _judge(oracle.properties, run)


def _judge(properties: Sequence[Property], run: Run) -> CheckResult:
    records = run.records()
    verdicts = [record for record in records if not _is_progress(record)]
    counterexamples = []
    inputs = 0
    for rule, verdict in zip(properties, verdicts, strict=False):
        match verdict:
            case {"held": int(tried)} if tried > 0:
                inputs += tried
            case {"falsified": dict(values), "problem": problem}:
                counterexamples.append(_counterexample(rule, values, str(problem), shrunk=bool(values)))
            case _:
                message = f"Property `{rule.name}` can't be tested: {verdict.get('invalid')}."
                return CheckResult("properties", False, message, codes.BAD_PROPERTY)
    code = codes.PROPERTY_FAILED if counterexamples else ending_code(run)
    if len(verdicts) < len(properties):
        # A failure found before the run was stopped stands, though it may not be the smallest.
        match _latest_progress(records):
            case {"shrinking": dict(values), "problem": problem}:
                code = codes.PROPERTY_FAILED
            case {"trying": dict(values)}:
                problem = f"the run {ending(run)}"
            case _:
                values = {}
        if values:
            counterexamples.append(
                _counterexample(properties[len(verdicts)], values, str(problem), shrunk=False)
            )
    if counterexamples:
        message = counterexamples[0].describe()
        return CheckResult("properties", False, message, code, counterexamples=counterexamples)
    if not run.ok or len(verdicts) != len(properties):
        return CheckResult("properties", False, f"The properties' run {ending(run)}.", code)
    return CheckResult(
        "properties", True, f"All {len(properties)} property rule(s) held, on {inputs:,} inputs."
    )


def _is_progress(record: dict[str, Any]) -> bool:
    return "trying" in record or "shrinking" in record


def _latest_progress(records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The newest value of each field reported since the last verdict."""
    return dict(ChainMap(*takewhile(_is_progress, reversed(records))))


def _counterexample(rule: Property, values: dict[str, Any], problem: str, *, shrunk: bool) -> Counterexample:
    shown = {name: str(values[name]) for name in rule.given if name in values}
    return Counterexample(property=rule.name, values=shown, shrunk=shrunk, problem=problem)
