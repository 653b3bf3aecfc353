"""What a backend is: a builder and a checker for one kind of module."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.findings import Counterexample, ExampleFailure, Strength
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Call, Refusal
from g6.core.sandbox import Isolation

if TYPE_CHECKING:
    from g6.code.adapt_library_synthesizer.oracle.judging import Oracle


@dataclass(frozen=True)
class Artefact:
    """Source files by relative path, and the third-party packages that they may import."""

    files: Mapping[str, str]
    imports: Sequence[str] = ()


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check, with its evidence."""

    name: str
    passed: bool
    message: str
    code: str = codes.CHECK_FAILED
    """The refusal's code, if the check failed."""
    passed_examples: Sequence[int] = ()
    failures: Sequence[ExampleFailure] = ()
    counterexamples: Sequence[Counterexample] = ()
    strength: Strength | None = None
    isolation: Isolation | None = None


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
    """Register an instance through the `g6_backends` hook, or the block's `backends` argument."""

    kind: str
    summary: str
    source_files: Sequence[str]
    """The only files of a request that reach `check`."""
    checks: Sequence[str] = ("examples",)
    """Its checks, in order. Each must pass, but `properties` and `strength` run only on request."""

    def require(self, imports: Sequence[str]) -> None:
        """Refuse, before any work or spending, if a program or one of `imports` is not available."""
        if imports:
            raise Refusal(codes.UNSUPPORTED, f"The `{self.kind}` backend takes no `imports`.")

    @abstractmethod
    def build(self, job: BuildJob) -> Artefact: ...

    @abstractmethod
    def check(self, artefact: Artefact, oracle: "Oracle", call: Call) -> Iterable[CheckResult]:
        """Yield a result for each check. G6 stops reading at the first that failed."""

    def package(self, artefact: Artefact, spec: Spec, examples: Sequence[Example]) -> Mapping[str, str]:
        """Files to ship beside the artefact's, such as tests and a manifest. No model writes these."""
        return {}
