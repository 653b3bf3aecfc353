"""One run of a project's tests: lay out the scratch folder, start the child, and follow its reports."""

import json
import os
import re
import shlex
import site
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Literal

from g6.core.kernel.calls import Call
from g6.core.sandbox.children import sandbox_is_available
from g6.core.sandbox.interpreters import interpreter_paths
from g6.core.sandbox.isolation import Kernel, this_kernel
from g6.core.sandbox.job import Job
from g6.core.sandbox.limits import Limits
from g6.core.sandbox.run import Run
from g6.core.sandbox.suites import pytest_reporter

_CHILD = Path(__file__).with_name("child")
# Tests start `sh` and `git`, and libraries load certificates on import. None of this is the user's.
_SYSTEM = ("/bin", "/usr/bin", "/usr/libexec", "/usr/share", "/etc/ssl/certs", "/etc/ssl/openssl.cnf")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_LIST_VARIABLES = {"PYTHONPATH": os.pathsep, "PYTEST_ADDOPTS": " ", "PYTEST_PLUGINS": ","}
_TICK_SECONDS = 0.25
_OUTPUT_CHARS = 4000


@dataclass(frozen=True)
class SuiteRequest:
    """Which tests to run, and how. A test is named as pytest names it, whatever runs it."""

    root: Path
    python: Path
    limits: Limits
    runner: Literal["pytest", "pytest_or_unittest"] = "pytest"
    command: Sequence[str] = ()
    """Runs in place of `runner`, and may start with `NAME=value` words."""
    paths: Sequence[str] = ()
    """The files and folders to collect; by default, those that the project's settings name."""
    only: Sequence[str] = ()
    """Node ids, files or folders. If there are any, other tests are deselected."""
    without: Sequence[str] = ()
    """The full names of tests to deselect."""
    make_copy: Callable[[Path], None] | None = None
    """Creates the folder that it is given, for the tests to run in. By default they run in `root`."""
    observer: Mapping[str, str | bytes] = field(default_factory=dict)
    """The files of a package, `g6_observer`, which each Python process of the run imports as it starts."""
    readable: Sequence[Path] = ()
    sandboxed: bool = True
    """If false, only the limits hold."""


def run_suite(request: SuiteRequest, call: Call, label: str = "Running the tests") -> Run:
    """Runs the tests, for `suites.read_suite` to read. Reports progress, and refuses if cancelled."""
    sandbox_is_available()
    from g6.core.sandbox.project_tests.janitor import guarded_scratch
    from g6.core.sandbox.supervise import supervise

    call.progress(0, None, label)
    with guarded_scratch(_files(request)) as (scratch, guard_group):
        folder = request.root
        if request.make_copy:
            folder = scratch / "copy" / (request.root.name or "project")
            folder.parent.mkdir()
            request.make_copy(folder)
        (scratch / "g6/plan.json").write_text(json.dumps(_plan(request, folder)), "utf-8")
        # Opened before the child starts, which could otherwise put a link in its place.
        with (scratch / "g6/events").open("w+b", buffering=0) as file:
            events = _Events(file)

            def on_tick(pid: int) -> None:
                guard_group(pid)
                if events.read():
                    call.progress(events.done, max(len(events.collected), events.done) or None, label)

            job = replace(_job(request, scratch, folder), on_tick=on_tick)
            run = supervise(job, this_kernel() if request.sandboxed else Kernel(), call.cancel)
            guard_group(None)
            events.read()
    call.check_cancelled()
    run = replace(
        run,
        result=b"".join(events.lines),
        stdout=run.stdout.replace(str(folder), str(request.root)),
        stderr=run.stderr.replace(str(folder), str(request.root)),
    )
    return _concluded(run) if request.command and run.ending == "exited" else run


def _concluded(run: Run) -> Run:
    """A command that ran no test of pytest or unittest counts as one test, which its status decides."""
    last = [{"event": "finished"}]
    if not re.search(rb'^{"event": "(result|deselected|collected|started)"', run.result, re.MULTILINE):
        failure = f"It exited with status {run.exit_code}.\n{(run.stdout + run.stderr)[-_OUTPUT_CHARS:]}"
        outcome = {"outcome": "passed", "message": ""} if run.ok else {"outcome": "error", "message": failure}
        last.insert(0, {"event": "result", "name": "(the test command)", **outcome})
    return replace(run, exit_code=0, result=run.result + "\n".join(map(json.dumps, last)).encode())


class _Events:
    """The file that every process of the run appends its reports to."""

    def __init__(self, file: BinaryIO) -> None:
        self.lines: list[bytes] = []
        self.collected: set[bytes] = set()
        self.done = 0
        self._file = file
        self._unfinished = b""

    def read(self) -> bool:
        """Takes the new reports, and says whether there were any."""
        *lines, self._unfinished = (self._unfinished + self._file.read()).split(b"\n")
        self.lines += [line + b"\n" for line in lines]
        self.collected.update(line for line in lines if line.startswith(b'{"event": "collected"'))
        self.done += sum(line.startswith(b'{"event": "result"') for line in lines)
        return bool(lines)


def _files(request: SuiteRequest) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {"sitecustomize.py": "import g6_runner.startup\n", **pytest_reporter()}
    files |= {f"g6_runner/{file.name}": file.read_bytes() for file in _CHILD.glob("*.py")}
    files |= {f"g6_observer/{name}": content for name, content in request.observer.items()}
    return {f"g6/{name}": content for name, content in files.items()}


def _plan(request: SuiteRequest, folder: Path) -> dict[str, object]:
    return {
        "root": str(request.root),
        "folder": str(folder),
        "runner": "command" if request.command else request.runner,
        "paths": list(request.paths),
        "only": list(request.only),
        "without": list(request.without),
        "observed": bool(request.observer),
    }


def _job(request: SuiteRequest, scratch: Path, folder: Path) -> Job:
    python, is_copy = request.python, request.make_copy is not None
    programs = os.defpath if request.sandboxed else os.environ.get("PATH", os.defpath)
    env = {
        "PATH": f"{python.parent}{os.pathsep}{programs}",
        "PYTHONPATH": os.pathsep.join(
            map(str, [scratch / "g6", *(_import_roots(folder) if is_copy else ())])
        ),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTEST_PLUGINS": "g6_runner.pytest_plugin",
        "PYTEST_ADDOPTS": shlex.join(["-o", f"cache_dir={scratch}/pytest-cache"]),
        "TMPDIR": str(scratch / "tmp"),
    }
    # Two runs can be compared only if sets, and the test names made from them, have the same order.
    env |= {"PYTHONHASHSEED": "0"} if is_copy else {"PYTHONDONTWRITEBYTECODE": "1"}
    (scratch / "tmp").mkdir()
    (scratch / "pytest-cache").mkdir()  # pytest would set its mode, fail, and warn.
    argv = list(request.command)
    while argv and (assignment := _ASSIGNMENT.fullmatch(argv[0])):
        name, value = assignment.groups()
        env[name] = env[name] + _LIST_VARIABLES[name] + value if name in _LIST_VARIABLES else value
        del argv[0]
    return Job(
        argv=_started(argv, python) if argv else [str(python), "-m", "g6_runner"],
        stdin=b"",
        files={},
        readable=[
            *request.readable,
            python,
            *interpreter_paths(python),
            *map(Path, _SYSTEM),
            *([] if is_copy else [folder]),
        ],
        env=env,
        limits=request.limits,
        cwd=folder,
        scratch=scratch,
        tick_seconds=_TICK_SECONDS,
    )


def _import_roots(copy: Path) -> list[Path]:
    """The folders that must come before an installed release of the project."""
    if (copy / "__init__.py").is_file():
        return [copy.parent]
    return [copy / "src"] if (copy / "src").is_dir() and not (copy / "src/__init__.py").exists() else []


def _started(command: list[str], python: Path) -> list[str]:
    """`python`, `pytest` and a script all mean the project's interpreter."""
    first, *rest = command
    if re.fullmatch(r"python[\d.]*", Path(first).name):
        return [str(python), *rest]
    if Path(first).name == "pytest":
        return [str(python), "-m", "pytest", *rest]
    if first.endswith(".py"):
        return [str(python), *command]
    # Started by `env`, since the sandbox lets a child read the program that it starts, wherever that is.
    return ["/usr/bin/env", *command]
