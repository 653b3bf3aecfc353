"""Base classes for an op's parameters and output."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict

from g6.core.kernel import codes
from g6.core.kernel.cards import WarningCard


def _without_null_byte(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("A path can't hold a null byte")
    return path


PathParam = Annotated[Path, Strict(False), AfterValidator(_without_null_byte)]
"""A path. The op gets it with links resolved; an MCP client's must lie under a root."""


class BadCombination(ValueError):
    """For a model validator that fails on which fields are given, whatever their values.

    A plan's check can then refuse the call while some of those values are still to come."""

    def __init__(self, message: str) -> None:
        super().__init__(message)


class Params(BaseModel):
    """An op's parameters. Types are strict (`"2"` is not `2`) and unknown names are refused."""

    # Building a model on first use keeps listing fast, however many ops are installed.
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


class Output(BaseModel):
    """An op's output, or a part of one. Its fields become the reply's."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )

    def card(self) -> WarningCard:
        """The reply's code and message. Override it to say what was and wasn't checked."""
        return WarningCard(codes.DRAFT, codes.DRAFT.meaning)


class DryRun(Output):
    """What an op with a `dry_run` parameter returns instead of acting."""

    dry_run: Literal[True] = True
    would: str = Field(description="What a real run would do.")

    def card(self) -> WarningCard:
        return WarningCard(codes.DRY_RUN, codes.DRY_RUN.meaning, "Pass `dry_run=false` to do it.")
