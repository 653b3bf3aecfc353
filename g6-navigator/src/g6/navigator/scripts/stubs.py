"""Python type stubs, made from ops' contracts."""

import keyword
from dataclasses import dataclass, field

from g6.navigator.catalog import Target
from g6.navigator.schemas.replies import ENVELOPE, reply_shapes
from g6.navigator.schemas.shapes import KINDS, Schema, Shape, Shapes

_MAX_DEPTH = 5
_MOST_RECORDS = 200
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}

# `Sequence` would take a `str` for a list of them, and `list` would refuse a `list[int]` for numbers.
_PREAMBLE = """\
from typing import Any, Iterator, Mapping, NotRequired, Protocol, TypedDict, TypeVar
T = TypeVar("T", covariant=True)
class Array(Protocol[T]):
    def __iter__(self) -> Iterator[T]: ...
    def __contains__(self, item: object, /) -> bool: ...
    def count(self, item: Any, /) -> int: ...
"""


@dataclass(frozen=True)
class Record:
    """An object with listed keys, as a `TypedDict`."""

    keys: tuple[str, ...]
    is_closed: bool
    is_preview: bool


@dataclass
class Stub:
    """The text of one module's stub."""

    module: str
    exact: bool = False
    """For people. The check's stub is looser, since the contract judges names, choices and nested keys."""
    records: dict[str, Record] = field(default_factory=dict)
    replies: dict[str, Record] = field(default_factory=dict)
    """By function, where its reply lists keys."""
    _lines: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return ("" if self.exact else _PREAMBLE) + "\n".join(self._lines) + "\n"

    def add(self, function: str, target: Target, dry_run: bool | None) -> None:
        title = _title(function if self.exact else f"{self.module}_{function}")
        required = target.schema.get("required", ())
        named = [name for name in target.parameters if name.isidentifier() and not keyword.iskeyword(name)]
        parameters = []
        for name in named:
            shapes = Schema(target.parameters[name], target.schema).shapes
            kind = self._type(shapes, title + _title(name)) if self.exact else _loose_type(shapes)
            parameters.append(f"{name}: {kind}" + ("" if self.exact and name in required else " = ..."))
        if parameters:
            parameters.insert(0, "*")
        if not self.exact or target.contract is None or len(named) < len(target.parameters):
            parameters.append("**_others: Any")
        reply = reply_shapes(target, dry_run)
        returns = (
            self._type(reply, f"{title}Reply", is_preview=dry_run is True) if reply else "dict[str, Any]"
        )
        if returns in self.records:
            self.replies[function] = self.records[returns]
        self._lines.append(f"def {function}({', '.join(parameters)}) -> {returns}: ...")

    def _type(self, shapes: Shapes, name: str, depth: int = 0, is_preview: bool = False) -> str:
        if depth > _MAX_DEPTH or not shapes or _is_anything(shapes):
            return "Any"
        members = []
        if objects := [shape for shape in shapes if shape.kind == "object"]:
            members.append(self._object(objects, name, depth, is_preview))
        if arrays := [shape for shape in shapes if shape.kind == "array"]:
            items = tuple(item for array in arrays for item in array.rest.shapes)
            is_tuple = any(array.positions for array in arrays)
            members.append(f"list[{'Any' if is_tuple else self._type(items, f'{name}Item', depth + 1)}]")
        scalars = [shape for shape in shapes if shape.kind in _SCALARS]
        choices = [
            shape for shape in scalars if self.exact and shape.kind == "string" and "const" in shape.keywords
        ]
        if choices:
            members.append(f"Literal[{', '.join(repr(shape.keywords['const']) for shape in choices)}]")
        members += [_SCALARS[shape.kind] for shape in scalars if shape not in choices]
        return " | ".join(dict.fromkeys(members)) or "Any"

    def _object(self, forms: list[Shape], name: str, depth: int, is_preview: bool) -> str:
        """Several forms become one, so that a key of any of them can be read."""
        keys = dict.fromkeys(key for form in forms for key in form.properties)
        if self.exact and depth == 0:
            keys = {key: None for key in keys if key not in ENVELOPE}
        if len(self.records) >= _MOST_RECORDS:
            return "dict[str, Any]"
        if not keys or not all(form.properties for form in forms):
            values = () if keys else tuple(value for form in forms for value in form.rest.shapes)
            return f"dict[str, {self._type(values, f'{name}Value', depth + 1)}]"
        while name in self.records:
            name += "_"
        is_closed = not any(form.rest.shapes for form in forms)
        self.records[name] = Record(tuple(key for key in keys if key not in ENVELOPE), is_closed, is_preview)
        entries = []
        for key in keys:
            values = tuple(
                value for form in forms if key in form.properties for value in form.child(key).shapes
            )
            kind = self._type(values, name.removesuffix("Reply") + _title(key), depth + 1)
            always = all(form.always_has(key) for form in forms)
            entries.append(f"{key!r}: {kind if always else f'NotRequired[{kind}]'}")
        self._lines.append(f"{name} = TypedDict({name!r}, {{{', '.join(entries)}}})")
        return name


def _loose_type(shapes: Shapes, *, nested: bool = False) -> str:
    """A type that takes whatever might fit, so that the type checker refuses only what can't."""
    if not shapes or _is_anything(shapes):
        return "Any"
    members = []
    for shape in shapes:
        if shape.kind == "array":
            item = "Any" if nested or shape.positions else _loose_type(shape.rest.shapes, nested=True)
            members.append(f"Array[{item}]")
        else:
            loose = {"object": "Mapping[str, Any]", "integer": "float"}
            members.append(loose.get(shape.kind) or _SCALARS.get(shape.kind, "Any"))
    return " | ".join(dict.fromkeys(members))


def _is_anything(shapes: Shapes) -> bool:
    return {shape.kind for shape in shapes} >= set(KINDS)


def _title(name: str) -> str:
    words = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in name).split()
    return "".join(word[0].upper() + word[1:] for word in words)
