"""Validation against JSON Schemas as other people's servers write them: open, and sometimes invalid."""

import difflib
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from g6.core.kernel.extras import require
from g6.core.kernel.schemas import Schema, resolve

FieldPath = tuple[str | int, ...]

_MOST_PARTS_IGNORED = 100
# `pth` is close to `path` (0.86), and `date` is not close to `data` (0.75).
_CLOSE = 0.8
_LONGEST_KEY = 200
_SEPARATORS = re.compile(r"[\W_]")


class Compiled(NamedTuple):
    validator: Any
    usable: Schema
    """The schema without its invalid parts."""
    ignored: list[str]
    """Where those parts were."""


def compile_schema(schema: Schema) -> Compiled:
    """A validator whose patterns are ECMA-262's, and which downloads nothing.

    One bad keyword must not make a tool uncallable: its own server still judges the arguments."""
    engine = require("jsonschema_rs", package="jsonschema-rs")
    usable = deepcopy(schema)
    ignored: list[str] = []
    while len(ignored) < _MOST_PARTS_IGNORED:
        try:
            return Compiled(
                engine.validator_for(usable, validate_formats=False, offline=True), usable, ignored
            )
        except engine.ValidationError as error:
            place = tuple(error.instance_path) or next(_unresolved(usable, usable), ())
            if not _remove_keyword(usable, place):
                break
            ignored.append("/".join(map(str, place)))
        except ValueError:
            break
    return Compiled(engine.validator_for(True), {}, ["/"])


def unlisted_keys(value: Any, schemas: Iterable[Any], root: Schema) -> Iterator[tuple[FieldPath, str | None]]:
    """Each key in `value` that the schemas allow only by not forbidding it, with any close listed key."""
    forms = [form for schema in schemas for form in _forms(schema, root, ())]
    children: dict[Any, list[Any]] = {}
    if isinstance(value, dict):
        listed = {name for form in forms for name in form.get("properties") or ()}
        rest = [
            form["additionalProperties"] for form in forms if _describes(form.get("additionalProperties"))
        ]
        takes_any_key = rest or any(
            form.get("patternProperties") or form.get("propertyNames") for form in forms
        )
        for key, item in value.items():
            if key not in listed and not takes_any_key and any("properties" in form for form in forms):
                if not any(key in form.get("required", ()) for form in forms):
                    yield (key,), close_key(str(key), listed)
            elif isinstance(item, dict | list):
                children[key] = [
                    form["properties"][key] for form in forms if key in form.get("properties", ())
                ]
                children[key] = children[key] or rest
    elif isinstance(value, list):
        items = [form["items"] for form in forms if "items" in form and "prefixItems" not in form]
        children = {index: items for index, item in enumerate(value) if isinstance(item, dict | list)}
    for key, parts in children.items():
        for path, close in unlisted_keys(value[key], parts, root) if parts else ():
            yield (key, *path), close


def _describes(schema: object) -> bool:
    return isinstance(schema, dict) and bool(schema)


def _forms(schema: Any, root: Schema, seen: tuple[str, ...]) -> Iterator[Schema]:
    """The schema, and every other that may apply to the same value."""
    if not isinstance(schema, dict):
        return
    yield schema
    if (reference := schema.get("$ref")) and reference not in seen:
        yield from _forms(resolve(reference, root), root, (*seen, reference))
    members = [member for keyword in ("anyOf", "oneOf", "allOf") for member in schema.get(keyword, ())]
    for member in (
        *members,
        schema.get("then"),
        schema.get("else"),
        *schema.get("dependentSchemas", {}).values(),
    ):
        yield from _forms(member, root, seen)


def close_key(key: str, listed: Iterable[str]) -> str | None:
    """The listed key that `key` is most likely a slip for. It is stricter than a "did you mean"."""
    by_letters = {_SEPARATORS.sub("", name).casefold(): name for name in sorted(listed)}
    typed = _SEPARATORS.sub("", key[:_LONGEST_KEY]).casefold()
    # Swapping two letters of a short name, as in `haed`, costs it too much of its ratio.
    swaps = (typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1))
    close = difflib.get_close_matches(typed, by_letters, n=1, cutoff=_CLOSE)
    close = close or [swapped for swapped in swaps if swapped in by_letters]
    return by_letters[close[0]] if close else None


def _unresolved(part: Any, root: Schema, place: FieldPath = ()) -> Iterator[FieldPath]:
    """Where a `$ref` points at nothing in the document, or `$schema` may name a dialect that isn't known."""
    if isinstance(part, dict | list):
        for key, item in part.items() if isinstance(part, dict) else enumerate(part):
            if key == "$ref" and isinstance(item, str) and resolve(item, root) is None:
                yield (*place, key)
            yield from _unresolved(item, root, (*place, key))
    if not place and "$schema" in root:
        yield ("$schema",)


def _remove_keyword(schema: Schema, place: FieldPath) -> bool:
    """Removes the last key on the way to `place`."""
    holder: Any = schema
    last = None
    for step in place:
        if isinstance(holder, dict) and str(step) in holder:
            last, holder = (holder, str(step)), holder[str(step)]
        elif isinstance(holder, list) and isinstance(step, int) and step < len(holder):
            holder = holder[step]
        else:
            break
    if last:
        del last[0][last[1]]
    return last is not None
