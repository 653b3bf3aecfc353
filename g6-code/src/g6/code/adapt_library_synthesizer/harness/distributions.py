"""Whether samples fit a distribution.

Each test counts how often some events happen, and bounds the chance of so uneven a count by Chernoff's
inequality. The false-alarm rate is split evenly over the events, so it holds for any distribution and any
number of samples.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .matching import canonical
from .values import brief, parts, plain

_QUANTILES = (0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995)
_MOST_COORDINATES = 64
_FEWEST_REPEATS = 10
# Two right implementations may round one outcome differently.
_DIGITS = ".6g"


class _Event(NamedTuple):
    happened: int
    trials: int
    probability: float
    complaint: str


def misfit(distribution: dict[str, Any], samples: list[Any], references: list[Any] | None) -> str | None:
    """Why `samples` are not from the distribution that is stated or, failing that, that `references` have."""
    if len(samples) != distribution["samples"]:
        return f"expected {distribution['samples']:,} samples, got {len(samples):,}"
    samples = plain(samples)
    if references is not None:
        events = list(_against_reference(_rounded(samples), _rounded(plain(references))))
    elif distribution.get("probabilities"):
        events = list(_against_probabilities(_rounded(samples), distribution["probabilities"]))
    elif all(type(sample) in (int, float) for sample in samples):
        events = list(_against_cdf(sorted(samples), distribution["cdf"]))
    else:
        return "a `cdf` is for finite numbers, and not every sample is one"
    if not events:
        return "its samples hold no number and seldom repeat, so they can't be compared"
    worst = max(events, key=_surprise)
    return (
        worst.complaint
        if _surprise(worst) > math.log(2 * len(events) / distribution["false_alarm"])
        else None
    )


def _surprise(event: _Event) -> float:
    """The chance of a count this far to one side is at most `exp(-surprise)`."""
    total = 0.0
    for count, chance in (
        (event.happened, event.probability),
        (event.trials - event.happened, 1 - event.probability),
    ):
        if count:
            total += count * math.log(count / event.trials / chance) if chance > 0 else math.inf
    return total


def _stated(what: str, happened: int, trials: int, probability: float) -> _Event:
    complaint = f"{happened:,} of {trials:,} samples are {what}; expected about {probability * trials:,.0f}"
    return _Event(happened, trials, probability, complaint)


def _against_probabilities(samples: list[Any], outcomes: list[list[Any]]) -> Iterator[_Event]:
    counts = Counter(map(canonical, samples))
    for outcome, probability in outcomes:
        happened = counts.pop(canonical(_rounded(plain(outcome))), 0)
        yield _stated(brief(outcome), happened, len(samples), probability)
    strays = f"none of the stated outcomes, such as {next(iter(counts), '')[:200]}"
    yield _stated(strays, counts.total(), len(samples), 0)


def _against_cdf(ordered: list[float], points: list[list[float]]) -> Iterator[_Event]:
    for limit, probability in points:
        yield _stated(f"at most {limit}", bisect_right(ordered, limit), len(ordered), probability)


def _against_reference(samples: list[Any], references: list[Any]) -> Iterator[_Event]:
    """If both have one distribution, each time that an event happened is as likely to be in either."""

    def shared(what: str, ours: int, theirs: int) -> _Event:
        complaint = f"{ours:,} of {len(samples):,} samples {what}, but {theirs:,} of the reference's"
        return _Event(ours, ours + theirs, 0.5, complaint)

    ours, theirs = (Counter(map(canonical, side)) for side in (samples, references))
    for outcome, total in (ours + theirs).items():
        if total >= _FEWEST_REPEATS:
            yield shared(f"are {outcome[:200]}", ours[outcome], theirs[outcome])
    our_columns, their_columns = _columns(samples), _columns(references)
    for name in our_columns | their_columns:
        first, second = sorted(our_columns.get(name, [])), sorted(their_columns.get(name, []))
        pooled = sorted(first + second)
        for limit in sorted({pooled[int(quantile * len(pooled))] for quantile in _QUANTILES}):
            below = bisect_right(first, limit), bisect_right(second, limit)
            yield shared(f"have {name} at most {limit}", *below)
            yield shared(f"have {name} above {limit}", len(first) - below[0], len(second) - below[1])


def _columns(samples: Sequence[Any]) -> dict[str, list[float]]:
    """The samples' numbers by position. Sums and differences show how the positions depend on each other."""
    columns: dict[str, list[float]] = {}
    for sample in samples:
        numbers = [part for part in parts(sample) if type(part) in (int, float)]
        features = {f"number {index}": number for index, number in enumerate(numbers[:_MOST_COORDINATES])}
        if len(numbers) > 1:
            features["a sum"] = _rounded(sum(numbers))
            features["a difference of the first two numbers"] = _rounded(numbers[0] - numbers[1])
        for name, number in features.items():
            columns.setdefault(name, []).append(number)
    return columns


def _rounded(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _rounded(item) for key, item in data.items()}
    if isinstance(data, list):
        return list(map(_rounded, data))
    return float(format(round(data, 12), _DIGITS)) if type(data) is float else data
