"""Checks NESTFUL's plans against their own tool specifications, with nothing installed for them.

FOLDER holds the `non-executable-*.json` files of github.com/IBM/NESTFUL (Apache-2.0).
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from g6.core import ParamContract
from g6.navigator import Issue, check_plan

JSON_TYPES = {"string", "number", "integer", "boolean", "array", "object"}
REFERENCE = re.compile(r"\$(?P<label>var\d+)(?:\.(?P<path>[^$]+))?\$")
KINDS = {
    "Required.": "missing argument",
    "Unknown field.": "argument close to a listed one",
    "does not list this key": "unlisted argument (reported, not refused)",
    "may be absent": "output that may be absent (reported, not refused)",
    "should be of type": "wrong type",
    "is not one of": "value not allowed",
    "earlier step": "reference to no earlier step",
}


def field_schema(field: dict[str, Any]) -> dict[str, Any]:
    schema = {key: field[key] for key in ("items", "properties", "enum") if key in field}
    if field.get("type") in JSON_TYPES:
        schema["type"] = field["type"]
    if choices := field.get("allowed_values") or field.get("possible_values"):
        schema["enum"] = choices
    return schema


def object_schema(fields: dict[str, Any], required: list[str]) -> dict[str, Any]:
    properties = {name: field_schema(field) for name, field in fields.items()}
    return {"type": "object", "properties": properties, "required": required}


def contract(tool: dict[str, Any]) -> ParamContract:
    """Open schemas, as real servers give them: nothing forbids a key that is not listed."""
    inputs = tool.get("query_parameters") or tool.get("parameters") or tool.get("arguments") or {}
    outputs = tool["output_parameters"]
    schema = object_schema(inputs, [name for name, field in inputs.items() if field["required"]])
    reply = object_schema(outputs, list(outputs))
    return ParamContract.from_schema("tools", tool["name"], schema, output_schema=reply)


def with_references(value: Any, steps_by_label: dict[str, int], own_step: int) -> Any:
    """Text that only mentions a variable stays text. An unbound label points at its own step."""
    if isinstance(value, list):
        return [with_references(item, steps_by_label, own_step) for item in value]
    if isinstance(value, dict):
        return {key: with_references(item, steps_by_label, own_step) for key, item in value.items()}
    if isinstance(value, str) and (used := REFERENCE.fullmatch(value)):
        return {"$from": steps_by_label.get(used["label"], own_step), "path": used["path"] or ""}
    return value


def as_plan(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    steps_by_label: dict[str, int] = {}
    plan = []
    for number, call in enumerate(call for call in calls if call["name"] != "var_result"):
        args = with_references(call["arguments"], steps_by_label, number)
        plan.append({"component": "tools", "op": call["name"], "args": args})
        steps_by_label[call["label"]] = number
    return plan


def kind_of(issue: Issue) -> str:
    detail = next((kind for words, kind in KINDS.items() if words in issue.message), "")
    return f"{issue.code} {detail}".strip()


def is_unlisted(note: Issue) -> bool:
    return "does not list" in note.message or "may be absent" in note.message


def check_set(folder: Path, name: str, verbose: bool) -> None:
    tools = json.loads((folder / f"non-executable-{name}-spec.json").read_bytes())
    samples = json.loads((folder / f"non-executable-{name}-data.json").read_bytes())
    # A few tools are specified twice, in different ways: a plan is judged by the set that suits it better.
    readings = [[contract(tool) for tool in ordered] for ordered in (tools, tools[::-1])]
    findings: dict[str, list[tuple[int, str]]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for index, sample in enumerate(samples):
        plan = as_plan(sample["output"])
        reports = [check_plan(plan, contracts, lambda component, op: "A2") for contracts in readings]
        report = min(reports, key=lambda report: len(report.issues))
        totals.update(refused=not report.valid, unproved=report.valid and bool(report.unproved))
        for issue in (*report.issues, *(note for note in report.unproved if is_unlisted(note))):
            called = plan[issue.step or 0]
            findings[kind_of(issue)].append((index, f"{called['op']}({called['args']}): {issue.message}"))
    print(f"{name}: {len(samples)} plans, {totals['refused']} refused, {totals['unproved']} partly unproved")
    for kind, found in sorted(findings.items()):
        print(f"  {kind}: {len(found)} in {len(dict(found))} plans")
        for index, text in found if verbose else ():
            print(f"    plan {index}: {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--verbose", action="store_true", help="print every finding")
    options = parser.parse_args()
    for name in ("glaive", "sgd"):
        check_set(options.folder, name, options.verbose)


if __name__ == "__main__":
    main()
