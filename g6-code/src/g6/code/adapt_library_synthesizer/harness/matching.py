"""Comparison of JSON values. Its source is copied into each generated test file."""

import json
from typing import Any


def brief(value: Any, width: int = 200) -> str:
    text = json.dumps(value)
    return text if len(text) <= width else f"{text[:width]}... ({len(text):,} characters)"


def difference(expected: Any, actual: Any, tolerance: dict[str, float] | None, where: str = "") -> str | None:
    """The first place where `actual` is not `expected`, in words. `true` is not `1`; `1.0` is."""
    place = f"at {where}: " if where else ""
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        keys: Any = range(len(expected))
    elif isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        keys = expected
    elif same_scalar(expected, actual, tolerance):
        return None
    else:
        return f"{place}expected {brief(expected)}, got {brief(actual)}{unseen_part(expected, actual)}"
    for key in keys:
        if found := difference(expected[key], actual[key], tolerance, f"{where}[{key!r}]"):
            return found
    return None


def unseen_part(expected: Any, actual: Any) -> str:
    """How two values differ, if `brief` cuts either: what it shows of them may be the same."""
    if all(brief(value) == json.dumps(value) for value in (expected, actual)):
        return ""
    if isinstance(expected, dict) and isinstance(actual, dict):
        missing, extra = sorted(expected.keys() - actual.keys()), sorted(actual.keys() - expected.keys())
        return f"; missing keys {brief(missing, 60)}, extra keys {brief(extra, 60)}"
    if isinstance(expected, list) and isinstance(actual, list):
        return f"; it has {len(actual):,} items, not {len(expected):,}"
    if isinstance(expected, str) and isinstance(actual, str):
        pairs = enumerate(zip(expected, actual, strict=False))
        start = next((index for index, (a, b) in pairs if a != b), min(len(expected), len(actual)))
        wanted, got = (json.dumps(text[start : start + 20]) for text in (expected, actual))
        return f"; from character {start:,}, expected {wanted}, got {got}"
    return ""


def same_scalar(expected: Any, actual: Any, tolerance: dict[str, float] | None) -> bool:
    if type(expected) not in (int, float) or type(actual) not in (int, float):
        return type(expected) is type(actual) and not isinstance(expected, list | dict) and expected == actual
    if expected == actual or not tolerance:
        return bool(expected == actual)
    # Fractions of the written digits: 1.1 is within 0.1 of 1, and huge integers don't overflow.
    from fractions import Fraction

    wanted, got, relative, absolute = (
        Fraction(repr(number)) for number in (expected, actual, tolerance["rel"], tolerance["abs"])
    )
    return abs(got - wanted) <= max(relative * abs(wanted), absolute)
