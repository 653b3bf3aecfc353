import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from g6.core import Refusal
from support.agents import write_task
from support.canaries import need_os_sandbox, still_running
from support.programs import eventually
from synth.rl import Environment, FilesystemServer, Pool, find_tasks, load_task, prompt_rows


def test_each_environment_is_fresh_and_scored_as_it_stands(tmp_path):
    write_task(tmp_path)
    os.utime(tmp_path / "test_environments/greeting/note.txt", (1e9, 1e9))
    (task,) = find_tasks(tmp_path)
    with Environment(task) as first, Environment(task) as second:
        assert (first.root / "note.txt").stat().st_mtime == 1e9
        (first.root / "answer.txt").write_text("hello")
        assert (first.score().reward, second.score().reward) == (1.0, 0.0)
        assert "does not say hello" in second.score().output
    assert not first.root.exists()


@pytest.mark.parametrize("version", ["2025", "2026"])
def test_one_server_follows_any_folder_and_forgets_the_last(tmp_path, node_modules, version):
    folders = [tmp_path / name for name in ("one", "two", "thrée 100%", "four")]
    with FilesystemServer(node_modules / f"server-filesystem-{version}") as server:
        for folder in folders:
            folder.mkdir()
            server.open(folder)
            written = server.call("write_file", {"path": str(folder / "a.txt"), "content": "a"})
            assert not json.loads(written)["isError"]
        assert json.loads(server.call("read_text_file", {"path": str(folders[2] / "a.txt")}))["isError"]


def test_a_server_left_open_does_not_keep_python_from_exiting(tmp_path):
    script = "import pathlib, synth.rl; server = synth.rl.FilesystemServer(); server.open(pathlib.Path('.'))"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_verifier_sees_the_trajectory_and_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-verifiers")
    write_task(tmp_path, verifier="import os; print(open(os.environ['MCP_MESSAGES']).read(), os.environ)")
    with Environment(find_tasks(tmp_path)[0]) as environment:
        output = environment.score(b'["a trajectory"]').output
    assert "a trajectory" in output
    assert "sk-not" not in output


def test_a_verifier_may_read_its_own_folder(tmp_path):
    write_task(tmp_path, verifier="print(open(__file__.replace('verify.py', 'description.md')).read())")
    with Environment(find_tasks(tmp_path)[0]) as environment:
        assert environment.score().output.startswith("Copy note.txt")


@pytest.mark.parametrize(
    "source",
    [
        "def broken(:",
        "import not_installed_here",
        "import subprocess; subprocess.run(['true'])",
        "import os; open(os.environ['FILESYSTEM_TEST_DIR'] + '/note.txt', 'a')",
    ],
)
def test_a_verifier_that_cannot_run_gives_no_verdict(tmp_path, source):
    write_task(tmp_path, verifier=source)
    with Environment(find_tasks(tmp_path)[0]) as environment, pytest.raises(Refusal, match="NOT_RUN"):
        environment.score()


def test_a_verifier_that_trips_over_the_agents_files_fails_the_attempt(tmp_path):
    write_task(tmp_path, verifier="import ast; ast.parse('def broken(:', 'answer.py')")
    with Environment(find_tasks(tmp_path)[0]) as environment:
        assert "SyntaxError" in environment.score().error


@pytest.mark.parametrize(
    "source",
    [
        "raise PermissionError('the report must not be world-writable')",
        "import sys; sys.exit('ModuleNotFoundError: the agent wrote this')",
        "import os; open(os.environ['FILESYSTEM_TEST_DIR'] + '/link').read()",
        "import os, sys; sys.path.append(os.environ['FILESYSTEM_TEST_DIR']); import the_agents_module",
    ],
)
def test_an_error_that_the_agent_caused_is_a_failure_whatever_it_is_called(tmp_path, source):
    need_os_sandbox()
    write_task(tmp_path, verifier=source)
    (tmp_path / "outside.txt").write_text("hello")
    with Environment(find_tasks(tmp_path)[0]) as environment:
        (environment.root / "link").symlink_to(tmp_path / "outside.txt")
        assert environment.score().reward == 0


def servers_of(pid):
    return [child for child in psutil.Process(pid).children() if "index.js" in " ".join(child.cmdline())]


def write_answer(environment, text):
    arguments = {"path": str(environment.root / "answer.txt"), "content": text}
    return environment.call("write_file", arguments, plain=True)


def test_a_reset_keeps_the_server_and_nothing_else_and_replaces_a_dead_one(tmp_path):
    write_task(tmp_path)
    write_task(tmp_path, "other")
    first, second = find_tasks(tmp_path)
    with Environment(first) as environment:
        assert "write_file" in [tool["function"]["name"] for tool in environment.tools]
        assert write_answer(environment, "hello").startswith("Successfully")
        assert environment.score().reward == 1
        (server,) = [each for each in servers_of(os.getpid()) if str(environment.root) in each.cmdline()]
        assert server.cmdline() == list(environment.command.argv)
        (environment.root / "locked").mkdir(mode=0o500)

        environment.reset(second)
        assert (environment.task, [path.name for path in environment.root.iterdir()]) == (
            second,
            ["note.txt"],
        )
        assert (environment.score().reward, still_running([server.pid])) == (0, [server.pid])

        server.kill()
        environment.reset()
        write_answer(environment, "hello")
        assert environment.score().reward == 1
    with pytest.raises(Refusal, match="closed"):
        environment.score()


def test_a_verifier_is_shown_the_calls_and_the_answer(tmp_path):
    write_task(tmp_path, verifier="import os; print(open(os.environ['MCP_MESSAGES']).read())")
    with Environment(find_tasks(tmp_path)[0]) as environment:
        write_answer(environment, "hello")
        _, call, result, answer = json.loads(environment.score(answer="<answer>7</answer>").output)
        assert (call["name"], result["call_id"]) == ("write_file", call["call_id"])
        assert answer["content"][0]["text"] == "<answer>7</answer>"
        environment.reset()
        assert json.loads(environment.score().output) == []


@pytest.mark.parametrize("count", [3, pytest.param(16, marks=pytest.mark.slow)])
def test_attempts_at_once_see_nothing_of_each_other(tmp_path, count):
    write_task(tmp_path)
    (task,) = find_tasks(tmp_path)
    together, roots = threading.Barrier(count, timeout=300), {}

    def attempt(number):
        with pool.environment(task) as environment:
            roots[number] = environment.root
            write_answer(environment, "hello" if number % 2 else "goodbye")
            together.wait()
            next_door = {"path": str(roots[(number + 1) % count] / "answer.txt")}
            assert "Access denied" in environment.call("read_text_file", next_door, plain=True)
            return environment.score().reward

    with Pool() as pool, ThreadPoolExecutor(count) as threads:
        assert list(threads.map(attempt, range(count))) == [number % 2 for number in range(count)]
        with pool.environment(task) as again:
            assert again.root in roots.values()
    assert not any(map(Path.exists, roots.values()))


def test_a_kill_leaves_no_server_and_the_next_run_clears_its_folders(tmp_path):
    write_task(tmp_path)
    (temporary := tmp_path / "tmp").mkdir()
    start = "import synth.rl as rl; environment = rl.Environment(rl.find_tasks()[0])"
    options = {"cwd": tmp_path, "env": {**os.environ, "TMPDIR": str(temporary)}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    waiting = [sys.executable, "-c", f"{start}; print(len(environment.tools), flush=True); input()"]
    with subprocess.Popen(waiting, **options, **pipes) as owner:
        owner.stdout.readline()
        (server,) = servers_of(owner.pid)
        in_use = set(temporary.iterdir())
        subprocess.run([sys.executable, "-c", start], **options, check=True)
        assert set(temporary.iterdir()) == in_use != set()
        owner.kill()
    eventually(lambda: not still_running([server.pid]))
    subprocess.run([sys.executable, "-c", start], **options, check=True)
    assert list(temporary.iterdir()) == []


def test_an_older_mcp_package_is_refused_with_the_command_to_run(tmp_path, monkeypatch):
    write_task(tmp_path)
    monkeypatch.setattr("synth.service.connection.metadata.version", lambda name: "1.9.4")
    with pytest.raises(Refusal, match=r"CLIENT_MISSING.*1\.9\.4.*pip install"):
        FilesystemServer()
    with Environment(find_tasks(tmp_path)[0]) as environment, pytest.raises(Refusal, match="CLIENT_MISSING"):
        environment.call("list_allowed_directories", {})


def test_a_row_of_prompts_leads_back_to_its_task(tmp_path):
    write_task(tmp_path)
    (task,) = find_tasks(tmp_path, "filesystem")
    (row,) = json.loads(json.dumps(prompt_rows([task])))
    assert (load_task(row["folder"]), row["prompt"][-1]) == (task, {"role": "user", "content": task.prompt})


def test_tasks_of_a_service_that_is_not_installed_are_not_passed_over_in_silence(g6, tmp_path):
    folder = write_task(tmp_path)
    (tmp_path / "tasks/filesystem").rename(tmp_path / "tasks/abacus")
    with pytest.raises(Refusal, match=r"No installed plugin.*abacus"):
        find_tasks(tmp_path)
    with pytest.raises(Refusal, match="G6_E_SYNTH_NO_SERVICE"):
        load_task(str(folder).replace("tasks/filesystem", "tasks/abacus"))
    write_task(tmp_path, "other")
    assert "left out 1 task(s) of `abacus`" in g6("synth", "solve", cwd=tmp_path).stderr
    assert "left out 1 task(s)" in g6("synth", "export", "--format", "prompts", cwd=tmp_path).stderr


def test_an_empty_description_is_refused(tmp_path):
    (write_task(tmp_path) / "description.md").write_text("\n")
    with pytest.raises(Refusal, match="is empty"):
        find_tasks(tmp_path)[0].digests()


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        ("all", ["note", "notes", "other"]),
        ("note", ["note"]),
        ("not", ["note", "notes"]),
        ("notes/copy", ["notes"]),
        (["other", "note", "oth"], ["other", "note"]),
    ],
)
def test_tasks_are_selected_as_mcpmark_selects_them(tmp_path, select, expected):
    for category in ("note", "notes", "other", ".hidden"):
        write_task(tmp_path, category)
    assert [task.category_id for task in find_tasks(tmp_path, select)] == expected


def test_a_selection_that_matches_nothing_suggests_a_name(tmp_path):
    write_task(tmp_path)
    with pytest.raises(Refusal, match="Did you mean `greeting`"):
        find_tasks(tmp_path, "greetnig")


@pytest.mark.parametrize("meta", ['{"category_id": "../up"}', '{"task_id": []}', "[]"])
def test_ids_that_cannot_name_a_folder_are_refused(tmp_path, meta):
    (write_task(tmp_path) / "meta.json").write_text(meta)
    with pytest.raises(Refusal, match="G6_E_SYNTH_DAMAGED_TASK"):
        find_tasks(tmp_path)


def test_a_call_that_cannot_be_sent_is_the_agents_error(tmp_path):
    write_task(tmp_path)
    with Environment(find_tasks(tmp_path)[0]) as environment:
        assert environment.call("read_text_file", {"path": "\ud800"}).startswith("Error:")
        assert environment.call("\ud800", {}).startswith("Error:")
        assert environment.call("read_text_file", {"path": "note.txt"}, plain=True) == "hello\n"
