"""Proves that each `$from` names an earlier step, a part of its output, and a type that fits."""

from dataclasses import dataclass
from typing import Any

from g6.core.suggest import did_you_mean
from g6.navigator.catalog import Target
from g6.navigator.clearance.arguments import Arguments, Slot
from g6.navigator.codes import BAD_REFERENCE, TYPE_MISMATCH, UNPROVED
from g6.navigator.schemas.fit import Fit, fit, stand_in
from g6.navigator.schemas.shapes import (
    Location,
    Schema,
    Shape,
    Shapes,
    describe,
    distinct,
    dotted,
    parameter_at,
)
from g6.navigator.steps.references import BadReference, fill, list_index, parse_reference

_TEXT = {"type": "string"}
_ENVELOPE = {
    "completion_state": _TEXT,
    "warning_card": {
        "type": "object",
        "properties": {"code": _TEXT, "message": _TEXT, "next": _TEXT},
        "required": ["code", "message"],
        "additionalProperties": False,
    },
}

Source = tuple[Target, bool | None]
"""A step's op, and whether it is a dry run; None when a reference decides that."""


@dataclass(frozen=True)
class _Link:
    """The verdict on a reference. With no code, it is proved."""

    code: str | None = None
    reason: str = ""
    sealable: bool = False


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
            schema = target.contract.schema if target and target.contract else True
            wanted, fork = parameter_at(Schema(schema, schema), location)
            self._slots[key] = Slot(dotted(location) or "args", wanted, fork, stand_in(wanted))
        return self._slots[key]

    def _check(self, marker: dict[Any, Any], slot: Slot, arguments: Arguments) -> None:
        try:
            reference = parse_reference(marker, earlier=len(self.sources))
        except BadReference as bad:
            arguments.sealable = False
            arguments.note(BAD_REFERENCE, f"`{slot.name}`: {bad}", slot.name)
            return
        key = (self.sources[reference.step], reference.path, slot)
        link = self._links.get(key) or self._links.setdefault(key, self._link(*key))
        arguments.sealable &= link.sealable
        if link.code:
            arguments.note(link.code, f"`{slot.name}`: {reference} {link.reason}", slot.name)

    def _link(self, source: Source | None, path: tuple[str, ...], slot: Slot) -> _Link:
        if source is None:
            return _Link(UNPROVED, "can't be checked until that step is mended.")
        if source not in self._outputs:
            self._outputs[source] = _output_of(*source)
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
    kinds = {shape.kind for shape in given}
    sealable = not any("const" in shape.keywords and shape.kind in kinds for shape in slot.wanted)
    if not always_there:
        return _Link(UNPROVED, "may be absent.", sealable)
    if fits is Fit.MAYBE or slot.fork is not None:
        return _Link(
            UNPROVED, f"{types}; whether it fits, constraints included, depends on the value.", sealable
        )
    return _Link(sealable=sealable)


def _output_of(target: Target, dry_run: bool | None) -> Shapes | None:
    real = target.contract.output_schema if target.contract else None
    preview = (target.declared and target.declared.output_schema(dry_run=True)) or real
    schemas = [real, preview] if dry_run is None else [preview if dry_run else real]
    if None in schemas:
        return None
    shapes = tuple(shape for schema in schemas for shape in Schema(schema, schema).shapes)
    return tuple(map(_with_envelope, shapes)) if target.declared else shapes


def _with_envelope(shape: Shape) -> Shape:
    added = {"properties": {**shape.properties, **_ENVELOPE}, "required": [*shape.required, *_ENVELOPE]}
    return Shape(shape.kind, {**shape.keywords, **added}, shape.root)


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
        if not found:
            raise BadReference(_no_such_part(shapes, path[:depth], segment))
        shapes = distinct(found)
    return shapes, always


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
