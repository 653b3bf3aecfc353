"""The parameters of every op that works on one module, given as text or as a file."""

from typing import Self

from pydantic import Field, model_validator

from g6.core import BadCombination, Params, PathParam


class ModuleParams(Params):
    source: str | None = Field(default=None, description="The module's text. Give this or `path`.")
    path: PathParam | None = Field(default=None, description="The module's file, in place of `source`.")

    @model_validator(mode="after")
    def _has_one_module(self) -> Self:
        if (self.source is None) == (self.path is None):
            raise BadCombination("give exactly one of `source` and `path`")
        return self
