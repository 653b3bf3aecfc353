"""What a property can use to make its inputs: `st`, `arrays` and `tensors`."""

import math
from typing import Any

from hypothesis import strategies as st

_MOST_ITEMS_DRAWN = 64
_ITEMS_PLANTED = 8


def arrays(shape: Any, dtype: str = "float64", low: Any = -10, high: Any = 10) -> st.SearchStrategy[Any]:
    """NumPy arrays with items from `low` to `high`. With None for both, floats may be infinite or NaN."""
    import numpy

    shape = (shape,) if isinstance(shape, int) else tuple(shape)
    size, kind = math.prod(shape), numpy.dtype(dtype).kind
    item: st.SearchStrategy[Any]
    if kind == "f":
        # Smaller numbers underflow when squared twice, which right code is seldom written to survive.
        tiny = 0 if low is None and high is None else float(numpy.finfo(dtype).tiny) ** 0.25
        has_zero = (low or 0) <= 0 <= (high or 0)
        item = st.floats(low, high).map(lambda number: 0.0 if has_zero and abs(number) < tiny else number)
    elif kind in "iu":
        limits = numpy.iinfo(dtype)
        low = limits.min if low is None else max(low, limits.min)
        item = st.integers(low, limits.max if high is None else min(high, limits.max))
    elif kind == "b":
        item = st.booleans()
    else:
        raise ValueError(f"`arrays` makes floats, integers and booleans, not {dtype}")

    def filled(items: Any) -> Any:
        with numpy.errstate(over="ignore"):
            return numpy.array(items).astype(dtype).reshape(shape)

    def around(seed: int, planted: list[Any]) -> Any:
        """Hypothesis can't draw thousands of items, so the rest come from a seed."""
        rng = numpy.random.default_rng(seed)
        bottom = min(-10, (high or 0) - 10) if low is None else low
        top = max(10, bottom + 10) if high is None else high
        items = filled(rng.random(size) < 0.5 if kind == "b" else rng.uniform(bottom, top, size))
        with numpy.errstate(over="ignore"):
            items.flat[rng.integers(size, size=len(planted))] = planted
        return items

    if size <= _MOST_ITEMS_DRAWN:
        return st.lists(item, min_size=size, max_size=size).map(filled)
    return st.builds(around, st.integers(0, 2**16), st.lists(item, max_size=_ITEMS_PLANTED))


def tensors(shape: Any, dtype: str = "float32", low: Any = -10, high: Any = 10) -> st.SearchStrategy[Any]:
    """As `arrays`, for PyTorch."""
    return arrays(shape, dtype, low, high).map(__import__("torch").from_numpy)


NAMES = {"st": st, "arrays": arrays, "tensors": tensors}
