import pytest

from g6.code.meta_programming.evidence import testbed
from g6.code.meta_programming.evidence.recording import record
from g6.code.meta_programming.evidence.vouching import compare
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.core import Call, get_registry
from support.canaries import needs_sandbox
from support.projects import code_of, read_project
from support.tested import TILE, rename, unittests, with_tests, write

pytestmark = needs_sandbox

SHAPES = (
    TILE
    + """
def show(x):
    return x.area()

def either(tile: Tile, wanted):
    return tile.area() if wanted else 0

def unrelated():
    return 2
"""
)
TESTS = unittests(
    "import shapes",
    test_show="assert vars(shapes)['sh' + 'ow'](shapes.Tile()) == 1",
    test_either="assert shapes.either(shapes.Tile(), False) == 0",
    test_unrelated="assert shapes.unrelated() == 2",
    test_failing="assert False",
)


@pytest.fixture
def runs(monkeypatch):
    """How many tests each run of the suite ran."""
    counts, run = [], testbed.Testbed.run

    def counting(*args, **kwargs):
        counts.append(len((done := run(*args, **kwargs)).tests))
        return done

    monkeypatch.setattr(testbed.Testbed, "run", counting)
    return counts


def test_the_tests_vouch_and_the_first_run_is_reused_until_the_project_changes(tmp_path, bare, runs):
    before = read_project(write(tmp_path, {"shapes.py": SHAPES, "test_it.py": TESTS}))
    reply = rename(tmp_path, python=bare)
    evidence = reply["evidence"]
    assert (code_of(reply), reply["checks"][-1]["check"]) == ("G6_E_EDIT_TESTED", "tests")
    assert (evidence["lines_run"], evidence["lines_not_run"]) == ({"shapes.py": [2, 6]}, {"shapes.py": [9]})
    assert (evidence["counts"]["failed_before"], runs) == (1, [4, 1, 2])
    assert read_project(tmp_path) == before

    assert rename(tmp_path, "unrelated", "other", python=bare)["evidence"]["reused_first_run"]
    rename(tmp_path, python=bare, all_tests=True)
    assert runs[3:] == [1, 3]

    get_registry().invoke("meta_programming", "apply_edit", {"edit_id": reply["edit_id"], "dry_run": False})
    assert not rename(tmp_path, "Tile.size", "area", python=bare)["evidence"]["reused_first_run"]


def test_a_wrong_choice_is_refused_with_the_failure_and_no_id(tmp_path, bare):
    reply = rename(write(tmp_path, {"shapes.py": SHAPES, "test_it.py": TESTS}), python=bare, uncertain="skip")
    assert code_of(reply) == "G6_E_EDIT_BREAKS_TESTS"
    assert "'Tile' object has no attribute 'area'" in reply["warning_card"]["message"]
    assert f'"{tmp_path}/shapes.py", line 6' in reply["evidence"]["broken"][0]["message"]
    assert "edit_id" not in reply


@pytest.mark.parametrize(
    ("files", "verdict"),
    [({}, "no_tests"), ({"test_it.py": unittests("import shapes", test_it="shapes.Tile()")}, "not_reached")],
)
def test_an_edit_that_no_test_reaches_is_not_a_pass(tmp_path, bare, files, verdict):
    reply = rename(write(tmp_path, {"shapes.py": TILE, **files}), python=bare, all_tests=True)
    assert (code_of(reply), reply["evidence"]["verdict"]) == ("G6_E_EDIT_UNTESTED", verdict)
    assert reply["evidence"]["lines_not_run"] == {"shapes.py": [2]}
    assert "tests" not in [check["check"] for check in reply["checks"]]


def compared(root, python, path, old, new):
    bed = testbed.Testbed(root, root / python / "bin/python", Call())
    before = (root / path).read_bytes()
    file = FileEdit(path=path, before=before, after=before.replace(old.encode(), new.encode()))
    return compare(bed, record(bed), Edit(root=root, summary="", files=[file]))


def test_a_test_that_is_gone_is_broken(tmp_path, bare):
    write(tmp_path, {"shapes.py": SHAPES, "test_it.py": TESTS})
    [gone] = compared(tmp_path, bare, "test_it.py", "def test_unrelated", "def unrelated_test").broken
    assert (gone.name, gone.message) == ("test_it.py::Tests::test_unrelated", "The test is gone.")


def test_a_failure_that_needs_an_earlier_test_is_not_taken_for_flaky(tmp_path, bare):
    shapes = "seen = []\ndef visit():\n    seen.append(1)\n    seen.pop()\n    return len(seen)\n"
    tests = unittests("from shapes import *", test_a="visit()", test_b="assert visit() < 2")
    write(tmp_path, {"shapes.py": shapes, "test_it.py": tests})
    [broken] = compared(tmp_path, bare, "shapes.py", "seen.pop()", "pass").broken
    assert broken.name == "test_it.py::Tests::test_b"


@pytest.mark.parametrize("forecast", ["fine rain fine fine", "fine rain fine rain fine fine"])
def test_a_flaky_test_refuses_nothing(tmp_path, bare, monkeypatch, forecast):
    """The runs: before, after, alone, and then among all tests, with and without the edit in turn."""
    weather, root = write(tmp_path, {"weather": "fine"}) / "weather", tmp_path / "project"
    body = "assert shapes.Tile().area() and open('weather').read() == 'fine'"
    write(root, {"shapes.py": TILE, "test_it.py": unittests("import shapes", test_it=body)})
    (root / "weather").symlink_to(weather)
    days, run = iter(forecast.split()), testbed.Testbed.run

    def in_new_weather(*args, **kwargs):
        weather.write_text(next(days))
        return run(*args, **kwargs)

    monkeypatch.setattr(testbed.Testbed, "run", in_new_weather)
    reply = rename(root, python=bare)
    assert (code_of(reply), reply["evidence"]["flaky"]) == (
        "G6_E_EDIT_UNTESTED",
        ["test_it.py::Tests::test_it"],
    )


def test_work_that_tests_share_affects_them_all(tmp_path, bare):
    shapes = "def rate():\n    return 2\n\nRATE = 0\n"
    imports = "import shapes\ndef setUpModule(): shapes.RATE = vars(shapes)['ra' + 'te']()"
    write(
        tmp_path, {"shapes.py": shapes, "test_it.py": unittests(imports, test_it="assert shapes.RATE == 2")}
    )
    assert compared(tmp_path, bare, "shapes.py", "return 2", "return 3").broken


def test_a_test_that_probes_upset_still_vouches(tmp_path, bare):
    body = "assert shapes.Tile.area.__code__.co_names == ()"
    reply = rename(
        write(tmp_path, {"shapes.py": TILE, "test_it.py": unittests("import shapes", test_it=body)}),
        python=bare,
    )
    assert reply["evidence"]["counts"]["passed_before"] == 1
    assert not reply["evidence"]["broken"]


@pytest.mark.slow
def test_renamed_and_moved_tests_are_found_again(tmp_path, with_pytest):
    tests = """
        import os, pytest
        from shapes import Tile

        @pytest.mark.parametrize("method", [Tile.area, len])
        def test_method(method): assert callable(method)

        @pytest.mark.parametrize("where", [__file__, os.urandom(4).hex()])
        def test_where(where): assert Tile().area()
    """
    write(tmp_path, {"shapes.py": TILE, "test_it.py": tests})
    for reply, passed in (
        (rename(tmp_path, python=with_pytest), 4),
        (rename(tmp_path, "test_where", "test_place", "test_it.py", python=with_pytest, all_tests=True), 4),
        (
            with_tests(
                "rename_module",
                tmp_path,
                {"path": "test_it.py", "new": "test_tile", "uncertain": "skip"},
                python=with_pytest,
                tests=["test_it.py::test_method"],
            ),
            2,
        ),
    ):
        assert code_of(reply) == "G6_E_EDIT_TESTED", reply["warning_card"]
        assert (reply["evidence"]["counts"]["passed_after"], reply["evidence"]["flaky"]) == (passed, [])
