import json

import pytest

from g6.code.adapt_library_synthesizer.codes import BAD_FILES
from support.mcp_session import mcp_session
from support.tokens import tokens

SENSITIVE = "meta_programming.run_tests,adapt_library_synthesizer.write_files"
SOURCE = "def add(a, b):\n    return a + b  # add them\n"
EDITED = {"$from": 0, "path": "edited"}


def refactoring(*, new="plus", source=EDITED, destination="out", file="subject.py"):
    """Rename, test the edited source, and write it to a new folder."""
    tests = "from subject import plus\n\ndef test_plus():\n    assert plus(2, 3) == 5\n"
    return [
        {
            "component": "meta_programming",
            "op": "rename",
            "args": {"source": SOURCE, "old": "add", "new": new},
        },
        {"component": "meta_programming", "op": "run_tests", "args": {"source": source, "tests": tests}},
        {
            "component": "adapt_library_synthesizer",
            "op": "write_files",
            "args": {"files": {file: EDITED}, "destination": destination, "dry_run": False},
        },
    ]


def issues(report):
    return [(issue["step"], issue["code"], issue["field"]) for issue in report["issues"]]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="module")
def session(root):
    with mcp_session("--root", root, env={"G6_MCP_SENSITIVE": SENSITIVE}) as running:
        yield running


def test_a_good_plan_runs_to_its_end_over_mcp(session, root):
    reply = session.call("g6_run_plan", {"steps": refactoring()})
    assert reply["warning_card"]["code"] == "G6_E_NAV_RAN_UNCHECKED"
    assert reply["runs"][1]["result"]["passed"] and not reply["report"]["steps"][1]["unproved"]
    assert (root / "out" / "subject.py").read_text() == "def plus(a, b):\n    return a + b  # add them\n"


def test_a_bad_plan_gets_every_problem_at_once_with_nothing_run(session, root):
    plan = [
        *refactoring(new=3, source={"$from": 0, "path": "changes"}, destination="..", file="../up.py"),
        {"component": "meta_programming", "op": "analyze", "args": {"source": {"$from": 0, "path": "edit"}}},
        {"component": "meta_programming", "op": "analyze", "args": {"source": EDITED, "path": "a.py"}},
        {"component": "synth", "op": "generate", "args": {"out": "tasks"}},
    ]
    before = sorted(root.rglob("*"))
    reply = session.call("g6_run_plan", {"steps": plan})
    assert issues(reply["report"]) == [
        (0, "G6_E_INPUT_VALIDATION", "new"),
        (1, "G6_E_NAV_TYPE_MISMATCH", "source"),
        (2, "G6_E_PATH_OUTSIDE_ROOTS", "destination"),
        (2, BAD_FILES, "files"),
        (3, "G6_E_NAV_BAD_REFERENCE", "source"),
        (4, "G6_E_INPUT_VALIDATION", "args"),
        (5, "G6_E_SENSITIVE_COMPONENT_DENIED", "op"),
    ]
    assert not reply["executed"] and sorted(root.rglob("*")) == before


def test_failing_tests_keep_the_files_from_being_written_and_the_journal_resumes(session, root):
    plan = refactoring(new="total", destination="resumed")
    reply = session.call("g6_run_plan", {"steps": plan, "journal": "run.jsonl"})
    assert [run["status"] for run in reply["runs"]] == ["ok", "failed"] and not (root / "resumed").exists()

    plan[1]["args"]["tests"] = plan[1]["args"]["tests"].replace("plus", "total")
    reply = session.call("g6_run_plan", {"steps": plan, "journal": "run.jsonl"})
    assert [run["resumed"] for run in reply["runs"]] == [True, False, False]
    assert (root / "resumed" / "subject.py").exists()


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ({"allow": ["synth"]}, "G6_E_INPUT_VALIDATION"),
        ({"authority": "A2"}, "G6_E_INPUT_VALIDATION"),
        ({"journal": "../run.jsonl"}, "G6_E_PATH_OUTSIDE_ROOTS"),
        ({"journal": "conftest.py"}, "G6_E_NAV_JOURNAL_UNUSABLE"),
    ],
)
def test_a_request_grants_itself_nothing(session, extra, code):
    assert session.call("g6_run_plan", {"steps": refactoring()[:1], **extra})["warning_card"]["code"] == code


def test_the_navigator_is_described_and_gives_cards_but_has_no_block(session):
    assert session.invoke("navigator", "check_plan")["warning_card"]["code"] == "G6_E_NO_BLOCK"
    assert "g6_check_plan" in session.call("g6_describe", {"component": "navigator"})["guide"]
    assert session.call("g6_card", {"component": "workforce", "op": "run_tests"})["side_effect"] == "read"
    missed = session.call("g6_card", {"component": "workforce", "op": "run_test"})
    assert "Did you mean `run_tests`?" in missed["warning_card"]["message"]


def test_the_command_line_needs_an_allowance_and_a_root(g6, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(refactoring()))
    refused = g6("plan", "check", "plan.json", "--json", cwd=tmp_path)
    assert refused.returncode == 1
    assert [code for _, code, _ in issues(json.loads(refused.stdout))] == [
        "G6_E_SENSITIVE_COMPONENT_DENIED",
        "G6_E_SENSITIVE_COMPONENT_DENIED",
        "G6_E_PATH_OUTSIDE_ROOTS",
    ]
    done = g6("plan", "run", "plan.json", "--allow", SENSITIVE, "--root", ".", cwd=tmp_path)
    assert done.returncode == 0 and (tmp_path / "out" / "subject.py").exists()


def test_people_get_a_table_of_problems(g6):
    done = g6("plan", "check", "-", stdin="- {component: meta_programming, op: parse, args: {sorce: x}}")
    assert done.returncode == 1 and "Did you mean `source`?" in done.stdout
    assert done.stderr == "The plan has 1 issue, and nothing ran.\n"


def test_a_fault_of_the_whole_plan_is_said_once(g6):
    done = g6("plan", "run", "-", stdin="[]")
    assert (done.stdout, done.stderr) == ("", "G6_E_NAV_EMPTY_PLAN: The plan has no steps. Nothing ran.\n")


def test_a_broken_plugin_is_offered_as_the_cause_of_a_missing_component(g6, tmp_path):
    env = {"G6_MCP_SERVERS": str(tmp_path / "missing.json")}
    assert "g6 doctor" in g6("plan", "check", "-", stdin="- {component: fs, op: a}", env=env).stdout


RENAME = """\
import meta_programming as code
for new in ["b", "c"]:
    print(code.rename(source="a = 1", old="a", new=new)["edited"])
{"done": True}
"""


def test_a_script_is_checked_and_run_over_mcp(session):
    assert session.call("g6_check_plan", {"script": RENAME})["verdict"] == "passes"
    reply = session.call("g6_run_plan", {"script": RENAME})
    assert (reply["value"], reply["printed"]) == ({"done": True}, "b = 1\nc = 1\n")
    both = session.call("g6_run_plan", {"script": RENAME, "steps": []})
    assert both["warning_card"]["code"] == "G6_E_INPUT_VALIDATION"
    signature = session.call("g6_card", {"component": "meta_programming", "op": "rename", "signature": True})
    assert "old: str, new: str" in signature["signature"] and "'edited': str" in signature["signature"]


def test_the_command_line_runs_a_script_or_lists_its_lines(g6, tmp_path):
    (tmp_path / "plan.py").write_text(RENAME)
    done = g6("plan", "run", "plan.py", cwd=tmp_path)
    assert done.returncode == 0 and "b = 1\nc = 1\n" in done.stdout
    refused = g6("plan", "check", "--script", "-", stdin=RENAME.replace("edited", "edit"))
    assert refused.returncode == 1 and refused.stdout.splitlines()[1].startswith("3 ")


def test_people_get_a_readable_card(g6):
    assert "class A2, side effect read" in g6("card", "workforce", "run_tests").stdout


def test_the_navigators_tools_take_few_tokens(session):
    tools = [session.tools()[name] for name in ("g6_check_plan", "g6_run_plan", "g6_card")]
    listed = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools]
    assert sum(map(tokens, listed)) <= 450


def test_a_brief_reply_counts_the_harmless_steps_and_comes_in_pages(session):
    step = {"component": "meta_programming", "op": "parse", "args": {"source": "a = 1"}}
    checked = session.call("g6_check_plan", {"steps": [step] * 500, "brief": True})
    assert (checked["verdict"], checked["steps_checked"]) == ("passes", 500) and tokens(checked) < 200

    rename = {
        "component": "meta_programming",
        "op": "rename",
        "args": {"source": "a", "old": "b", "new": "c"},
    }
    ran = session.call("g6_run_plan", {"steps": [*[step] * 200, rename], "brief": True})
    assert (ran["steps_ok"], ran["runs"][0]["step"], ran["runs"][0]["status"]) == (200, 200, "failed")
    assert tokens(ran) <= 8000 and session.call("g6_read", {"cursor": ran["next_page"]["cursor"]})["runs"]

    assert session.call("g6_run_plan", {"script": "1 + 1", "brief": True})["value"] == 2
    assert session.call("g6_run_plan", {"script": "one", "brief": True})["issues"][0]["line"] == 1


def test_a_failed_step_is_an_outcome_on_its_ops_card(g6):
    script = 'import meta_programming\nmeta_programming.rename(source="a = 1", old="b", new="c")'
    g6("plan", "run", "--script", "-", stdin=script)
    record = json.loads(g6("card", "meta_programming", "rename", "--json").stdout)["record"]
    assert record == {"calls": 1, "refused": 1, "outcomes": {"G6_E_NAV_STEP_FAILED": 1}}
