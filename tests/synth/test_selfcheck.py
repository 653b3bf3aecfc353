"""The self-check, on verifiers written apart from the shared judge."""

import io
import logging
import os
import sys
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.synth_plugins import STRICT, ShelveGenerator, WithNearMiss
from synth.changes import Changes
from synth.content import Content
from synth.generators import REGISTRY, Discard, Generator, _render_verify
from synth.services.filesystem.battery import audit
from synth.services.filesystem.running import in_process, in_subprocess
from synth.tree import Tree, read_tree, write_tree


def draft(kind):
    return kind().draft(Content(Random(0)), Random(0))


def with_body(body, runs="in_process"):
    return type("Variant", (ShelveGenerator,), {"body": body, "verifier_runs": runs})


def comparing(condition):
    return STRICT.replace("found != WANTED", condition)


def test_four_methods_are_enough():
    task = draft(ShelveGenerator)
    assert ShelveGenerator.key == "shelve"
    assert task.wrong_rejected > 25
    assert task.environment.mtimes == {"keep.txt": 1_600_000_000}
    assert "spare" in task.environment.folders
    assert Changes.from_json(task.files["solution.json"]).moves["inbox/a.txt"] == "shelf/a.txt"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("pass", "wrong answer: untouched"),
        ("sys.exit(256)", "wrong answer: untouched"),
        ("sys.exit(1)", "valid answer: solution"),
        (comparing("found.keys() != WANTED.keys()"), "wrong answer: output emptied"),
        (comparing("any(found.get(p) != WANTED[p] for p in WANTED)"), "wrong answer: output copied"),
        (comparing("{**found, 'keep.txt': WANTED['keep.txt']} != WANTED"), "wrong answer: input missing"),
        (
            comparing("{p: len(d) for p, d in found.items()} != {p: len(d) for p, d in WANTED.items()}"),
            "wrong answer: output altered",
        ),
        (comparing("sorted(found.values()) != sorted(WANTED.values())"), "wrong answer: output misplaced"),
        (
            comparing("{p: d for p, d in found.items() if not p.startswith('inbox')} != WANTED"),
            "wrong answer: copy left behind",
        ),
        (comparing("{p: d for p, d in found.items() if p[0] != '.'} != WANTED"), "wrong answer: stray file"),
        (
            comparing("{p: d for p, d in found.items() if not p.startswith('spare')} != WANTED"),
            "wrong answer: stray file",
        ),
        (
            comparing(
                "found.keys() != WANTED.keys() or {**found, 'shelf/b.txt': 0} != {**WANTED, 'shelf/b.txt': 0}"
            ),
            "wrong answer: moved file emptied",
        ),
        (comparing("found != WANTED or (root / 'inbox').exists()"), "valid answer: emptied folders left"),
        (STRICT.replace("path.is_symlink()", "False"), "wrong answer: output linked"),
        ("    import faker\n" + STRICT, "more than the standard library"),
    ],
)
def test_a_verifier_with_one_hole_is_discarded_for_it(body, reason):
    with pytest.raises(Discard, match=reason):
        draft(with_body(body))


def test_an_accepted_near_miss_is_a_discard():
    with pytest.raises(Discard, match="near miss: nothing added"):
        draft(WithNearMiss)


def test_an_oracle_that_deletes_is_discarded():
    class Deleting(ShelveGenerator):
        def solve(self, work_dir, spec):
            (work_dir / "keep.txt").unlink()

    with pytest.raises(Discard, match="no tool deletes"):
        draft(Deleting)


@pytest.mark.parametrize("runs", ["in_process", "in_subprocess"])
def test_a_crashing_verifier_is_reported(runs):
    (warning,) = draft(with_body(STRICT.replace('sys.exit("wrong files")', "1 / 0"), runs)).warnings
    assert "crashes" in warning


@pytest.mark.parametrize("line", ["os.chdir(root)", "os.environ.pop('FILESYSTEM_TEST_DIR')"])
def test_a_verifier_leaves_this_process_as_it_was(line):
    before = Path.cwd(), dict(os.environ)
    draft(with_body(f"{STRICT}    {line}\n"))
    assert (Path.cwd(), dict(os.environ)) == before


def test_a_verifier_that_exits_leaves_the_standard_input_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert draft(with_body(f"{STRICT}    exit(0)\n")).valid_accepted == 2
    assert not sys.stdin.closed


def test_by_default_a_verifier_may_do_what_any_script_does():
    lines = """
    import io, logging
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
    logging.getLogger().addHandler(logging.NullHandler())
    assert Path(__file__).is_file()
    """
    handlers = list(logging.getLogger().handlers)
    made = draft(with_body(STRICT + lines, Generator.verifier_runs))
    assert (made.valid_accepted, made.warnings) == (2, ())
    assert logging.getLogger().handlers == handlers


@pytest.mark.parametrize("unread", [0, 1, 2])
def test_every_line_of_an_output_must_be_checked(unread, tmp_path):
    rows = [b"a,1\n", b"b,2\n", b"total,3\n"]
    write_tree(Tree(), tmp_path / "initial")
    write_tree(Tree({"report": b"".join(rows)}), tmp_path / "solved")
    body = """
        rows = Path(os.environ["FILESYSTEM_TEST_DIR"], "report").read_bytes().splitlines(keepends=True)
        rows[UNREAD] = ROWS[UNREAD]
        sys.exit(rows != ROWS)
    """
    verifier = in_process(_render_verify(body, {"ROWS": rows, "UNREAD": unread}))
    findings = audit(verifier, tmp_path / "initial", tmp_path / "solved")
    assert [finding.kind for finding in findings if finding.wrong].count("output altered") == 1


def test_a_verifier_gets_its_own_process_unless_its_generator_says_otherwise():
    with pytest.raises(Discard, match="untouched"):
        draft(with_body("os._exit(0)", Generator.verifier_runs))


@pytest.mark.parametrize(
    "edit",
    [lambda text: "import sys; sys.exit(0)\n" + text, lambda text: text.replace("1 if problem else 0", "0")],
)
def test_it_is_the_written_text_that_is_checked(edit):
    class Edited(REGISTRY["duplicate_finder"]):
        def verify_src(self, spec):
            return edit(super().verify_src(spec))

    with pytest.raises(Discard, match="untouched"):
        draft(Edited)


def test_an_audit_lists_what_a_verifier_lets_through(tmp_path):
    initial = Tree({"a.txt": b"x\n", "b.txt": b"y\n"})
    solved = initial.with_files({"answer.txt": b"a.txt,1\n"})
    write_tree(initial, tmp_path / "initial")
    write_tree(solved, tmp_path / "solved")
    source = _render_verify(
        'sys.exit("a.txt,1" not in Path(os.environ["FILESYSTEM_TEST_DIR"], "answer.txt").read_text())'
    )
    (tmp_path / "verify.py").write_text(source)

    here = audit(in_process(source), tmp_path / "initial", tmp_path / "solved", sample=1)
    apart = audit(in_subprocess(tmp_path / "verify.py"), tmp_path / "initial", tmp_path / "solved", sample=1)

    assert [(f.kind, f.wrong, f.judgement.crashed) for f in here] == [
        (f.kind, f.wrong, f.judgement.crashed) for f in apart
    ]
    holes = {finding.kind for finding in here if finding.wrong}
    assert {"every candidate listed", "inputs deleted", "stray file", "stray folder"} <= holes
    assert not holes & {"solution", "untouched", "output missing", "output altered"}
    assert read_tree(tmp_path / "solved").same_content(solved)


plain_data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.binary()
    | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner) | st.sets(st.text()),
    max_leaves=6,
)


@settings(max_examples=60)
@given(plain_data)
def test_constants_come_back_as_they_went_in(value):
    namespace = {}
    exec(_render_verify("from __future__ import annotations\nseen = VALUE", {"VALUE": value}), namespace)
    assert namespace["seen"] == value


@pytest.mark.parametrize("consts", [{"a; b": 1}, {"class": 1}, {"A": Path("x")}])
def test_a_constant_that_is_not_plain_data_is_refused(consts):
    with pytest.raises((ValueError, TypeError)):
        _render_verify("pass", consts)


trees = st.dictionaries(
    st.sampled_from(["a", "b", "x/a", "x/b", "y/z/a"]), st.sampled_from([b"", b"1", b"2"])
).map(Tree().with_files)


@given(trees, trees)
def test_the_steps_between_two_trees_lead_from_one_to_the_other(initial, solved):
    if len(initial.files.keys() - solved.files.keys()) > len(solved.files.keys() - initial.files.keys()):
        with pytest.raises(ValueError, match="deleted"):
            Changes.between(initial, solved)
        return
    changes = Changes.from_json(Changes.between(initial, solved).to_json())
    assert changes.applied_to(initial).files == solved.files
    assert not set(changes.moves.values()) & initial.files.keys()
