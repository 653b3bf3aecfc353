"""Why a place can't be shown safe."""

from dataclasses import dataclass
from typing import Literal

Choice = Literal["rename", "skip"]
Cause = Literal[
    "unknown_object",  # whose attribute this is, or what is being called, was not inferred
    "by_name",  # the name is read at run time, and this place may spell it or depend on it
    "contract",  # something outside the project's code may know the name: a column, a JSON key
    "unread",  # a file that spells the name could not be searched
]


@dataclass(frozen=True)
class Doubt:
    """Running the project can settle `unknown_object` and `by_name`; only the caller settles the others."""

    reason: str
    cause: Cause = "by_name"
    suggestion: Choice | None = None
    group: str = ""
    """Shared by the doubts that have one answer, such as all uses of one variable."""
