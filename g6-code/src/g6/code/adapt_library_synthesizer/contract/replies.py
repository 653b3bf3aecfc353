"""The ops' outputs."""

from typing import Literal

from pydantic import Field, JsonValue

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.findings import (
    CheckStatus,
    Counterexample,
    ExampleFailure,
    GrowthReport,
    Score,
    Strength,
)
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Output, WarningCard
from g6.core.sandbox import Isolation


class BackendFacts(Output):
    kind: str
    summary: str
    source_files: list[str]
    checks: list[str]
    example_forms: list[str] = Field(description="What it takes beyond one call on JSON values.")
    unavailable: str | None = Field(description="Why it can't run here, if it can't.")


class Capabilities(Output):
    kinds: list[str]
    backends: list[BackendFacts]
    limits: dict[str, int]
    paper_hosts: list[str] = Field(description="Where `fetch_paper` may go, subdomains included.")


class Paper(Output):
    paper_text: str
    source: str = Field(description="The URL that the text came from, after redirects, or the file.")
    format: Literal["pdf", "html", "text"]
    sha256: str = Field(description="Of the document's bytes.")
    pages: int | None
    truncated: bool
    notes: list[str] = Field(description="What may be missing from the text.")

    def card(self) -> WarningCard:
        return WarningCard(
            codes.PAPER_READ, " ".join([f"Read {len(self.paper_text):,} characters.", *self.notes])
        )


class PaperPage(Paper):
    paper_text: str = Field(
        description="One page of the text. `x^{2}` and `x_{i}` are exponents and indexes."
    )
    pages: int | None = Field(description="How many a PDF has of its own.")
    page: int
    last_page: int

    def card(self) -> WarningCard:
        more = f"Pass `page={self.page + 1}` for more." if self.page < self.last_page else None
        return WarningCard(
            codes.PAPER_READ, " ".join([f"Page {self.page} of {self.last_page}.", *self.notes]), more
        )


class ModelCall(Output):
    caller: str
    model: str
    prompt: str = Field(description="The prompt's name and version.")
    input_sha256: str
    input_tokens: int
    output_tokens: int


class ProposedSpec(Output):
    spec: Spec
    model_calls: list[ModelCall]

    def card(self) -> WarningCard:
        return WarningCard(
            codes.SPEC_PROPOSED, codes.SPEC_PROPOSED.meaning, "Compare it with the paper, then build."
        )


class CheckReport(Output):
    kind: str
    passed: bool
    checks: list[CheckStatus]
    not_run: list[str]
    examples: Score
    failures: list[ExampleFailure] = Field(description="The first 20 examples that failed.")
    counterexamples: list[Counterexample]
    failure_mode: Literal["unfaithful_method_code"] | None = Field(description="Set by a wrong result.")
    largest_error: float | None = Field(description="The largest absolute difference from the reference.")
    growth: GrowthReport | None
    strength: Strength | None
    changed_files: list[str] = Field(description="A package's files that are not as its provenance records.")
    isolation: Isolation | None = Field(description="What confined the code; null if none ran.")

    def card(self) -> WarningCard:
        if not self.passed:
            return WarningCard(codes.UNCHECKED, codes.UNCHECKED.meaning, "Pass its files to `run_checks`.")
        found = " ".join(check.message for check in self.checks if check.status == "passed")
        if any(check.name == "reference" and check.status == "not_run" for check in self.checks):
            found += " The reference was not used: give an example no answer, or add a property with `run`."
        if self.largest_error:
            found += f" The largest error is {self.largest_error:.3g}."
        if self.changed_files:
            found = f"Changed since it was packaged: {', '.join(self.changed_files)}. {found}"
        return WarningCard(codes.CHECKS_PASSED, f"{found} Other inputs were not checked.")


class Built(CheckReport):
    files: dict[str, str] = Field(description="The module, its tests, its manifest and provenance.json.")
    imports: list[str]
    seen: Score = Field(description="The examples that the model could be shown.")
    held_back: Score
    held_back_indexes: list[int]
    repairs: int = Field(description="Repair rounds used.")
    smoke_tests: JsonValue = Field(description="The model's own tests: recorded, never run.")
    model_calls: list[ModelCall]


class Packaged(CheckReport):
    destination: str
    written: list[str]
    files_sha256: dict[str, str]
    new_folders: int = Field(description="How many folders were made, from the destination upwards.")

    def card(self) -> WarningCard:
        message = f"Wrote the package to {self.destination}. {super().card().message}"
        return WarningCard(codes.CHECKS_PASSED, message, "`pip install` takes that folder.")


class Written(Output):
    destination: str
    written: list[str]
    total_bytes: int
    new_folders: int = Field(0, description="How many folders were made, from the destination upwards.")

    def card(self) -> WarningCard:
        return WarningCard(
            codes.WRITTEN, f"Wrote {len(self.written)} file(s) to {self.destination}, as given."
        )
