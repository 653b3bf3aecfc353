"""Environments, runners, the sandbox and the command line."""

import json
import os
import subprocess
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from g6.core import Call, Policy
from support.canaries import need_os_sandbox, needs_sandbox
from support.environments import PYTEST, install, make_venv
from support.programs import G6
from support.projects import code_of, read_project
from support.tested import TILE, rename, unittests, with_tests, write

pytestmark = needs_sandbox

TESTS = unittests("from shapes import Tile", test_area="assert Tile().area() == 1")
PROJECT = {"shapes.py": TILE, "test_it.py": TESTS}
FINDER = """
    import importlib.util, sys

    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            return importlib.util.spec_from_file_location(name, {file!r}) if name == "shapes" else None

    sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.parametrize("installed", ["by path", "by finder", "as a release"])
def test_the_copy_is_what_is_imported(tmp_path, installed, sandbox):
    packages = make_venv(tmp_path / ".venv")
    path = ("src" if installed == "as a release" else "lib") + "/shapes/__init__.py"
    ways = {
        "by path": {"shapes.pth": f"{tmp_path}/lib"},
        "by finder": {
            "shapes.pth": "import editable_shapes",
            "editable_shapes.py": FINDER.format(file=f"{tmp_path}/{path}"),
        },
        "as a release": {"shapes/__init__.py": TILE},
    }
    write(packages, ways[installed])
    reply = rename(write(tmp_path, {path: TILE, "test_it.py": TESTS}), path=path, sandbox=sandbox)
    assert code_of(reply) == "G6_E_EDIT_TESTED", reply["warning_card"]
    assert reply["evidence"]["lines_run"][path] == [2]
    assert reply["evidence"]["python"] == str(tmp_path / ".venv/bin/python")


def test_tests_of_an_installed_release_vouch_for_nothing(tmp_path):
    write(make_venv(tmp_path / ".venv"), {"shapes/__init__.py": TILE})
    write(tmp_path, {"lib/shapes/__init__.py": TILE, "test_it.py": TESTS})
    reply = rename(tmp_path, path="lib/shapes/__init__.py")
    assert code_of(reply) == "G6_E_EDIT_TESTS_DID_NOT_RUN"
    assert "site-packages/shapes" in reply["warning_card"]["message"]


@pytest.mark.slow
def test_pytest_runs_with_its_settings_plugins_and_workers(tmp_path):
    xdist = next(Path(sysconfig.get_path("purelib")).glob("pytest_xdist-*")).name
    install(make_venv(tmp_path / ".venv"), *PYTEST, "xdist", "execnet", xdist)
    files = {
        "shapes.py": TILE + "show = lambda x: x.area()\n",
        "pytest.ini": "[pytest]\naddopts = -n 2 -x --junitxml=out.xml\npython_files = check_*.py\n",
        "check_it.py": """
            import shapes
            def test_failing(): assert False
            def test_show(worker_id):
                assert worker_id != "master" and vars(shapes)["sh" + "ow"](shapes.Tile())
        """,
    }
    reply = rename(write(tmp_path, files))
    assert code_of(reply) == "G6_E_EDIT_TESTED", reply["warning_card"]
    assert reply["evidence"]["settled"][0]["seen"] == ["Tile"]
    assert "no attribute 'area'" in rename(tmp_path, uncertain="skip")["warning_card"]["message"]


@pytest.mark.slow
def test_pytest_as_a_command_raises_no_warning(tmp_path, with_pytest):
    write(
        tmp_path,
        {**PROJECT, "conftest.py": "def pytest_sessionstart(session): session.config.cache.set('a/b', 1)"},
    )
    assert code_of(rename(tmp_path, python=with_pytest, command="pytest -q -W error")) == "G6_E_EDIT_TESTED"


def test_a_command_runs_the_tests(tmp_path, bare):
    files = {
        "shapes.py": TILE + "show = lambda x: x.area()\n",
        "manage.py": "import sys, unittest\nunittest.main(sys.argv[1].replace('test', 'checks'), argv=['-'])",
        "checks.py": unittests("import shapes", test_show="assert vars(shapes)['sh' + 'ow'](shapes.Tile())"),
        "script.py": "import os, shapes\nassert vars(shapes)[os.environ['NAME']](shapes.Tile())\n",
    }
    assert code_of(rename(write(tmp_path, files), python=bare)) == "G6_E_EDIT_TESTED"
    script = {"python": bare, "command": "NAME=show sh -c 'python script.py'"}
    assert code_of(rename(tmp_path, **script)) == "G6_E_EDIT_TESTED"
    assert "no attribute 'area'" in rename(tmp_path, uncertain="skip", **script)["warning_card"]["message"]


def test_tests_write_only_the_copy_and_those_that_cannot_run_are_counted(tmp_path, bare, monkeypatch):
    need_os_sandbox()
    outside, tmp_path = tmp_path / "new", tmp_path / "project"
    monkeypatch.setenv("G6_HOME", str(tmp_path / ".g6"))
    tests = unittests(
        "import os; from shapes import Tile",
        test_copy="open('shapes.py', 'a').close(); assert Tile().area() and not os.path.exists('.g6')",
        test_project=f"open({str(outside)!r}, 'w').close()",
    )
    reply = rename(
        write(tmp_path, {"shapes.py": TILE, "test_it.py": tests, ".g6/token": "secret"}), python=bare
    )
    assert (code_of(reply), reply["evidence"]["counts"]["blocked_by_sandbox"]) == ("G6_E_EDIT_TESTED", 1)
    assert not outside.exists()
    reply = rename(tmp_path, python=bare, sandbox=False)
    assert (reply["evidence"]["counts"]["passed_before"], reply["evidence"]["isolation"]["level"]) == (
        2,
        "resource_bounds",
    )


def test_a_client_needs_leave_and_stays_in_the_sandbox_and_the_roots(tmp_path, bare):
    write(tmp_path, PROJECT)
    assert code_of(rename(tmp_path, call=Call(Policy.mcp([tmp_path])))) == "G6_E_SENSITIVE_COMPONENT_DENIED"
    client = Call(Policy(trusted=False, allowed=frozenset({"meta_programming"}), given_roots=(tmp_path,)))
    assert code_of(rename(tmp_path, call=client, sandbox=False)) == "G6_E_SENSITIVE_COMPONENT_DENIED"
    assert code_of(rename(tmp_path, call=client, python=f"{bare}/bin/python")) == "G6_E_PATH_OUTSIDE_ROOTS"
    assert code_of(rename(tmp_path.parent, call=client)) == "G6_E_PATH_OUTSIDE_ROOTS"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"tests": ["absent.py"]}, "has no `absent.py`"),
        ({"tests": ["test_it.py::Tests::test_absent"]}, "selects no test"),
        ({"python": "absent"}, "not a working environment"),
        ({"command": "python 'open"}, "can't be split"),
        ({"command": "absent"}, "absent"),
        ({"command": "python -c 'while True: pass'", "timeout_seconds": 0.5}, "did not finish within 0.5 s"),
    ],
)
def test_a_bad_request_says_what_is_wrong(tmp_path, bare, options, said):
    reply = rename(write(tmp_path, PROJECT), **{"python": bare} | options)
    assert reply["completion_state"] == "blocked-escalated"
    assert said in reply["warning_card"]["message"]


def test_only_a_refactoring_is_run(tmp_path):
    assert "is not a refactoring" in with_tests("undo_edit", tmp_path, {})["warning_card"]["message"]


def test_progress_is_shown_and_cancelling_stops_the_run(tmp_path, bare):
    tests = unittests("import time", test_a="pass", test_b="time.sleep(600)")
    call = Call(on_progress=lambda done, total, label: call.cancel.set() if done == 1 else None)
    reply = rename(write(tmp_path, {"shapes.py": TILE, "test_it.py": tests}), python=bare, call=call)
    assert code_of(reply) == "G6_E_CANCELLED"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.mark.slow
def test_a_kill_leaves_no_copy_and_no_process(tmp_path, bare):
    temporary, root = tmp_path / "tmp", tmp_path / "project"
    temporary.mkdir()
    tests = unittests("import subprocess", test_it="subprocess.run('touch started; sleep 600', shell=True)")
    write(root, {"shapes.py": TILE, "test_it.py": tests})
    command = [G6, "rename", "shapes.py", "Tile.area", "size", "--project", ".", "--test", "--python", bare]
    with subprocess.Popen(command, cwd=root, env=os.environ | {"TMPDIR": str(temporary)}) as g6:
        wait_for(lambda: list(temporary.glob("*/copy/project/started")))
        started = psutil.Process(g6.pid).children(recursive=True)
        g6.kill()
    wait_for(lambda: not any(temporary.iterdir()))
    wait_for(lambda: all(not one.is_running() or one.status() == "zombie" for one in started))


def test_the_command_line_writes_a_tested_edit_and_says_what_ran(tmp_path, bare, g6):
    write(tmp_path, PROJECT)
    command = ["rename", "shapes.py", "Tile.area", "size", "--project", ".", "--python", bare]
    assert "--python needs --test" in g6(*command, cwd=tmp_path).stderr
    done = g6(*command, "--test", "--write", cwd=tmp_path)
    assert "Changed lines that the tests ran:\n  shapes.py: 2\n  test_it.py: 5\n" in done.stderr
    assert read_project(tmp_path) == {
        path: text.replace("area(self):\n", "size(self):\n").replace(".area", ".size")
        for path, text in PROJECT.items()
    }
    done = g6(
        "extract",
        "shapes.py",
        3,
        3,
        "one",
        "--allow-return",
        "--test",
        "--python",
        bare,
        "--json",
        cwd=tmp_path,
    )
    assert json.loads(done.stdout)["evidence"]["verdict"] == "vouched"
