"""One plan over the official filesystem, git and sqlite servers, as a person would run it."""

import importlib
import json

import pytest

from support.programs import REPOSITORY, need

pytestmark = pytest.mark.slow


def test_a_release_is_staged_and_stops_when_an_insert_reports_an_error(g6, tmp_path, monkeypatch):
    need("npm")
    monkeypatch.syspath_prepend(REPOSITORY / "benchmarks")
    world = importlib.import_module("plan_world").World(tmp_path, ["fs", "git", "sqlite"])
    (tmp_path / "plan.py").write_text(world.script(REPOSITORY / "benchmarks" / "plan_jobs" / "release.py"))

    def run(*args):
        return json.loads(g6(*args, "--json", cwd=tmp_path, env=world.settings).stdout)

    assert run("plan", "check", "plan.py")["verdict"] == "needs_permission"
    run("trust", "add", "fs", "git", "sqlite")
    assert run("plan", "run", "plan.py")["value"] == {"branch": "release/2.4.1", "staged": 4}
    assert world.git("branch", "--show-current") == "release/2.4.1\n" and not world.git("diff")

    world.reset()
    world.rows("INSERT INTO staged VALUES ('src/order.py', 'main')")
    stopped = run("plan", "run", "plan.py")["warning_card"]
    assert stopped["code"] == "G6_E_NAV_SCRIPT_FAILED" and "UNIQUE constraint failed" in stopped["message"]
    assert world.git("diff", "--cached", "--name-only").split() == ["src/invoice.py", "src/order.py"]
