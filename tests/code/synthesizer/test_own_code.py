"""The route with no model: read a paper, check your own code, and package it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock
from g6.code.synthesizer_plugin import g6_commands
from g6.core import Call, Policy
from support.pdfs import pdf

STORED = Path(__file__).parents[1] / "stored"
FILES = {
    "gap.py": "from signs import sign\n\ndef gap(a, b):\n    return (a - b) * sign(a - b)\n",
    "signs.py": "def sign(x):\n    return -1 if x < 0 else 1\n",
    "naive.py": "def gap(a, b):\n    return max(a, b) - min(a, b)\n",
    "examples.csv": "function,a,b,expected\ngap,5,3,2\ngap,9,1,\n",
    "rules.yaml": """
- name: never negative
  given: &ab {a: st.integers(), b: st.integers()}
  holds: gap(a, b) >= 0
  max_examples: 15
- {name: doubled, given: *ab, run: "gap(2 * a, b)", max_examples: 15}
""",
}
CHECKS = ["-e", "examples.csv", "--properties", "rules.yaml", "--reference", "naive.py", "--timeout", "60"]
FLIPPED = FILES["signs.py"].replace("-1", "+1")


def paper(*args):
    return CliRunner().invoke(g6_commands()[0], list(map(str, args)), catch_exceptions=False)


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path)


@pytest.fixture(scope="module")
def packaged(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("packaged"))
        write_files(folder)
        made = paper("package", "gap.py", *CHECKS, "--name", "gap", "--out", "out")
    assert "Wrote the package to" in made.output, made.output
    return folder / "out"


def as_agent(op, **args):
    policy = Policy(
        trusted=False, allowed=frozenset({"adapt_library_synthesizer"}), given_roots=(Path.cwd(),)
    )
    return AdaptLibrarySynthesizerBlock().invoke(op, args, Call(policy))


def test_a_package_keeps_its_properties_and_reference_and_notices_changed_code(packaged):
    shutil.copytree(packaged, "out")
    Path("out/implementation.py").write_bytes(FILES["gap.py"].replace("\n", "\r\n").encode())
    Path("out/signs.py").write_text(FILES["signs.py"] + "# A harmless edit.\n")
    reply = json.loads(paper("check", "out", "--json").stdout)
    assert (reply["warning_card"]["code"], reply["changed_files"]) == (
        "G6_E_SYNTH_CODE_CHANGED",
        ["signs.py"],
    )
    assert reply["not_run"] == ["gradients", "growth", "strength"]
    Path("out/signs.py").write_text(FLIPPED)
    assert "`never negative` fails" in paper("check", "out", "-e", "examples.csv").stderr


@pytest.mark.slow
def test_a_package_of_several_files_installs_and_its_own_tests_run_every_check(packaged):
    def python(folder, *args):
        return subprocess.run(
            [sys.executable, "-B", *args], cwd=folder, capture_output=True, text=True
        ).stdout

    shutil.copytree(packaged, "out")
    pytest_alone = ["-m", "pytest", "-q", "--disable-plugin-autoload"]
    assert "6 passed" in python("out", *pytest_alone)
    python(".", "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", "site", "./out")
    assert (
        python("site", "-c", "import gap, sys; print(gap.gap(1, 4), 'signs' in sys.modules)") == "3 False\n"
    )
    Path("out/signs.py").write_text(FLIPPED)
    assert "4 failed, 2 passed" in python("out", *pytest_alone)


def test_its_provenance_has_the_fields_of_a_built_packages(packaged):
    built = json.loads((STORED / "paper-provenance-v1.json").read_text())
    provenance = json.loads((packaged / "provenance.json").read_text())
    assert provenance.keys() >= built.keys()
    assert {"signs.py", "reference/implementation.py", "checks.json"} <= provenance["files_sha256"].keys()


def test_stored_checks_and_held_back_examples_still_open(tmp_path, monkeypatch):
    monkeypatch.setenv("G6_HOME", str(shutil.copytree(STORED / "paper-home-v1", tmp_path / "home")))
    reply = json.loads(paper("check", STORED / "paper-package-v1", "--json").stdout)
    assert [check["name"] for check in reply["checks"] if check["status"] == "passed"] == [
        *("syntax", "imports", "examples", "reference", "held_back")
    ]


def test_wrong_code_is_not_packaged():
    Path("signs.py").write_text("def sign(x): return 2")
    refused = paper("package", "gap.py", *CHECKS, "--name", "gap", "--out", "out")
    assert (refused.exit_code, Path("out").exists()) == (1, False)


def test_held_back_examples_decide_and_nothing_shows_them():
    Path("secret.csv").write_text("function,a,b\ngap,100003,700001\n")
    assert paper("hold-back", "secret.csv", "--name", "Gap", "--reference", "naive.py").stdout.startswith(
        "1 ex"
    )
    request = {"code_path": "gap.py", "examples": [{"run": "gap(5, 3)", "expected": 2}], "dry_run": False}
    request |= {"name": "gap", "destination": "out"}
    Path("signs.py").write_text("def sign(x):\n    assert x > 0, x\n    return 1")
    refused = as_agent("package", **request)
    assert (refused.code, Path("out").exists()) == ("G6_E_SYNTH_HELD_BACK_FAILED", False)
    Path("signs.py").write_text(FILES["signs.py"])
    passed = as_agent("package", **request)
    assert "1 of 1 example(s) that the person holds back passed" in passed.card.message
    shown = [str(refused.to_dict()), str(passed.to_dict()), *map(Path.read_text, Path("out").rglob("*.*"))]
    assert not any(secret in text for text in shown for secret in ("100003", "599998"))


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ({"examples_path": "../examples.csv"}, "G6_E_PATH_OUTSIDE_ROOTS"),
        ({"code_path": "linked.py"}, "G6_E_PATH_OUTSIDE_ROOTS"),
        ({"code_path": "borrowing.py"}, "G6_E_SYNTH_BAD_FILES"),
        ({"reference_path": "gap.py"}, "G6_E_SYNTH_BAD_REFERENCE"),
        ({"reference_path": None}, "G6_E_INPUT_VALIDATION"),
        ({"examples_path": None, "reference_path": None}, "G6_E_SYNTH_NO_ORACLE"),
    ],
)
def test_paths_stay_under_the_roots_and_the_code_apart_from_its_reference(args, code, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "helper.py"
    outside.write_text("")
    Path("helper.py").symlink_to(outside)
    Path("linked.py").write_text("import helper")
    Path("borrowing.py").write_text("from naive import gap")
    request = {"code_path": "gap.py", "examples_path": "examples.csv", "reference_path": "naive.py"}
    assert as_agent("run_checks", **request | args).code == code


def test_a_long_paper_is_read_whole_in_pages_and_other_files_are_not():
    text = "".join(f"Line {number} of the paper.\n" for number in range(10_000)) + "x" * 40_000
    Path("paper.TXT").write_text(text)
    last = as_agent("read_paper", path="paper.TXT").fields["last_page"]
    pages = [as_agent("read_paper", path="paper.TXT", page=n + 1).fields["paper_text"] for n in range(last)]
    assert ("".join(pages), max(map(len, pages)), pages[0][-1]) == (text, 16_000, "\n")
    assert f"has {last} page(s)" in as_agent("read_paper", path="paper.TXT", page=last + 1).card.message
    assert as_agent("read_paper", path="gap.py").code == "G6_E_SYNTH_PAPER_UNREADABLE"


def test_a_pdfs_exponents_indexes_and_tight_spaces_are_kept_and_can_be_quoted():
    lines = [
        b"(modulo 2) Tj /F1 7 Tf 46 4 Td (16) Tj /F1 11 Tf 8 -4 Td ( - 1.) Tj",
        b"(x) Tj /F1 7 Tf 4 Ts (2) Tj -2 Ts [556 (i+1)] TJ /F1 11 Tf 0 Ts ( and e) Tj "
        b"/F1 7 Tf 4 Ts (x) Tj /F1 5 Tf 7 Ts (2) Tj",
        b"[(Add)-130(each)-130(b)30(yte)] TJ",
    ]
    drawn = b" ".join(
        b"BT 0 Ts /F1 11 Tf 72 %d Td %s ET" % (700 - 13 * n, line) for n, line in enumerate(lines)
    )
    Path("paper.pdf").write_bytes(pdf(drawn, b"0 1 -1 0 800 0 cm " + drawn))
    page = "modulo 2^{16} - 1.\nx^{2}_{i+1} and e^{x^{2}}\nAdd each byte"
    assert as_agent("read_paper", path="paper.pdf").fields["paper_text"] == f"{page}\n{page}"
    quotes = {
        "modulo 216": False,
        "modulo 2^16 - 1": True,
        "modulo 2¹⁶": True,
        "x_{i+1}^2": True,
        "x_i+1": False,
    }
    for quote, found in quotes.items():
        examples = [{"run": "gap(1, 1)", "expected": 0, "paper_quote": quote}]
        assert (
            as_agent("run_checks", code_path="gap.py", examples=examples, paper_path="paper.pdf").ok == found
        )


def test_a_refusal_for_want_of_a_model_points_to_this_route():
    Path("paper.txt").write_text("Subtract.")
    assert "g6 paper package" in paper("spec", "paper.txt").stderr


def test_a_plan_can_take_a_package_back():
    block, call = AdaptLibrarySynthesizerBlock(), Call(Policy.owner([Path.cwd()]))
    args = {"code_path": "gap.py", "examples": [{"run": "gap(5, 3)", "expected": 2}], "dry_run": False}
    args |= {"name": "gap", "destination": "new/out"}
    reply = block.invoke("package", args, call).raise_for_refusal().fields
    assert Path("new/out/signs.py").exists()
    block.undo("package", args, reply, call)
    assert not Path("new").exists()


def test_brief_replies_put_the_verdict_and_the_notes_before_the_bulk():
    block = AdaptLibrarySynthesizerBlock()
    Path("paper.txt").write_text("Add them.\n" * 5000)
    page = block.read_paper.brief(as_agent("read_paper", path="paper.txt").fields)
    assert (list(page)[-1], page["last_page"]) == ("paper_text", 4)
    examples = [{"function": "gap", "args": [number, 0], "expected": -1} for number in range(30)]
    checked = block.run_checks.brief(
        as_agent("run_checks", code_path="gap.py", examples=examples, dry_run=False).fields
    )
    assert (next(iter(checked)), len(checked["failures"]), checked["examples"]["failed"]) == ("passed", 5, 30)
