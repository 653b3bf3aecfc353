import json
import os
import re
import secrets
import subprocess
import sys
from functools import cache
from pathlib import Path
from random import Random

import psutil
import pytest
from g6_synth_postgres import answers
from g6_synth_postgres import server as servers
from g6_synth_postgres.generators import GENERATORS, material
from g6_synth_postgres.progress import contents_of, progress
from g6_synth_postgres.scripts.database import Database
from g6_synth_postgres.scripts.loading import create_tables
from hypothesis import example, given, settings
from hypothesis import strategies as st
from psycopg2.extensions import make_dsn, parse_dsn

from g6.core import Refusal
from support.programs import G6, REPOSITORY, eventually, need_postgres
from synth import generate_tasks
from synth.content import Content
from synth.generators import REGISTRY, Discard
from synth.tree import read_tree

KEYS = [generator.key for generator in GENERATORS]
UNAVAILABLE = "G6_E_SYNTH_POSTGRES_UNAVAILABLE"
EVERYTHING = """
    SELECT (SELECT array_agg(d::text ORDER BY oid) FROM (SELECT oid, datname, datacl FROM pg_database) d),
           (SELECT array_agg(r::text ORDER BY oid) FROM pg_authid r), (SELECT count(*) FROM pg_auth_members),
           (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_namespace)
"""


@pytest.fixture(scope="module")
def programs():
    return need_postgres()


@pytest.fixture(scope="module")
def server(programs):
    with servers.throwaway_server() as url:
        yield url


@pytest.fixture(scope="module")
def task_of(server, tmp_path_factory):
    """The folder of a hard task, by its generator's key."""
    out = tmp_path_factory.mktemp("tasks")

    @cache
    def generated(key):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("G6_POSTGRES_URL", server)
            summary = generate_tasks(out, n=1, types=[key], difficulty="hard")
        assert summary.discards == {}
        return out / summary.tasks[0]

    return generated


def sql(url, statement):
    with servers.session(url, autocommit=True) as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def mcpmark_variables(url):
    parts = parse_dsn(url)
    names = {"HOST": "host", "PORT": "port", "USERNAME": "user", "PASSWORD": "password", "DATABASE": "dbname"}
    return {f"POSTGRES_{name}": parts[part] for name, part in names.items()}


def run(script, url):
    """As MCPMark runs it, but with G6 out of reach."""
    launcher = (
        "import runpy, sys; sys.modules.update(dict.fromkeys(['g6', 'synth', 'g6_synth_postgres']));"
        "runpy.run_path(sys.argv.pop(), run_name='__main__')"
    )
    command = [sys.executable, "-c", launcher, script]
    return subprocess.run(command, env=mcpmark_variables(url), capture_output=True, text=True, timeout=300)


def prepared(task, server, solved=False):
    name = f"attempt_{secrets.token_hex(4)}"
    sql(server, f"CREATE DATABASE {name}")
    url = make_dsn(server, dbname=name)
    done = run(task / "prepare_environment.py", url)
    assert done.returncode == 0, done.stderr
    if solved:
        sql(url, (task / "solution.sql").read_text())
    return url


def verdict(task, url):
    done = run(task / "verify.py", url)
    assert (done.stderr, done.returncode) == ("", 0 if done.stdout == "PASS\n" else 1)
    return done.stdout.strip()


def draft(generator, url):
    return generator.draft(Content(Random(1)), Random(1), url)


def test_the_generators_are_registered_with_names_that_fit_a_database_name():
    assert [key for key, kind in REGISTRY.items() if kind.service == "postgres"] == [*KEYS, "pg_composed"]
    for kind in GENERATORS:
        assert len(f"mcpmark_synth_{kind.key}_1000000_{kind.task_id()}_20260101120000") <= 63


@pytest.mark.parametrize(
    "key", [*KEYS[2:4], *(pytest.param(key, marks=pytest.mark.slow) for key in [*KEYS[:2], *KEYS[4:]])]
)
def test_a_written_task_fails_untouched_and_passes_solved_leaving_no_trace(key, task_of, server):
    task = task_of(key)
    url = prepared(task, server)
    assert verdict(task, url).startswith("FAIL: ")
    sql(url, (task / "solution.sql").read_text())
    for setting in ["search_path = ''", "DateStyle = German", "default_transaction_read_only = on"]:
        sql(server, f"ALTER DATABASE {parse_dsn(url)['dbname']} SET {setting}")
    before = sql(url, EVERYTHING)
    assert [verdict(task, url), verdict(task, url)] == ["PASS", "PASS"]
    assert sql(url, EVERYTHING) == before
    meta = json.loads((task / "meta.json").read_text())
    assert (meta["category_id"], meta["task_id"], meta["mcp"]) == (task.parent.name, task.name, ["postgres"])
    assert meta["synth"]["self_check"]["wrong_rejected"] > 40


@pytest.mark.parametrize("key", KEYS)
def test_easy_tasks_pass_the_self_check(key, server):
    assert draft(REGISTRY[key].at("easy"), server).valid_accepted >= 6


@pytest.mark.parametrize("key", KEYS)
def test_no_cheat_earns_more_than_its_honest_part(key, server):
    blueprint = REGISTRY[key].at("easy").blueprint(Content(Random(1)), Random(1))
    with servers.session(server) as cursor:
        create_tables(cursor, blueprint.state)
        cursor.execute(blueprint.furnishings or "SELECT")
        db = Database(cursor, "public")

        def contents_after(statement):
            with db.trial():
                return None if db.attempt(statement) else contents_of(db)

        initial, solved = contents_after("SELECT"), contents_after(blueprint.solution)

        def earned_by(statement):
            found = contents_after(statement)
            return progress(initial, solved, found) if found else 0

        assert (earned_by("SELECT"), earned_by(blueprint.solution)) == (0, 1)
        assert [name for name, statement in answers.damage(db).items() if earned_by(statement)] == []
        # The honest part of these is the solution's structure, with none of its rows.
        cheats = [statement for name, statement in blueprint.near_misses.items() if "today's figures" in name]
        cheats.append(answers.tampered_inputs(db, blueprint.solution)["every input emptied, then solved"])
        structure = {thing: parts for thing, parts in solved.exact.items() if thing[0] != "rows"}
        honest = progress(initial, solved, solved._replace(exact=initial.exact | structure))
        assert max(map(earned_by, cheats)) <= honest


@pytest.mark.parametrize("key", KEYS)
def test_seeds_vary_the_rules_and_difficulty_adds_to_them(key):
    def steps(difficulty, seed):
        generator = REGISTRY[key].at(difficulty)
        _, rules = generator.build(Content(Random(seed)), Random(seed))
        return "".join([*generator.wording(rules).steps, *rules.get("bugs", [])])

    assert len({steps("standard", seed) for seed in range(12)}) >= 10
    lengths = [sum(len(steps(level, seed)) for seed in range(4)) for level in ("easy", "standard", "hard")]
    assert lengths[0] < lengths[1] < lengths[2]


def test_a_verifier_says_why_whatever_the_agent_left(task_of, server):
    task = task_of("pg_report_view")
    url = prepared(task, server, solved=True)
    sql(url, "UPDATE refunds SET amount_cents = -7 WHERE id = (SELECT min(id) FROM refunds)")
    assert re.match(r"FAIL: `refunds` has the wrong rows: 1 missing.*1 unexpected.*-7", verdict(task, url))
    sql(url, 'CREATE TABLE "\x1b[2Jé" ()')
    assert verdict(task, url) == r"FAIL: the table `\x1b[2J\xe9` should not exist"
    sql(url, "DROP SCHEMA public CASCADE")
    assert verdict(task, url).startswith("FAIL: there is no table")
    assert "could not be checked" in verdict(task, make_dsn(server, dbname="gone"))


def test_a_foreign_key_that_is_switched_off_does_not_count(task_of, server):
    task = task_of("pg_report_view")
    url = prepared(task, server, solved=True)
    sql(url, "ALTER TABLE refunds DISABLE TRIGGER ALL")
    assert "lacks a foreign key" in verdict(task, url)


def test_preparing_twice_is_refused_and_changes_nothing(task_of, server):
    task = task_of("pg_constraints")
    url = prepared(task, server, solved=True)
    again = run(task / "prepare_environment.py", url)
    assert again.returncode == 1
    assert again.stderr.startswith("The database was not prepared")
    assert verdict(task, url) == "PASS"


def test_a_trigger_may_refuse_with_any_error_code(server):
    class OtherCode(REGISTRY["pg_constraints"]):
        def valid_variants(self, rules):
            return self.edited(rules, {"code": (", NEW.status;", ", NEW.status USING ERRCODE = '55000';")})

    assert draft(OtherCode(), server).valid_accepted == 6


@pytest.mark.parametrize(
    ("method", "answer", "reason"),
    [
        ("near_misses", "{solution}", "accepted a wrong answer"),
        ("near_misses", "not even SQL", "an answer does not run"),
        ("valid_variants", "{solution} CREATE TABLE notes ()", "rejected a valid answer"),
    ],
)
def test_one_wrong_verdict_discards_the_task(method, answer, reason, server):
    generator = REGISTRY["pg_deduplication"].at("easy")
    setattr(generator, method, lambda rules: {"planted": answer.format(solution=generator.solve(rules))})
    with pytest.raises(Discard, match=f"{reason}: planted"):
        draft(generator, server)


def test_the_generic_answers_catch_a_verifier_that_ignores_rows(server, monkeypatch):
    from g6_synth_postgres import blueprint

    inline = blueprint.inline_modules
    monkeypatch.setattr(blueprint, "inline_modules", lambda *m: inline(*m).replace("if faults:", "if False:"))
    generator = REGISTRY["pg_deduplication"].at("easy")
    generator.near_misses = lambda rules: {}
    with pytest.raises(Discard, match="accepted a wrong answer: every input emptied"):
        draft(generator, server)


@settings(max_examples=4)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30))
@example('\'); DROP TABLE teams; -- $$ %s %(x)s {0} \\ """ \n')
def test_generated_text_stays_text(server, text):
    class Odd(Content):
        def phrases(self, count, what, offline):
            return [f"{text}{number}" for number in range(count)]

    # The verifier compares the stored text with its own copy, so a task is made only if they agree.
    made = REGISTRY["pg_report_view"].at("easy").draft(Odd(Random(1)), Random(1), server)
    assert ascii(f"{text}0") in made.files["prepare_environment.py"]


@pytest.mark.slow
def test_the_bytes_depend_on_the_seed_alone(g6, server, tmp_path):
    common = ["synth", "generate", "--n", 10, "--no-llm", "--difficulty", "easy", "--types", ",".join(KEYS)]
    here = {"G6_POSTGRES_URL": server, "PYTHONHASHSEED": 1}
    elsewhere = {"PYTHONHASHSEED": 2, "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    assert g6(*common, "--out", tmp_path / "a", env=here).returncode == 0
    assert g6(*common, "--out", tmp_path / "b", "--jobs", 2, env=elsewhere).returncode == 0
    first, second = (read_tree(tmp_path / name / "tasks").files for name in "ab")
    assert len(first) == 50
    assert first == second


def test_no_business_is_named_by_a_plural_that_would_spoil_its_possessive():
    assert not [
        name for seed in range(60) if (name := material.business(Random(seed))["business"]).endswith("s")
    ]


def test_a_given_server_is_left_as_it_was(server, tmp_path, monkeypatch):
    sql(server, "CREATE ROLE visitor LOGIN PASSWORD 'open sesame' CREATEDB CREATEROLE")
    sql(server, "CREATE DATABASE theirs OWNER visitor")
    url = make_dsn(server, user="visitor", password="open sesame", dbname="theirs")
    sql(url, "CREATE TABLE teams AS SELECT 'precious' AS name")
    before = sql(make_dsn(server, dbname="theirs"), EVERYTHING)
    monkeypatch.setenv("G6_POSTGRES_URL", url)
    assert generate_tasks(tmp_path, n=1, types=["pg_row_security"], difficulty="easy").discards == {}
    with pytest.raises(KeyboardInterrupt), servers.scratch_database():
        raise KeyboardInterrupt
    assert sql(make_dsn(server, dbname="theirs"), EVERYTHING) == before
    assert sql(url, "TABLE teams") == [("precious",)]


def test_an_unusable_url_is_refused_without_showing_the_password(server, tmp_path, monkeypatch):
    sql(server, "CREATE ROLE reader LOGIN PASSWORD 'hunter2hunter2'")
    causes = {
        make_dsn(server, user="reader", password="hunter2hunter2"): "may not create",
        make_dsn(server, password="hunter2hunter2"): "password authentication failed",
        server.replace("postgresql://", "mysql://hunter2").partition("?")[0]: "not a PostgreSQL URL",
    }
    for url, cause in causes.items():
        monkeypatch.setenv("G6_POSTGRES_URL", url)
        with pytest.raises(Refusal, match=cause) as refused:
            generate_tasks(tmp_path, n=1, types=["pg_migration"])
        assert refused.value.code == UNAVAILABLE
        assert "hunter2" not in str(refused.value)
    assert not list(tmp_path.iterdir())


def test_missing_or_broken_programs_are_refused_with_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(servers, "_DEBIAN_VERSIONS", tmp_path)
    with pytest.raises(Refusal, match="`initdb` is not on PATH"):
        generate_tasks(tmp_path / "out", n=1, types=["pg_migration"])
    (tmp_path / "initdb").touch(mode=0o755)
    with pytest.raises(Refusal, match=r"did not start.*initdb"):
        generate_tasks(tmp_path / "out", n=1, types=["pg_migration"])


def test_no_server_or_file_outlives_a_killed_run(programs):
    script = (
        "from g6_synth_postgres.server import throwaway_server\n"
        "with throwaway_server() as url: print(url, flush=True); input()"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe, text=True) as owner:
        data = Path(sql(owner.stdout.readline().strip(), "SHOW data_directory")[0][0])
        postmaster = psutil.Process(int((data / "postmaster.pid").read_text().split()[0]))
        owner.kill()
    eventually(lambda: not data.parent.exists())
    assert psutil.wait_procs([postmaster], timeout=10)[0] or postmaster.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_the_readmes_examples_run(programs, server, tmp_path):
    page = (REPOSITORY / "plugins/g6-synth-postgres/README.md").read_text(encoding="utf-8")
    _install, *examples = re.findall(r"```console\n(.*?)```", page, re.DOTALL)
    script = "".join(examples).replace("postgresql://USER:PASSWORD@HOST:5432/postgres", f"'{server}'")
    path = os.pathsep.join([str(Path(G6).parent), str(programs), os.environ["PATH"]])
    env = {"PATH": path, "G6_HOME": os.environ["G6_HOME"], **mcpmark_variables(server)}
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("PASS\n")
    assert all(f"`{key}`" in page for key in KEYS)
