"""Running a backend's checks, with the same accounting and refusal rule for every backend."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeVar

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.contract.params import OracleParams
from g6.code.adapt_library_synthesizer.contract.replies import CheckReport
from g6.code.adapt_library_synthesizer.harness.scenarios import UNCOMPARABLE
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Property, Tolerance
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult, CheckStatus, Score
from g6.code.adapt_library_synthesizer.oracle.judging import FAILURES_SHOWN, Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Call, Refusal

Compared = TypeVar("Compared", Example, Property)

_DECIMAL = re.compile(r"\d\.\d{4}")
_WRONG_RESULTS = (
    codes.EXAMPLE_FAILED,
    codes.PROPERTY_FAILED,
    codes.REFERENCE_DIFFERS,
    codes.HELD_BACK_FAILED,
)
# Without a reference these have no meaning, so they are not listed as not run.
_OF_A_REFERENCE = ("reference", "gradients", "growth")
_ADVICE: Mapping[str, str] = {
    codes.TIMEOUT: "Look for an endless loop, or raise `timeout_seconds`.",
    codes.UNDECLARED_IMPORT: "If it is your own module, put its file beside the main one (or in `files`). "
    "If it is an installed package, declare it in `imports` (`--import` on the command line).",
    codes.REFERENCE_DIFFERS: "Mend the implementation. If the difference is rounding, give a `tolerance`; "
    "if the input is not a valid one, narrow the strategy.",
    codes.HELD_BACK_FAILED: "Compare the code with the paper again. No op shows those examples.",
    codes.CODE_CHANGED: "Restore the files or, if the change is meant, package the folder again.",
}


@dataclass(frozen=True)
class CheckLog:
    """The checks that ran, in order; only the last can have failed."""

    backend: Backend
    oracle: Oracle
    results: Sequence[CheckResult] = ()
    changed_files: Sequence[str] = ()

    def followed_by(self, result: CheckResult) -> Self:
        return replace(self, results=[*self.results, result])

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
            CheckStatus(name=result.name, status=_status(result), message=result.message)
            for result in self.results
        ]
        ran = {result.name for result in self.results}
        required = _required(self.backend, self.oracle)
        unlisted = set() if self.oracle.reference else set(_OF_A_REFERENCE).difference(required)
        not_run = [name for name in self.backend.checks if name not in ran | unlisted]
        for name in not_run:
            reason = "An earlier check failed." if failed and name in required else "Not asked for."
            if name == "properties" and name not in required and self.oracle.properties:
                reason = "Those given are compared with the reference, in its own check."
            checks.append(CheckStatus(name=name, status="not_run", message=reason))
        order = [*self.backend.checks, *(result.name for result in self.results)]
        errors = [result.largest_error for result in self.results if result.largest_error is not None]
        checks.sort(key=lambda status: order.index(status.name))
        return CheckReport(
            kind=self.backend.kind,
            passed=bool(self.results) and not failed,
            checks=checks,
            not_run=[status.name for status in checks if status.status == "not_run"],
            examples=self.score(range(len(self.oracle.examples))),
            failures=list(failed.failures[:FAILURES_SHOWN]) if failed else [],
            counterexamples=list(failed.counterexamples) if failed else [],
            failure_mode="unfaithful_method_code" if failed and failed.code in _WRONG_RESULTS else None,
            largest_error=max(errors, default=None),
            growth=self._last("growth"),
            strength=self._last("strength"),
            changed_files=list(self.changed_files),
            isolation=self._last("isolation"),
        )

    def refusal(self, reply: CheckReport) -> Refusal | None:
        failed = self.failed
        return Refusal(failed.code, failed.message, _advice(failed), reply) if failed else None

    def _last(self, field: str) -> Any:
        return next(filter(None, (getattr(result, field) for result in reversed(self.results))), None)


def oracle_from(params: OracleParams, name: str | None = None) -> Oracle:
    """`name` is the module's, by which examples may import it."""
    own_names = [name, Spec(name=name).slug] if name else []
    return Oracle(
        examples=[
            each if each.answer().keys() - {"expected", "prints"} else _with(each, params.tolerance)
            for each in params.examples
        ],
        properties=[rule if rule.tolerance else _with(rule, params.tolerance) for rule in params.properties],
        max_mutants=params.max_mutants if params.mutate else 0,
        timeout_seconds=params.timeout_seconds,
        reference=params.reference,
        gradients=params.gradients,
        growth=params.growth,
        seed=params.seed,
        module_names=sorted(filter(str.isidentifier, {*params.module_names, *own_names})),
    )


def _with(compared: Compared, tolerance: Tolerance | None) -> Compared:
    return compared.model_copy(update={"tolerance": tolerance}) if tolerance else compared


def module_in(backend: Backend, files: Mapping[str, str], imports: Sequence[str]) -> Artefact:
    """Without the files that are no part of the module, which may hold answers."""
    return Artefact(backend.sources(files.get, imports), imports)


def check(backend: Backend, artefact: Artefact, oracle: Oracle, call: Call) -> CheckLog:
    """Stops at the first failure. A check that the backend owes and never yields has failed."""
    required = _required(backend, oracle)
    results = []
    for result in backend.check(module_in(backend, artefact.files, artefact.imports), oracle, call):
        call.check_cancelled()
        results.append(result)
        if not result.passed:
            return CheckLog(backend, oracle, results)
    ran = {result.name for result in results}
    if skipped := [name for name in required if name not in ran]:
        message = f"The `{backend.kind}` backend gave no result for its `{skipped[0]}` check."
        results.append(CheckResult(skipped[0], False, message))
    return CheckLog(backend, oracle, results)


def _status(result: CheckResult) -> Literal["passed", "failed", "not_run"]:
    if not result.passed:
        return "failed"
    return "passed" if result.ran else "not_run"


def _advice(failed: CheckResult) -> str | None:
    if failed.code != codes.EXAMPLE_FAILED:
        return _ADVICE.get(failed.code)
    if any(UNCOMPARABLE in failure.problem for failure in failed.failures):
        return "Return numbers, text, arrays or collections of them, or end `run` with the object's fields."
    if any(_holds_a_float(failure.actual) for failure in failed.failures):
        return "Mend the implementation or, if the example is rounded, give it a `tolerance`."
    return "Mend the implementation, or check the example against its source."


def _holds_a_float(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, str):
        return bool(_DECIMAL.search(value))  # As a doctest prints it.
    return any(map(_holds_a_float, value)) if isinstance(value, list) else isinstance(value, float)


def _required(backend: Backend, oracle: Oracle) -> list[str]:
    asked_for = oracle.optional_checks()
    return [name for name in (*backend.checks, "examples") if asked_for.get(name, True)]
