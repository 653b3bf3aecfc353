"""The ops' parameters."""

from pydantic import Field, JsonValue

from g6.code.adapt_library_synthesizer.oracle.examples import Example, Identifier, Property
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import Params, PathParam

DEFAULT_KIND = "python_module"


class CapabilitiesParams(Params):
    kind: str | None = Field(None, description="Describe only this backend.")


class SensitiveParams(Params):
    dry_run: bool = Field(True, description="Only check the request and say what would happen.")


class FetchParams(SensitiveParams):
    url: str = Field(max_length=2000, description="A PDF, HTML or text paper on an allowed host.")


class ExtractParams(SensitiveParams):
    paper_text: str = Field(description="The paper, or the part of it that gives the algorithm.")
    name: str | None = Field(
        None, min_length=1, max_length=100, description="Which algorithm to describe; the spec's name."
    )


class OracleParams(SensitiveParams):
    kind: str = Field(DEFAULT_KIND, description="The backend; `backend_capabilities` lists them.")
    examples: list[Example] = Field(
        [], max_length=10_000, description="At least one, from the paper or from you, never from the model."
    )
    properties: list[Property] = Field([], max_length=50, description="Rules to test on generated inputs.")
    paper_text: str | None = Field(None, description="The text that the examples' quotations must be in.")
    imports: list[Identifier] = Field([], description="Installed third-party packages it may import: numpy.")
    mutate: bool = Field(False, description="Also report the mutants and lines that the examples miss.")
    max_mutants: int = Field(100, ge=1, le=1000, description="The most mutants to try.")
    timeout_seconds: float = Field(
        10,
        gt=0,
        le=600,
        description="Time for all the examples; the properties share this much for each of them.",
    )


class CheckParams(OracleParams):
    files: dict[str, str] = Field(description="Text by relative path. Only the implementation is used.")


class BuildParams(OracleParams):
    spec: Spec = Field(description="The reviewed spec.")
    hold_back: int | None = Field(
        None, ge=0, description="How many examples to keep from the model. By default, up to a third."
    )
    repair_rounds: int = Field(0, ge=0, le=10, description="How often the model may mend a visible failure.")
    check: bool = Field(True, description="False returns the model's code without running it.")
    origin: dict[str, JsonValue] = Field(
        {}, description="Notes on the spec's source, kept in the provenance."
    )


class WriteParams(SensitiveParams):
    files: dict[str, str] = Field(description="Text by portable relative path.")
    destination: PathParam = Field(description="A new or empty folder under a root.")
