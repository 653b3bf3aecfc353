import json
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Call, ParamContract, Policy
from g6.navigator import ScriptLimits, check_script, run_script
from support.depot import cleared

pytestmark = pytest.mark.usefixtures("depot")

CASES = yaml.safe_load((Path(__file__).parent / "cases" / "scripts.yaml").read_text(encoding="utf-8"))
SETTINGS = {"authority": cleared, "allow": ["depot"]}


def lines(issues):
    return [[issue.line, issue.code.removeprefix("G6_E_")] for issue in issues]


def run(script, **options):
    return run_script(f"import depot\n{script}", **SETTINGS | options)


@pytest.mark.parametrize("name", CASES)
def test_a_script_runs_or_is_refused_with_every_problem(name):
    case = CASES[name]
    result = run(case["script"])
    report = result.report

    assert lines(report.issues) == case.get("issues", []), report.issues
    assert all(words in " ".join(issue.message for issue in report.issues) for words in case.get("says", []))
    if report.valid:
        assert [note.line for note in report.unproved] == case.get("unproved", [])
        assert result.completion_state == "qualified-draft", result.warning_card
        assert result.value == case.get("value", result.value)
    else:
        assert not result.executed and result.printed == ""


def test_only_the_value_the_printed_text_and_a_tally_of_calls_come_back():
    script = 'for n in range(50):\n    depot.look(item="x" * 1000)\nprint("done")\n7'
    reply = run(script).to_dict()
    assert (reply["value"], reply["printed"]) == (7, "done\n")
    assert reply["calls"] == [{"line": 3, "op": "depot.look", "times": 50}] and len(json.dumps(reply)) < 400


def test_clearance_is_that_of_a_json_plan():
    script = 'import depot\ndepot.look(item="a")\nif False:\n    depot.pack(destination="x", dry_run=False)'
    report = check_script(script, authority={("depot", "pack"): "A1"}, max_effect="read")
    assert lines(report.issues) == [
        [2, "OP_NOT_CLEARED"],
        [4, "SENSITIVE_COMPONENT_DENIED"],
        [4, "OP_ACTS_BELOW_A2"],
        [4, "NAV_EFFECT_OVER_BUDGET"],
    ]
    assert (report.verdict, report.effect, report.cannot_undo) == ("wrong", "local_write", (4,))

    waiting = check_script(script)
    assert (waiting.verdict, waiting.needs_permission) == ("needs_permission", ("depot.look", "depot.pack"))
    assert waiting.warning_card["next"].endswith("g6 trust add depot.look depot.pack")


PACK = 'depot.pack(destination="box", dry_run=False)'
UNPACK = 'depot.unpack(box="box")'


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (UNPACK, [[2, "DEPOT_NO_STOCK"]]),
        (f"{UNPACK}\n{PACK}", [[2, "DEPOT_NO_STOCK"]]),
        (f"{PACK}\n{UNPACK}", []),
        (f"{PACK}\n{PACK}", [[3, "DESTINATION_NOT_EMPTY"]]),
        (f"if len('a'):\n    {PACK}\nelse:\n    {PACK}", []),
        (f"def read():\n    {UNPACK}\n{PACK}\nread()", []),
        (f"def read():\n    {UNPACK}", [[3, "DEPOT_NO_STOCK"]]),
        (f"try:\n    {UNPACK}\nexcept RuntimeError:\n    pass", []),
        ('try:\n    depot.unpack(box="..")\nexcept RuntimeError:\n    pass', [[3, "PATH_OUTSIDE_ROOTS"]]),
    ],
)
def test_preconditions_allow_for_the_order_in_which_calls_can_come(tmp_path, script, expected):
    call = Call(Policy(trusted=False, allowed=frozenset({"depot"}), given_roots=(tmp_path,)))
    assert lines(check_script(f"import depot\n{script}", authority=cleared, call=call).issues) == expected


@pytest.mark.parametrize(
    ("script", "code", "says"),
    [
        ('depot.look(item="nothing")', "STEP_FAILED", "Line 2 (`depot.look`) failed"),
        ('raise ValueError("no good")', "SCRIPT_FAILED", "Line 2: ValueError: no good"),
        ("depot.shout(a={1})", "SCRIPT_FAILED", "holds set, which JSON lacks"),
        ('depot.shout(a=float("nan"))', "SCRIPT_FAILED", "holds nan"),
        ("import random\nrandom.random()", "OUTSIDE_SCRIPT", "Line 3"),
        ('"a" * 10**9', "SCRIPT_LIMIT", "memory"),
        ("x = [1]\nfor _ in range(70):\n    x = [x]\nx", "SCRIPT_LIMIT", "too large"),
        ("10**5000", "SCRIPT_LIMIT", "too large"),
    ],
)
def test_a_failure_names_its_line_and_cause(script, code, says):
    card = run(script).warning_card
    assert card["code"] == f"G6_E_NAV_{code}" and says in card["message"]


@pytest.mark.parametrize(("body", "calls"), [("pass", 0), ("depot.shout()", 3)])
def test_a_script_cannot_catch_its_limits(body, calls):
    script = f"while True:\n    try:\n        {body}\n    except BaseException:\n        pass"
    result = run(script, limits=ScriptLimits(seconds=20 if calls else 0.05, calls=3))
    assert (result.warning_card["code"], len(result.runs)) == ("G6_E_NAV_SCRIPT_LIMIT", calls)


def test_what_was_printed_is_kept_on_failure_and_bounded():
    result = run('print("a" * 100_010)\n1 / 0')
    assert result.printed.endswith("a\n[11 more characters were printed]\n")


def test_cancelling_stops_before_the_next_call():
    call = Call()
    result = run("depot.shout()\ndepot.shout()", executor=lambda *_: call.cancel.set(), call=call)
    assert (len(result.runs), result.warning_card["code"]) == (1, "G6_E_CANCELLED")


def test_names_that_python_does_not_allow_are_spelled_so_that_it_does():
    schema = {"type": "object", "properties": {"from": {"type": "string"}}, "required": ["from"]}
    named = [("my-mail", "get-one"), ("my-mail", "get_one"), ("my-mail", "import"), ("time", "_now")]
    contracts = [ParamContract.from_schema(*name, schema) for name in named]
    calls = ["my_mail.get_one_", "my_mail.get_one", "my_mail.import_", "time_.x_now"]
    script = "import my_mail, time_\n" + "\n".join(f'{call}(**{{"from": "a"}})' for call in calls)
    result = run_script(script, lambda *call: {}, contracts, cleared)
    assert [(made.component, made.op) for made in result.runs] == named
    (issue,) = check_script("import time\ntime.x_now()", contracts, cleared).issues
    assert "write `import time_`" in issue.message


def test_an_open_schema_refuses_a_close_key_and_reports_any_other():
    def listing(name):
        return {"type": "object", "properties": {name: {"type": "boolean"}}}

    contracts = [ParamContract.from_schema("fs", "edit", listing("dryRun"), output_schema=listing("changed"))]
    report = check_script('import fs\nfs.edit(dry_run=True)\nfs.edit()["chagned"]', contracts, cleared)
    assert lines(report.issues) == [[2, "INPUT_VALIDATION"], [3, "NAV_BAD_REFERENCE"]]

    made = []
    script = 'import fs\nfs.edit(force=True)["size"]\nfs.edit(**{"dry" + "_run": True})'
    result = run_script(script, lambda *call: made.append(call) or {"size": 1}, contracts, cleared)
    assert [note.line for note in result.report.unproved] == [2, 2] and len(made) == 1
    assert all(words in result.warning_card["message"] for words in ("`dryRun`?", "`force`"))


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("# nothing\n", "NAV_EMPTY_PLAN"),
        (None, "NAV_SCRIPT_INVALID"),
        ("1\0", "NAV_SCRIPT_INVALID"),
        ("'\udc80'", "NAV_SCRIPT_INVALID"),
        ("1\n" * 100_001, "NAV_PLAN_TOO_LARGE"),
        ("1" + "+1" * 50_000, "NAV_PLAN_TOO_LARGE"),
    ],
    ids=range(6),
)
def test_what_is_no_script_is_refused(script, code):
    assert [found for _, found in lines(check_script(script).issues)] == [code]


def test_a_script_saved_on_windows_has_the_same_lines():
    script = '\ufeffimport depot\r\n\r\ndepot.look(item="""a\r\nb""")["count"]\r\n'
    result = run_script(script, **SETTINGS)
    assert (result.value, result.runs[0].line) == (3, 3)


def test_a_future_import_is_harmless():
    assert run_script('"""A job."""\nfrom __future__ import annotations\nx: list[int] = [1]\nx').value == [1]


def test_without_monty_the_refusal_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    (issue,) = check_script("1").issues
    assert issue.code == "G6_E_EXTRA_NOT_INSTALLED" and "pip install" in issue.message


WRAPPERS = [
    "{}",
    "(lambda: {})()",
    "[{} for _ in 'a']",
    "({} if 1 else 0)",
    "(lambda x={}: x)()",
    "(lambda depot={}: depot)()",
    "[depot for depot in [{}]]",
    "depot.shout(a=str({}))",
    "f'{{ {} }}'.upper()",
    "dict(a={})",
]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(WRAPPERS), max_size=3))
def test_wherever_a_call_is_written_the_check_sees_it_or_refuses(wrappers):
    expression = 'depot.pack(destination="x")'
    for wrapper in wrappers:
        expression = wrapper.format(expression)
    report = check_script(f"import depot\n{expression}", authority=cleared)
    assert "depot.pack" in report.needs_permission or report.warning_card["code"] == "G6_E_NAV_SCRIPT_INVALID"


def test_a_sample_of_a_lists_items_is_checked_but_not_its_length():
    row = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    schema = {"type": "object", "properties": {"rows": {"type": "array", "items": row, "minItems": 2}}}
    contracts = [ParamContract.from_schema("shop", "add", schema)]
    script = 'import shop\nrows = []\nfor n in "ab":\n    rows.append({KEY: n})\nshop.add(rows=rows)'
    assert check_script(script.replace("KEY", "'name'"), contracts, cleared).valid
    wrong = check_script(script.replace("KEY", "'nmae'"), contracts, cleared)
    assert {issue.field for issue in wrong.issues} == {"rows.0.name", "rows.0.nmae"}


def test_parsing_a_literal_keeps_to_the_scripts_limits():
    script = 'import ast\nwhile True:\n    ast.literal_eval("[" + "1," * SIZE + "]")'
    for size in ("1000", "10**6"):
        result = run(script.replace("SIZE", size), limits=ScriptLimits(seconds=0.2))
        assert result.warning_card["code"] == "G6_E_NAV_SCRIPT_LIMIT"


def test_an_error_in_next_has_the_scripts_own_line():
    assert run("\n\n\n\nnext(n for n in [])").warning_card["message"].startswith("Line 6: StopIteration")


def test_a_dry_run_is_named_even_if_only_the_run_decides_it(tmp_path):
    script = f"for dry in (True, True, False):\n    depot.pack(destination={str(tmp_path)!r}, dry_run=dry)"
    reply = run(script).to_dict()
    assert [(call.get("status"), call.get("times")) for call in reply["calls"]] == [
        ("dry run", 2),
        (None, None),
    ]
    assert "line 3. A dry run is not a pass." in reply["warning_card"]["message"]
    assert "Dry run" not in run('if not "a":\n    depot.pack(destination="box")').warning_card["message"]


def test_a_servers_own_word_for_a_dry_run_counts():
    schema = {"type": "object", "properties": {"dryRun": {"type": "boolean", "default": False}}}
    contracts = [ParamContract.from_schema("fs", "edit", schema)]
    report = check_script("import fs\nfs.edit(dryRun=True)\nfs.edit()", contracts, cleared)
    assert (report.dry_runs, report.cannot_undo) == ((2,), (3,))


def test_the_ending_counts_caught_refusals_and_passes_on_the_advice_of_an_uncaught_one(tmp_path):
    caught = run('try:\n    depot.look(item="nothing")\nexcept RuntimeError:\n    pass')
    assert "1 failed, and it went on." in caught.warning_card["message"]
    (tmp_path / "full").touch()
    stopped = run(f"depot.pack(destination={str(tmp_path)!r}, dry_run=False)").warning_card
    assert stopped["code"] == "G6_E_NAV_STEP_FAILED" and "empty" in stopped["next"]
