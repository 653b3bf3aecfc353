"""Whether the values of one schema fit another: always, never, or it depends on the value."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from g6.navigator.schemas.shapes import WIDENED, Schema, Shape, Shapes

_NUMBERS = {"integer", "number"}
# A cap on size this high guards resources and says nothing of the type. The run still enforces it.
_RESOURCE_LIMIT = 1_000_000
_LIMITS = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "object": ("minProperties", "maxProperties"),
    "number": ("minimum", "maximum"),
    "integer": ("minimum", "maximum"),
}
# Keywords whose effect is not worked out: a value is proved to meet one only if it is promised the same.
_MATCHED_AS_WRITTEN = ("format", "multipleOf", "pattern", "uniqueItems")
_NEVER_PROVED = frozenset(
    {WIDENED, "$dynamicRef", "contains", "dependencies", "dependentRequired", "dependentSchemas", "if", "not"}
    | {"patternProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties"}
)


class Fit(IntEnum):
    NEVER = 0
    MAYBE = 1
    ALWAYS = 2


def fit(given: Shapes, wanted: Shapes) -> Fit:
    return _Comparison().of_alternatives(given, wanted)


def size_fits(container: list[Any] | dict[str, Any], wanted: Shapes) -> bool:
    """Whether some wanted shape takes a list or object of this size, whatever it holds."""
    kind = "array" if isinstance(container, list) else "object"
    ranges = [_range(shape) for shape in wanted if shape.kind == kind]
    return any(least <= len(container) <= most for least, most in ranges)


def stand_in(wanted: Shapes, *, nested: bool = False) -> object:
    """A value of the wanted type, to hold a reference's place while the other arguments are validated."""
    if not wanted:
        return None
    shape = wanted[0]
    if "const" in shape.keywords:
        return shape.keywords["const"]
    if shape.kind in _NUMBERS:
        low, high = _range(shape)
        return math.ceil(min(max(low, 1), high))
    if shape.kind == "array":
        return [stand_in(shape.child(0).shapes, nested=True)] if shape.always_has(0) and not nested else []
    return {} if shape.kind == "object" else "x"


class _Comparison:
    """One comparison, which remembers the pairs it has met so that recursive schemas end."""

    def __init__(self) -> None:
        self._met: dict[tuple[str, str], Fit] = {}

    def of_alternatives(self, given: Shapes, wanted: Shapes) -> Fit:
        fits = {max((self._of_shapes(one, other) for other in wanted), default=Fit.NEVER) for one in given}
        if fits <= {Fit.ALWAYS}:
            return Fit.ALWAYS
        return Fit.NEVER if fits == {Fit.NEVER} else Fit.MAYBE

    def _of_schemas(self, given: Schema, wanted: Schema) -> Fit:
        if wanted.takes_anything:
            return Fit.ALWAYS
        pair = (repr(given.node), repr(wanted.node))
        if pair not in self._met:
            self._met[pair] = Fit.MAYBE
            self._met[pair] = self.of_alternatives(given.shapes, wanted.shapes)
        return self._met[pair]

    def _of_shapes(self, given: Shape, wanted: Shape) -> Fit:
        if given.kind != wanted.kind and {given.kind, wanted.kind} != _NUMBERS:
            return Fit.NEVER
        fits = list(_of_constraints(given, wanted))
        if given.kind == "array":
            fits.extend(self._of_items(given, wanted))
        elif given.kind == "object":
            fits.extend(self._of_properties(given, wanted))
        return min(fits, default=Fit.ALWAYS)

    def _of_items(self, given: Shape, wanted: Shape) -> Iterator[Fit]:
        # One index past the listed positions stands for all the rest.
        for index in range(max(len(given.positions), len(wanted.positions)) + 1):
            item = self._of_schemas(given.child(index), wanted.child(index))
            # A list that could only fit by being empty counts as a mismatch.
            needed = index == 0 or given.always_has(index) or wanted.always_has(index)
            yield item if needed else max(item, Fit.MAYBE)

    def _of_properties(self, given: Shape, wanted: Shape) -> Iterator[Fit]:
        names = {*given.properties, *given.required, *wanted.properties, *wanted.required}
        for name in sorted(names):
            value = self._of_schemas(given.child(name), wanted.child(name))
            if given.always_has(name):
                yield value
            elif wanted.always_has(name):
                yield min(value, Fit.MAYBE) if given.child(name).shapes else Fit.NEVER
            else:
                yield max(value, Fit.MAYBE)
        others = self._of_schemas(given.rest, wanted.rest)
        yield max(others, Fit.MAYBE) if names else others


def _of_constraints(given: Shape, wanted: Shape) -> Iterator[Fit]:
    is_constant = "const" in given.keywords
    if "const" in wanted.keywords:
        if not is_constant:
            yield Fit.MAYBE
        elif given.keywords["const"] != wanted.keywords["const"]:
            yield Fit.NEVER
    if (given.kind, wanted.kind) == ("number", "integer"):
        yield Fit.NEVER if is_constant else Fit.MAYBE
    if given.kind in _LIMITS:
        (low, high), (least, most) = _range(given), _range(wanted)
        if high < least or low > most:
            yield Fit.NEVER
        elif low < least or (high > most and (given.kind in _NUMBERS or most < _RESOURCE_LIMIT)):
            yield Fit.MAYBE
    if _NEVER_PROVED & wanted.keywords.keys():
        yield Fit.MAYBE
    for keyword in _MATCHED_AS_WRITTEN:
        asked = wanted.keywords.get(keyword)
        if asked and asked != given.keywords.get(keyword) and (keyword, asked) != ("format", "path"):
            yield Fit.MAYBE


def _range(shape: Shape) -> tuple[float, float]:
    """The least and greatest value of a number, or size of anything else."""
    keywords = shape.keywords
    is_number = shape.kind in _NUMBERS
    if "const" in keywords:
        size = keywords["const"] if is_number else len(keywords["const"])
        return size, size
    lower, upper = _LIMITS[shape.kind]
    if not is_number:
        least = len(set(shape.required)) if shape.kind == "object" else 0
        return max(least, keywords.get(lower, 0)), keywords.get(upper, math.inf)
    low, high = keywords.get(lower, -math.inf), keywords.get(upper, math.inf)
    if "exclusiveMinimum" in keywords:
        low = max(low, math.nextafter(keywords["exclusiveMinimum"], math.inf))
    if "exclusiveMaximum" in keywords:
        high = min(high, math.nextafter(keywords["exclusiveMaximum"], -math.inf))
    return low, high
