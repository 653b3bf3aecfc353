"""Validates each step of `refactor` as its own op would."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from g6.code.meta_programming.ops.restructuring_params import StepParams
from g6.core import Op, Refusal, codes


def step_params(ops: Mapping[str, Op], steps: Sequence[StepParams], root: Path) -> list[Any]:
    """Each step's parameters. Their paths stay text, which the project's snapshot confines."""
    parsed = []
    for index, step in enumerate(steps):
        parameters = ops[step.op].parameters
        assert parameters is not None
        try:
            if "root" in step.args or "source" in step.args:
                raise Refusal(codes.INPUT_VALIDATION, "A step takes no `root` or `source`.")
            takes_root = "root" in parameters.schema["properties"]
            parsed.append(parameters.parse(step.args | {"root": root} if takes_root else step.args))
        except Refusal as error:
            raise Refusal(
                error.code, f"{label(index, step)}{error.message}", error.next, error.fields
            ) from None
    return parsed


def label(index: int, step: StepParams) -> str:
    return f"Step {index} ({step.op}): "
