"""Reading a plan from JSON or YAML text."""

import re
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from g6.core import Refusal
from g6.core.files import parse_json, read_text
from g6.core.suggest import did_you_mean
from g6.navigator.codes import PLAN_TOO_LARGE, PLAN_UNREADABLE, STEP_MALFORMED
from g6.navigator.limits import MAX_BYTES, MAX_DEPTH, MAX_STEPS, MAX_VALUES

# A step's arguments start below the `steps` key, the list and the step.
_MAX_FILE_DEPTH = MAX_DEPTH + 3
_MAX_FILE_VALUES = MAX_VALUES + 5 * MAX_STEPS
# PyYAML holds a node and two marks, some 700 bytes, for each key and value.
_MAX_YAML_NODES = 500_000
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,[{]', re.DOTALL)
_TAG = "tag:yaml.org,2002:"


class PlanFile(NamedTuple):
    steps: Any
    outputs: Any = None


def read_plan(path: Path) -> PlanFile:
    """The plan in a file (`-` is standard input): a list, or an object with `steps` and perhaps `outputs`."""
    name, text = "The input" if path == Path("-") else str(path), read_source(path)
    is_yaml = name.lower().endswith((".yaml", ".yml"))
    is_json = name.lower().endswith(".json") or (not is_yaml and text.lstrip().startswith(("[", "{")))
    document = _parse_json(text, name) if is_json else _parse_yaml(text, name)
    if isinstance(document, dict) and "steps" in document:
        for key in document.keys() - PlanFile._fields:
            message = f"{name} may hold only `steps` and `outputs`, not `{key}`."
            raise Refusal(STEP_MALFORMED, message + did_you_mean(key, PlanFile._fields))
        return PlanFile(**document)
    return PlanFile([] if document is None else document)


def read_source(path: Path) -> str:
    return _standard_input() if path == Path("-") else read_text(path, MAX_BYTES)


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Refusal(PLAN_TOO_LARGE, f"The input is over the limit of {MAX_BYTES:,} bytes.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(PLAN_UNREADABLE, f"The input is not UTF-8 text: {error.reason}.") from None


def _parse_json(text: str, name: str) -> Any:
    # Three bytes of `[],` become a list of 56, so values are counted before any is built.
    if sum(map(text.count, ",[{")) > _MAX_FILE_VALUES:
        tokens = islice(_JSON_TOKEN.finditer(text), 4 * _MAX_FILE_VALUES + 1)
        marks = Counter(text[token.start()] for token in tokens)
        if max(marks[","], marks["["] + marks["{"], marks['"'] / 2) > _MAX_FILE_VALUES:
            raise Refusal(PLAN_TOO_LARGE, f"{name} holds more than {MAX_VALUES:,} values.", "Split it.")
    return parse_json(text, name, PLAN_UNREADABLE)


def _parse_yaml(text: str, name: str) -> Any:
    try:
        _refuse_too_large(text, name)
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


def _refuse_too_large(text: str, name: str) -> None:
    # libyaml builds its tree by recursion in C, where running out of stack ends the process.
    depth = nodes = 0
    for event in yaml.parse(text, _PlanLoader):
        nodes += isinstance(event, yaml.NodeEvent)
        if nodes > _MAX_YAML_NODES:
            message = f"{name} holds more than {_MAX_YAML_NODES:,} keys and values."
            raise Refusal(PLAN_TOO_LARGE, message, "Split it, or write it as JSON.")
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
