"""Sets one value in JSON with comments and trailing commas, and leaves the other characters alone."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_KEY = re.compile(rf"\s*+,?\s*+({_STRING})\s*:\s*")


def loads(text: str) -> Any:
    """The value; an empty file holds an empty object. Raises `ValueError`."""
    plain = _as_json(text)
    return json.loads(plain) if plain.strip() else {}


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """`text` with `value` at `path`, where each step is an object or is missing."""
    if not _as_json(text).strip():
        text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
    plain = _as_json(text)
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    indent = indented[1] if indented else "  "
    start, end = plain.index("{"), len(plain.rstrip())
    for depth, name in enumerate(path, start=1):
        members = _members(plain, start)
        if name not in members:
            for outer in reversed(path[depth:]):
                value = {outer: value}
            member = f"\n{indent * depth}{json.dumps(name)}: {_written(value, indent, depth)}"
            # Going first needs no comma after the present members, where a comment may stand.
            after = "," if members else f"\n{indent * (depth - 1)}"
            return text[: start + 1] + member + after + text[start + 1 :]
        start, end = members[name]
    return text[:start] + _written(value, indent, len(path)) + text[end:]


def _as_json(text: str) -> str:
    """Blanks comments and trailing commas, so that offsets and line numbers stay."""

    def blanked(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return _TRAILING_COMMA.sub(blanked, _COMMENT.sub(blanked, text))


def _members(plain: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value lies in the object that opens at `start`."""
    members, position = {}, start + 1
    while key := _KEY.match(plain, position):
        position = json.JSONDecoder().raw_decode(plain, key.end())[1]
        members[json.loads(key[1])] = (key.end(), position)
    return members


def _written(value: Any, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)
