"""What must be true before an op starts. Each is cheap, so the plan checker runs them too."""

from pathlib import Path
from typing import TYPE_CHECKING

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Property
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.code.adapt_library_synthesizer.pipeline.configured_caller import ConfiguredCaller
from g6.core import Call, Refusal, precondition
from g6.core.files import require_vacant
from g6.core.sandbox import sandbox_is_available

if TYPE_CHECKING:
    from g6.code.adapt_library_synthesizer.ops.block import AdaptLibrarySynthesizerBlock as Synthesizer


def examples_are_given(examples: list[Example]) -> None:
    if not examples:
        raise Refusal(
            codes.NO_ORACLE,
            "There are no examples, so nothing could tell a right implementation from a wrong one.",
            "Give `examples`, each with `function`, `args` and `expected`, from the paper or worked by hand.",
        )


def quotes_are_in_the_paper(examples: list[Example], paper_text: str | None) -> None:
    if any(example.paper_quote is not None for example in examples):
        from g6.code.adapt_library_synthesizer.papers.quotes import require_quotes

        require_quotes(examples, paper_text)


def backend_is_ready(self: "Synthesizer", kind: str, imports: list[str]) -> None:
    self.backend(kind).require(imports)


def checks_are_supported(self: "Synthesizer", kind: str, properties: list[Property], mutate: bool) -> None:
    for check, asked_for in (("properties", properties), ("strength", mutate)):
        if asked_for and check not in self.backend(kind).checks:
            raise Refusal(codes.UNSUPPORTED, f"The `{kind}` backend has no `{check}` check.")


def properties_can_run(properties: list[Property]) -> None:
    if properties:
        from g6.code.adapt_library_synthesizer.python_module.properties import require_compilable

        require_installed("hypothesis")
        require_compilable(properties)


def code_can_run(dry_run: bool) -> None:
    if not dry_run:
        sandbox_is_available()


def built_code_can_run(dry_run: bool, check: bool) -> None:
    code_can_run(dry_run or not check)


def model_is_set(self: "Synthesizer", dry_run: bool) -> None:
    if not dry_run and isinstance(self.caller, ConfiguredCaller):
        self.caller.check()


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


def url_is_allowed(self: "Synthesizer", url: str) -> None:
    self.fetcher.check(url)


def paper_can_be_read(self: "Synthesizer", url: str, dry_run: bool) -> None:
    if not dry_run:
        from g6.code.adapt_library_synthesizer.papers.fetching import is_certainly_pdf

        require_installed("httpx")
        if is_certainly_pdf(self.fetcher.check(url)):
            require_installed("pypdf")


@precondition(by_keys=["files"])
def files_are_within_limits(files: dict[str, str]) -> None:
    file_maps.encode(files)


@precondition(by_keys=["files"])
def implementation_is_given(self: "Synthesizer", kind: str, files: dict[str, str]) -> None:
    sources = self.backend(kind).source_files
    if not any(name in files for name in sources):
        raise Refusal(codes.BAD_FILES, f"`files` has no {' or '.join(sources)}, which `{kind}` checks.")


@precondition(vacant=["destination"])
def destination_is_vacant_under_a_root(destination: Path, call: Call) -> None:
    call.policy.within_roots(destination)
    require_vacant(destination)
