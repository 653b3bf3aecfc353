"""The gradient of a result with respect to each floating-point input, in PyTorch or JAX.

The result is reduced to one number with fixed, uneven weights. A plain sum would hide errors: every
softmax sums to 1.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from .values import library_of

Compute = Callable[[dict[str, Any]], tuple[Any, dict[str, Any]]]
"""From the inputs by name to the result, and the variables that were made on the way."""


def gradients(compute: Compute, inputs: dict[str, Any]) -> dict[str, Any]:
    """By the input's name; empty if nothing can be differentiated."""
    if varied := {name: each for name, each in inputs.items() if _is_float(each, "jax")}:
        return _jax_gradients(lambda chosen: compute(inputs | chosen)[0], varied)
    for each in inputs.values():
        if _is_float(each, "torch"):
            each.requires_grad_()
    result, variables = compute(inputs)
    leaves = {
        name: each
        for name, each in (variables | inputs).items()
        if _is_float(each, "torch") and each.is_leaf and each.requires_grad
    }
    if not (leaves and getattr(total := _weighted(result, "torch"), "requires_grad", False)):
        return {}
    found = sys.modules["torch"].autograd.grad(total, list(leaves.values()), materialize_grads=True)
    return dict(zip(leaves, found, strict=True))


def _jax_gradients(compute: Callable[[dict[str, Any]], Any], varied: dict[str, Any]) -> dict[str, Any]:
    def total_and_outputs(chosen: dict[str, Any]) -> tuple[Any, list[Any]]:
        outputs = list(_outputs(compute(chosen), "jax"))
        return _weighted(outputs, "jax"), outputs

    found, outputs = sys.modules["jax"].grad(total_and_outputs, has_aux=True)(varied)
    return dict(found) if outputs else {}


def _is_float(value: Any, library: str) -> bool:
    return library_of(value) == library and "float" in str(value.dtype)


def _outputs(result: Any, library: str) -> Iterator[Any]:
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result, key=str)]
    if isinstance(result, list | tuple):
        for item in result:
            yield from _outputs(item, library)
    elif _is_float(result, library):
        yield result


def _weighted(result: Any, library: str) -> Any:
    maths = sys.modules["jax.numpy" if library == "jax" else library]
    total, start = 0.0, 0
    for output in _outputs(result, library):
        flat = output.reshape(-1)
        total = total + (flat * maths.cos(maths.arange(start, start + len(flat)) + 0.5)).sum()
        start += len(flat)
    return total
