"""The description of an algorithm that a person reviews between the paper and the code."""

import re
import unicodedata

from pydantic import ConfigDict, Field, JsonValue

from g6.core import Params

Details = str | list[JsonValue] | dict[str, JsonValue]


class Spec(Params):
    """An algorithm, in enough detail to implement without the paper."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    name: str = Field(max_length=100, description="What the module will be called.")
    summary: str = Field("", description="What the algorithm computes.")
    inputs: Details = Field(
        [], description="What it takes. Like the fields below: text, a list or an object."
    )
    outputs: Details = Field([], description="What it returns.")
    steps: list[str | dict[str, JsonValue]] = Field([], description="The algorithm, in order; at least one.")
    invariants: Details = Field([], description="What is always true.")
    complexity: Details = Field("", description="Its cost in time and space.")
    hyperparameters: Details = Field({}, description="Its settings, with their defaults.")

    @property
    def slug(self) -> str:
        """The name in lower-case ASCII words joined by `_`, starting with a letter."""
        plain = unicodedata.normalize("NFKD", self.name).encode("ascii", "ignore").decode()
        slug = "_".join(re.findall("[a-z0-9]+", plain.lower()))
        return slug if slug[:1].isalpha() else f"algorithm_{slug}".rstrip("_")

    def problem(self) -> str | None:
        """Why nothing could be built from this spec."""
        if not self.name.strip():
            return "`name` is blank"
        if not any(step.strip() if isinstance(step, str) else step for step in self.steps):
            return "`steps` is empty"
        return None
