"""JSON Schemas read as sets of values: their alternatives, and what lies at a key or an index.

A keyword that is not understood here only ever widens the set, so "no such value" is always a proof.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from g6.core.planning import resolve

KINDS = ("string", "number", "boolean", "array", "object", "null")

# Set on a shape that was widened, so that nothing is proved to fit it.
WIDENED = "x-widened"
ANNOTATIONS = frozenset(
    {"$comment", "$defs", "$id", "$schema", "default", "definitions", "deprecated", "description"}
    | {"discriminator", "examples", "readOnly", "title", "writeOnly"}
)
_MAX_EXPANSIONS = 12

Keywords = Mapping[str, Any]
Location = tuple[str | int, ...]
"""The keys and indexes that lead to a part of a value."""


@dataclass(frozen=True, eq=False)
class Schema:
    """A schema, with the document that its `$ref`s point into."""

    node: Any
    root: Any

    @cached_property
    def shapes(self) -> tuple["Shape", ...]:
        """The alternatives, each of one JSON type. None at all means that no value fits."""
        branches = _branches(self.node, self.root, _MAX_EXPANSIONS)
        return tuple(shape for keywords in branches for shape in _by_kind(keywords, self.root))

    @property
    def takes_anything(self) -> bool:
        return self.node is True or (isinstance(self.node, Mapping) and self.node.keys() <= ANNOTATIONS)


@dataclass(frozen=True, eq=False)
class Shape:
    """One alternative of a schema: a single JSON type and the keywords that narrow it."""

    kind: str
    keywords: Keywords
    root: Any

    @property
    def properties(self) -> Keywords:
        properties: Keywords = self.keywords.get("properties", {})
        return properties

    @property
    def required(self) -> list[str]:
        return list(self.keywords.get("required", ()))

    @property
    def positions(self) -> list[Any]:
        """The schemas of a tuple's leading items, in either draft's spelling."""
        items = self.keywords.get("items")
        return items if isinstance(items, list) else list(self.keywords.get("prefixItems", ()))

    @property
    def rest(self) -> Schema:
        """The schema of every item or key that is not listed by position or name."""
        if self.kind == "array":
            keyword = "additionalItems" if isinstance(self.keywords.get("items"), list) else "items"
            return Schema(self.keywords.get(keyword, True), self.root)
        if "patternProperties" in self.keywords:
            return Schema({WIDENED: True}, self.root)
        return Schema(self.keywords.get("additionalProperties", True), self.root)

    def child(self, key: str | int) -> Schema:
        if self.kind == "object" and isinstance(key, str):
            return Schema(self.properties[key], self.root) if key in self.properties else self.rest
        if self.kind == "array" and isinstance(key, int) and key < self.keywords.get("maxItems", key + 1):
            return Schema(self.positions[key], self.root) if key < len(self.positions) else self.rest
        return Schema(False, self.root)

    def always_has(self, key: str | int) -> bool:
        return key in self.required if isinstance(key, str) else key < self.keywords.get("minItems", 0)


Shapes = tuple[Shape, ...]


def dotted(location: Iterable[object]) -> str:
    return ".".join(map(str, location))


def parameter_at(parameters: Schema, location: Location) -> tuple[Shapes, Location | None]:
    """What an op takes at `location`, and the first place on the way that has several possible forms."""
    shapes, fork = parameters.shapes, None
    for depth, key in enumerate(location):
        container = "array" if isinstance(key, int) else "object"
        holders = [shape for shape in shapes if shape.kind == container]
        if len(holders) > 1 and fork is None:
            fork = location[:depth]
        shapes = distinct([child for holder in holders for child in holder.child(key).shapes])
    return shapes, fork


def describe(shapes: Shapes, *, nested: bool = False) -> str:
    """The shapes in a few words, such as `array of string or null`."""
    if {shape.kind for shape in shapes} >= set(KINDS):
        return "anything"
    words = []
    for shape in shapes:
        if "const" in shape.keywords and shape.kind not in ("boolean", "null"):
            words.append(repr(shape.keywords["const"]))
        elif shape.kind in ("array", "object") and not (nested or shape.properties or shape.positions):
            inner = describe(shape.rest.shapes, nested=True)
            words.append(shape.kind if inner in ("anything", "nothing") else f"{shape.kind} of {inner}")
        else:
            words.append(shape.kind)
    return " or ".join(dict.fromkeys(words)) or "nothing"


def distinct(shapes: list[Shape]) -> Shapes:
    # Without this, a long path through untyped or recursive data multiplies its alternatives.
    return tuple({(shape.kind, repr(shape.keywords)): shape for shape in shapes}.values())


def _branches(node: Any, root: Any, expansions: int) -> list[Keywords]:
    """`node` with its `$ref`, `allOf`, `anyOf` and `oneOf` multiplied out."""
    if isinstance(node, bool):
        return [{}] if node else []
    if not isinstance(node, Mapping) or not expansions:
        return [{WIDENED: True}]
    own = {key: value for key, value in node.items() if key not in ANNOTATIONS}
    choices = [[part] for part in own.pop("allOf", ())]
    if "$ref" in own:
        pointer = own.pop("$ref")
        # An anchor or another document is not followed, and nothing is ever fetched.
        choices.append([resolve(pointer, root) if pointer.partition("/")[0] == "#" else None])
    if "oneOf" in own:
        own[WIDENED] = True
    choices.extend(own.pop(keyword) for keyword in ("anyOf", "oneOf") if keyword in own)
    branches: list[Keywords] = [own]
    for choice in choices:
        options = [option for part in choice for option in _branches(part, root, expansions - 1)]
        branches = [_both(branch, option) for branch in branches for option in options]
    return branches


def _both(first: Keywords, second: Keywords) -> Keywords:
    if not first or not second:
        return first or second
    merged = {**first, **second, WIDENED: True}
    if "properties" in merged:
        merged["properties"] = {**first.get("properties", {}), **second.get("properties", {})}
    return merged


def _by_kind(keywords: Keywords, root: Any) -> Iterator[Shape]:
    declared = keywords.get("type", KINDS)
    kinds = [declared] if isinstance(declared, str) else declared
    rest = {key: value for key, value in keywords.items() if key not in ("type", "enum")}
    if "const" in keywords or "enum" in keywords:
        for value in [keywords["const"]] if "const" in keywords else keywords["enum"]:
            kind = _kind_of(value)
            if kind in kinds or (kind == "integer" and "number" in kinds):
                yield Shape(kind, {**rest, "const": value}, root)
        return
    for kind in kinds:
        if kind == "boolean":
            yield from (Shape(kind, {**rest, "const": value}, root) for value in (False, True))
        else:
            yield Shape(kind, {**rest, "const": None} if kind == "null" else rest, root)


def _kind_of(value: object) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    kinds = {bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
    return kinds.get(type(value), "null")
