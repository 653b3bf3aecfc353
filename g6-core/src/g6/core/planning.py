"""What a checker of plans needs of the core, beyond what a plugin does."""

from g6.core.faces.brief import paged
from g6.core.faces.wire import sendable
from g6.core.kernel.parameters import ModelParameters
from g6.core.kernel.preconditions import Unmet
from g6.core.kernel.results import CompletionState
from g6.core.kernel.schema_validation import close_key
from g6.core.kernel.schemas import resolve
from g6.core.kernel.trust import Trust

__all__ = [
    "CompletionState",
    "ModelParameters",
    "Trust",
    "Unmet",
    "close_key",
    "paged",
    "resolve",
    "sendable",
]
