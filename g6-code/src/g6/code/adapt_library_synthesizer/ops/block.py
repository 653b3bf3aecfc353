"""The `adapt_library_synthesizer` block and its ops."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g6.code.adapt_library_synthesizer import codes, file_maps
from g6.code.adapt_library_synthesizer.contract.params import (
    BuildParams,
    CapabilitiesParams,
    CheckParams,
    ExtractParams,
    FetchParams,
    PackageParams,
    ReadParams,
    WriteParams,
)
from g6.code.adapt_library_synthesizer.contract.replies import (
    BackendFacts,
    Built,
    Capabilities,
    CheckReport,
    Packaged,
    Paper,
    PaperPage,
    ProposedSpec,
    Written,
)
from g6.code.adapt_library_synthesizer.ops import briefs, cases
from g6.code.adapt_library_synthesizer.ops import preconditions as need
from g6.code.adapt_library_synthesizer.oracle.backend import Backend
from g6.code.adapt_library_synthesizer.papers import limits
from g6.core import Block, BlockInput, Call, DryRun, Refusal, op
from g6.core.plugins import collect
from g6.core.suggest import did_you_mean

if TYPE_CHECKING:
    from g6.core.http import Fetcher
    from g6.core.llm import LLMCaller

_ORACLE_IS_USABLE: list[Callable[..., None]] = [
    need.quotes_are_in_the_paper,
    need.backend_is_ready,
    need.backend_can_check,
]
_MODULE_CAN_BE_CHECKED: list[Callable[..., None]] = [
    need.examples_are_given_or_packaged,
    *_ORACLE_IS_USABLE,
    need.implementation_is_given,
    need.code_can_run,
]


def _remove_files(params: WriteParams, reply: Mapping[str, Any], call: Call) -> None:
    # The reply's path is absolute, so it holds even if the plan is resumed from another folder.
    destination = call.policy.confine(Path(reply["destination"]))
    file_maps.remove(
        file_maps.digests(file_maps.encode(params.files)), destination, reply.get("new_folders", 0)
    )


def _remove_package(params: PackageParams, reply: Mapping[str, Any], call: Call) -> None:
    file_maps.remove(
        reply["files_sha256"], call.policy.confine(Path(reply["destination"])), reply["new_folders"]
    )


class AdaptLibrarySynthesizerInput(BlockInput):
    """`AdaptLibrarySynthesizerInput(op="build", spec=..., examples=...)`."""


class AdaptLibrarySynthesizerBlock(Block):
    """`caller` is the only model it uses. `backends` join the installed ones, replacing any of the same
    kind. `fetcher` replaces the allow-list of scholarly hosts."""

    def __init__(
        self,
        caller: "LLMCaller | None" = None,
        backends: Iterable[Backend] | Mapping[str, Backend] = (),
        fetcher: "Fetcher | None" = None,
    ) -> None:
        super().__init__(
            "adapt_library_synthesizer",
            "Turn a paper's algorithm into a module, checked in a sandbox against your own examples.",
            ops=[
                self.backend_capabilities,
                self.fetch_paper,
                self.read_paper,
                self.extract_spec,
                self.build,
                self.run_checks,
                self.package,
                self.write_files,
            ],
            guide=Path(__file__).parents[1] / "guide.md",
        )
        self._caller = caller
        self._own_backends = (
            backends if isinstance(backends, Mapping) else {each.kind: each for each in backends}
        )
        self._fetcher = fetcher

    @property
    def caller(self) -> "LLMCaller":
        if self._caller is None:
            from g6.core.llm.codes import NOT_CONFIGURED

            raise Refusal(
                NOT_CONFIGURED,
                "This block was given no model caller.",
                "Pass one, such as `caller=g6.core.llm.LiteLLMCaller()`.",
            )
        return self._caller

    @property
    def fetcher(self) -> "Fetcher":
        from g6.core.http import Fetcher

        return self._fetcher or Fetcher(limits.HOSTS, limits.MAX_BYTES)

    @cached_property
    def backends(self) -> Mapping[str, Backend]:
        return {**collect("g6_backends", key=lambda backend: backend.kind), **self._own_backends}

    def backend(self, kind: str) -> Backend:
        if kind not in self.backends:
            raise Refusal(
                codes.UNKNOWN_KIND,
                f"No backend builds `{kind}`.{did_you_mean(kind, self.backends)}",
                f"The kinds are: {', '.join(self.backends)}.",
            )
        return self.backends[kind]

    @op(
        effect="read",
        maturity="stable",
        keywords="which languages kinds backends supported limits allowed hosts",
        example={},
        cases=cases.CAPABILITIES,
    )
    def backend_capabilities(self, params: CapabilitiesParams) -> Capabilities:
        """List the kinds of module that can be built, their checks, and the limits."""
        backends = [self.backend(params.kind)] if params.kind else self.backends.values()
        return Capabilities(
            kinds=[backend.kind for backend in backends],
            backends=[_facts(backend) for backend in backends],
            limits={
                "files": file_maps.MAX_FILES,
                "file_bytes": file_maps.MAX_FILE_BYTES,
                "total_bytes": file_maps.MAX_TOTAL_BYTES,
                "paper_bytes": limits.MAX_BYTES,
                "paper_characters": limits.MAX_CHARACTERS,
                "pdf_pages": limits.MAX_PAGES,
            },
            paper_hosts=sorted(self.fetcher.hosts),
        )

    @op(
        effect="external",
        sensitive=True,
        cost="medium",
        maturity="stable",
        keywords="download read arxiv pdf html rfc doi url article publication equations latex",
        example=cases.FETCH[0].args,
        cases=cases.FETCH,
        brief=briefs.text_last,
        preconditions=[need.url_is_allowed, need.paper_can_be_read],
    )
    def fetch_paper(self, params: FetchParams, call: Call) -> Paper | DryRun:
        """Download a paper from an allowed scholarly host and extract its text, equations included."""
        from g6.code.adapt_library_synthesizer.papers.fetching import fetch

        if params.dry_run:
            return DryRun(would=f"Download {self.fetcher.check(params.url)} and extract its text.")
        return fetch(params.url, self.fetcher, call)

    @op(
        effect="read",
        cost="medium",
        maturity="stable",
        job="read a local paper",
        keywords="open local pdf file text pages equations",
        example=cases.READ[0].args,
        example_files=cases.READ[0].files,
        cases=cases.READ,
        brief=briefs.text_last,
        preconditions=[need.path_is_a_paper],
    )
    def read_paper(self, params: ReadParams, call: Call) -> PaperPage:
        """Read a paper on this machine, a page of text at a time, with its exponents and indexes."""
        from g6.code.adapt_library_synthesizer.papers.reading import read_page

        return read_page(params.path, params.page, call)

    @op(
        effect="external",
        sensitive=True,
        cost="high",
        maturity="stable",
        keywords="summarise describe algorithm method pseudocode steps specification from paper llm",
        example={"paper_text": "The method adds up its input values.", "name": "sum_values"},
        cases=cases.EXTRACT,
        preconditions=[need.paper_fits, need.model_is_set],
    )
    def extract_spec(self, params: ExtractParams, call: Call) -> ProposedSpec | DryRun:
        """Have the model draft a spec of a paper's algorithm, for a person to review."""
        if params.dry_run:
            return DryRun(
                would=f"Send {len(params.paper_text):,} characters to the model and ask for a spec."
            )
        from g6.code.adapt_library_synthesizer.pipeline.consulting import propose_spec

        return propose_spec(self.caller, params.paper_text, params.name, call)

    @op(
        effect="external",
        sensitive=True,
        cost="high",
        maturity="stable",
        keywords="implement generate write code library package algorithm from paper synthesize repair llm",
        example={"spec": cases.SPEC, "examples": cases.EXAMPLES},
        cases=cases.BUILD,
        brief=briefs.evidence_first,
        checks_run=briefs.checks_run,
        preconditions=[
            need.examples_are_given,
            *_ORACLE_IS_USABLE,
            need.spec_is_complete,
            need.some_examples_stay_visible,
            need.model_is_set,
            need.built_code_can_run,
        ],
    )
    def build(self, params: BuildParams, call: Call) -> Built | DryRun:
        """Have the model implement a spec, check it against your examples, and package it with tests."""
        from g6.code.adapt_library_synthesizer.ops.paths import with_files_read

        params = with_files_read(self, self.build, params, call)
        need.some_examples_stay_visible(params.examples, params.hold_back)
        if params.dry_run:
            checked = f"check it against {len(params.examples)} example(s)" if params.check else "not run it"
            return DryRun(
                would=f"Ask the model for a {params.kind} of `{params.spec.name}`, with up to "
                f"{params.repair_rounds} repair round(s), and {checked}."
            )
        from g6.code.adapt_library_synthesizer.pipeline.building import build

        return build(self.backend(params.kind), self.caller, params, call)

    @op(
        effect="local_write",
        sensitive=True,
        cost="medium",
        maturity="stable",
        keywords="verify validate test vectors expected outputs oracle property hypothesis mutation coverage "
        "reference numpy pytorch jax tensor gradient doctest",
        example={"files": cases.FILES, "examples": cases.EXAMPLES},
        cases=cases.CHECK,
        brief=briefs.evidence_first,
        checks_run=briefs.checks_run,
        preconditions=_MODULE_CAN_BE_CHECKED,
    )
    def run_checks(self, params: CheckParams, call: Call) -> CheckReport | DryRun:
        """Run an implementation in the sandbox against your examples, properties and reference."""
        from g6.code.adapt_library_synthesizer.ops.paths import with_module_read
        from g6.code.adapt_library_synthesizer.pipeline.own_code import check_own_code

        params, changes = with_module_read(self, self.run_checks, params, call)
        if params.dry_run:
            return DryRun(would=f"{briefs.what_would_run(params)}.")
        return check_own_code(self.backend(params.kind), params, changes, call)

    @op(
        effect="local_write",
        sensitive=True,
        cost="medium",
        maturity="stable",
        job="check and package a paper's code",
        job_args="code_path, examples_path, name, destination, imports?",
        keywords="installable pip own code without model api key provenance",
        example=cases.PACKAGE[0].args,
        cases=cases.PACKAGE,
        brief=briefs.evidence_first,
        checks_run=briefs.checks_run,
        preconditions=[*_MODULE_CAN_BE_CHECKED, need.destination_is_vacant_under_a_root],
        inverse=_remove_package,
    )
    def package(self, params: PackageParams, call: Call) -> Packaged | DryRun:
        """Check code that you wrote and, if it passes, write it as an installable package with its tests."""
        from g6.code.adapt_library_synthesizer.ops.paths import with_module_read
        from g6.code.adapt_library_synthesizer.pipeline.own_code import package_own_code

        params, _ = with_module_read(self, self.package, params, call)
        if params.dry_run:
            return DryRun(
                would=f"{briefs.what_would_run(params)} and, if it passes, write {params.destination}."
            )
        return package_own_code(self.backend(params.kind), params, call)

    @op(
        effect="local_write",
        sensitive=True,
        maturity="stable",
        keywords="save store generated module package to disk new folder directory",
        example={"files": cases.FILES, "destination": "sum_values"},
        cases=cases.WRITE,
        preconditions=[need.files_are_within_limits, need.destination_is_vacant_under_a_root],
        inverse=_remove_files,
    )
    def write_files(self, params: WriteParams) -> Written | DryRun:
        """Write files into a new or empty folder under a root, all or nothing."""
        encoded = file_maps.encode(params.files)
        size = sum(map(len, encoded.values()))
        if params.dry_run:
            return DryRun(would=f"Write {len(encoded)} file(s), {size:,} bytes, to {params.destination}.")
        new_folders = file_maps.write(encoded, params.destination)
        return Written(
            destination=str(params.destination),
            written=sorted(encoded),
            total_bytes=size,
            new_folders=new_folders,
        )


def _facts(backend: Backend) -> BackendFacts:
    unavailable = None
    try:
        backend.require(())
    except Refusal as refusal:
        unavailable = refusal.message
    return BackendFacts(
        kind=backend.kind,
        summary=backend.summary,
        source_files=list(backend.source_files),
        checks=list(backend.checks),
        example_forms=list(backend.example_forms),
        unavailable=unavailable,
    )
