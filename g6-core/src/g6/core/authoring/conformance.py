"""Conformance checks for a plugin's own tests."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from g6.core.authoring.write_watch import watch_writes
from g6.core.kernel.blocks import Block
from g6.core.kernel.calls import Call
from g6.core.kernel.ops import Case, Op
from g6.core.kernel.parameters import InvalidArguments, SchemaParameters
from g6.core.kernel.policy import Policy
from g6.core.kernel.results import Result


@dataclass(frozen=True)
class CaseRun:
    result: Result
    wrote: list[str]
    """What the call made, changed or removed, and left so."""
    problems: list[str]
    """How the call differed from the case or from the op's declaration. Empty when it passed."""


def check_block(block: Block) -> None:
    """Raises `AssertionError`, listing every problem, unless each op keeps its declaration.

    Its example validates and runs, its cases give their answers, outputs fit their schemas,
    and neither a dry run nor a `read` op writes anything.
    """
    problems = []
    for name, op in block.ops.items():
        if not op.purpose:
            problems.append(f"{name}: has no purpose; give it a docstring")
        cases = {f"case {number}": case for number, case in enumerate(op.cases)}
        if op.example is not None:
            cases["example"] = Case(op.example, files=op.example_files)
        elif op.parameters:
            problems.append(f"{name}: has no example")
        for label, case in cases.items():
            problems += [f"{name}, {label}: {problem}" for problem in run_case(block, name, case).problems]
    if problems:
        raise AssertionError("\n".join([f"Block `{block.name}` does not conform:", *problems]))


def run_case(block: Block, op: str, case: Case) -> CaseRun:
    """Runs one case in a scratch root, as an MCP client that is allowed the op would."""
    with tempfile.TemporaryDirectory(prefix="g6-case-") as folder:
        root = Path(folder).resolve()
        for name, text in case.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        call = Call(
            Policy(trusted=False, allowed=frozenset({block.name}), given_roots=(root,)), recorded=False
        )
        with watch_writes(root) as wrote:
            result = block.invoke(op, case.args, call)
    declared = block.op(op)
    problems = _wrong_answers(case, result) + _misfits(declared, case, result)
    if wrote and (declared.effect == "read" or _is_dry_run(declared, case)):
        kind = "a `read` op" if declared.effect == "read" else "a dry run"
        problems.append(f"{kind} wrote {', '.join(wrote)}")
    return CaseRun(result, wrote, problems)


def _wrong_answers(case: Case, result: Result) -> list[str]:
    if case.refuses is None and not result.ok:
        return [f"refused with {result.code}: {result.card.message}"]
    if case.refuses is not None and (result.ok or result.code != case.refuses):
        return [f"should refuse with {case.refuses}, but gave {result.code}: {result.card.message}"]
    reply = result.to_dict()
    return [
        f"`{name}` should be {expected!r}, but is {reply.get(name)!r}"
        for name, expected in case.expect.items()
        if name not in reply or not _matches(expected, reply[name])
    ]


def _matches(expected: Any, actual: Any) -> bool:
    if isinstance(expected, Mapping) and isinstance(actual, Mapping) and expected:
        return all(key in actual and _matches(value, actual[key]) for key, value in expected.items())
    if isinstance(expected, list) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(_matches, expected, actual))
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def _misfits(op: Op, case: Case, result: Result) -> list[str]:
    schema = result.ok and (op.output_schema(_is_dry_run(op, case)) or op.output_schema())
    if not schema:
        return []
    try:
        SchemaParameters(schema).parse(result.fields)
    except InvalidArguments as invalid:
        return [f"the output does not fit its schema: {invalid.message}"]
    return []


def _is_dry_run(op: Op, case: Case) -> bool:
    declared = op.parameters.schema.get("properties", {}).get("dry_run") if op.parameters else None
    return declared is not None and case.args.get("dry_run", declared.get("default")) is True
