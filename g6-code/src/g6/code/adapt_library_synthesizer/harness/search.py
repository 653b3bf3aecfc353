"""Looking for an input that breaks a rule: first as Hypothesis draws them, then aimed at the edges."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import hypothesis
from hypothesis import strategies

from .driver import Driver, compiled, evaluate
from .edges import aim_at_edges, constants_in
from .values import brief, encode, library_of

LONGEST_TEXT = 1000
_MOST_SHRINKING_TRIALS = 1000

Trial = Callable[[dict[str, Any], int], str | None]
"""From the variables and a seed to what is wrong, if anything."""


class Unusable(BaseException):
    """The rule is at fault, not the implementation. Hypothesis lets this through without shrinking."""


class _Falsified(Exception):
    pass


class _Enough(BaseException):
    pass


@dataclass(frozen=True)
class Search:
    driver: Driver
    """Of the module whose names the strategies see."""
    sources: Sequence[str]
    """The code whose constants are edges."""
    shrink: bool = True
    report: Callable[[dict[str, Any]], object] = lambda record: None
    """Told of each input before it is tried, and of each failure, in case the process does not survive."""

    def outcome(
        self, rule: Mapping[str, Any], prepare: Callable[[], tuple[dict[str, Any], Trial]]
    ) -> dict[str, Any]:
        """`{"held": inputs, "edges": inputs}`, `{"falsified": variables, "problem": text, "shrunk": bool}` or
        `{"invalid": text}`. `prepare` gives the scope of the strategies, and the trial."""
        failures: list[dict[str, Any]] = []
        try:
            held = self._inputs_that_held(rule, *prepare(), failures)
        except _Falsified:
            return failures[-1] | {"shrunk": True}
        except _Enough:
            return failures[-1]
        except hypothesis.errors.Unsatisfiable:
            return {"invalid": "no generated input met its strategies' filters and `assume`"}
        except MemoryError:
            raise
        except (Unusable, Exception) as error:
            if failures and isinstance(error, hypothesis.errors.Flaky):
                return failures[-1] | {"problem": f"{failures[-1]['problem']}, though not on every call"}
            if self.driver.place_of(error):
                problem = f"while its inputs were being made, {blame(self.driver, error)}"
                return {"falsified": {}, "problem": problem, "shrunk": False}
            return {"invalid": str(error)[:LONGEST_TEXT] or type(error).__name__}
        return {"held": held["hypothesis"], "edges": held.total() - held["hypothesis"]}

    def _inputs_that_held(
        self, rule: Mapping[str, Any], scope: dict[str, Any], trial: Trial, failures: list[dict[str, Any]]
    ) -> Counter[str]:
        seed = self.driver.settings["seed"]
        inputs = _variables(rule["given"], scope)
        held: Counter[str] = Counter()
        shrinking_trials = 0

        def attempt(backend: str, variables: dict[str, Any]) -> None:
            nonlocal shrinking_trials
            shrinking_trials += bool(failures)
            if shrinking_trials > (_MOST_SHRINKING_TRIALS if self.shrink else 0):
                raise _Enough
            shown = {name: _shown(value) for name, value in variables.items()}
            self.report({"trying": shown})
            # Random code gets other draws for each input, and the same ones when an input is tried again.
            if problem := trial(variables, zlib.crc32(ascii(shown).encode(), seed)):
                failures.append({"falsified": shown, "problem": problem, "shrunk": False})
                self.report({"shrinking": shown, "problem": problem})
                raise _Falsified
            held[backend] += 1

        def explore(backend: str) -> None:
            @hypothesis.seed(seed)
            @hypothesis.settings(
                backend=backend,
                max_examples=rule["max_examples"],
                database=None,
                deadline=None,
                report_multiple_bugs=False,
                phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(inputs)
            def test(variables: dict[str, Any]) -> None:
                attempt(backend, variables)

            test()

        explore("hypothesis")
        # With fewer, Hypothesis has tried every input there is, or `assume` rejects nearly all.
        if held["hypothesis"] >= rule["max_examples"]:
            sources = [*self.sources, rule["setup"], rule["run"], (rule["holds"] or "").strip()]
            try:
                explore(aim_at_edges(constants_in(sources), seed))
            except hypothesis.errors.Unsatisfiable:
                return held
        return held


def blame(driver: Driver, error: BaseException) -> str:
    place = driver.place_of(error)
    raiser = f"{place} of the implementation" if place else "the property's own code"
    return f"{raiser} raised {type(error).__name__}: {str(error)[:LONGEST_TEXT].rstrip('.') or 'no message'}"


def _variables(given: Mapping[str, str], scope: dict[str, Any]) -> strategies.SearchStrategy[dict[str, Any]]:
    """A strategy may use the variables before it: `{"n": "st.integers(1, 8)", "x": "arrays((n, n))"}`."""
    texts = {name: text.strip() for name, text in given.items()}
    independent = {
        name: evaluate(text, scope)
        for index, (name, text) in enumerate(texts.items())
        if compiled(text).names.isdisjoint(list(texts)[:index])
    }

    @strategies.composite
    def variables(draw: strategies.DrawFn) -> dict[str, Any]:
        drawn: dict[str, Any] = {}
        for name, text in texts.items():
            strategy = independent[name] if name in independent else evaluate(text, scope | drawn)
            if not isinstance(strategy, strategies.SearchStrategy):
                raise Unusable(f"`given.{name}` must be a SearchStrategy, not {type(strategy).__name__}")
            drawn[name] = draw(strategy)
        return drawn

    return variables()


def _shown(value: Any) -> str:
    """An array's own text is slow to make, and rounds its items."""
    return brief(encode(value), LONGEST_TEXT) if library_of(value) else ascii(value)[:LONGEST_TEXT]
