from pathlib import Path

import pytest
import yaml

from g6.core import ParamContract, get_registry
from g6.navigator import check_plan, run_plan
from support.depot import cleared, findings, ref, step

pytestmark = pytest.mark.usefixtures("depot")

CASES = yaml.safe_load((Path(__file__).parent / "cases" / "references.yaml").read_text())
LOOK = step("look", item="tea")


@pytest.mark.parametrize("name", CASES)
def test_a_reference_is_proved_left_unproved_or_refused(name):
    case = CASES[name]
    plan = [LOOK, step("quote", **case["args"])]
    report = check_plan(plan, authority=cleared)

    assert findings(report.issues) == [(1, code, field) for field, code in case.get("issues", {}).items()]
    assert case.get("says", "") in " ".join(issue.message for issue in report.issues)
    if report.valid:
        assert [note.field for note in report.unproved] == list(case.get("unproved", {}))
        assert all(case["unproved"][note.field] in note.message for note in report.unproved)
    if report.valid and not report.unproved:
        assert run_plan(plan, get_registry().invoke, authority=cleared).completion_state == "qualified-draft"


def test_real_values_reach_the_op_and_escaped_ones_stay_as_written():
    extras = {
        "first": ref(0, "crates.0.weight"),
        "file": ref(0, ["by_file", "a.txt"]),
        "raw": {"$literal": ref(0, "x")},
    }
    result = run_plan([LOOK, step("quote", extras=extras)], get_registry().invoke, authority=cleared)
    assert result.runs[1].result["asked"] == {"extras": {"first": 1.5, "file": "A", "raw": ref(0, "x")}}


def test_an_output_that_looks_like_a_reference_is_only_data():
    plan = [step("quote", extras={"$literal": ref(5, "x")}), step("quote", extras=ref(0, "asked.extras"))]
    result = run_plan(plan, get_registry().invoke, authority=cleared)
    assert result.runs[1].result["asked"] == {"extras": ref(5, "x")}


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ({"item": ref(0, "note")}, "G6_E_INPUT_VALIDATION"),
        ({"item": ref(0, "tags.7")}, "G6_E_NAV_BAD_REFERENCE"),
    ],
)
def test_an_unproved_value_is_validated_before_the_call(args, code):
    called = []

    def executor(component, op, args):
        called.append(op)
        return get_registry().invoke(component, op, args)

    result = run_plan([LOOK, step("quote", **args)], executor, authority=cleared)
    assert called == ["look"] and code in result.runs[1].error
    assert result.warning_card["code"] == "G6_E_NAV_STEP_FAILED"


def test_a_dry_run_has_only_its_previews_fields():
    def check(**pack):
        plan = [step("pack", destination="x", **pack), step("look", item=ref(0, "folder"))]
        return check_plan(plan, authority=cleared, allow=["depot"])

    assert check(dry_run=False).valid
    (issue,) = check().issues
    assert issue.code == "G6_E_NAV_BAD_REFERENCE" and "dry_run: false" in issue.message


def test_a_reference_to_a_broken_or_undescribed_step_adds_no_issue():
    plan = [step("lok"), step("shout"), step("quote", item=ref(0, "item"), code=ref(1, "heard"))]
    report = check_plan(plan, authority=cleared)
    assert findings(report.issues) == [(0, "NAV_UNKNOWN_OP", "op")]
    assert [note.field for note in report.steps[2].unproved] == ["item", "code"]


def test_the_arguments_as_a_whole_can_be_a_reference():
    plan = [step("quote", item="rice"), {"component": "depot", "op": "look", "args": ref(0, "asked")}]
    assert run_plan(plan, get_registry().invoke, authority=cleared).runs[1].result["count"] == 4


def test_recursive_schemas_and_long_paths_end():
    node = {
        "type": "object",
        "properties": {side: {"$ref": "#"} for side in "ab"},
        "additionalProperties": False,
    }
    contracts = [ParamContract.from_schema("tree", "grow", node, output_schema=node)]
    grow = {"component": "tree", "op": "grow"}
    plan = [grow, grow | {"args": {"a": ref(0, "a.b." * 200 + "a")}}, grow | {"args": {"a": ref(0, "a.c")}}]
    assert findings(check_plan(plan, contracts, cleared).issues) == [(2, "NAV_BAD_REFERENCE", "a")]


def test_outputs_choose_what_comes_back():
    plan = [step("look", item="x" * 5000), step("look", item=ref(0, "item"))]
    outputs = {"count": ref(1, "count"), "tag": ref(0, "tags.7")}
    reply = run_plan(plan, get_registry().invoke, authority=cleared, outputs=outputs).to_dict()
    assert reply["outputs"] == {"count": 5000, "tag": None} and "xxx" not in str(reply)
    assert "`outputs.tag` is null" in reply["warning_card"]["message"]


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        ({"n": ref(0, "cuont")}, (None, "NAV_BAD_REFERENCE", "outputs.n")),
        ({"n": ref(1, "count")}, (None, "NAV_BAD_REFERENCE", "outputs.n")),
        ([0], (None, "NAV_STEP_MALFORMED", "outputs")),
    ],
)
def test_outputs_are_checked_with_the_plan(outputs, expected):
    assert findings(check_plan([LOOK], authority=cleared, outputs=outputs).issues) == [expected]


def test_in_an_open_output_a_close_key_is_refused_and_any_other_is_unproved():
    output = {"type": "object", "properties": {"total": {"type": "number"}}}
    contracts = [ParamContract.from_schema("shop", "price", {}, output_schema=output)]
    price = {"component": "shop", "op": "price"}
    report = check_plan(
        [price, price | {"args": {"a": ref(0, "totl"), "b": ref(0, "tax")}}], contracts, cleared
    )
    assert findings(report.issues + report.unproved) == [
        (1, "NAV_BAD_REFERENCE", "a"),
        (1, "NAV_UNPROVED", "b"),
    ]
