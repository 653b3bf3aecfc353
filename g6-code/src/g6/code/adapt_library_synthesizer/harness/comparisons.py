"""Comparing the code under test with a reference, on generated inputs. This runs beside the reference."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import hypothesis

from .driver import Driver, evaluate
from .matching import Matcher
from .properties import rule_scope
from .scenarios import UNUSED, Record, failure_in, problem_with
from .search import Search, Trial, Unusable
from .values import as_numpy, encode, kind_of, parts

Observe = Callable[[dict[str, Any]], Record]


def comparison_outcome(
    search: Search, rule: Mapping[str, Any], observe: Observe, gradients: bool
) -> dict[str, Any]:
    """A search's outcome, with the `largest_error` and the number of inputs `skipped`.

    `search.driver` has the reference, and `observe` gives the record of the code under test.
    """
    comparison = _Comparison(search.driver, rule, observe, gradients)
    outcome = search.outcome(rule, comparison.prepare)
    if "falsified" not in outcome and not comparison.had_values:
        if gradients or rule["holds"] is not None:
            # The person did not ask for this comparison itself, so it is left out, and counts for nothing.
            outcome = {"held": 0, "edges": 0}
        elif comparison.skipped or "held" in outcome:
            cause = (
                comparison.skipped[0] if comparison.skipped else "`run` must end with the value to compare"
            )
            outcome = {"invalid": f"the reference gave no value for any input: {cause}"}
    return outcome | {"largest_error": comparison.matcher.largest_error, "skipped": len(comparison.skipped)}


class _Comparison:
    def __init__(self, reference: Driver, rule: Mapping[str, Any], observe: Observe, gradients: bool) -> None:
        self._reference = reference
        self._rule = rule
        self._observe = observe
        self._gradients = gradients
        self.matcher = Matcher(rule["tolerance"], computed=True)
        self.skipped: list[str] = []
        self.had_values = False

    def prepare(self) -> tuple[dict[str, Any], Trial]:
        self._scope = rule_scope(self._reference, self._rule, vars(self._reference.module))
        return self._scope, self._problem

    def _problem(self, variables: dict[str, Any], seed: int) -> str | None:
        rule, matcher = self._rule, self.matcher
        hypothesis.assume(evaluate(rule["assume"].strip(), self._scope | variables))
        try:
            inputs = {name: encode(value) for name, value in variables.items()}
        except ValueError as error:
            raise Unusable(f"an input must be data, but {error}; build objects in `run`") from None
        invocation = {"setup": rule["setup"], "run": rule["run"], "kwargs": inputs}
        invocation |= {"seed": seed, "gradients": self._gradients}
        wanted = self._reference.observe(invocation)
        if "error" in wanted or "unused" in wanted:
            raise Unusable(f"on the reference, {wanted.get('error', UNUSED)}")
        if "raised" in wanted:
            if not wanted["on_purpose"]:
                self._skip(failure_in(wanted))
            return problem_with({"raises": wanted["raised"][0]}, self._observe(invocation), matcher)
        if self._gradients and not wanted["value"]:
            return None
        self.had_values |= wanted["value"] not in (None, {})
        sizes = _magnitudes(inputs)
        # Beside arrays, a plain float is a setting: `base=10000.0` must not loosen the comparison.
        data_sizes = _magnitudes([part for part in parts(inputs) if kind_of(part) == "array"]) or sizes
        matcher.scale = max([1.0, *filter(math.isfinite, data_sizes)])
        error_before = matcher.largest_error
        found = problem_with({}, self._observe(invocation), matcher, wanted["value"])
        if found and any(map(math.isnan, _magnitudes(wanted["value"]))) and not any(map(math.isnan, sizes)):
            # A naive reference gives inf / inf where careful code gives the answer.
            matcher.largest_error = error_before
            self._skip("it gave NaN")
        return found

    def _skip(self, cause: str) -> None:
        self.skipped.append(cause)
        hypothesis.reject()


def _magnitudes(data: Any) -> list[float]:
    """Of each float in `data`, and of each array's largest item."""
    found = []
    for part in parts(data):
        if kind_of(part) == "array":
            items = as_numpy(part)[0]
            found += [float(abs(items).max(initial=0))] if items.dtype.kind in "fc" else []
        elif type(part) is float or kind_of(part) == "float":
            found.append(abs(part if type(part) is float else float(part["value"])))
    return found
