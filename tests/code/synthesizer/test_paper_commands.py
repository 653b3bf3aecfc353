"""`g6 paper`, through real LiteLLM. Most run in this process, which then imports it only once."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from g6.code.synthesizer_plugin import g6_commands
from support.model_endpoint import API_KEY, Fail, Say, model_endpoint
from support.pdfs import pdf

STORED = Path(__file__).parents[1] / "stored"
SPEC = {"name": "total", "steps": ["Add the values."]}
RIGHT = {"implementation": "def total(xs):\n    return sum(xs)\n"}
WRONG = {"implementation": "def total(xs):\n    return sum(map(abs, xs))\n"}
EXAMPLES = [
    {"function": "total", "args": [[3, -2]], "expected": 1},
    {"function": "total", "args": [[]], "expected": 0},
    {"function": "total", "args": [[5]], "expected": 5},
]
LINES = [json.dumps(example) for example in EXAMPLES]
BUILD = ["build", "paper.txt", "--examples", "examples.json", "--out", "out"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.txt").write_text("The method adds the values.")
    Path("examples.json").write_text(json.dumps(EXAMPLES))
    Path("total.py").write_text(RIGHT["implementation"])


def use(endpoint, **more):
    lines = [f"{name}={value}\n" for name, value in (endpoint.env | more).items()]
    Path(os.environ["G6_HOME"], ".env").write_text("".join(lines))


def paper(*args):
    return CliRunner().invoke(g6_commands()[0], args, catch_exceptions=False)


def test_one_command_takes_a_pdf_to_a_checked_folder_despite_a_troublesome_model(g6):
    Path("Paper.PDF").write_bytes(pdf("The method adds the val-\nues: 3 and -2 give 1."))
    Path("examples.json").write_text(
        json.dumps([EXAMPLES[0] | {"paper_quote": "values: 3 and -2 give 1"}, *EXAMPLES[1:]])
    )
    script = [
        Fail(429),
        "{'name': 'total'}",
        f"Here it is:\n```json\n{json.dumps(SPEC)}\n```",
        Say('{"implementation": "def to', finish_reason="length"),
        WRONG,
        RIGHT,
    ]
    with model_endpoint(*script) as endpoint:
        use(endpoint)
        built = g6("paper", "build", "Paper.PDF", *BUILD[2:])
    assert (built.returncode, built.stderr) == (0, "")
    assert "Seen examples: 2 of 2 passed. Held back: 1 of 1 passed. Repair rounds: 1." in built.stdout
    assert "50 tokens in, 25 out" in built.stdout
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "checks.json",
        "g6_checks",
        "implementation.py",
        "package",
        "provenance.json",
        "pyproject.toml",
        "test_examples.py",
    ]
    provenance = Path("out/provenance.json").read_text()
    assert json.loads(provenance)["origin"]["paper"]["source"] == "Paper.PDF"
    assert API_KEY not in provenance + built.stdout


def test_the_reviewed_spec_is_what_gets_built_and_is_not_overwritten():
    with model_endpoint(SPEC, RIGHT) as endpoint:
        use(endpoint)
        assert "1. Add the values." in paper("spec", "paper.txt").stdout
        Path("spec.json").write_text(
            Path("spec.json").read_text().replace("Add the values.", "Reviewed step.")
        )
        assert paper("spec", "paper.txt").exit_code == 1
        assert paper("build", "spec.json", *BUILD[2:]).exit_code == 0
    assert "Reviewed step." in endpoint.requests[1]["messages"][1]["content"]
    assert paper("check", "out", "--examples", "examples.json").exit_code == 0


def test_a_wrong_implementation_is_stopped_with_its_example_and_nothing_is_written():
    with model_endpoint(SPEC, then=WRONG) as endpoint:
        use(endpoint)
        stopped = paper(*BUILD)
    assert (stopped.exit_code, len(endpoint.requests), Path("out").exists()) == (1, 4, False)
    assert "total([3, -2]): expected 1, got 5" in stopped.stderr


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Say("late", delay=60), "G6_E_LLM_TIMEOUT"),
        (Fail(429), "G6_E_LLM_UNAVAILABLE"),
        (Say('{"name": "to', finish_reason="length"), "G6_E_LLM_TRUNCATED"),
        ("{not json}", "G6_E_SYNTH_BAD_SPEC"),
    ],
)
def test_a_model_that_keeps_failing_ends_in_a_refusal(reply, code):
    with model_endpoint(then=reply) as endpoint:
        use(endpoint, G6_MODEL_TIMEOUT=0.2 if code.endswith("TIMEOUT") else 60)
        refused = paper(*BUILD, "--json")
    assert (refused.exit_code, json.loads(refused.stdout)["warning_card"]["code"]) == (1, code)


@pytest.mark.parametrize(
    ("file", "content", "options", "cause"),
    [
        ("examples.json", "\n", [], "G6_E_SYNTH_NO_ORACLE"),
        ("examples.json", f"{LINES[0]}\n\n{{oops}}", [], "Line 3 of "),
        ("examples.json", '[{"function": "total", "expect": 1}]', [], "Did you mean `expected`"),
        ("examples.json", "7", [], "should hold a list"),
        ("out", "", [], "already exists"),
        ("paper.txt", "", [], "has no text"),
        ("root/a", "", ["--root", "root"], "not under a root"),
    ],
)
def test_bad_input_is_refused_before_any_spending(file, content, options, cause):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(content)
    with model_endpoint() as endpoint:
        use(endpoint)
        refused = paper(*BUILD, *options)
    assert cause in refused.stderr
    assert (bool(refused.exit_code), endpoint.requests) == (True, [])


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.JSONL", "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n"),
        ("a.json", "\r".join(LINES)),
        ("a.jsonl", json.dumps(EXAMPLES, indent=2)),
        ("a.txt", json.dumps({"examples": EXAMPLES}, indent=2)),
    ],
    ids=range(4),
)
def test_examples_are_read_as_people_save_them(name, saved):
    Path(name).write_bytes(saved.encode())
    assert json.loads(paper("check", "total.py", "-e", name, "--json").stdout)["examples"]["passed"] == 3


def test_text_from_the_implementation_cannot_drive_the_terminal():
    Path("total.py").write_text("def total(xs): raise ValueError('\\x1b]0;title\\x07')")
    failed = paper("check", "total.py", "-e", "examples.json")
    assert "ValueError: \\x1b]0;title" in failed.stdout
    assert "\x1b" not in failed.output


def test_check_shows_what_the_examples_miss():
    Path("total.py").write_text("def total(xs):\n    if len(xs) > 5:\n        return 0\n    return sum(xs)\n")
    shown = paper("check", "total.py", "-e", "examples.json", "--mutate").stdout
    assert "No example reaches line(s) 3." in shown
    assert "len(xs) >= 5" in shown


@pytest.mark.parametrize("content", ["", "[]", '{"properties": []}'])
def test_a_properties_file_with_none_in_it_is_no_pass(content):
    Path("total.py").write_text("total = sum\n")
    Path("properties.json").write_text(content)
    checked = paper("check", "total.py", "-e", "examples.json", "--properties", "properties.json")
    assert (checked.exit_code, "properties.json has no properties" in checked.stderr) == (1, True)


def test_stored_spec_and_provenance_files_still_open_and_newer_ones_are_refused():
    with model_endpoint(RIGHT) as endpoint:
        use(endpoint)
        assert paper("build", str(STORED / "paper-spec-v1.json"), *BUILD[2:]).exit_code == 0
    shutil.copy(STORED / "paper-provenance-v1.json", "out/provenance.json")
    Path("out/implementation.py").write_text(
        "def total(xs):\n    return sum(xs)\n\ndef unused():\n    import numpy\n"
    )
    assert paper("check", "out", "-e", "examples.json").exit_code == 0
    assert paper("check", "out", "-e", "examples.json", "--import", "pytest").exit_code == 0
    Path("out/provenance.json").write_text('{"format_version": 2}')
    assert "format version 2" in paper("check", "out", "-e", "examples.json").stderr
