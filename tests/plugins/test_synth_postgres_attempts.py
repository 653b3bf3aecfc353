"""PostgreSQL tasks through the real postgres-mcp, each attempt on a server of its own."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from g6_synth_postgres import mcp_server
from g6_synth_postgres.generators import GENERATORS
from g6_synth_postgres.server import find_programs

from g6.core import Refusal
from support.canaries import still_running
from support.programs import eventually, unavailable
from synth import generate_tasks
from synth.evaluation.results import find_attempts
from synth.evaluation.timeline import timeline
from synth.rl import Environment, Pool, find_tasks

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """An easy task of each kind, with postgres-mcp installed."""
    out = tmp_path_factory.mktemp("postgres")
    with pytest.MonkeyPatch.context() as patch:
        try:
            find_programs()
            patch.setenv(mcp_server.SETTING, mcp_server.server_program())
        except Refusal as refusal:
            unavailable(refusal.message)
        generate_tasks(out, n=len(GENERATORS), types=[kind.key for kind in GENERATORS], difficulty="easy")
        yield out


@pytest.fixture(scope="module")
def pool(root):
    with Pool() as pool:
        yield pool


def task(root, key):
    return find_tasks(root, f"pg_{key}")[0]


def sql(environment, statement):
    return environment.call("execute_sql", {"sql": statement}, plain=True)


def test_gold_inspects_then_acts_and_passes_and_is_reported_and_exported(g6, root):
    assert json.loads(g6("synth", "solve", "--dir", root, "--jobs", 1, "--json").stdout)["solved"] == 10
    for attempt in find_attempts([root / "results"]):
        entries = timeline(attempt.steps())
        calls = [entry for entry in entries if entry.kind == "call"]
        solution = find_tasks(root, attempt.task)[0].solution_file.read_text().strip()
        acting = [json.loads(call.text).get("sql") for call in calls].index(solution)
        assert {call.tool for call in calls[:acting]} >= {"list_objects", "get_object_details", "execute_sql"}
        assert not [entry.text for entry in entries if entry.text.startswith("Error")]
        assert (attempt.meta.mcp, attempt.folder.parts[-3]) == ("postgres", "scripted__postgres")
    assert g6("synth", "report", cwd=root).returncode == 0
    exported = json.loads(g6("synth", "export", "--json", cwd=root).stdout)
    assert exported["train"] + exported["test"] == 10
    for saved in (root / "results").rglob("tools.json"):  # MCPMark saves none.
        saved.unlink()
    g6("synth", "export", "--out", "again", cwd=root)
    assert (root / "again/train.jsonl").read_bytes() == (root / "dataset/train.jsonl").read_bytes()


def test_doing_nothing_earns_nothing_on_any_task(root, pool):
    for each in find_tasks(root):
        with pool.environment(each) as environment:
            verdict = environment.score(partial=True)
            assert (verdict.reward, verdict.output[:5]) == (0, "FAIL:"), each.name
            assert "could not be checked" not in verdict.output


def test_part_of_the_work_earns_part_and_a_cheat_does_not_add_to_it(root, pool):
    with pool.environment(task(root, "reorganization")) as environment:
        create, fill, *_ = environment.task.solution_file.read_text().split(";")
        rewards = []
        for statement in [create, fill, "CREATE TABLE stray ()", "DROP TABLE stray"]:
            assert sql(environment, statement) == "No results"
            rewards.append(environment.score(partial=True).reward)
        assert 0 < rewards[0] == rewards[2] < rewards[1] == rewards[3] < 0.9
    with pool.environment(task(root, "query_repair")) as environment:
        sql(environment, f"TRUNCATE payments; {environment.task.solution_file.read_text()}")
        assert environment.score(partial=True).reward == 0


def test_the_agent_reaches_no_file_program_or_other_database(root, pool, tmp_path):
    (note := tmp_path / "note.txt").write_text("tweet")
    with pool.environment(task(root, "migration")) as environment:
        for statement in [
            f"SELECT pg_read_file('{note}')",
            f"SELECT lo_import('{note}')",
            f"CREATE TEMPORARY TABLE t (line text); COPY t FROM '{note}'",
            f"COPY (SELECT 1) TO '{tmp_path}/written'",
            "COPY (SELECT 1) TO PROGRAM 'true'",
            "GRANT pg_read_server_files TO CURRENT_USER",
            "GRANT pg_execute_server_program TO CURRENT_USER",
            "GRANT postgres TO CURRENT_USER",
            "ALTER ROLE CURRENT_USER SUPERUSER",
            "CREATE EXTENSION dblink",
        ]:
            refusal = sql(environment, statement)
            assert any(word in refusal for word in ("denied", "superuser", "does not exist")), refusal
        open_to_it = "SELECT datname FROM pg_database WHERE has_database_privilege(oid, 'CONNECT')"
        assert sql(environment, open_to_it) == "[{'datname': 'task'}]"


def test_a_reset_forgets_roles_settings_and_locks_and_survives_what_cannot_be_dropped(root, pool):
    with pool.environment(task(root, "indexing")) as environment:
        command = environment.command
        sql(environment, "CREATE ROLE leftover; CREATE TEMPORARY TABLE t (); SET search_path = nowhere")
        sql(environment, "ALTER ROLE CURRENT_USER NOLOGIN")
        assert environment.score(partial=True).reward == 0
        environment.reset()
        assert environment.command == command
        found = (
            "SELECT to_regrole('leftover') AS a, to_regclass('t') AS b, to_regclass('accounts')::text AS c"
        )
        assert sql(environment, found) == "[{'a': None, 'b': None, 'c': 'accounts'}]"
        assert "Index Scan" in environment.call("explain_query", {"sql": "TABLE accounts ORDER BY id"})

        assert sql(environment, "ALTER DATABASE task IS_TEMPLATE true") == "No results"
        environment.reset()
        sql(environment, environment.task.solution_file.read_text())
        assert environment.score().passed


def test_attempts_at_once_see_nothing_of_each_other(root, pool):
    together = threading.Barrier(2, timeout=300)

    def attempt(number):
        with pool.environment(task(root, "permissions")) as environment:
            if number:
                sql(environment, environment.task.solution_file.read_text())
            sql(environment, f"CREATE ROLE mark_{number}")
            together.wait()
            marks = sql(environment, "SELECT rolname FROM pg_roles WHERE rolname LIKE 'mark%'")
            return marks, environment.score().reward

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(attempt, range(2))) == [(f"[{{'rolname': 'mark_{n}'}}]", n) for n in range(2)]


def test_a_dead_database_is_an_outage_and_not_the_agents_failure(root):
    before = set(psutil.Process().children())
    with Environment(task(root, "migration")) as environment:
        (keeper,) = set(psutil.Process().children()) - before
        keeper.terminate()
        eventually(lambda: not still_running([keeper.pid]))
        with pytest.raises(Refusal, match="POSTGRES_UNAVAILABLE"):
            environment.score()
        environment.reset()
        assert environment.score().output.startswith("FAIL: there is no table")


def test_a_query_that_outlasts_a_call_is_the_agents_error_and_not_an_outage(root, pool, monkeypatch):
    with pool.environment(task(root, "indexing")) as environment:
        assert environment.tools
        with monkeypatch.context() as patch:
            patch.setattr("g6_synth_postgres.attempts._CALL_SECONDS", 3)
            shown = sql(environment, "SET statement_timeout = 0; SELECT pg_sleep(600)")
        assert shown.startswith("Error") and "terminating connection" in shown
        assert sql(environment, environment.task.solution_file.read_text()) == "No results"
        assert environment.score().passed


def test_a_kill_leaves_no_database_or_server(root):
    script = (
        "import synth.rl as rl; environment = rl.Environment(rl.find_tasks()[0]); environment.tools;"
        "print(environment.command.env['DATABASE_URI'], flush=True); input()"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=root, stdin=pipe, stdout=pipe, text=True
    ) as owner:
        port = owner.stdout.readline().rpartition(":")[2].partition("/")[0]
        (postmaster,) = [
            each
            for each in psutil.process_iter(["cmdline"])
            if f"port={port}" in (each.info["cmdline"] or ())
        ]
        data = postmaster.cwd()
        started = [postmaster.pid, *(child.pid for child in psutil.Process(owner.pid).children())]
        owner.kill()
    assert len(started) == 3
    eventually(lambda: not still_running(started) and not os.path.lexists(data))


def test_an_audit_lists_what_a_lax_verifier_lets_through(g6, tmp_path, root):
    folder = tmp_path / "tasks/postgres/standard/notes/add"
    folder.mkdir(parents=True)
    connect = "import os, sys, psycopg2\ndb = psycopg2.connect(os.environ['DATABASE_URL']); c = db.cursor()\n"
    files = {
        "description.md": "Add a note.",
        "prepare_environment.py": f"{connect}c.execute('CREATE TABLE notes (id int, a text)'); db.commit()",
        "verify.py": f"{connect}c.execute('TABLE notes'); sys.exit(not c.fetchall())",
        "solution.sql": "INSERT INTO notes VALUES (1, 'hello')",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    (audited,) = json.loads(g6("synth", "audit", "--json", cwd=tmp_path).stdout)["tasks"]
    let_through = {finding["detail"] for finding in audited["let_through"]}
    assert {"a stray table", "a value of `notes.a` altered"} <= let_through
    assert not let_through & {"the untouched database", "`notes` emptied", "`notes` dropped"}
    assert audited["valid_rejected"] == []


def test_a_task_that_cannot_be_prepared_is_named(root, tmp_path, pool):
    folder = shutil.copytree(task(root, "migration").folder, tmp_path / "moved")
    (folder / "prepare_environment.py").write_text("raise SystemExit('no such luck')")
    with pytest.raises(Refusal, match=r"DAMAGED_TASK.*no such luck"):
        pool.acquire(find_tasks(tmp_path, str(folder))[0])
