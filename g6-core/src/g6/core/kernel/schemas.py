"""Questions about a JSON Schema, and its canonical form."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

Schema = dict[str, Any]

_WORDING = {
    "title",
    "description",
    "examples",
    "$comment",
    "$schema",
    "$defs",
    "definitions",
    "discriminator",
}
_SCHEMAS_BY_NAME = {"properties", "patternProperties", "dependentSchemas"}
_ALTERNATIVES = ("anyOf", "oneOf", "allOf")
_DATA = {"default", "const", "enum", "required", "type", "dependentRequired"}
_UNORDERED = {*_ALTERNATIVES, "enum", "required", "type"}


def resolve(reference: str, root: Schema) -> Any:
    """The part of `root` that a local `$ref` points to, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    target: Any = root
    for step in reference.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        target = target.get(key) if isinstance(target, dict) else None
    return target


def wants_container(schema: Any, root: Schema, seen: tuple[str, ...] = ()) -> bool:
    """Whether the schema names an object or an array among the types it takes."""
    if not isinstance(schema, dict):
        return False
    if (reference := schema.get("$ref")) and reference not in seen:
        return wants_container(resolve(reference, root), root, (*seen, reference))
    types = schema.get("type", [])
    members = (member for keyword in _ALTERNATIVES for member in schema.get(keyword, []))
    return "object" in types or "array" in types or any(wants_container(m, root, seen) for m in members)


def property_names(schema: Any) -> Iterator[str]:
    """The names of the properties of every object in the schema."""
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from property_names(part)


def canonical(schema: Any, root: Schema, inside: tuple[str, ...] = ()) -> Any:
    """What the schema accepts, without its wording, its order or the names of its definitions."""
    if isinstance(schema, list):
        return [canonical(item, root, inside) for item in schema]
    if not isinstance(schema, dict):
        return schema
    form: Schema = {}
    for keyword, value in schema.items():
        if keyword in _WORDING or (keyword, value) in (("additionalProperties", True), ("required", [])):
            continue
        if keyword == "$ref" and isinstance(value, str):
            form |= _inlined(value, root, inside)
        elif keyword in _SCHEMAS_BY_NAME and isinstance(value, dict):
            form[keyword] = {name: canonical(part, root, inside) for name, part in value.items()}
        elif keyword == "const":
            form["enum"] = [value]
        else:
            form[keyword] = value if keyword in _DATA else canonical(value, root, inside)
    for keyword in _UNORDERED & form.keys():
        if isinstance(form[keyword], list):
            form[keyword] = sorted(form[keyword], key=lambda item: json.dumps(item, sort_keys=True))
    return form


def _inlined(reference: str, root: Schema, inside: tuple[str, ...]) -> Schema:
    if reference in inside:
        return {"$recursive": inside.index(reference)}
    target = resolve(reference, root)
    if not isinstance(target, dict):
        return {"$ref": reference}
    return dict(canonical(target, root, (*inside, reference)))


class FieldRow(NamedTuple):
    name: str
    type: str
    default: str
    meaning: str


def field_rows(schema: Schema) -> list[FieldRow]:
    """An object's fields in words, for a table."""
    rows = []
    for name, declared in schema.get("properties", {}).items():
        part = declared if isinstance(declared, dict) else {}
        default = json.dumps(part["default"]) if "default" in part else ""
        default = "required" if name in schema.get("required", ()) else default
        rows.append(FieldRow(name, _type_in_words(part), default, part.get("description", "")))
    return rows


def _type_in_words(schema: Any) -> str:
    match schema:
        case {"$ref": reference}:
            return str(reference).rpartition("/")[2]
        case {"anyOf": members} | {"oneOf": members}:
            return " or ".join(map(_type_in_words, members))
        case {"enum": values}:
            return " or ".join(map(json.dumps, values))
        case {"const": value}:
            return json.dumps(value)
        case {"type": "array", "items": items}:
            return f"list[{_type_in_words(items)}]"
        case {"format": "path"}:
            return "path"
        case {"type": str(name)}:
            return name
        case {"type": names}:
            return " or ".join(names)
        case _:
            return "any"
