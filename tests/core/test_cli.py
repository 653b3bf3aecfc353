import json
import os
import subprocess
import sys

import pytest
import yaml


@pytest.fixture
def run(g6, sample_plugins):
    return lambda *args, env=None, **options: g6(*args, env=sample_plugins | (env or {}), **options)


def test_an_installed_plugin_appears_in_each_command(run):
    assert "Salute a visitor." in run("list").stdout
    assert run("find", "welcome", "a", "visitor").stdout.splitlines()[1].split()[:2] == ["greeter", "greet"]
    assert "list[string] or null" in run("describe", "greeter", "greet").stdout
    assert run("describe", "etiquette").stdout.startswith("# Bow first")
    assert run("wave").stdout == "o/\n"


def test_json_stays_clean_when_a_plugin_prints(run):
    assert json.loads(run("list", "--json").stdout)["components"]
    printed = run("invoke", "unruly", "misbehave", "--args", '{"kind": "print"}').stdout
    assert json.loads(printed)["completion_state"] == "qualified-draft"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_come_from_a_file_as_editors_save_it(run, tmp_path, encoding):
    (tmp_path / "args.json").write_text('{\r\n"name": "Zoë"}\r\n', encoding=encoding)
    printed = run("invoke", "greeter", "greet", "--args", "@args.json", cwd=tmp_path).stdout
    assert json.loads(printed)["text"] == "Hello Zoë"


@pytest.mark.parametrize(
    ("op", "args", "status", "code"),
    [
        ("shout", '{"name": "a"}', 0, "G6_E_DRAFT"),
        ("read_letters", '{"by_sender": {"a": ["missing"]}}', 1, "G6_E_FILE_SYSTEM_ERROR"),
        ("gret", "{}", 2, "G6_E_UNKNOWN_OP"),
        ("greet", "[]", 2, "G6_E_INPUT_VALIDATION"),
        ("greet", '{"name": "a", "name": "b"}', 2, "G6_E_INPUT_VALIDATION"),
        pytest.param("greet", "[" * 100_000, 2, "G6_E_INPUT_VALIDATION", id="deep"),
    ],
)
def test_invoke_prints_json_and_exits_by_the_kind_of_answer(run, op, args, status, code):
    finished = run("invoke", "greeter", op, "--args", "-", stdin=args)
    assert (finished.returncode, json.loads(finished.stdout)["warning_card"]["code"]) == (status, code)


def test_an_unknown_command_gets_a_hint(run):
    finished = run("descibe")
    assert finished.returncode == 2
    assert "`describe`" in finished.stderr


def test_doctor_finds_nothing_wrong_with_the_project_itself(g6):
    finished = g6("doctor")
    assert finished.returncode == 0, finished.stdout


def test_doctor_names_every_problem(run):
    finished = run(
        "doctor", "--json", env={"G6_MCP_SENSITIVE": "greeter.shuot", "G6_CODE_CONFIG": "none.toml"}
    )
    problems = "\n".join(json.loads(finished.stdout)["problems"])
    assert finished.returncode == 1
    for expected in (
        "too old",
        "quitter",
        "g6_commands failed",
        "`list` is already taken",
        "`g6_list` is already",
    ):
        assert expected in problems
    assert "Did you mean `greeter.shout`?" in problems
    assert "Did you mean `g6_backends`?" in problems
    assert "none.toml" in problems


def test_the_server_does_not_start_on_a_broken_config(g6, tmp_path):
    finished = g6("mcp", env={"G6_CODE_CONFIG": tmp_path / "none.toml"})
    assert finished.returncode == 1
    assert finished.stderr.startswith("G6_E_CONFIG_INVALID")


def test_skills_are_exported_and_an_edited_one_is_kept(run, tmp_path):
    assert run("skills", "export", tmp_path).returncode == 0
    skill = tmp_path / "g6-meta-programming" / "SKILL.md"
    _, front_matter, body = skill.read_text().split("---\n", 2)
    assert yaml.safe_load(front_matter)["name"] == skill.parent.name
    assert "### `rename`" in body

    skill.write_text("mine")
    assert run("skills", "export", tmp_path).returncode == 1
    assert skill.read_text() == "mine"
    assert run("skills", "export", tmp_path, "--force").returncode == 0
    assert skill.read_text() != "mine"


@pytest.mark.parametrize("name", ["9lives", "../up", 'a"b', "json", "class", "pydantic", "g6-navigator"])
def test_a_plugin_name_that_could_not_work_is_refused(g6, tmp_path, name):
    assert g6("plugin", "new", name, cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())


def test_two_new_plugins_are_collected_together_by_the_hints_as_pasted(g6, tmp_path):
    folder = tmp_path / "c$(echo X) 'd"
    hints = [g6("plugin", "new", name, "--out", folder).stdout.splitlines()[-1] for name in ("one", "two")]
    paths = [subprocess.getoutput(hint.replace("pytest", "echo", 1)) for hint in hints]
    assert paths == [str(folder / "one"), str(folder / "two")]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(f"{path}/src" for path in paths)}
    assert (
        subprocess.run([sys.executable, "-m", "pytest", "--collect-only"], cwd=folder, env=env).returncode
        == 0
    )
