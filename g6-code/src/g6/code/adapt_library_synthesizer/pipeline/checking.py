"""Running a backend's checks, with the same accounting and refusal rule for every backend."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.params import OracleParams
from g6.code.adapt_library_synthesizer.contract.replies import CheckReport
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend, CheckResult
from g6.code.adapt_library_synthesizer.oracle.findings import CheckStatus, Score
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.core import Call, Refusal

_FAILURES_SHOWN = 20
_WRONG_RESULTS = (codes.EXAMPLE_FAILED, codes.PROPERTY_FAILED)
_ADVICE: Mapping[str, str] = {
    codes.TIMEOUT: "Look for an endless loop, or raise `timeout_seconds`.",
    codes.UNDECLARED_IMPORT: "Declare the package in `imports` (`--import` on the command line).",
}


@dataclass(frozen=True)
class Verdict:
    """The checks that ran, in order; only the last can have failed."""

    backend: Backend
    oracle: Oracle
    results: Sequence[CheckResult] = ()

    @property
    def failed(self) -> CheckResult | None:
        return next((result for result in self.results if not result.passed), None)

    def score(self, indexes: Collection[int]) -> Score:
        passed = {index for result in self.results for index in result.passed_examples}
        failed = {failure.index for result in self.results for failure in result.failures}
        if any(result.name == "examples" and result.passed for result in self.results):
            passed = set(indexes)
        return Score(
            total=len(indexes),
            passed=len(passed.intersection(indexes)),
            failed=len(failed.intersection(indexes)),
            not_run=len(set(indexes) - passed - failed),
        )

    def report(self) -> CheckReport:
        failed = self.failed
        checks = [
            CheckStatus(
                name=result.name, status="passed" if result.passed else "failed", message=result.message
            )
            for result in self.results
        ]
        ran = {result.name for result in self.results}
        not_run = [name for name in self.backend.checks if name not in ran]
        for name in not_run:
            blocked = failed and name in _required(self.backend, self.oracle)
            reason = "An earlier check failed." if blocked else "Not asked for."
            checks.append(CheckStatus(name=name, status="not_run", message=reason))
        order = [*self.backend.checks, *(result.name for result in self.results)]
        return CheckReport(
            kind=self.backend.kind,
            passed=bool(self.results) and not failed,
            checks=sorted(checks, key=lambda status: order.index(status.name)),
            not_run=not_run,
            examples=self.score(range(len(self.oracle.examples))),
            failures=list(failed.failures[:_FAILURES_SHOWN]) if failed else [],
            counterexamples=list(failed.counterexamples) if failed else [],
            failure_mode="unfaithful_method_code" if failed and failed.code in _WRONG_RESULTS else None,
            strength=self._last("strength"),
            isolation=self._last("isolation"),
        )

    def refusal(self, reply: CheckReport) -> Refusal | None:
        failed = self.failed
        return Refusal(failed.code, failed.message, _advice(failed), reply) if failed else None

    def _last(self, field: str) -> Any:
        return next(filter(None, (getattr(result, field) for result in reversed(self.results))), None)


def oracle_from(params: OracleParams) -> Oracle:
    max_mutants = params.max_mutants if params.mutate else 0
    return Oracle(params.examples, params.properties, max_mutants, params.timeout_seconds)


def check(backend: Backend, artefact: Artefact, oracle: Oracle, call: Call) -> Verdict:
    """Stops at the first failure. A check that the backend owes and never yields has failed."""
    sources = {name: text for name, text in artefact.files.items() if name in backend.source_files}
    required = _required(backend, oracle)
    results = []
    for result in backend.check(Artefact(sources, artefact.imports), oracle, call):
        call.check_cancelled()
        results.append(result)
        if not result.passed:
            return Verdict(backend, oracle, results)
    ran = {result.name for result in results}
    if skipped := [name for name in required if name not in ran]:
        message = f"The `{backend.kind}` backend gave no result for its `{skipped[0]}` check."
        results.append(CheckResult(skipped[0], False, message))
    return Verdict(backend, oracle, results)


def _advice(failed: CheckResult) -> str | None:
    if failed.code != codes.EXAMPLE_FAILED:
        return _ADVICE.get(failed.code)
    if any(_holds_a_float(failure.actual) for failure in failed.failures):
        return "Mend the implementation or, if the example is rounded, give it a `tolerance`."
    return "Mend the implementation, or check the example against its source."


def _holds_a_float(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_holds_a_float, value)) if isinstance(value, list) else isinstance(value, float)


def _required(backend: Backend, oracle: Oracle) -> list[str]:
    asked_for = {"properties": bool(oracle.properties), "strength": oracle.max_mutants > 0}
    return [name for name in (*backend.checks, "examples") if asked_for.get(name, True)]
