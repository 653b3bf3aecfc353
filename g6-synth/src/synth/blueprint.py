"""A task as a value: what a generator makes, before it is checked or written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

__all__ = ["Blueprint"]

State = TypeVar("State")
Solution = TypeVar("Solution")


class Discard(Exception):
    """This attempt makes no sound task. Discards are counted by `reason`, so keep `detail` out of it."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason)
        self.reason = reason


@dataclass(frozen=True, kw_only=True)
class Blueprint(Generic[State, Solution]):
    """Each service chooses the types of a state and of a solution, and may add fields in a subclass."""

    state: State
    """What the agent finds."""
    description: str
    """All that the agent is told."""
    verifier: str
    """The text of `verify.py`."""
    solution: Solution
    """What the oracle does to `state`."""
    near_misses: Mapping[str, Solution] = field(default_factory=dict)
    """Plausible wrong solutions by name. Each must be rejected."""
    valid_variants: Mapping[str, Solution] = field(default_factory=dict)
    """Other solutions that the description allows. Each must be accepted."""
    files: Mapping[str, str] = field(default_factory=dict)
    """More files for the task's folder, by name."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """More entries for `synth` in `meta.json`."""
