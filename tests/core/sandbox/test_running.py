"""What a well-behaved child is given, and what comes back."""

import json
import os
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Refusal
from g6.core.sandbox import Limits, available_isolation, run_program
from support.canaries import needs_sandbox
from support.programs import need

pytestmark = needs_sandbox


def test_results_come_apart_from_what_is_printed(python):
    run = python("""
        import os, sys
        print('{"passed": true}')
        print("é", file=sys.stderr)
        os.write(3, b'{"passed": false}\\n')
    """)
    assert run.ok
    assert (run.stdout, run.stderr, run.records()) == ('{"passed": true}\n', "é\n", [{"passed": False}])
    assert run.isolation == available_isolation()


@settings(max_examples=10)
@given(data=st.binary(), repeats=st.sampled_from([1, 40_000]))
def test_any_bytes_make_the_round_trip(python, data, repeats):
    echo = "import sys\nwith open(3, 'wb') as results: results.write(sys.stdin.buffer.read())"
    assert python(echo, stdin=data * repeats).result == data * repeats


@pytest.mark.parametrize("tail", [b'{"n": 2', b"[2]\n{}", b"\xff\n{}", b"[" * 100_000])
def test_records_stop_at_the_first_that_is_not_whole(python, tail):
    run = python("import os, sys; os.write(3, sys.stdin.buffer.read())", stdin=b'{"n": 1}\n' + tail)
    assert run.records() == [{"n": 1}]


def test_given_files_import_and_scratch_is_writable_then_gone(python):
    run = python(
        """
        import os, tempfile, given.inner
        os.mkdir("other")
        os.rename("given/inner.py", "other/moved.py")
        with tempfile.NamedTemporaryFile() as file:
            assert os.path.dirname(file.name) == os.getcwd() == os.path.expanduser("~")
        print(given.inner.VALUE, os.getcwd())
        """,
        files={"given/inner.py": "VALUE = 7"},
    )
    value, scratch = run.stdout.split()
    assert value == "7"
    assert not Path(scratch).exists()


@pytest.mark.parametrize(
    "mess",
    [
        "os.mkdir('closed', 0o300); open('closed/file', 'w')",
        "[(os.mkdir('d'), os.chdir('d')) for _ in range(1500)]",
        "os.symlink(input(), 'link')",
    ],
)
def test_scratch_is_removed_whatever_is_left_in_it(python, canary, mess):
    run = python(f"import os; print(os.getcwd()); {mess}", stdin=bytes(canary.parent))
    assert not Path(run.stdout.strip()).exists()
    assert canary.read_text() == "tweet"


def test_a_given_file_cannot_land_outside_scratch(python, canary):
    with pytest.raises(ValueError, match="leads out"):
        python("", files={str(canary): "overwritten"})
    assert canary.read_text() == "tweet"


def test_the_child_gets_only_the_variables_it_is_given(python, monkeypatch):
    monkeypatch.setenv("EXAMPLE_API_KEY", "not-for-children")
    in_python = python("import os; print(dict(os.environ))", env={"GIVEN": "yes"})
    in_a_program = run_program([need("env")], env={"GIVEN": "yes"})
    for run in (in_python, in_a_program):
        assert "GIVEN" in run.stdout
        assert "not-for-children" not in run.stdout


def test_the_jobs_variables_and_files_cannot_steer_the_launcher(python, canary):
    (canary.parent / "ctypes.py").write_text("raise SystemExit('ran before confinement')")
    files = {"ctypes.py": "raise SystemExit('ran before confinement')"}
    assert python("print('fine')", env={"PYTHONPATH": str(canary.parent)}, files=files).stdout == "fine\n"


def test_the_child_inherits_no_open_file(python, canary):
    with canary.open() as file:
        os.set_inheritable(file.fileno(), True)
        run = python("""
            import os
            for fd in range(200):
                try:
                    os.fstat(fd)
                    print(fd)
                except OSError:
                    pass
        """)
    assert run.stdout.split() == ["0", "1", "2", "3"]


def test_the_standard_library_works(python):
    run = python("""
        import asyncio, concurrent.futures, hashlib, mimetypes, secrets, sqlite3, ssl, zlib
        async def main():
            return await asyncio.to_thread(sum, [1, 2])
        with sqlite3.connect("store.db") as store:
            store.execute("create table t (n)")
        print(asyncio.run(main()), len(secrets.token_bytes(4)), mimetypes.guess_type("a.html")[0])
    """)
    assert run.stdout == "3 4 text/html\n", run.stderr


def test_installed_packages_import_only_on_request(python):
    script = "import numpy; print(numpy.linalg.inv([[2.0]]))"
    assert python(script, packages=True, limits=Limits(seconds=60)).stdout == "[[0.5]]\n"
    assert "No module named 'numpy'" in python(script).explain()


def test_node_runs_with_its_own_paths_and_memory_bound():
    def node(script):
        limits = Limits(seconds=60, memory_mb=256)
        return run_program(
            [need("node"), "-e", script], readable=[Path("/etc/ssl/openssl.cnf")], limits=limits
        )

    assert node("require('fs').writeSync(3, JSON.stringify({n: 6 * 7}))").records() == [{"n": 42}]
    assert not node("const kept = []; for (let i = 0; i < 100; i++) kept.push(new Array(1e6).fill(1.5))").ok


def test_a_failure_is_explained(python):
    assert python("1 / 0").explain() == "exited with status 1: ZeroDivisionError: division by zero"
    crashed = python("import ctypes; ctypes.string_at(0)")
    assert crashed.ending == "crashed"
    assert "signal 11" in crashed.explain()


def test_a_missing_program_is_not_started(tmp_path):
    run = run_program([tmp_path / "absent"])
    assert (run.ending, run.exit_code, run.ok) == ("not_started", None, False)
    assert "absent" in run.explain()
    with pytest.raises(ValueError, match="absolute"):
        run_program(["node"])


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_limit_must_be_a_real_bound(seconds):
    with pytest.raises(ValueError, match="seconds"):
        Limits(seconds=seconds)


def test_runs_from_many_threads_keep_apart_and_leak_no_descriptor(python):
    def run(number):
        return python("import os; os.write(3, input().encode())", stdin=json.dumps({"n": number}).encode())

    run(0)
    open_before = len(list(Path("/dev/fd").iterdir()))
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(run, range(24)))
    assert [run.records() for run in runs] == [[{"n": number}] for number in range(24)]
    assert len(list(Path("/dev/fd").iterdir())) <= open_before


def test_it_works_in_a_process_whose_standard_streams_are_closed():
    script = f"""
        import os
        from g6.core.sandbox import run_program
        for fd in (0, 1, 2):
            os.close(fd)
        os._exit(0 if run_program([{need("cat")!r}], stdin=b"hello").stdout == "hello" else 1)
    """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=False).returncode == 0


def test_windows_is_refused(python, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert available_isolation().level == "none"
        with pytest.raises(Refusal, match="G6_E_SANDBOX_UNAVAILABLE"):
            python("")


def test_a_child_can_answer_on_a_socket_given_as_its_input(python):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"ping")
        assert python("import os; os.write(0, os.read(0, 4).upper())", stdin=theirs.fileno()).ok
        assert ours.recv(4) == b"PING"


def test_strings_hash_alike_in_every_run(python):
    first, second = (python("print(hash('text'))").stdout for _ in range(2))
    assert int(first) == int(second)
