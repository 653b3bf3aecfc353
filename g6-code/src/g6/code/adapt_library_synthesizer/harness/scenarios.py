"""The call protocol. An example is split into an invocation, which a driver gets, and an answer, which it
never does. The driver's record of what happened is then judged against the answer.

An invocation has `function`, `args` and `kwargs`; or `run`, with `kwargs` as its variables. A record is
`{"value": data}`, `{"raised": [class name, its bases...], "message": text}` or `{"error": text}`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from .distributions import misfit
from .matching import Matcher
from .printed import misprint
from .values import brief

Record = Mapping[str, Any]

UNUSED = "it uses none of the module's names, so any module would pass it"
UNCOMPARABLE = "what it returned can't be compared"
_NO_VALUE = "the run reported no value for it"


def invocation_of(example: Record) -> dict[str, Any]:
    invocation = {
        key: example[key] for key in ("function", "run", "args", "kwargs", "continues") if key in example
    }
    if "prints" in example:
        invocation["echo"] = True
    if "distribution" in example:
        invocation["samples"] = example["distribution"]["samples"]
    return invocation


def needs_reference(example: Record) -> bool:
    stated = {*example, *example.get("distribution", ())}
    return stated.isdisjoint(("expected", "raises", "prints", "probabilities", "cdf"))


def run_by_reference(examples: Sequence[Record]) -> list[int]:
    """The examples that lack an answer, and those that they continue."""
    indexes: list[int] = []
    is_continued = False
    for index, example in reversed(list(enumerate(examples))):
        if is_continued or needs_reference(example):
            indexes.append(index)
            is_continued = example.get("continues", False)
    return indexes[::-1]


def matcher_for(example: Record) -> Matcher:
    return Matcher(example.get("tolerance"), computed=needs_reference(example))


def problem_with(example: Record, record: Record, matcher: Matcher, reference: Any = None) -> str | None:
    """What is wrong with `record`. `reference` is the reference's value, for an example that needs one."""
    try:
        return _problem(example, record, matcher, reference)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        return _NO_VALUE  # The code under test shares a process with the driver, and can write anything.


def failure_in(record: Record) -> str:
    """What happened instead of a value."""
    match record:
        case {"raised": [raised, *_], "message": message}:
            return f"it raised {raised}: {message}"
    return str(record.get("error") or _NO_VALUE)


def _problem(example: Record, record: Record, matcher: Matcher, reference: Any) -> str | None:
    expected = example.get("expected", example.get("prints", reference))
    if "raises" in example and example["raises"] in list(record.get("raised", ())):
        return None
    if "value" not in record and "raised" not in record:
        return failure_in(record)
    if "raised" in record or "raises" in example:
        wanted = f"it to raise {example['raises']}" if "raises" in example else brief(expected)
        if "distribution" in example:
            wanted = "samples"
        instead = f"but {failure_in(record)}" if "raised" in record else f"got {brief(record['value'])}"
        return f"expected {wanted}, {instead}"
    if "prints" in example:
        return misprint(example, record["value"], matcher)
    if "distribution" in example:
        return misfit(example["distribution"], record["value"], reference)
    return matcher.difference(expected, record["value"])
