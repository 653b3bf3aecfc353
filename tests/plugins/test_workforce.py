import textwrap

import pytest

from g6.core import Call, Policy, get_registry
from g6.core.sandbox import Isolation
from g6.core.testing import check_block
from support.canaries import listener, need_os_sandbox, needs_sandbox, was_reached
from support.environments import PYTEST, install, make_venv
from support.mcp_session import mcp_session

pytestmark = needs_sandbox

PASSING = "def test_a():\n    assert 1 + 1 == 2\n"


@pytest.fixture
def repo(tmp_path):
    write(tmp_path / "repo", {"tests/test_a.py": PASSING})
    return tmp_path / "repo"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")


def run(repo, *tests, call=None, **options):
    return get_registry().invoke(
        "workforce", "run_tests", {"repo": str(repo), "tests": [*tests], **options}, call
    )


def outcomes(result):
    return {test["name"]: test["outcome"] for test in result.fields["tests"]}


def messages(result):
    return {test["name"]: test["message"] for test in result.fields["tests"]}


def test_the_declaration_holds():
    check_block(get_registry().component("workforce"))


def test_each_id_gets_its_outcome_and_failure_text(repo):
    mixed = """
        import pytest

        @pytest.mark.parametrize("word", ["a/b", "c::d"])
        def test_words(word):
            print("trying", word)
            assert word == "a/b"

        def test_words_not_asked_for(): assert False

        class TestGroup:
            @pytest.mark.skip(reason="not today")
            def test_skipped(self): pass
            @pytest.mark.xfail
            def test_known(self): assert False
            def test_fixture(self, absent): pass

        @pytest.mark.slow
        def test_slow(): pass
    """
    settings = "[pytest]\naddopts = -x -m 'not slow'\nmarkers = slow"
    write(repo, {"tests/test_m.py": mixed, "tests/test_broken.py": "import absent", "pytest.ini": settings})
    asked = ["test_words", "TestGroup", "test_slow", "test_wrods"]
    others = ["tests/test_broken.py::test_x", "tests/test_gone.py::test_y", "tests/test_a.py"]
    result = run(repo, *(f"tests/test_m.py::{name}" for name in asked), *others)
    assert result.code == "G6_E_WORKFORCE_TESTS_FAILED"
    assert outcomes(result) == {
        "tests/test_m.py::test_words[a/b]": "passed",
        "tests/test_m.py::test_words[c::d]": "failed",
        "tests/test_m.py::TestGroup::test_skipped": "skipped",
        "tests/test_m.py::TestGroup::test_known": "xfailed",
        "tests/test_m.py::TestGroup::test_fixture": "error",
        "tests/test_m.py::test_slow": "not_run",
        "tests/test_m.py::test_wrods": "not_run",
        "tests/test_broken.py::test_x": "error",
        "tests/test_gone.py::test_y": "not_run",
        "tests/test_a.py::test_a": "passed",
    }
    said = messages(result)
    assert "assert 'c::d' == 'a/b'" in said["tests/test_m.py::test_words[c::d]"]
    assert "trying c::d" in said["tests/test_m.py::test_words[c::d]"]
    assert "deselect" in said["tests/test_m.py::test_slow"]
    assert "Did you mean" in said["tests/test_m.py::test_wrods"]
    assert "No module named 'absent'" in said["tests/test_broken.py::test_x"]


def test_ids_are_read_as_people_type_them(repo):
    write(repo.parent, {"pyproject.toml": "[tool.pytest.ini_options]\n"})
    spellings = [
        " ./tests/test_a.py::test_a\r\n",
        "tests\\test_a.py",
        f"{repo}/tests/test_a.py",
        "tests/",
        ".",
    ]
    result = run(repo, *spellings)
    assert result.code == "G6_E_WORKFORCE_TESTS_PASSED", result.to_dict()
    assert outcomes(result) == {"tests/test_a.py::test_a": "passed"}


@pytest.mark.parametrize("node_id", ["--version", "@arguments", "../test_outside.py", "tests/test_link.py"])
def test_an_id_is_only_ever_a_path_in_the_repository(repo, node_id):
    write(repo.parent, {"test_outside.py": PASSING})
    (repo / "tests/test_link.py").symlink_to(repo.parent / "test_outside.py")
    result = run(repo, node_id)
    assert result.code == "G6_E_WORKFORCE_TESTS_DID_NOT_RUN"
    assert "has no" in result.card.message


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_a.py": "import os\ndef test_a():\n    print('1 passed')\n    os._exit(0)"},
        {"tests/test_a.py": "import pytest\ndef test_a():\n    pytest.exit('done', returncode=0)"},
        {"tests/test_a.py": "import pytest\npytest.importorskip('absent')"},
        {"tests/conftest.py": "import absent"},
        {"pytest.ini": "[pytest]\naddopts = --collect-only"},
    ],
)
def test_a_run_that_shows_nothing_is_not_a_pass(repo, files):
    write(repo, files)
    result = run(repo, "tests/test_a.py::test_a")
    assert (result.code, result.fields["passed"]) == ("G6_E_WORKFORCE_TESTS_DID_NOT_RUN", False)


def test_settings_that_write_reports_do_not_stop_the_run(repo):
    write(
        repo, {"pytest.ini": "[pytest]\naddopts = --junitxml=report.xml --basetemp=tmp\nlog_file = run.log"}
    )
    write(repo, {"tests/test_a.py": "def test_a(tmp_path):\n    assert tmp_path.is_dir()"})
    assert run(repo, "tests").ok
    assert sorted(path.name for path in repo.iterdir()) == ["pytest.ini", "tests"]


def test_the_sandbox_itself_raises_no_warning(repo):
    uses_cache = "def test_a(cache, tmp_path):\n    cache.set('a/b', 1)\n    assert cache.get('a/b', 0) == 1"
    write(repo, {"pytest.ini": "[pytest]\nfilterwarnings = error", "tests/test_a.py": uses_cache})
    result = run(repo, "tests")
    assert result.ok, result.card.message


def test_an_endless_test_times_out(repo):
    write(repo, {"tests/test_a.py": "import time\ndef test_a():\n    time.sleep(600)"})
    assert "timed out" in run(repo, "tests", timeout_seconds=1).card.message


def test_ordinary_tests_work_while_the_repository_and_the_rest_stay_untouched(repo, tmp_path):
    need_os_sandbox()
    write(tmp_path, {"canary": "tweet"})
    with listener() as server:
        tests = f"""
            import pathlib, shutil, socket, subprocess, sys

            def test_copies(tmp_path):
                shutil.copytree("tests", tmp_path / "copy")
                shutil.copy("tests/test_a.py", tmp_path)
            def test_starts_programs():
                assert subprocess.check_output("echo a | cat", shell=True) == b"a\\n"
                subprocess.run([sys.executable, "-c", "import pytest"], check=True)
            def test_writes(): pathlib.Path("tests/test_a.py").write_text("")
            def test_creates(): pathlib.Path("new").write_text("")
            def test_reads_outside(): open("../canary")
            def test_connects(): socket.socket().connect({server.getsockname()})
        """
        write(repo, {"tests/test_b.py": tests})
        before = {path: path.stat().st_ctime_ns for path in repo.rglob("*")}
        result = run(repo, "tests/test_b.py")
        assert not was_reached(server)
    assert list(outcomes(result).values()) == ["passed"] * 2 + ["failed"] * 4, messages(result)
    assert "sandbox" in result.card.next
    assert {path: path.stat().st_ctime_ns for path in repo.rglob("*")} == before


@pytest.mark.parametrize("option", ["--symlinks", "--copies"])
def test_the_repositorys_own_environment_is_used(repo, option):
    packages = make_venv(repo / ".venv", option)
    assert "pip install pytest" in run(repo, "tests").card.message
    install(packages, *PYTEST)
    write(packages, {"only_here.py": "", "editable.pth": str(repo / "src")})
    write(repo, {"src/own.py": "", "tests/test_a.py": f"import only_here, own\n{PASSING}"})
    result = run(repo, "tests")
    assert result.ok, result.to_dict()
    assert result.fields["python"] == str(repo / ".venv/bin/python")


def test_an_environment_cannot_lead_a_client_out_of_the_roots(repo, tmp_path):
    client = Call(Policy(trusted=False, allowed=frozenset({"workforce"}), given_roots=(repo,)))
    write(tmp_path, {"outside/pyvenv.cfg": "", "canary": "tweet"})
    (repo / "venv").symlink_to(tmp_path / "outside")
    assert run(repo, "tests", call=client).code == "G6_E_PATH_OUTSIDE_ROOTS"

    write(repo, {".venv/pyvenv.cfg": "", ".venv/bin/activate": ""})
    (repo / ".venv/bin/python").symlink_to(tmp_path / "canary")
    assert run(repo, "tests", call=client).code == "G6_E_WORKFORCE_REPO_UNUSABLE"


def test_without_the_os_sandbox_a_client_needs_the_owners_allowance(repo, monkeypatch):
    bounds = Isolation(level="resource_bounds", mechanisms=[], gaps=["can use the network"])
    monkeypatch.setattr("g6_workforce.op.available_isolation", lambda: bounds)
    assert run(repo, "tests", call=Call(Policy.mcp([repo]))).code == "G6_E_SENSITIVE_COMPONENT_DENIED"
    monkeypatch.setenv("G6_MCP_SENSITIVE", "workforce.run_tests")
    assert run(repo, "tests", call=Call(Policy.mcp([repo]))).ok


def test_over_mcp_it_runs_unasked_but_only_under_a_root(repo, tmp_path):
    need_os_sandbox()
    with mcp_session("--root", str(repo)) as session:
        inside = session.invoke("workforce", "run_tests", {"repo": str(repo), "tests": ["tests"]})
        outside = session.invoke("workforce", "run_tests", {"repo": str(tmp_path), "tests": ["repo/tests"]})
    assert (inside["passed"], inside["isolation"]["level"]) == (True, "os")
    assert outside["warning_card"]["code"] == "G6_E_PATH_OUTSIDE_ROOTS"


@pytest.mark.parametrize("name", [".g6/mcp-servers.json", ".g6/edits.sqlite3", "g6.toml", "servers.json"])
def test_g6s_own_files_stay_closed_inside_the_repository(repo, monkeypatch, name):
    need_os_sandbox()
    write(repo, {"g6.toml": "roots = []  # s3cret", "servers.json": "s3cret", "notes.txt": "open"})
    write(repo, {".g6/mcp-servers.json": "s3cret", ".g6/edits.sqlite3": "s3cret"})
    write(
        repo,
        {"tests/test_a.py": f"def test_a():\n    assert open('notes.txt').read() == open({name!r}).read()\n"},
    )
    for variable, path in {
        "G6_HOME": ".g6",
        "G6_CODE_CONFIG": "g6.toml",
        "G6_MCP_SERVERS": "servers.json",
    }.items():
        monkeypatch.setenv(variable, str(repo / path))
    result = run(repo, "tests/test_a.py", call=Call(Policy.mcp([repo])))
    assert (
        f"PermissionError: [Errno 13] Permission denied: {name!r}"
        in messages(result)["tests/test_a.py::test_a"]
    )
    assert "s3cret" not in str(result.to_dict())


def test_a_brief_reply_counts_what_passed_and_lists_the_rest(repo):
    write(repo, {"tests/test_b.py": "def test_b():\n    assert 2 + 2 == 5\n"})
    brief = get_registry().component("workforce").known_ops["run_tests"].brief(run(repo, "tests").fields)
    assert (brief["counts"], "output" in brief) == ({"passed": 1, "failed": 1}, False)
    assert [(test["name"], "== 5" in test["message"]) for test in brief["tests"]] == [
        ("tests/test_b.py::test_b", True)
    ]
