"""The parameters of the ops that move, change, delete and inline definitions, and of several edits as one."""

from typing import Annotated, Any, Literal

from pydantic import Field

from g6.code.meta_programming.ops.project_params import (
    DecidingParams,
    KeepingParams,
    ProjectParams,
    RootParams,
    SymbolParams,
    Text,
)
from g6.core import Params

_Names = Annotated[list[Text], Field(max_length=1000)]
_StepOp = Literal[
    "rename_symbol",
    "rename_module",
    "move_symbols",
    "change_signature",
    "delete_symbols",
    "inline",
    "extract_function",
]


class MoveSymbolsParams(KeepingParams, DecidingParams, ProjectParams):
    names: _Names = Field(
        min_length=1, description="Top-level names; `Class.method` to make a method a function; `*` for all."
    )
    to: Text = Field(description="The path of the module that gets them, which may be new.")
    into_class: Text | None = Field(
        None, description="Make them static methods of this class there, which may be new."
    )
    export: bool = Field(
        False, description="List them in the new module's `__all__`, even if the old did not."
    )
    with_helpers: bool = Field(False, description="Also move what they need of their module.")
    local_imports: bool = Field(False, description="Break an import cycle by importing inside functions.")


class NewParameter(Params):
    name: Text
    default: Text | None = Field(None, description="Python source.")
    annotation: Text | None = Field(None, description="Python source.")
    value: Text | dict[str, Text | None] | None = Field(
        None,
        description="The source that existing calls pass, or one for each path pattern, as in "
        '{"tests/*": null, "*": "True"}. The first match of a path or file name counts; null passes nothing.',
    )


class Gather(Params):
    name: Text = Field(description="The new dataclass.")
    parameter: Text = Field("params", description="The parameter that takes it.")
    fields: _Names = Field([], description="The parameters that become its fields. By default, all.")
    to: Text | None = Field(None, description="The path of its module, if not the function's.")


class ChangeSignatureParams(DecidingParams, SymbolParams):
    name: Text = Field(description="A function, `Class.method`, or a class for its constructor.")
    add: list[NewParameter] = Field(
        [], max_length=100, description="New parameters: {name, default?, annotation?, value?}."
    )
    remove: _Names = Field([], description="Parameters that the body does not read.")
    order: _Names = Field([], description="These parameters take one another's places, in this order.")
    keyword_only: _Names = Field([], description="Parameters that go after `*`.")
    imports: _Names = Field(
        [], description="Import statements that the defaults, annotations or values need."
    )
    gather: Gather | None = Field(
        None, description="Gathers parameters into a dataclass: {name, parameter?, fields?, to?}."
    )


class DeleteSymbolsParams(DecidingParams, ProjectParams):
    names: _Names = Field(min_length=1, description="Top-level names, or `Class.member`.")


class InlineParams(DecidingParams, SymbolParams):
    name: Text = Field(
        description="A variable, constant or function, alone or as `function.variable` or `Class.method`."
    )


class UnusedParams(RootParams):
    path: Text | None = Field(None, description="List only what this file or folder defines.")


class StepParams(Params):
    op: _StepOp
    args: dict[str, Any] = Field(description="The op's arguments, without `root`.")


class RefactorParams(DecidingParams, RootParams):
    steps: list[StepParams] = Field(
        min_length=1, max_length=200, description="Each {op, args} sees the files as the last one left them."
    )
