"""A quick yes for arguments that plainly fit a JSON Schema, several times faster than `jsonschema`.

It never says no: whatever it can't vouch for goes to the contract's own validation.
"""

import operator
import re
from typing import Any

from g6.core.kernel.schemas import resolve
from g6.navigator.schemas.shapes import ANNOTATIONS

# `$id` changes what a `$ref` below it points at.
_IGNORED = ANNOTATIONS - {"$id"} | {"format"}
_TYPE_NAMES: dict[type, set[str]] = {
    str: {"string"},
    int: {"integer", "number"},
    float: {"number"},
    bool: {"boolean"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}
_BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
_SIZES = {
    "minLength": operator.ge,
    "maxLength": operator.le,
    "minItems": operator.ge,
    "maxItems": operator.le,
    "minProperties": operator.ge,
    "maxProperties": operator.le,
}


def plainly_fits(value: Any, schema: Any, root: Any) -> bool:
    if type(schema) is not dict:
        return schema is True
    return all(_meets(value, keyword, schema, root) for keyword in schema if keyword not in _IGNORED)


def _meets(value: Any, keyword: str, schema: dict[str, Any], root: Any) -> bool:
    rule, kind = schema[keyword], type(value)
    match keyword:
        case "type":
            return not _TYPE_NAMES.get(kind, set()).isdisjoint([rule] if type(rule) is str else rule)
        case "properties" if kind is dict:
            return all(plainly_fits(item, rule.get(key, True), root) for key, item in value.items())
        case "additionalProperties" if kind is dict:
            named = schema.get("properties", ())
            return all(key in named or plainly_fits(item, rule, root) for key, item in value.items())
        case "required" if kind is dict:
            return all(key in value for key in rule)
        case "items" if kind is list:
            return all(plainly_fits(item, rule, root) for item in value)
        case "anyOf":
            return any(plainly_fits(value, option, root) for option in rule)
        case "enum":
            return kind is str and value in rule
        case "const":
            return kind is str and value == rule
        case "pattern":
            return kind is str and re.search(rule, value) is not None
        case "$ref" if rule.startswith("#/"):
            return plainly_fits(value, resolve(rule, root), root)
        case _ if keyword in _SIZES and kind in (str, list, dict):
            return bool(_SIZES[keyword](len(value), rule))
        case _ if keyword in _BOUNDS and kind in (int, float) and type(rule) is not bool:
            return bool(_BOUNDS[keyword](value, rule))
    return False
