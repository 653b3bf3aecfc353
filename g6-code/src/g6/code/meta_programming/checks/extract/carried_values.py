"""Follows each value through the original's bytecode, as if the selected lines had their own frame.

It takes every jump but no exception, so it is a second opinion on the ordinary paths only.
"""

import dis
from collections.abc import Collection
from heapq import heappop, heappush
from types import CodeType
from typing import NamedTuple

_NO_NEXT = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


class _Values(NamedTuple):
    """Sets of variables, as bits, by where their latest value may be."""

    outside: int = 0
    inside: int = 0
    lost: int = 0


def lost_value(host: CodeType, lines: range, params: Collection[str], returns: Collection[str]) -> str | None:
    steps = list(dis.get_instructions(host))
    # From Python 3.12 a comprehension borrows its function's slot of the same name.
    borrowed = {step.argval for step in steps if step.opname == "LOAD_FAST_AND_CLEAR"}
    used = {name for step in steps if _line(step) in lines for _, name in _accesses(step, host)}
    names = used - borrowed - set(host.co_freevars)
    bits = {name: 1 << position for position, name in enumerate(names)}
    passed, returned = (sum(bits.get(name, 0) for name in group) for group in (params, returns))
    index_at = {step.offset: index for index, step in enumerate(steps)}

    arguments = host.co_varnames[: host.co_argcount + host.co_kwonlyargcount]
    arriving = [
        _Values(outside=sum(bits.get(name, 0) for name in arguments)),
        *[_Values()] * (len(steps) - 1),
    ]
    waiting, queued = list(range(len(steps))), set(range(len(steps)))
    while waiting:
        index = heappop(waiting)
        queued.remove(index)
        step, values = steps[index], arriving[index]
        line = _line(step)
        if line:
            values = _cross(values, line in lines, passed, returned)
        for verb, name in _accesses(step, host):
            bit = bits.get(name, 0)
            if verb != "LOAD":
                values = _store(values, bit, bit if verb == "STORE" else 0, line in lines)
            elif bit & (values.lost | (values.outside & ~passed if line in lines else 0)):
                return f"line {line} reads a value of `{name}` that would not reach it"
        for target in _next_steps(step, index, index_at):
            merged = _Values(*(old | new for old, new in zip(arriving[target], values, strict=True)))
            if merged != arriving[target] and target not in queued:
                queued.add(target)
                heappush(waiting, target)
            arriving[target] = merged
    return None


def _line(step: dis.Instruction) -> int:
    """0 for an instruction that the compiler made up."""
    return (step.positions and step.positions.lineno) or 0


def _cross(values: _Values, is_inside: bool, passed: int, returned: int) -> _Values:
    if is_inside:
        return values._replace(lost=values.lost | values.outside & returned & ~passed)
    return _Values(values.outside | values.inside & returned, 0, values.lost | values.inside & ~returned)


def _store(values: _Values, cleared: int, stored: int, is_inside: bool) -> _Values:
    outside, inside, lost = (variables & ~cleared for variables in values)
    return _Values(outside, inside | stored, lost) if is_inside else _Values(outside | stored, inside, lost)


def _accesses(step: dis.Instruction, host: CodeType) -> list[tuple[str, str]]:
    if "FAST" not in step.opname and not step.opname.endswith("_DEREF"):
        return []
    # From Python 3.13 one instruction may hold two accesses, and LOAD_FAST also hands over cells.
    verbs = [word for word in step.opname.split("_") if word in ("LOAD", "STORE", "DELETE")]
    names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
    accesses = zip(verbs, names, strict=True)
    return [(verb, name) for verb, name in accesses if "DEREF" in step.opname or name not in host.co_cellvars]


def _next_steps(step: dis.Instruction, index: int, index_at: dict[int, int]) -> list[int]:
    targets = [index_at[step.argval]] if step.opcode in dis.hasjrel else []
    goes_on = not step.opname.startswith(_NO_NEXT) and index + 1 < len(index_at)
    return [*targets, index + 1] if goes_on else targets
