"""Proves that each `$from` names an earlier step, a part of its output, and a type that fits."""

from dataclasses import dataclass
from typing import Any

from g6.core.planning import close_key
from g6.core.suggest import did_you_mean
from g6.navigator.catalog import Target
from g6.navigator.clearance.arguments import Arguments, Slot
from g6.navigator.codes import BAD_REFERENCE, TYPE_MISMATCH, UNPROVED
from g6.navigator.schemas.fit import Fit, fit
from g6.navigator.schemas.replies import reply_shapes
from g6.navigator.schemas.shapes import (
    Location,
    Shape,
    Shapes,
    describe,
    distinct,
    dotted,
)
from g6.navigator.steps.references import BadReference, fill, list_index, parse_reference

Source = tuple[Target, bool | None]
"""A step's op, and whether it is a dry run; None when a reference decides that."""


@dataclass(frozen=True)
class _Link:
    """The verdict on a reference. With no code, it is proved."""

    code: str | None = None
    reason: str = ""
    may_be_null: bool = True


class DataFlow:
    """The references of one plan. Plans repeat themselves, so each kind of link is worked out once."""

    def __init__(self) -> None:
        self.sources: list[Source | None] = []
        """The steps checked so far; None for one whose op is not known."""
        self._slots: dict[tuple[Target | None, Location], Slot] = {}
        self._outputs: dict[Source, Shapes | None] = {}
        self._links: dict[tuple[Source | None, tuple[str, ...], Slot], _Link] = {}

    def follow(self, target: Target | None, arguments: Arguments) -> None:
        """Checks the next step's references, and puts stand-ins in their places."""

        def supply(location: Location, marker: dict[Any, Any]) -> object:
            slot = arguments.slots[location] = self._slot(target, location)
            self._check(marker, slot, arguments)
            return slot.stand_in

        arguments.values = fill(arguments.values, supply)

    def _slot(self, target: Target | None, location: Location) -> Slot:
        key = (target, location)
        if key not in self._slots:
            self._slots[key] = Slot.at(target, location)
        return self._slots[key]

    def _check(self, marker: dict[Any, Any], slot: Slot, arguments: Arguments) -> None:
        try:
            reference = parse_reference(marker, earlier=len(self.sources))
        except BadReference as bad:
            arguments.may_be_null = True
            arguments.note(BAD_REFERENCE, f"`{slot.name}`: {bad}", slot.name)
            return
        key = (self.sources[reference.step], reference.path, slot)
        link = self._links.get(key) or self._links.setdefault(key, self._link(*key))
        arguments.may_be_null |= link.may_be_null
        if link.code:
            arguments.note(link.code, f"`{slot.name}`: {reference} {link.reason}", slot.name)

    def _link(self, source: Source | None, path: tuple[str, ...], slot: Slot) -> _Link:
        if source is None:
            return _Link(UNPROVED, "can't be checked until that step is mended.")
        if source not in self._outputs:
            self._outputs[source] = reply_shapes(*source)
        output = self._outputs[source]
        if output is None:
            return _Link(UNPROVED, f"is not described: `{source[0].name}` declares no output schema.")
        try:
            given, always_there = _output_at(output, path)
        except BadReference as bad:
            advice = " That step is a dry run; give it `dry_run: false`." if source[1] else ""
            return _Link(BAD_REFERENCE, f"does not exist: {bad}{advice}")
        return _compared(given, always_there, slot)


def _compared(given: Shapes, always_there: bool, slot: Slot) -> _Link:
    # Where the op takes nothing at all, its own validation names the fault better.
    fits = fit(given, slot.wanted) if slot.wanted else Fit.ALWAYS
    types = f"is {describe(given)}, and the op takes {describe(slot.wanted)}"
    if fits is Fit.NEVER:
        return _Link(TYPE_MISMATCH, f"{types}, so it can't fit.")
    may_be_null = all(any(shape.kind == "null" for shape in side) for side in (given, slot.wanted))
    if not always_there:
        return _Link(UNPROVED, "may be absent.", may_be_null)
    if fits is Fit.MAYBE or slot.fork is not None:
        return _Link(
            UNPROVED, f"{types}; whether it fits, constraints included, depends on the value.", may_be_null
        )
    return _Link(may_be_null=may_be_null)


def _output_at(output: Shapes, path: tuple[str, ...]) -> tuple[Shapes, bool]:
    """What an output can hold at `path`, and whether it always holds something there."""
    shapes, always = output, True
    for depth, segment in enumerate(path):
        found: list[Shape] = []
        for shape in shapes:
            index = list_index(segment) if shape.kind == "array" else None
            key = segment if index is None else index
            children = shape.child(key).shapes
            always = always and bool(children) and shape.always_has(key)
            found.extend(children)
        if not found or _is_a_slip(segment, shapes):
            raise BadReference(_no_such_part(shapes, path[:depth], segment))
        shapes = distinct(found)
    return shapes, always


def _is_a_slip(key: str, shapes: Shapes) -> bool:
    """An open schema allows any key, but one that is close to a listed key was meant to be that one."""
    names = {name for shape in shapes for name in shape.properties}
    is_described = any(
        shape.kind == "object" and shape.rest.shapes and not shape.rest.takes_anything for shape in shapes
    )
    return key not in names and not is_described and close_key(key, names) is not None


def _no_such_part(shapes: Shapes, reached: tuple[str, ...], segment: str) -> str:
    holder = f"`{dotted(reached)}`" if reached else "the output"
    names = list(
        dict.fromkeys(name for shape in shapes if shape.kind == "object" for name in shape.properties)
    )
    if names:
        return f"{holder} has no `{segment}`; it has {', '.join(names)}.{did_you_mean(segment, names)}"
    if any(shape.kind == "array" for shape in shapes) and list_index(segment) is None:
        return f"{holder} is a list, so an index from 0 must come before `{segment}`."
    return f"{holder} is {describe(shapes)}, which has no `{segment}`."
