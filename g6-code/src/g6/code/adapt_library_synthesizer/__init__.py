"""From a paper and the caller's own examples to a checked module."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from g6.code.adapt_library_synthesizer import codes

if TYPE_CHECKING:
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

_MODULES = (
    "ops.block",
    "oracle.backend",
    "oracle.examples",
    "oracle.findings",
    "oracle.judging",
    "oracle.spec",
)


def __getattr__(name: str) -> Any:
    # Every `g6` command imports this package to reach `g6 paper`, so the rest loads on first use.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (vars(import_module(f"{__name__}.{module}")) for module in _MODULES)
    globals()[name] = next(names[name] for names in modules if name in names)
    return globals()[name]
