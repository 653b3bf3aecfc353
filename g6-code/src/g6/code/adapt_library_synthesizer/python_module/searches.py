"""The checks on generated inputs: properties, and comparisons with the reference."""

import socket
from collections import ChainMap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import takewhile
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.harness.rules import Rule, comparisons_in, stated_properties
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult, Counterexample
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle, ending, ending_code
from g6.code.adapt_library_synthesizer.python_module.running import Child
from g6.core.sandbox import Run

_START_UP_SECONDS = 5
# The reference's child outlasts the other, so that it can say which of them was stuck.
_GRACE_SECONDS = 3


def check_properties(child: Child, *, shrink: bool = True) -> CheckResult:
    oracle = child.oracle
    rules = stated_properties([rule.model_dump() for rule in oracle.properties])
    functions = sorted({example.function for example in oracle.examples if example.function})
    sources = list(child.files.values())
    run = child.run(
        "properties",
        _seconds(oracle, rules),
        rules=rules,
        functions=functions,
        sources=sources,
        shrink=shrink,
    )
    outcomes = _outcomes(run)
    if failed := _failure("properties", codes.PROPERTY_FAILED, rules, run, run):
        return failed
    return CheckResult("properties", True, f"All {len(rules)} property rule(s) held, on {_inputs(outcomes)}.")


def compare_on_generated_inputs(
    child: Child, *, gradients: bool = False, shrink: bool = True
) -> CheckResult | None:
    """None if nothing was compared. The reference's child draws each input, sends it to the other, and
    compares what comes back, so no answer reaches the code under test."""
    oracle, name = child.oracle, "gradients" if gradients else "reference"
    rules = comparisons_in([rule.model_dump() for rule in oracle.properties], oracle.reference)
    if not rules:
        return None
    seconds = _seconds(oracle, rules)
    details = {"rules": rules, "gradients": gradients, "shrink": shrink}
    details["sources"] = [*child.files.values(), *oracle.reference.values()]
    asking, answering = socket.socketpair()
    with asking, answering, ThreadPoolExecutor(1) as pool:
        serving = pool.submit(_run_and_hang_up, child, "serve", seconds, answering)
        run = _run_and_hang_up(child.for_reference(), "compare", seconds + _GRACE_SECONDS, asking, **details)
    records, outcomes = run.records(), _outcomes(run)
    if records[:1] != [{"loaded": True}]:
        cause = records[0]["load_error"] if records else f"its run {ending(run)}"
        return CheckResult(name, False, f"The reference did not load: {cause}.", codes.BAD_REFERENCE)
    largest_error = max((outcome["largest_error"] for outcome in outcomes), default=None)
    stopped = serving.result() if records[-1] == {"lost": True} else run
    if failed := _failure(name, codes.REFERENCE_DIFFERS, rules, run, stopped):
        return replace(failed, largest_error=largest_error)
    if not any(outcome["held"] for outcome in outcomes):
        return None
    skipped = sum(outcome["skipped"] for outcome in outcomes)
    note = f" ({skipped:,} on which the reference failed or gave NaN were skipped)" if skipped else ""
    return CheckResult(name, True, f"{_inputs(outcomes)}{note}", largest_error=largest_error)


def _run_and_hang_up(child: Child, task: str, seconds: float, end: socket.socket, **details: Any) -> Run:
    with end:
        return child.run(task, seconds, end.fileno(), **details)


def _seconds(oracle: Oracle, rules: Sequence[Rule]) -> float:
    """Each rule is searched twice: as Hypothesis draws, and at the edges."""
    return _START_UP_SECONDS + 2 * oracle.timeout_seconds * len(rules)


def _inputs(outcomes: Sequence[dict[str, Any]]) -> str:
    drawn, edges = (sum(outcome.get(kind, 0) for outcome in outcomes) for kind in ("held", "edges"))
    return f"{drawn:,} inputs" + (f" and {edges:,} more aimed at edges" if edges else "")


def _outcomes(run: Run) -> list[dict[str, Any]]:
    return [
        record for record in run.records() if not record.keys().isdisjoint(("held", "falsified", "invalid"))
    ]


def _failure(name: str, wrong: str, rules: Sequence[Rule], run: Run, stopped: Run) -> CheckResult | None:
    """`run` made the search. `stopped` is the run to blame if that did not finish."""
    outcomes = _outcomes(run)
    counterexamples = []
    for rule, outcome in zip(rules, outcomes, strict=False):
        match outcome:
            case {"falsified": dict(values), "problem": problem}:
                counterexamples.append(
                    _counterexample(rule, values, str(problem), outcome.get("shrunk") is True)
                )
            case {"held": int()}:
                pass
            case _:
                message = f"Property `{rule['name']}` can't be tested: {outcome.get('invalid')}."
                return CheckResult(name, False, message, codes.BAD_PROPERTY)
    code = wrong if counterexamples else ending_code(stopped)
    whose = "the reference's run" if name != "properties" and stopped is run else "the run"
    if len(outcomes) < len(rules):
        # A failure found before the run was stopped stands, though it may not be the smallest.
        match _latest_progress(run.records()):
            case {"shrinking": dict(values), "problem": problem}:
                code = wrong
            case {"trying": dict(values)}:
                problem = f"{whose} {ending(stopped)}"
            case _:
                values = {}
        if values:
            counterexamples.append(_counterexample(rules[len(outcomes)], values, str(problem), False))
    if counterexamples:
        return CheckResult(name, False, counterexamples[0].describe(), code, counterexamples=counterexamples)
    if not run.ok or len(outcomes) != len(rules):
        return CheckResult(name, False, f"On generated inputs, {whose} {ending(stopped)}.", code)
    return None


def _latest_progress(records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The newest value of each field reported since the last outcome."""
    recent = takewhile(
        lambda record: not record.keys().isdisjoint(("trying", "shrinking", "lost")), records[::-1]
    )
    return dict(ChainMap(*recent))


def _counterexample(rule: Rule, values: dict[str, Any], problem: str, shrunk: bool) -> Counterexample:
    shown = {name: str(values[name]) for name in rule["given"] if name in values}
    problem = problem.encode(errors="backslashreplace").decode()
    return Counterexample(property=rule["name"], values=shown, shrunk=shrunk, problem=problem)
