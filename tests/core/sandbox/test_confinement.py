"""Each promise of the OS sandbox, tried on files, listeners and processes that the test owns."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from g6.core.sandbox import Limits, children, interpreter_paths, run_program
from g6.core.sandbox.isolation import PORTS_ABI, Kernel, this_kernel
from support.canaries import listener, need_os_sandbox, was_reached
from support.programs import REPOSITORY, need

IMPORTS = "import fcntl, os, resource, signal, socket\n"
CHANGES = [
    "open(path, 'a').write('!')",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.truncate(path, 0)",
    "os.unlink(path)",
    "os.rename(path, path + '.moved')",
    "open(path + '.new', 'x')",
    "os.mkdir(path + '.folder')",
    "os.symlink(path, 'link'); open('link', 'w')",
    "os.link(path, 'link'); open('link', 'w')",
    "os.chmod(path, 0o777)",
    "os.fchmod(os.open(path, os.O_RDONLY), 0o777)",
    "os.chown(path, os.getuid(), os.getgid())",
    "os.utime(path, (0, 0))",
    "os.setxattr(path, 'user.mark', b'1')",
]


@pytest.fixture(autouse=True)
def _os_sandbox():
    need_os_sandbox()


@pytest.fixture
def bystander():
    with subprocess.Popen([need("sleep"), "60"], env={"EXAMPLE_API_KEY": "not-for-children"}) as process:
        yield process
        process.kill()


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    need_os_sandbox()
    program = tmp_path_factory.mktemp("probe") / "probe"
    subprocess.run([need("cc"), "-o", program, Path(__file__).with_name("probe.c")], check=True)
    return program


def state_of(folder):
    return {path: (path.stat().st_mode, path.stat().st_ctime_ns) for path in [folder, *folder.iterdir()]}


def denied(run):
    return run.exit_code == 1 and run.stderr.splitlines()[-1].startswith(("PermissionError", "OSError"))


@pytest.mark.parametrize("reading", ["open(path)", "os.listdir(os.path.dirname(path))"])
def test_only_what_was_given_can_be_read(python, canary, reading):
    script = f"{IMPORTS}path = {str(canary)!r}\n{reading}"
    assert denied(python(script, packages=True))
    assert python(script, readable=[canary.parent]).ok


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_outside_scratch_can_be_changed_even_if_readable(python, canary, change):
    before = state_of(canary.parent)
    assert denied(python(f"{IMPORTS}path = {str(canary)!r}\n{change}", readable=[canary.parent]))
    assert state_of(canary.parent) == before


def test_a_link_in_a_readable_folder_opens_nothing_more(python, canary, tmp_path):
    given = tmp_path / "given"
    given.mkdir()
    (given / "link").symlink_to(canary)
    assert denied(python(f"open({str(given / 'link')!r})", readable=[given]))


def test_the_working_folder_and_import_path_stay_closed(python, canary, monkeypatch):
    monkeypatch.chdir(canary.parent)
    monkeypatch.syspath_prepend(canary.parent)
    assert denied(python(f"open({str(canary)!r})", packages=True))


def test_an_editable_install_stays_closed(python):
    source = REPOSITORY / "g6-core" / "src" / "g6" / "core" / "__init__.py"
    assert denied(python(f"open({str(source)!r})", packages=True))


def test_the_key_file_stays_closed_inside_a_readable_folder(python, canary, tmp_path, monkeypatch):
    monkeypatch.setenv("G6_HOME", str(tmp_path / "home"))
    keys = tmp_path / "home" / ".env"
    keys.parent.mkdir()
    keys.write_text("EXAMPLE_API_KEY=not-for-children")
    (tmp_path / "link").symlink_to(keys)
    assert python(f"print(open({str(canary)!r}).read())", readable=[tmp_path]).stdout == "tweet\n"
    for path in (keys, tmp_path / "link"):
        assert denied(python(f"open({str(path)!r})", readable=[tmp_path, path]))


def test_an_environments_links_and_settings_open_nothing_more(canary, tmp_path):
    venv = tmp_path / "venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "bin" / "python").symlink_to(sys.executable)
    (venv / "lib").symlink_to(canary.parent)
    (venv / "pyvenv.cfg").write_text(f"home = {canary}\n")
    paths = interpreter_paths(venv / "bin" / "python")
    assert Path(os.__file__).resolve().parent.parent in paths
    assert not any(canary.is_relative_to(path.resolve()) for path in paths)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, signal.SIGTERM)",
        # Not every build of Python has this call, whose number is the same on all architectures.
        "import ctypes; libc = ctypes.CDLL(None, use_errno=True)\n"
        "if libc.syscall(424, libc.syscall(434, pid, 0), 15, 0, 0): raise OSError(ctypes.get_errno())",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
        "open(f'/proc/{pid}/environ').read()",
        "open(f'/proc/{pid}/cmdline').read()",
        "open(f'/proc/{os.getppid()}/environ').read()",
    ],
)
def test_other_processes_are_out_of_reach(python, bystander, attempt):
    assert denied(python(f"{IMPORTS}pid = {bystander.pid}\n{attempt}"))
    assert bystander.poll() is None


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("place", ["loopback", "path", "abstract"])
def test_there_is_no_network(python, place, kind):
    family = socket.AF_INET if place == "loopback" else socket.AF_UNIX
    with tempfile.TemporaryDirectory() as folder:
        address = {"loopback": ("127.0.0.1", 0), "path": f"{folder}/s", "abstract": f"\0{folder}"}[place]
        with listener(family, kind, address) as server:
            client = f"client = socket.socket({family:d}, {kind:d})"
            script = f"{IMPORTS}{client}; client.connect({server.getsockname()!r}); client.send(b'!')"
            assert denied(python(script))
            assert not was_reached(server)
            exec(f"{script}; client.close()", {})
            assert was_reached(server)


def test_a_given_port_is_the_only_one_that_opens(python):
    with listener() as given, listener() as other:
        port = given.getsockname()[1]
        run = python(f"{IMPORTS}socket.socket().connect({given.getsockname()!r})", ports=[port])
        assert (run.ok, was_reached(given)) == (True, True)
        if this_kernel().landlock_abi < PORTS_ABI:
            assert run.isolation.gaps == ["can connect to any TCP port of any host"]
            return
        assert run.isolation.gaps == [f"can connect to TCP port {port} of any host"]
        for attempt in [
            f"socket.socket().connect({other.getsockname()!r})",
            f"socket.socket().sendto(b'!', socket.MSG_FASTOPEN, {other.getsockname()!r})",
            "socket.socket(type=socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_UNIX)",
            "socket.socket().listen()",
        ]:
            assert denied(python(IMPORTS + attempt, ports=[port])), attempt
        assert not was_reached(other)


def test_a_native_program_is_held_to_the_same_promises(probe, canary, bystander):
    def works(action, target="", **options):
        run = run_program([probe, action, str(target)], **options)
        assert run.exit_code in (0, 1), run.explain()
        return run.ok

    before = state_of(canary.parent)
    assert works("write", "in-scratch")
    assert works("read", canary, readable=[canary])
    assert not works("read", canary)
    for action in ("write", "chmod", "unlink"):
        assert not works(action, canary, readable=[canary.parent])
    assert state_of(canary.parent) == before

    with listener() as server:
        port = str(server.getsockname()[1])
        assert not works("connect", port)
        assert not was_reached(server)
        assert subprocess.run([probe, "connect", port], check=False).returncode == 0
    assert not works("signal", bystander.pid)
    assert bystander.poll() is None
    assert not works("fork")
    assert works("fork", limits=Limits(processes=2))
    assert works("memory", 16, limits=Limits(memory_mb=64))
    assert not works("memory", 128, limits=Limits(memory_mb=64))


@pytest.mark.parametrize(
    ("action", "limits", "ending"),
    [
        ("spin", Limits(seconds=0.3), "timed_out"),
        ("flood", Limits(), "output_limit"),
        ("file", Limits(file_mb=1), "file_limit"),
    ],
)
def test_a_native_program_is_held_to_the_limits(probe, action, limits, ending):
    assert run_program([probe, action, "4"], limits=limits).ending == ending


def test_a_grandchild_is_confined_too(python, probe, canary):
    script = f"import subprocess; print(subprocess.call([{str(probe)!r}, 'read', {str(canary)!r}]))"
    assert python(script, readable=[probe], limits=Limits(processes=2)).stdout == "1\n"


@pytest.mark.parametrize("seccomp", [True, False])
@pytest.mark.parametrize("landlock", [True, False])
def test_the_reported_isolation_is_the_one_in_force(
    python, canary, bystander, monkeypatch, landlock, seccomp
):
    kernel = Kernel(this_kernel().landlock_abi if landlock else 0, seccomp)
    monkeypatch.setattr(children, "this_kernel", lambda: kernel)
    attempts = {
        "can read and write the user's files": f"open({str(canary)!r})",
        "can change the modes and times of the user's files": f"os.utime({str(canary)!r})",
        "can use the network": "socket.socket()",
        "can interfere with the user's other processes": f"resource.prlimit({bystander.pid}, 0)",
    }
    for gap, attempt in attempts.items():
        run = python(IMPORTS + attempt)
        assert run.ok == (gap in run.isolation.gaps), gap
    assert run.isolation.level == ["resource_bounds", "partial", "os"][landlock + seccomp]


def test_without_landlocks_signal_scope_the_filter_stops_signals(python, bystander, monkeypatch):
    monkeypatch.setattr(children, "this_kernel", lambda: Kernel(landlock_abi=0, seccomp=True))
    assert denied(python(f"{IMPORTS}os.kill({bystander.pid}, signal.SIGTERM)"))
    assert denied(python(f"{IMPORTS}fcntl.fcntl(1, fcntl.F_SETOWN, {bystander.pid})"))


def test_a_kernel_that_cannot_stop_truncation_is_not_called_whole():
    isolation = Kernel(landlock_abi=2, seccomp=True).isolation()
    assert (isolation.level, isolation.gaps) == ("partial", ["can empty the user's files"])


def test_missing_libraries_lower_the_reported_level(monkeypatch):
    monkeypatch.setitem(sys.modules, "landlockpy", None)
    monkeypatch.setitem(sys.modules, "seccompy", None)
    assert this_kernel.__wrapped__().isolation().level == "resource_bounds"


def test_nothing_runs_if_the_kernel_rejects_the_rules(python, monkeypatch):
    monkeypatch.setattr("g6.core.sandbox.syscall_filter.compiled_filter", lambda **_: b"\xff" * 8)
    run = python("print('ran')")
    assert (run.ending, run.stdout) == ("not_started", "")
