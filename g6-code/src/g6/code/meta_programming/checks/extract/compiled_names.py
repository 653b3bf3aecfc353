"""Asks the compiler whether every name still means what it did."""

import dis
from collections.abc import Iterable, Iterator
from types import CodeType

from g6.code.meta_programming.checks.extract.inlining import Function, first_line_of


def find_code(module: CodeType, function: Function) -> CodeType | None:
    wanted = function.name, first_line_of(function)
    return next((code for code in _within([module]) if (code.co_name, code.co_firstlineno) == wanted), None)


def name_difference(old_host: CodeType, new_parts: list[CodeType]) -> str | None:
    """`new_parts` are the edited host and the new function."""
    variables = {*old_host.co_varnames, *old_host.co_cellvars, *old_host.co_freevars}
    if escaped := variables & (_globals(new_parts) - _globals([old_host])):
        return f"the variable `{min(escaped)}` became a global"
    if lost := _used_names(old_host) - {name for code in _within(new_parts) for name in code.co_names}:
        return f"the global or attribute `{min(lost)}` is no longer used"
    return None


def _within(codes: Iterable[CodeType]) -> Iterator[CodeType]:
    waiting = list(codes)
    while waiting:
        code = waiting.pop()
        yield code
        waiting += [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _globals(codes: list[CodeType]) -> set[str]:
    steps = (step for code in _within(codes) for step in dis.get_instructions(code))
    return {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def _used_names(code: CodeType) -> set[str]:
    """The globals and attributes of live code. The compiler keeps some dead code, and not always."""
    names = set()
    for step in dis.get_instructions(code):
        if step.opcode in dis.hasname:
            names.add(step.argval)
        elif isinstance(step.argval, CodeType):
            names |= _used_names(step.argval)
    return names
