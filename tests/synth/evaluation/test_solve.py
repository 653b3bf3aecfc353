import json
import shutil

import pytest

from support.agents import write_task
from support.synth_plugins import install
from synth.evaluation.results import find_attempts
from synth.evaluation.timeline import timeline
from synth.rl import find_tasks

ACTIONS = {"create_directory", "move_file", "write_file"}


@pytest.fixture
def one_task(solved, tmp_path):
    task = find_tasks(solved, "music_report")[0]
    shutil.copytree(task.folder, tmp_path / task.folder.relative_to(solved.resolve()))
    shutil.copytree(task.environment, tmp_path / "test_environments" / task.category_id)
    return find_tasks(tmp_path)[0]


def test_every_gold_trajectory_also_passes_on_the_older_server(synth, solved, node_modules):
    server = node_modules / "server-filesystem-2025"
    reply = synth("solve", "--dir", solved, "--exp-name", "older", "--server", server, "--jobs", 2)
    assert (reply["solved"], reply["failed"]) == (len(find_tasks(solved)), {})


def test_gold_is_marked_as_scripted_and_meets_no_tool_error(solved):
    for attempt in find_attempts([solved / "results" / "gold"]):
        assert (attempt.scripted, attempt.model, attempt.outcome) == (True, "scripted", "pass")
        assert [entry for entry in timeline(attempt.steps()) if entry.kind == "error"] == []


def test_gold_looks_at_every_file_before_it_acts(solved):
    tasks = {task.name: task for task in find_tasks(solved)}
    for attempt in find_attempts([solved / "results" / "gold"]):
        task = tasks[attempt.task]
        calls = [entry for entry in timeline(attempt.steps()) if entry.kind == "call"]
        looking = calls[: next(number for number, call in enumerate(calls) if call.tool in ACTIONS)]
        assert [call.tool for call in looking[:2]] == ["list_allowed_directories", "directory_tree"]
        root = json.loads(looking[1].text)["path"]
        files = {
            f"{root}/{path.relative_to(task.environment)}"
            for path in task.environment.rglob("*")
            if path.is_file()
        }
        read = {path for call in looking for path in json.loads(call.text).get("paths", [])}
        inspected = {json.loads(call.text)["path"] for call in looking if call.tool == "get_file_info"}
        if "composed" in task.name:  # Its folder may hold more than a context does, so gold picks.
            assert set() < read <= files
            continue
        assert read == (files if "contents" in task.looks_at else set())
        assert inspected == (files if "metadata" in task.looks_at else set())


def test_a_solution_that_the_verifier_rejects_is_reported(synth, one_task, tmp_path):
    (one_task.environment / "added-later.txt").write_text("not there when the task was made")
    reply = synth("solve", "--dir", tmp_path)
    assert reply["warning_card"]["code"] == "G6_E_SYNTH_UNSOLVED"
    assert "added-later.txt" in reply["failed"][one_task.name]


@pytest.mark.parametrize("damage", ["{", "[]", '{"format": 99}'])
def test_a_damaged_solution_is_named(synth, one_task, tmp_path, damage):
    one_task.solution_file.write_text(damage)
    assert "solution.json" in synth("solve", "--dir", tmp_path)["failed"][one_task.name]


def test_tasks_that_carry_no_solution_are_listed_and_left_out(synth, one_task, tmp_path):
    write_task(tmp_path)
    reply = synth("solve", "--dir", tmp_path)
    assert (reply["solved"], reply["without_solution"]) == (1, ["greeting__copy"])


def test_missing_node_is_said_plainly(g6, one_task, tmp_path):
    done = g6("synth", "solve", cwd=tmp_path, env={"PATH": tmp_path})
    assert done.returncode == 1
    assert "Node.js" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_failed_install_is_explained_and_leaves_nothing(synth, one_task, tmp_path):
    env = {
        "G6_HOME": str(tmp_path / "home"),
        "npm_config_offline": "true",
        "npm_config_cache": str(tmp_path / "cold"),
    }
    reply = synth("solve", "--dir", tmp_path, "--server", "2025.12.18", env=env)
    assert "npm could not install" in reply["warning_card"]["message"]
    assert list((tmp_path / "home" / "servers").iterdir()) == []


def test_a_third_partys_generator_needs_no_code_for_its_gold_trajectory(g6, synth, tmp_path):
    g6(
        "synth",
        "generate",
        "--no-llm",
        "--types",
        "shelve",
        "--n",
        1,
        cwd=tmp_path,
        env=install(tmp_path / "site"),
    )
    assert synth("solve", "--dir", tmp_path)["solved"] == 1


def test_a_server_that_cannot_start_is_quoted(synth, one_task, tmp_path):
    (tmp_path / "broken.js").write_text("throw new Error('no such luck')")
    reply = synth("solve", "--dir", tmp_path, "--server", tmp_path / "broken.js")
    assert "no such luck" in reply["failed"][one_task.name]
