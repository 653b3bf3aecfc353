"""Turns what comes out of a script into JSON data of a bounded size."""

import math
from typing import Any

from g6.core import Refusal
from g6.navigator.codes import SCRIPT_LIMIT
from g6.navigator.limits import MAX_BYTES, MAX_DEPTH, MAX_VALUES

# Python refuses to write a whole number of more than 4,300 digits.
_MOST_BITS = 14_000


class NotJson(Exception):
    """A value that an op can't be given."""


def as_json(value: object, what: str, *, strict: bool) -> Any:
    """Tuples become lists. What JSON lacks raises `NotJson` if `strict`, or else becomes a list or text.

    Raises `Refusal` past the limits: a list that holds itself twice over is small in Monty, and vast here."""
    values = characters = 0

    def convert(item: object, depth: int) -> Any:
        nonlocal values, characters
        values += 1
        characters += len(item) if isinstance(item, str | bytes) else 0
        too_long = isinstance(item, int) and item.bit_length() > _MOST_BITS
        if depth > MAX_DEPTH or values > MAX_VALUES or characters > MAX_BYTES or too_long:
            limits = f"{MAX_VALUES:,} values, {MAX_BYTES:,} characters and {MAX_DEPTH} levels"
            raise Refusal(SCRIPT_LIMIT, f"{what} is too large: the limits are {limits}.")
        if item is None or isinstance(item, str | int) or (isinstance(item, float) and math.isfinite(item)):
            return item
        if isinstance(item, list | tuple):
            return [convert(member, depth + 1) for member in item]
        if isinstance(item, dict) and (not strict or all(isinstance(key, str) for key in item)):
            entries = {
                str(convert(key, depth + 1)): convert(member, depth + 1) for key, member in item.items()
            }
            # `1` and `"1"` would be one key.
            return entries if len(entries) == len(item) else convert(list(item.items()), depth)
        if strict:
            kind = "a dict whose keys are not text" if isinstance(item, dict) else type(item).__name__
            raise NotJson(f"{what} holds {item if isinstance(item, float) else kind}, which JSON lacks.")
        if isinstance(item, set | frozenset):
            return sorted((convert(member, depth + 1) for member in item), key=_order)
        attributes = getattr(item, "attributes", None)
        return convert(attributes if isinstance(attributes, dict) else str(item), depth + 1)

    return convert(value, 0)


def _order(member: object) -> tuple[float, str]:
    return (member, "") if isinstance(member, int | float) else (math.inf, str(member))
