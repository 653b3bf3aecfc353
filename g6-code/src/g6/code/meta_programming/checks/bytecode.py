"""Asks Python's compiler whether a rename kept every variable: none split, none merged.

The compiler resolves names by its own symbol table, so this catches what a fault in our scope
analysis would let through.
"""

import builtins
import inspect
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

from g6.code.meta_programming.checks.instructions import Instruction, Operand, instructions
from g6.code.meta_programming.checks.spelling import Renaming

_MODULE = 0


class _Differs(Exception):
    pass


@dataclass
class _Frame:
    """One version of a code object, with the owners of the variables that it can close over."""

    code: CodeType
    number: int
    outer: dict[str, int]
    class_names: frozenset[str] = frozenset()
    """Of an annotation's code: what the class body around it stores."""

    def owner(self, name: str) -> int:
        return self.outer.get(name, self.number) if name in self.code.co_freevars else self.number

    def inner(self, code: CodeType, number: int) -> "_Frame":
        own = self.code.co_cellvars
        outer = {name: self.number if name in own else self.owner(name) for name in code.co_freevars}
        is_annotation = code.co_name == "__annotate__" and self.number != _MODULE
        return _Frame(code, number, outer, self._stored if is_annotation else frozenset())

    @cached_property
    def _stored(self) -> frozenset[str]:
        return frozenset(name for operation, _, name in instructions(self.code) if operation == "STORE_NAME")


class BytecodeComparison(NamedTuple):
    difference: str | None  # the first that the rename does not explain
    renamed_a_global: bool = False


def compare_bytecode(before: CodeType, after: CodeType, renaming: Renaming) -> BytecodeComparison:
    comparison = _Comparison(renaming)
    try:
        comparison.run(before, after)
    except _Differs as difference:
        return BytecodeComparison(str(difference))
    return BytecodeComparison(
        None, any(owner == _MODULE and was != now for (owner, was), now in comparison.became.items())
    )


class _Comparison:
    def __init__(self, renaming: Renaming) -> None:
        self.renaming = renaming
        self.became: dict[tuple[int, str], str] = {}
        self.came_from: dict[tuple[int, str], str] = {}
        self.pending: list[tuple[_Frame, _Frame]] = []
        self.frames = 0

    def run(self, before: CodeType, after: CodeType) -> None:
        self.pending.append((_Frame(before, _MODULE, {}), _Frame(after, _MODULE, {})))
        while self.pending:
            old, new = self.pending.pop()
            try:
                if _signature(old.code) != _signature(new.code):
                    raise _Differs("its signature or closure changed")
                self.compare_instructions(old, new)
            except _Differs as difference:
                place = f"in `{old.code.co_qualname}` (line {old.code.co_firstlineno})"
                raise _Differs(f"{place}, {difference}") from None

    def compare_instructions(self, old: _Frame, new: _Frame) -> None:
        for was, now in zip(_parameters(old.code), _parameters(new.code), strict=True):
            self.pair(old.number, was, now)
        old_steps, new_steps = _without_self_attributes(old.code), _without_self_attributes(new.code)
        if len(old_steps) != len(new_steps):
            raise _Differs("the number of instructions changed")
        stored: set[str] = set()
        for before, after in zip(old_steps, new_steps, strict=True):
            operation, operand, was = before
            new_operation, _, now = after
            if operation != new_operation or (operand in ("jump", "number") and was != now):
                raise _Differs(f"{operation} {was!r} became {new_operation} {now!r}")
            if operand == "name":
                operand = _meaning_of_name(operation, was, now, stored, in_module=old.number == _MODULE)
            if (
                was != now
                and "FROM_DICT" in operation
                and (was in old.class_names) != (now in new.class_names)
            ):
                raise _Differs(f"the annotation `{was}` became `{now}`, and only one is the class's own")
            if operand == "local":
                if old.owner(was) != new.owner(now):
                    raise _Differs(f"`{was}` became `{now}` of another function")
                self.pair(old.owner(was), was, now)
            elif operand == "global":
                self.pair(_MODULE, was, now)
            elif operand in ("constant", "attribute"):
                self.compare_constants(old, new, was, now)

    def pair(self, owner: int, was: str, now: str) -> None:
        if not self.renaming.explains(was, now):
            raise _Differs(f"`{was}` became `{now}`")
        if self.became.setdefault((owner, was), now) != now:
            raise _Differs(f"the variable `{was}` was split in two")
        if self.came_from.setdefault((owner, now), was) != was:
            raise _Differs(f"two variables were merged into `{now}`")

    def compare_constants(self, old: _Frame, new: _Frame, was: Any, now: Any) -> None:
        if was is now:
            return
        if type(was) is not type(now):
            raise _Differs(f"the constant {was!r} became {now!r}")
        if isinstance(was, CodeType):
            self.frames += 1
            self.pending.append((old.inner(was, self.frames), new.inner(now, self.frames)))
        elif isinstance(was, tuple) and len(was) == len(now):
            for old_item, new_item in zip(was, now, strict=True):
                self.compare_constants(old, new, old_item, new_item)
        elif isinstance(was, frozenset):
            lost, gained = sorted(map(repr, was - now)), sorted(map(repr, now - was))
            self.compare_constants(old, new, tuple(lost), tuple(gained))
        elif isinstance(was, str):
            if not self.renaming.explains(was, now):
                raise _Differs(f"{was[:60]!r} became {now[:60]!r}")
        elif was != now and repr(was) != repr(now):  # NaN is unequal to itself
            raise _Differs(f"the constant {was!r} became {now!r}")


def _meaning_of_name(operation: str, was: str, now: str, stored: set[str], *, in_module: bool) -> Operand:
    """A module or class body reads a name from further out until it has stored its own."""
    if operation == "STORE_NAME" or (operation == "DELETE_NAME" and not in_module):
        stored.add(was)
    if in_module:
        is_builtin = was not in stored and was == now and hasattr(builtins, was)
        return "attribute" if is_builtin else "global"
    return "attribute" if was in stored else "global"


def _signature(code: CodeType) -> tuple[int, ...]:
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, len(code.co_freevars)
    return code.co_flags, *counts


def _parameters(code: CodeType) -> tuple[str, ...]:
    starred = (code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)).bit_count()
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def _without_self_attributes(code: CodeType) -> list[Instruction]:
    """Python 3.13 lists what a class assigns through a variable spelled `self`, in no fixed order."""
    steps = instructions(code)
    if "__static_attributes__" in code.co_names:
        for index, step in enumerate(steps):
            if step == ("STORE_NAME", "name", "__static_attributes__"):
                steps[index - 1] = ("LOAD_CONST", "constant", None)
    return steps
