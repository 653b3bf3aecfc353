"""From a paper and the caller's own examples to a checked module."""

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.ops.block import (
    AdaptLibrarySynthesizerBlock,
    AdaptLibrarySynthesizerInput,
)
from g6.code.adapt_library_synthesizer.oracle.backend import Artefact, Backend, BuildJob
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec

__all__ = [
    "AdaptLibrarySynthesizerBlock",
    "AdaptLibrarySynthesizerInput",
    "Artefact",
    "Backend",
    "BuildJob",
    "CheckResult",
    "Example",
    "Oracle",
    "Spec",
    "codes",
]
