"""The ops' parameters."""

from typing import Self

from pydantic import Field, JsonValue, model_validator

from g6.code.adapt_library_synthesizer.harness.scenarios import needs_reference
from g6.code.adapt_library_synthesizer.oracle.examples import Example, Growth, Identifier, Property, Tolerance
from g6.code.adapt_library_synthesizer.oracle.spec import Spec
from g6.core import BadCombination, Params, PathParam

DEFAULT_KIND = "python_module"


class CapabilitiesParams(Params):
    kind: str | None = Field(None, description="Describe only this backend.")


class SensitiveParams(Params):
    dry_run: bool = Field(True, description="Only check the request and say what would happen.")


class FetchParams(SensitiveParams):
    url: str = Field(max_length=2000, description="A PDF, HTML or text paper on an allowed host.")


class ReadParams(Params):
    path: PathParam = Field(description="A PDF, HTML, LaTeX, Markdown or text file.")
    page: int = Field(1, ge=1, description="Which page of the text, of about 16,000 characters each.")


class ExtractParams(SensitiveParams):
    paper_text: str = Field(description="The paper, or the part of it that gives the algorithm.")
    name: str | None = Field(
        None, min_length=1, max_length=100, description="Which algorithm to describe; the spec's name."
    )


class OracleParams(SensitiveParams):
    kind: str = Field(DEFAULT_KIND, description="The backend; `backend_capabilities` lists them.")
    examples: list[Example] = Field(
        [], max_length=10_000, description="From the paper or the person, never from a model."
    )
    examples_path: PathParam | None = Field(
        None, description="A file of more examples: JSON, JSON Lines, YAML, CSV, .npz, or doctest text."
    )
    function: Identifier | None = Field(None, description="For the examples in that file that name none.")
    properties: list[Property] = Field([], max_length=50, description="Rules to test on generated inputs.")
    properties_path: PathParam | None = Field(
        None, description="A file of more properties: JSON, YAML, or Hypothesis tests in a .py file."
    )
    reference: dict[str, str] = Field(
        {}, description="The files of a module known to be right, as in `files`."
    )
    reference_path: PathParam | None = Field(None, description="That module's file or folder, instead.")
    paper_text: str | None = Field(None, description="The text that the examples' quotations must be in.")
    paper_path: PathParam | None = Field(None, description="That paper's file, instead.")
    imports: list[Identifier] = Field([], description="Installed third-party packages it may import: numpy.")
    module_names: list[Identifier] = Field(
        [], description="Names that examples import the module by, besides its own and its file's."
    )
    tolerance: Tolerance | None = Field(None, description="For each example and comparison without its own.")
    seed: int = Field(
        0, ge=0, lt=2**32, description="Seeds `random`, NumPy, PyTorch and the generated inputs."
    )
    gradients: bool = Field(False, description="Also compare PyTorch or JAX gradients with the reference's.")
    growth: Growth | None = Field(None, description="Also report how time grows with size.")
    mutate: bool = Field(False, description="Also report the mutants and lines that the checks miss.")
    max_mutants: int = Field(100, ge=1, le=1000, description="The most mutants to try.")
    timeout_seconds: float = Field(
        10,
        gt=0,
        le=600,
        description="Time for all the examples; the properties share twice this much for each of them.",
    )

    def may_have_reference(self) -> bool:
        return bool(self.reference or self.reference_path)

    @model_validator(mode="after")
    def _has_every_answer(self) -> Self:
        for name in ("reference", "paper_text"):
            if getattr(self, name) and getattr(self, path := f"{name.removesuffix('_text')}_path"):
                raise ValueError(f"Give `{name}` or `{path}`, not both")
        if self.examples and self.examples[0].continues:
            raise ValueError("The first example has none before it to continue")
        if self.may_have_reference():
            return self
        for index, example in enumerate(self.examples):
            if needs_reference(example.as_data()):
                raise ValueError(f"Example {index} needs `expected` or `raises`, or a reference to answer it")
        for rule in self.properties:
            if rule.holds is None:
                raise ValueError(f"Property `{rule.name}` needs `holds`, or a reference to compare with")
        if self.gradients:
            raise ValueError("`gradients` needs a reference")
        return self


class CheckParams(OracleParams):
    files: dict[str, str] = Field(
        {}, description="Text by relative path. Only the implementation and what it imports are used."
    )
    code_path: PathParam | None = Field(
        None, description="The module's file or folder, instead. A package brings its own checks."
    )
    name: str | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="The module's name. Examples held back for it are run.",
    )

    def may_have_reference(self) -> bool:
        return super().may_have_reference() or self.code_path is not None

    @model_validator(mode="after")
    def _has_one_module(self) -> Self:
        if self.model_fields_set.isdisjoint(("files", "code_path")):
            raise BadCombination("`files` or `code_path` is required")
        if self.files and self.code_path:
            raise ValueError("Give `files` or `code_path`, not both")
        return self


class PackageParams(CheckParams):
    name: str = Field(min_length=1, max_length=100, description="What the package will be imported as.")
    destination: PathParam = Field(description="A new or empty folder under a root.")
    origin: dict[str, JsonValue] = Field(
        {}, description="Notes on the code's source, kept in the provenance."
    )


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
