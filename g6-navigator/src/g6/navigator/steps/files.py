"""Reading a plan from JSON or YAML text."""

import re
import sys
from pathlib import Path
from typing import Any

import yaml

from g6.core import Refusal
from g6.core.files import parse_json, read_text
from g6.navigator.codes import PLAN_TOO_LARGE, PLAN_UNREADABLE
from g6.navigator.steps.size import MAX_DEPTH

_MAX_BYTES = 50_000_000

# A step's arguments start below the `steps` key, the list and the step.
_MAX_FILE_DEPTH = MAX_DEPTH + 3
_TAG = "tag:yaml.org,2002:"


def read_plan(path: Path) -> Any:
    """The steps in a file (`-` is standard input): a list, or an object whose one key is `steps`."""
    name, text = (
        ("The input", _standard_input()) if path == Path("-") else (str(path), read_text(path, _MAX_BYTES))
    )
    is_yaml = name.lower().endswith((".yaml", ".yml"))
    is_json = name.lower().endswith(".json") or (not is_yaml and text.lstrip().startswith(("[", "{")))
    document = parse_json(text, name, PLAN_UNREADABLE) if is_json else _parse_yaml(text, name)
    if isinstance(document, dict) and document.keys() == {"steps"}:
        return document["steps"]
    return [] if document is None else document


def _standard_input() -> str:
    data = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise Refusal(PLAN_TOO_LARGE, f"The input is over the limit of {_MAX_BYTES:,} bytes.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(PLAN_UNREADABLE, f"The input is not UTF-8 text: {error.reason}.") from None


def _parse_yaml(text: str, name: str) -> Any:
    try:
        _refuse_deep_nesting(text)
        return yaml.load(text, _PlanLoader)
    except RecursionError:
        raise Refusal(PLAN_TOO_LARGE, f"{name} nests more than {MAX_DEPTH} levels deep.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        cause = " ".join(filter(None, [error.context, error.problem]))
        raise Refusal(PLAN_UNREADABLE, f"{name}{line} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets the last three through for a value that doesn't fit its explicit tag.
        raise Refusal(PLAN_UNREADABLE, f"{name} is not valid YAML: {error}.") from None


def _refuse_deep_nesting(text: str) -> None:
    # libyaml builds its tree by recursion in C, where running out of stack ends the process.
    depth = 0
    for event in yaml.parse(text, _PlanLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_FILE_DEPTH:
            raise RecursionError


class _PlanLoader(yaml.CSafeLoader):
    """YAML with JSON's scalars: `no`, `on`, `12:30`, `007` and dates stay the text that was typed."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        written = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in written:
                problem = "a key is given twice, or is not text"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            written.add(key.value)
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"
        super().flatten_mapping(node)
        # Merges of merges would otherwise double the list at each level.
        node.value = list({key.value: (key, value) for key, value in node.value}.values())


_PlanLoader.yaml_implicit_resolvers = {}
_INTEGER = "[-+]?(0|[1-9][0-9]*)"
for _kind, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": _INTEGER,
    "float": rf"({_INTEGER}(\.[0-9]*)?|[-+]?\.[0-9]+)([eE][-+]?[0-9]+)?",
    "merge": "<<",
}.items():
    _PlanLoader.add_implicit_resolver(_TAG + _kind, re.compile(rf"({_pattern})\Z"), None)
