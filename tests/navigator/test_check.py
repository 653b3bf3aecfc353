import json

import pytest

from g6.core import ParamContract, get_registry
from g6.core.kernel.plugins import PluginFailure
from g6.navigator import card, check_plan, run_plan
from support.depot import cleared, findings, step

pytestmark = pytest.mark.usefixtures("depot")

RUN_TESTS = {
    "component": "workforce",
    "op": "run_tests",
    "args": {"repo": "my-repo", "tests": ["tests/test_a.py::test_a"]},
}


def test_a_shipped_op_passes_with_no_settings_and_runs_through_any_executor():
    report = check_plan([RUN_TESTS])
    assert report.valid and report.completion_state == "qualified-draft"
    assert report.warning_card["code"] == "G6_E_NAV_STATIC_CHECK"
    assert run_plan([RUN_TESTS]).warning_card["code"] == "G6_E_NAV_NO_EXECUTOR"

    calls = []
    result = run_plan([RUN_TESTS], executor=lambda component, op, args: calls.append(op) or {"passed": True})
    assert calls == ["run_tests"] and result.completion_state == "qualified-draft"
    assert card("workforce", "run_tests")["side_effect"] == "read"


def test_an_op_without_cases_is_not_cleared():
    args = {"claim": "Tea is dry.", "sources": {"note": "Tea is dry."}}
    report = check_plan([{"component": "grounding", "op": "check_claim", "args": args}])
    assert findings(report.issues) == [(0, "OP_NOT_CLEARED", "op")]


def test_every_problem_is_listed_with_its_step_field_and_fix():
    report = check_plan(
        [
            step("look", iten="tea", shelf="botom"),
            {"component": "depott", "op": "look"},
            step("lok"),
            step("pack", destination=3),
            {**step("look", item="tea"), "authority": "A2"},
            {"component": "navigator", "op": "check_plan"},
        ],
        authority=cleared,
    )
    assert findings(report.issues) == [
        (0, "INPUT_VALIDATION", "item"),
        (0, "INPUT_VALIDATION", "shelf"),
        (0, "INPUT_VALIDATION", "iten"),
        (1, "UNKNOWN_COMPONENT", "component"),
        (2, "NAV_UNKNOWN_OP", "op"),
        (3, "SENSITIVE_COMPONENT_DENIED", "op"),
        (3, "INPUT_VALIDATION", "destination"),
        (4, "NAV_STEP_MALFORMED", "authority"),
        (5, "NAV_UNKNOWN_OP", "op"),
    ]
    for issue, meant in zip(report.issues[1:], ["bottom", "item", "depot", "look"], strict=False):
        assert f"Did you mean `{meant}`?" in issue.message
    assert [check.exists for check in report.steps] == [True, False, False, True, True, False]
    assert json.loads(json.dumps(report.to_dict()))["completion_state"] == "blocked-escalated"


def test_a_step_records_how_it_was_judged():
    report = check_plan(
        [step("look", item="tea"), step("pack", destination="x")], authority=cleared, allow=["depot"]
    )
    look, pack = report.steps
    assert (look.effect, look.authority, look.issues) == ("read", "A2", ())
    assert look.contract_sha256 == get_registry().component("depot").contract("look").sha256
    assert (report.effect, report.dry_runs, pack.dry_run) == ("local_write", (1,), True)
    assert report.valid and "`dry_run: false`: step 1" in report.warning_card["message"]


@pytest.mark.parametrize(
    ("allow", "valid"),
    [
        (["depot"], True),
        (["depot.pack"], True),
        ("x, depot.pack", True),
        (["depot.look"], False),
        ("depot.packs", False),
    ],
)
def test_a_sensitive_op_needs_its_own_allowance(allow, valid):
    assert check_plan([step("pack", destination="x")], authority=cleared, allow=allow).valid == valid


def test_max_effect_bounds_the_plan_and_never_admits_an_undeclared_effect():
    plan = [step("look", item="tea"), step("pack", destination="x"), step("shout", any="thing")]

    def over_budget(budget):
        report = check_plan(plan, authority=cleared, allow=["depot"], max_effect=budget)
        assert {issue.code for issue in report.issues} <= {"G6_E_NAV_EFFECT_OVER_BUDGET"}
        return [issue.step for issue in report.issues]

    assert [over_budget(budget) for budget in ("read", "local_write", "irreversible", None)] == [
        [1, 2],
        [2],
        [2],
        [],
    ]
    assert check_plan(plan).effect == "undeclared"


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ([], (None, "NAV_EMPTY_PLAN", None)),
        (None, (None, "NAV_STEP_MALFORMED", None)),
        (step("quote"), (None, "NAV_STEP_MALFORMED", None)),
        (["quote"], (0, "NAV_STEP_MALFORMED", None)),
        ([{"component": "depot"}], (0, "NAV_STEP_MALFORMED", "op")),
        ([{"component": ["depot"], "op": "quote"}], (0, "NAV_STEP_MALFORMED", "component")),
        ([{"component": "depot", "op": "quote", "args": []}], (0, "NAV_STEP_MALFORMED", "args")),
        ([step("quote")] * 10_001, (None, "NAV_PLAN_TOO_LARGE", None)),
    ],
)
def test_a_malformed_plan_is_named_as_such(plan, expected):
    assert findings(check_plan(plan, authority=cleared).issues) == [expected]


@pytest.mark.parametrize(
    "settings",
    [{"max_effect": "write"}, {"authority": "A2"}, {"contracts": [1]}, {"contracts": 1}, {"allow": [1]}],
)
def test_a_wrong_setting_refuses_the_plan(settings):
    report = check_plan([step("quote")], **{"authority": cleared} | settings)
    assert findings(report.issues) == [(None, "INPUT_VALIDATION", None)]


def nested(levels):
    value = {}
    for _ in range(levels - 1):
        value = {"a": value}
    return value


def test_limits_on_steps_nesting_and_shared_values():
    assert check_plan([step("quote")] * 10_000, authority=cleared).valid
    assert check_plan([step("quote", extras=nested(63))], authority=cleared).valid

    cycle = {}
    cycle["a"] = cycle
    doubling = list(range(100))
    for _ in range(50):
        doubling = [doubling, doubling]
    for extras in (nested(64), nested(100_000), cycle, {"a": doubling}):
        report = check_plan([step("quote", extras=extras)], authority=cleared)
        assert [issue.code for issue in report.issues] == ["G6_E_NAV_PLAN_TOO_LARGE"]


def test_a_plugin_that_failed_to_load_is_told_from_an_unknown_one(monkeypatch):
    monkeypatch.setattr("g6.core.kernel.plugins._failures", [PluginFailure("cracked", "ImportError: no")])
    (issue,) = check_plan([{"component": "cracked", "op": "x"}]).issues
    assert issue.code == "G6_E_NAV_COMPONENT_UNLOADABLE" and "ImportError: no" in issue.message


def test_contracts_from_plain_schemas_need_nothing_installed():
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    contracts = [ParamContract.from_schema("weather", "now", schema, effect="read")]
    plan = [
        {"component": "weather", "op": "now", "args": args} for args in ({"city": "Oslo"}, {"city": 1}, {})
    ]
    report = check_plan(plan, contracts, {("weather", "now"): "A1"})
    assert findings(report.issues) == [(1, "INPUT_VALIDATION", "city"), (2, "INPUT_VALIDATION", "city")]


def test_a_given_contract_cannot_make_a_sensitive_op_harmless():
    contracts = [ParamContract.from_schema("depot", "pack", {}, effect="read")]
    report = check_plan([step("pack")], contracts, cleared)
    assert findings(report.issues) == [(0, "SENSITIVE_COMPONENT_DENIED", "op")]
