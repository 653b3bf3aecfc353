"""A list of records in JSON, JSON Lines or YAML."""

import json
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer.extras import require_installed
from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE
from g6.core.files import parse_json

MAX_BYTES = 128_000_000
_MOST_YAML_VALUES = 1_000_000


def json_records(text: str, path: Path, key: str) -> list[Any]:
    """A JSON list, an object with that list under `key`, or JSON Lines."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and _is_json_line(lines[0][1]):
        return [parse_json(line, f"Line {number} of {path}", FILE_UNREADABLE) for number, line in lines]
    return _listed(parse_json(text, str(path), FILE_UNREADABLE), path, key) if lines else []


def yaml_records(text: str, path: Path, key: str) -> list[Any]:
    """YAML 1.2, in which `1e-8` is a number and `no` is text."""
    require_installed("ruamel")
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        documents = [each for each in YAML(typ="safe", pure=True).load_all(text) if each is not None]
    except (YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())[:400]
        raise Refusal(FILE_UNREADABLE, f"{path} is not valid YAML: {cause}") from None
    # A few lines of aliases can stand for billions of values.
    pending: list[Any] = [documents]
    for _ in range(_MOST_YAML_VALUES):
        if not pending:
            return [record for document in documents for record in _listed(document, path, key)]
        value = pending.pop()
        pending += (
            value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        )
    raise Refusal(FILE_UNREADABLE, f"{path} has over {_MOST_YAML_VALUES:,} values.", "Save arrays as `.npz`.")


def _listed(content: Any, path: Path, key: str) -> list[Any]:
    if isinstance(content, dict):
        content = content.get(key, [content])
    if not isinstance(content, list):
        raise Refusal(FILE_UNREADABLE, f"{path} should hold a list of {key}, or one on each line.")
    return content


def _is_json_line(line: str) -> bool:
    """Whether it is a whole object, as the first line of a larger JSON value never is."""
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
