"""Comparing two encoded values."""

import cmath
import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from .values import as_numpy, brief, decode, encode, kind_of, loosened

# Relative and absolute. A number matches if it is within either bound.
DTYPE_TOLERANCES = {
    "float64": (1e-9, 1e-12),
    "complex128": (1e-9, 1e-12),
    "float32": (1e-5, 1e-5),
    "complex64": (1e-5, 1e-5),
    "float16": (2e-3, 1e-3),
    "bfloat16": (2e-2, 1e-2),
}
_LOOSEST_FOR_A_LIST = DTYPE_TOLERANCES["float32"]

Bounds = tuple[float, float]


@dataclass
class Matcher:
    """`true` is not `1`, but `1.0` is; NaN matches NaN. Between two arrays, shape and dtype count."""

    tolerance: dict[str, float] | None = None
    computed: bool = False
    """Whether a reference gave the expected value, whose plain floats then carry rounding errors too."""
    scale: float = 1.0
    """The size of the inputs, which widens the default absolute bound: rounding errors grow with it."""
    largest_error: float = 0.0
    """The largest absolute difference between finite numbers so far."""

    def difference(self, expected: Any, actual: Any) -> str | None:
        """The first place where `actual` is not `expected`, in words."""
        return self._compare(expected, actual, "", DTYPE_TOLERANCES["float64"] if self.computed else None)

    def _compare(self, expected: Any, actual: Any, where: str, default: Bounds | None) -> str | None:
        expected, actual = loosened(expected), loosened(actual)
        kinds = kind_of(expected), kind_of(actual)
        if kinds == ("array", "array"):
            return self._compare_arrays(expected, actual, where)
        if kinds[1] == "array":
            items, dtype = as_numpy(actual)
            # The code chooses this dtype, and must not get more slack by choosing a coarse one.
            default = min(DTYPE_TOLERANCES[dtype], _LOOSEST_FOR_A_LIST) if dtype in DTYPE_TOLERANCES else None
            return self._compare(expected, encode(items.tolist()), where, default)
        if kinds[0] == "array" and (array := as_numpy(expected))[0].ndim == 0:
            return self._compare(encode(array[0].item()), actual, where, DTYPE_TOLERANCES.get(array[1]))
        members = _paired_members(expected, actual)
        if members is not None:
            found = [self._compare(wanted, got, f"{where}[{key!r}]", default) for key, wanted, got in members]
            return next(filter(None, found), None)
        if self._same_scalar(expected, actual, default):
            return None
        return f"{_at(where)}expected {brief(expected)}, got {brief(actual)}{_unseen_part(expected, actual)}"

    def _bounds(self, default: Bounds | None) -> Bounds:
        if self.tolerance:
            return self.tolerance["rel"], self.tolerance["abs"]
        return (default[0], default[1] * self.scale) if default else (0, 0)

    def _same_scalar(self, expected: Any, actual: Any, default: Bounds | None) -> bool:
        if not (_is_number(expected) and _is_number(actual)):
            if kind_of(expected) == kind_of(actual) == "bytes":
                return bool(decode(expected) == decode(actual))
            return (
                type(expected) is type(actual)
                and not isinstance(expected, list | dict)
                and expected == actual
            )
        wanted, got = decode(expected), decode(actual)
        if wanted == got:
            return True
        if not all(type(number) is int or cmath.isfinite(number) for number in (wanted, got)):
            return bool(wanted != wanted and got != got)
        both_whole = type(wanted) is type(got) is int
        relative, absolute = (
            Fraction(repr(bound)) for bound in self._bounds(None if both_whole else default)
        )
        if complex in (type(wanted), type(got)):
            error, size = Fraction(abs(got - wanted)), Fraction(abs(wanted))
        else:
            # Fractions of the written digits: 1.1 is within 0.1 of 1, and huge integers don't overflow.
            error, size = abs(Fraction(repr(got)) - Fraction(repr(wanted))), abs(Fraction(repr(wanted)))
        self.largest_error = max(self.largest_error, float(min(error, Fraction(1e308))))
        return bool(relative or absolute) and error <= max(relative * size, absolute)

    def _compare_arrays(self, expected: Any, actual: Any, where: str) -> str | None:
        import numpy

        if "base64" in expected and expected == actual:
            return None
        (wanted, dtype), (got, other_dtype) = as_numpy(expected), as_numpy(actual)
        if wanted.shape != got.shape:
            return f"{_at(where)}expected an array of shape {wanted.shape}, got {got.shape}"
        if dtype != other_dtype:
            return f"{_at(where)}expected an array of dtype {dtype}, got {other_dtype}"
        relative, absolute = self._bounds(DTYPE_TOLERANCES.get(dtype))
        if dtype in DTYPE_TOLERANCES:
            with numpy.errstate(all="ignore"):
                errors = numpy.abs(numpy.subtract(got, wanted, dtype=numpy.result_type(got, numpy.float64)))
                if (largest := float(errors.max(initial=0))) <= absolute:
                    self.largest_error = max(self.largest_error, largest)
                    return None
                finite = numpy.isfinite(errors)
                self.largest_error = max(self.largest_error, float(errors.max(initial=0, where=finite)))
                near = finite & ((errors <= absolute) | (errors / numpy.abs(wanted) <= relative))
            wrong = ~(near | (got == wanted) | (numpy.isnan(got) & numpy.isnan(wanted)))
        else:
            exact = wanted.astype(object)  # Python's integers neither wrap round nor lose digits.
            errors = numpy.asarray(abs(got.astype(object) - exact))
            self.largest_error = max(self.largest_error, float(errors.max(initial=0)))
            allowed = 0 if dtype == "bool" else numpy.maximum(absolute, relative * abs(exact))
            wrong = numpy.asarray(errors > allowed)
        if not wrong.any():
            return None
        first = tuple(numpy.argwhere(wrong)[0].tolist())
        return (
            f"{_at(where + (str(list(first)) if first else ''))}expected {wanted[first]}, got {got[first]} "
            f"({wrong.sum():,} of {wrong.size:,} {dtype} items differ)"
        )


def _at(where: str) -> str:
    return f"at {where}: " if where else ""


def _is_number(data: Any) -> bool:
    return type(data) in (int, float) or kind_of(data) in ("float", "complex")


def _paired_members(expected: Any, actual: Any) -> list[tuple[Any, Any, Any]] | None:
    """Each key with its two values, if both are collections of one kind with the same keys."""
    kind = kind_of(expected)
    if kind != kind_of(actual) or kind not in (None, "set", "dict"):
        return None
    if kind:
        expected, actual = (sorted(data["value"], key=canonical) for data in (expected, actual))
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return [(index, *pair) for index, pair in enumerate(zip(expected, actual, strict=True))]
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        return [(key, expected[key], actual[key]) for key in expected]
    return None


def canonical(data: Any) -> str:
    """Text that is the same for values that match exactly, such as `(1.0, 2)` and `[1, 2]`."""
    data = loosened(data)
    if kind_of(data) in ("set", "dict"):
        return f"{kind_of(data)}{sorted(map(canonical, data['value']))}"
    if isinstance(data, dict):
        return str(sorted((key, canonical(item)) for key, item in data.items()))
    if isinstance(data, list):
        return f"[{','.join(map(canonical, data))}]"
    return json.dumps(int(data) if type(data) is float and data.is_integer() else data)


def _unseen_part(expected: Any, actual: Any) -> str:
    """How two values differ, if `brief` cuts either: what it shows of them may be the same."""
    if not any(brief(data).endswith(" characters)") for data in (expected, actual)):
        return ""
    if kind_of(expected) or kind_of(actual):
        same_kind = kind_of(expected) == kind_of(actual)
        return _unseen_part(expected["value"], actual["value"]) if same_kind else ""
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
