"""What must be true before an op starts. Each is cheap, so the plan checker runs them too."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.contract.params import OracleParams
from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.oracle.backend import Backend
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Growth, Property
from g6.code.adapt_library_synthesizer.oracle.judging import Oracle
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.pipeline.configured_caller import ConfiguredCaller
from g6.core import Call, Refusal, precondition
from g6.core.files import require_vacant
from g6.core.sandbox import sandbox_is_available

if TYPE_CHECKING:
    from g6.core.http import Fetcher
    from g6.core.llm import LLMCaller

_PAPER_SUFFIXES = (".pdf", ".html", ".htm", ".xhtml", ".tex", ".md", ".rst", ".txt")


class Synthesizer(Protocol):
    """What preconditions and file readers need of the block."""

    @property
    def caller(self) -> "LLMCaller": ...

    @property
    def fetcher(self) -> "Fetcher": ...

    @property
    def backends(self) -> Mapping[str, Backend]: ...

    def backend(self, kind: str) -> Backend: ...


def examples_are_given(
    examples: list[Example],
    examples_path: Path | None,
    reference: dict[str, str],
    reference_path: Path | None,
) -> None:
    if not (examples or examples_path or reference or reference_path):
        raise Refusal(
            codes.NO_ORACLE,
            "There are no examples, so nothing could tell a right implementation from a wrong one.",
            "Give `examples`, each with `function`, `args` and `expected`, from the paper or worked by hand. "
            "With a reference, an example needs no `expected`.",
        )


def examples_are_given_or_packaged(
    examples: list[Example],
    examples_path: Path | None,
    reference: dict[str, str],
    reference_path: Path | None,
    code_path: Path | None,
) -> None:
    examples_are_given(examples, examples_path or code_path, reference, reference_path)


def quotes_are_in_the_paper(examples: list[Example], paper_text: str | None, paper_path: Path | None) -> None:
    if not paper_path and any(example.paper_quote is not None for example in examples):
        from g6.code.adapt_library_synthesizer.papers.quotes import require_quotes

        require_quotes(examples, paper_text)


def backend_is_ready(self: Synthesizer, kind: str, imports: list[str]) -> None:
    self.backend(kind).require(imports)


def backend_can_check(
    self: Synthesizer,
    kind: str,
    examples: list[Example],
    properties: list[Property],
    reference: dict[str, str],
    gradients: bool,
    growth: Growth | None,
    mutate: bool,
) -> None:
    backend = self.backend(kind)
    oracle = Oracle(
        examples, properties, int(mutate), reference=reference, gradients=gradients, growth=growth
    )
    for check, asked_for in oracle.optional_checks().items():
        if asked_for and check not in backend.checks:
            raise Refusal(codes.UNSUPPORTED, f"The `{kind}` backend has no `{check}` check.")
    for form in sorted(oracle.example_forms().difference(backend.example_forms)):
        raise Refusal(codes.UNSUPPORTED, f"The `{kind}` backend takes no examples with `{form}`.")
    if reference:
        files_are_within_limits(reference)
        _require_main_file(backend, reference, "reference")
    backend.require_usable(oracle)


def something_is_compared(params: OracleParams) -> None:
    """A reference alone checks nothing: it needs an example or a property to give it inputs."""
    if not (params.examples or any(rule.holds is None for rule in params.properties)):
        examples_are_given([], None, {}, None)


def require_usable(block: Synthesizer, params: OracleParams) -> None:
    """The preconditions of an oracle, for one whose files have now been read."""
    quotes_are_in_the_paper(params.examples, params.paper_text, None)
    backend_is_ready(block, params.kind, params.imports)
    fields = ("kind", "examples", "properties", "reference", "gradients", "growth", "mutate")
    backend_can_check(block, *(getattr(params, name) for name in fields))


def code_can_run(dry_run: bool) -> None:
    if not dry_run:
        sandbox_is_available()


def built_code_can_run(dry_run: bool, check: bool) -> None:
    code_can_run(dry_run or not check)


def model_is_set(self: Synthesizer, dry_run: bool) -> None:
    try:
        if not dry_run and isinstance(self.caller, ConfiguredCaller):
            self.caller.check()
    except Refusal as refusal:
        route = (
            "Or be the model yourself: `read_paper`, write the code, then `package` (`g6 paper package`), "
            "which needs none."
        )
        raise Refusal(refusal.code, refusal.message, f"{refusal.next or ''} {route}".lstrip()) from None


def spec_is_complete(spec: Spec) -> None:
    if problem := spec.problem():
        raise Refusal(codes.BAD_SPEC, f"The spec's {problem}.")


def some_examples_stay_visible(examples: list[Example], hold_back: int | None) -> None:
    if examples and hold_back:
        from g6.code.adapt_library_synthesizer.pipeline.holdout import held_back_indexes

        held_back_indexes(examples, hold_back)


def paper_fits(paper_text: str) -> None:
    from g6.code.adapt_library_synthesizer.papers.limits import MAX_CHARACTERS

    if len(paper_text) > MAX_CHARACTERS:
        raise Refusal(
            codes.TOO_LARGE,
            f"`paper_text` has {len(paper_text):,} characters; the limit is {MAX_CHARACTERS:,}.",
            "Pass the sections that give the algorithm.",
        )
    if not paper_text.strip():
        raise Refusal(codes.PAPER_UNREADABLE, "`paper_text` is blank.")


def url_is_allowed(self: Synthesizer, url: str) -> None:
    self.fetcher.check(url)


def paper_can_be_read(self: Synthesizer, url: str, dry_run: bool) -> None:
    if not dry_run:
        from g6.code.adapt_library_synthesizer.papers.fetching import is_certainly_pdf

        require_installed("httpx")
        if is_certainly_pdf(self.fetcher.check(url)):
            require_installed("pdfminer")


@precondition(by_keys=["files"])
def files_are_within_limits(files: dict[str, str]) -> None:
    file_maps.encode(files)


@precondition(by_keys=["files"])
def implementation_is_given(
    self: Synthesizer, kind: str, files: dict[str, str], code_path: Path | None
) -> None:
    if not code_path:
        files_are_within_limits(files)
        _require_main_file(self.backend(kind), files, "files")


def _require_main_file(backend: Backend, files: dict[str, str], field: str) -> None:
    if files.keys().isdisjoint(backend.source_files):
        names = " or ".join(backend.source_files)
        raise Refusal(codes.BAD_FILES, f"`{field}` has no {names}, which `{backend.kind}` checks.")


def path_is_a_paper(path: Path, call: Call) -> None:
    """`read_paper` is not sensitive, so it must not become a way to read any file under a root."""
    if not call.policy.trusted and path.suffix.lower() not in _PAPER_SUFFIXES:
        raise Refusal(
            codes.PAPER_UNREADABLE, f"A paper's name must end in one of {', '.join(_PAPER_SUFFIXES)}."
        )


@precondition(vacant=["destination"])
def destination_is_vacant_under_a_root(destination: Path, call: Call) -> None:
    call.policy.within_roots(destination)
    require_vacant(destination)
