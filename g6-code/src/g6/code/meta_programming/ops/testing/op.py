"""The declaration of `test_edit`."""

from collections.abc import Mapping
from typing import Any

from g6.code.meta_programming.evidence.codes import EDIT_BREAKS_TESTS
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.code.meta_programming.ops.testing.models import TestedEdit, TestEditParams
from g6.core import Block, Call, Case, Refusal, Result, codes, get_registry, op
from g6.core.sandbox import sandbox_is_available

_SHAPES = {
    "shapes.py": "class Tile:\n    def area(self):\n        return 1\n\nshow = lambda x: x.area()\n\n"
    "def spare():\n    return 0\n",
    "test_shapes.py": "import unittest\nfrom shapes import Tile, show\n\n"
    "class TestShapes(unittest.TestCase):\n"
    "    def test_show(self):\n        assert show(Tile()) == 1\n",
}
_AREA = {"root": ".", "path": "shapes.py", "old": "area", "new": "size"}
_RENAME = {"op": "rename_symbol", "args": _AREA}
_SKIPPING = {"op": "rename_symbol", "args": {**_AREA, "uncertain": "skip"}}
_UNREACHED = {"op": "rename_symbol", "args": {**_AREA, "old": "spare", "new": "extra"}}
_LONG = ("lines_run", "isolation", "python", "reused_first_run")


def only_the_owner_leaves_the_sandbox(sandbox: bool, call: Call) -> None:
    if not sandbox and not call.policy.trusted:
        raise Refusal(
            codes.SENSITIVE_DENIED,
            "A request can't turn the sandbox off.",
            "The person who runs G6 can, with `--test --no-sandbox` on the command line.",
        )


def _brief(fields: dict[str, Any]) -> dict[str, Any]:
    """The evidence, with less about what went well, and then the refactoring's own brief."""
    evidence = {
        name: value for name, value in fields.pop("evidence", {}).items() if value and name not in _LONG
    }
    if "settled" in evidence:
        evidence["settled"] = {place["id"]: place["choice"] for place in evidence["settled"]}
    refactoring = get_registry().component("meta_programming").ops.get(fields.pop("op", ""))
    rest = refactoring.brief(fields) if refactoring and refactoring.brief else fields
    return {"evidence": evidence, **rest} if evidence else rest


def _checks_run(fields: Mapping[str, Any]) -> list[str]:
    was_tested = fields.get("evidence", {}).get("verdict") == "broken"
    return [check["check"] for check in fields.get("checks", ())] + ["tests"] * was_tested


@op(
    effect="local_write",
    sensitive=True,
    cost="high",
    keywords="pytest unittest django suite vouch refactoring uncertain settle observe changed lines",
    job="check a refactoring with the project's tests",
    brief=_brief,
    checks_run=_checks_run,
    subject="edit_id",
    example=_RENAME,
    example_files=_SHAPES,
    preconditions=[sandbox_is_available, only_the_owner_leaves_the_sandbox],
    cases=[
        Case(_RENAME, files=_SHAPES, expect={"evidence": {"verdict": "vouched"}, "counts": {"changes": 2}}),
        Case(_UNREACHED, files=_SHAPES, expect={"evidence": {"verdict": "not_reached"}}),
        Case(_SKIPPING, files=_SHAPES, refuses=EDIT_BREAKS_TESTS),
        Case(_RENAME, files={"shapes.py": _SHAPES["shapes.py"]}, refuses=UNCERTAIN_USES),
    ],
)
def test_edit(self: Block, params: TestEditParams, call: Call) -> TestedEdit | Result:
    """Preview a refactoring, with the project's own tests settling its uncertain uses and vouching for it."""
    from g6.code.meta_programming.ops.testing.running import run_tested

    return run_tested(self, params, call)
