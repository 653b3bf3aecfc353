"""What was asked for, and the extraction that validation agrees to."""

import ast
from dataclasses import dataclass
from typing import Literal

from g6.code.meta_programming.refactor.extract.selection import Selection


@dataclass(frozen=True)
class Request:
    name: str
    allow_await: bool
    allow_return: bool
    as_method: bool
    allow_jumps: bool = False


@dataclass(frozen=True)
class Receiver:
    """The `self` or `cls` that a new method is called on."""

    name: str
    is_class: bool


@dataclass(frozen=True)
class Jumps:
    """The statements that leave the lines, and the host's two new variables for which did and with what."""

    statements: list[ast.Return | ast.Break | ast.Continue]
    carried: list[str]  # Changed before a jump, and needed after it.
    kind: str
    value: str


@dataclass(frozen=True)
class Plan:
    selection: Selection
    name: str
    params: list[str]  # Without the receiver.
    returns: list[str]
    deletes: list[str]  # What the host must unbind after the call.
    receiver: Receiver | None
    is_async: bool
    ending: Literal["goes_on", "returns_value", "returns_nothing"]
    # Outside its class, code must spell out what the compiler did for it there.
    private_names: dict[ast.Name | ast.Attribute, str]
    supers: dict[ast.Call, str]  # With their arguments.
    jumps: Jumps | None = None
    can_finish: bool = True
