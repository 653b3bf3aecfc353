"""A Hypothesis backend that aims at boundaries: the code's constants, ties between inputs, and extremes.

It only answers the draws that strategies make, so every input is still one that its strategy allows.
"""

import ast
import math
import operator
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hypothesis.errors import BackendCannotProceed
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

_EXTREME_INTEGERS = [
    0,
    1,
    -1,
    2,
    *(sign * 2**bits for bits in (7, 8, 16, 31, 32, 53, 63, 64) for sign in (1, -1)),
]
_EXTREME_FLOATS = [
    0.0,
    1.0,
    0.5,
    1e-8,
    1e-300,
    5e-324,
    1e3,
    1e16,
    1e300,
    sys.float_info.max,
    math.inf,
    math.nan,
]
_LONGEST = 300
_TRIES = 20
_COMPARED_WEIGHT = 4
_FOLDED: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}


class Constants(NamedTuple):
    numbers: Sequence[float]
    texts: Sequence[str]


def constants_in(sources: Iterable[str]) -> Constants:
    """Those that the code compares with, or divides by with `%`, are listed several times."""
    numbers, texts = [], []
    for node in (node for source in sources for node in ast.walk(ast.parse(source.encode()))):
        if isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Mod):
            numbers += [each for each in map(_number, ast.walk(node)) if each is not None] * _COMPARED_WEIGHT
        elif (number := _number(node)) is not None:
            numbers.append(number)
        elif (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str | bytes)
            and 0 < len(node.value) <= 16
        ):
            texts.append(node.value if isinstance(node.value, str) else node.value.decode("latin-1"))
    return Constants(numbers or [0], texts or [" "])


def _number(node: ast.AST) -> Any:
    """The value of a number such as `2**16 - 1`, or None."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return node.value if abs(node.value) < 1e308 and not isinstance(node.value, bool) else None
    if isinstance(node, ast.BinOp) and type(node.op) in _FOLDED:
        left, right = _number(node.left), _number(node.right)
        with suppress(TypeError, ValueError, ArithmeticError):
            if type(node.op) not in (ast.Pow, ast.LShift) or abs(right) <= 1024:
                return _number(ast.Constant(_FOLDED[type(node.op)](left, right)))
    return None


def aim_at_edges(constants: Constants, seed: int) -> str:
    """Registers the backend, and gives its name for `hypothesis.settings`."""
    Edges.constants, Edges.rng = constants, random.Random(seed)
    AVAILABLE_PROVIDERS["edges"] = f"{__name__}.Edges"
    return "edges"


class Edges(PrimitiveProvider):
    """Each input gets its own mix, since a boundary may show only when the other values are ordinary."""

    lifetime = "test_case"
    constants: Constants
    rng: random.Random

    def __init__(self, conjecturedata: Any, /) -> None:
        super().__init__(conjecturedata)
        choice = self.rng.choice
        self._edge_rate = choice([0, 0, 0.1, 0.3, 0.8])
        self._tie_rate = choice([0, 0, 0.15, 0.4, 0.9])
        self._grid = choice([None, None, 1, 0.5, 0.25])
        self._spread = choice([1, 3, 3, 10, 100])
        self._items_owed = self._length(0, _LONGEST) if self.rng.random() < 0.25 else None
        self._integers: list[int] = []
        self._floats: list[float] = []

    def draw_boolean(self, p: float = 0.5) -> bool:
        # A collection grows while draws that favour True give it, so this aims its length.
        if self._items_owed is not None and 0.5 < p < 1:
            self._items_owed = self._items_owed - 1 if self._items_owed else None
            return self._items_owed is not None
        return self.rng.random() < p

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        low = -math.inf if min_value is None else min_value
        high = math.inf if max_value is None else max_value
        bounds = [bound for bound in (min_value, max_value) if bound is not None]
        candidates = self._integer_candidates(bounds) if high - low > 3 else iter(())
        drawn = next((each for each in candidates if low <= each <= high), None)
        if drawn is None and len(bounds) == 2:
            drawn = self.rng.randint(*bounds)
        elif drawn is None:
            step = self.rng.randint(-self._spread, self._spread)
            drawn = step if not bounds else bounds[0] + abs(step) * (1 if max_value is None else -1)
        self._integers.append(drawn)
        return drawn

    def _integer_candidates(self, bounds: list[int]) -> Iterator[int]:
        rng = self.rng
        if self._integers and rng.random() < self._tie_rate:
            yield rng.choice(self._integers) + rng.choice([0, 0, 0, 1, -1])
        if rng.random() < self._edge_rate:
            for _ in range(_TRIES):
                pool = rng.choice(
                    [self.constants.numbers, self.constants.numbers, bounds or [0], _EXTREME_INTEGERS]
                )
                yield int(rng.choice(pool)) * rng.choice([1, 1, 1, 1, -1, 2]) + rng.choice([0, 0, 1, -1])

    def draw_float(
        self,
        *,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float,
    ) -> float:
        for number in self._float_candidates(min_value, max_value):
            in_range = _signed(min_value) <= _signed(number) <= _signed(max_value)
            if (
                allow_nan
                if math.isnan(number)
                else in_range and not 0 < abs(number) < smallest_nonzero_magnitude
            ):
                self._floats.append(number)
                return number
        raise BackendCannotProceed("discard_test_case")

    def _float_candidates(self, low: float, high: float) -> Iterator[float]:
        rng = self.rng
        if self._floats and rng.random() < self._tie_rate:
            first, second = rng.choice(self._floats), rng.choice(self._floats)
            yield rng.choice([first, first, first, first, -first, first + second, first - second])
        if rng.random() < self._edge_rate:
            for _ in range(_TRIES):
                pool = rng.choice(
                    [self.constants.numbers, self.constants.numbers, [low, high], _EXTREME_FLOATS]
                )
                edge = float(rng.choice(pool)) * rng.choice([1, 1, -1])
                yield rng.choice([edge, edge, edge, edge * 0.999, edge * 1.001, edge / 2])
        centre = min(max(0.0, low), high)
        for _ in range(_TRIES):
            number = rng.uniform(max(low, centre - self._spread), min(high, centre + self._spread))
            yield round(number / self._grid, 0) * self._grid if self._grid else number
        yield from (number, low, high)

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = _LONGEST) -> str:
        if not len(intervals):
            return ""
        pieces = [
            chr(intervals[self.rng.randrange(min(len(intervals), reach))]) for reach in (128, 128, 128, 2**21)
        ]
        return self._spelled(pieces, lambda point: point in intervals, min_size, max_size)

    def draw_bytes(self, min_size: int = 0, max_size: int = _LONGEST) -> bytes:
        pieces = ["\0", "\xff", *self.rng.randbytes(self._spread).decode("latin-1")]
        return self._spelled(pieces, lambda point: point < 256, min_size, max_size).encode("latin-1")

    def _spelled(self, pieces: list[str], allows: Callable[[int], bool], shortest: int, longest: int) -> str:
        rng = self.rng
        for _ in range(round(self._edge_rate * 10)):
            point = int(rng.choice(self.constants.numbers)) + rng.choice([0, 0, 1, -1])
            piece = chr(point) if 0 <= point <= sys.maxunicode and rng.random() < 0.5 else None
            piece = piece or rng.choice(self.constants.texts)
            if all(allows(ord(letter)) for letter in piece):
                pieces.append(piece)
        length = self._length(shortest, longest)
        return "".join(rng.choices(pieces, k=length))[:length]

    def _length(self, shortest: int, longest: int) -> int:
        longest = max(shortest, min(longest, _LONGEST))
        aimed = (each for each in self._aimed_lengths() if shortest <= each <= longest)
        return next(aimed, self.rng.randint(shortest, min(longest, shortest + 12)))

    def _aimed_lengths(self) -> Iterator[int]:
        for _ in range(_TRIES if self.rng.random() < 0.5 else 0):
            yield int(self.rng.choice([0, *self.constants.numbers])) + self.rng.choice([0, 0, 1, -1])


def _signed(number: float) -> tuple[float, float]:
    """Hypothesis holds -0.0 to be less than 0.0."""
    return number, math.copysign(1, number)
