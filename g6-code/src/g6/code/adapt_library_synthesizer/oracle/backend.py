"""What a backend is: a builder and a checker for one kind of module."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.findings import CheckResult
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Call, Refusal


@dataclass(frozen=True)
class Artefact:
    """Source files by relative path, and the third-party packages that they may import."""

    files: Mapping[str, str]
    imports: Sequence[str] = ()


@dataclass(frozen=True)
class BuildJob:
    """What a builder gets. Held-back examples are not in it."""

    spec: Spec
    examples: Sequence[Example]
    imports: Sequence[str]
    ask: Callable[[str], str]
    """Takes the language's rules; gives the model's source code. G6 adds the spec, the examples and,
    in a repair round, what failed."""


class Backend(ABC):
    """Register an instance through the `g6_backends` hook, or the block's `backends` argument.

    G6 refuses a request that needs a check or an example form which the backend does not declare.
    """

    kind: str
    summary: str
    source_files: Sequence[str]
    """The names that a module's main file may have."""
    checks: Sequence[str] = ("examples",)
    """Its checks, in order. Each must pass, but those in `Oracle.optional_checks` run only on request."""
    example_forms: Collection[str] = ()
    """What it takes beyond one call on JSON values: any of `run`, `tagged_values` and `distribution`."""

    def require(self, imports: Sequence[str]) -> None:
        """Refuse, before any work or spending, if a program or one of `imports` is not available."""
        if imports:
            raise Refusal(codes.UNSUPPORTED, f"The `{self.kind}` backend takes no `imports`.")

    def require_usable(self, oracle: Oracle) -> None:  # noqa: B027
        """Refuse, without running anything, if the code in an example or a property is malformed."""

    def sources(self, read: Callable[[str], str | None], imports: Sequence[str]) -> dict[str, str]:
        """The files that make up a module: the only ones that reach `check`. `read` gives a file's text by
        its relative path, or None."""
        return {name: text for name in self.source_files if (text := read(name)) is not None}

    def consult_reference(self, oracle: Oracle, imports: Sequence[str], call: Call) -> Oracle:
        """The oracle with its reference's answers, for a backend with the `reference` check."""
        return oracle

    def interface(self, oracle: Oracle) -> str:
        """The signatures that the reference offers, without their bodies, to show to a model."""
        return ""

    @abstractmethod
    def build(self, job: BuildJob) -> Artefact: ...

    @abstractmethod
    def check(self, artefact: Artefact, oracle: Oracle, call: Call) -> Iterable[CheckResult]:
        """Yield a result for each check. G6 stops reading at the first that failed."""

    def package(self, artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> Mapping[str, str]:
        """Files to ship beside the artefact's, such as tests and a manifest. No model writes these."""
        return {}
