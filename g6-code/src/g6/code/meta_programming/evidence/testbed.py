"""Runs one project's tests on fresh copies of it, all within one time limit."""

import hashlib
import json
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from g6.code.meta_programming.evidence.codes import EDIT_TESTS_DID_NOT_RUN
from g6.code.meta_programming.evidence.copying import Original
from g6.code.meta_programming.syntax.source import fewer_collections
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Call, Refusal
from g6.core.sandbox import Isolation, Limits, interpreter_paths
from g6.core.sandbox.project_tests import SuiteRequest, file_of, run_suite
from g6.core.sandbox.suites import Verdict, read_suite

Marks = Mapping[str, Mapping[str, int]]
"""By file, the places whose running is to be noted, each with its line."""

_OUTPUT_CHARS = 4000
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")


@dataclass(frozen=True)
class SuiteRun:
    tests: dict[str, Verdict]
    deselected: list[str]
    problem: str | None
    """Why the run may not be complete."""
    output: str
    seconds: float
    isolation: Isolation
    observations: list[dict[str, Any]]

    def passed(self, name: str | None) -> bool:
        return name in self.tests and self.tests[name].outcome == "passed"


@dataclass(frozen=True)
class Testbed:
    """`tests` are node ids, files or folders; none means all."""

    __test__ = False

    root: Path
    python: Path
    call: Call
    tests: Sequence[str] = ()
    command: Sequence[str] = ()
    sandboxed: bool = True
    seconds: float = 1800
    memory_mb: int = 8192
    started: float = field(default_factory=time.monotonic)

    @cached_property
    def original(self) -> Original:
        return Original(self.root, self.call)

    @cached_property
    def key(self) -> str:
        """The same for as long as a run of the unedited project would give the same."""
        installed = [
            (str(entry), entry.lstat().st_mtime_ns)
            for folder in self._package_folders
            for entry in sorted(folder.iterdir())
            if entry.name != "__pycache__"
        ]
        setting = (self.root, self.python, self.python.resolve(), self.tests, self.command, self.sandboxed)
        whole = (self.original.digest, installed, setting, self.memory_mb, _observer_files())
        return hashlib.sha256(ascii(whole).encode()).hexdigest()

    def run(
        self,
        label: str,
        edits: Sequence[Edit] = (),
        *,
        observing: Marks | bool = False,
        files: Collection[str] = (),
        only: Collection[str] = (),
        without: Collection[str] = (),
        seconds: float = float("inf"),
    ) -> SuiteRun:
        """`observing=True` records everything. Refuses if the time for all runs is used up."""
        remaining = self.started + self.seconds - time.monotonic()
        marks = json.dumps(None if observing is True else observing)
        request = SuiteRequest(
            root=self.root,
            python=self.python,
            limits=Limits(
                seconds=max(min(remaining, seconds), 0.01),
                memory_mb=self.memory_mb,
                processes=256,
                file_mb=2048,
                output_bytes=64_000_000,
            ),
            runner="pytest_or_unittest",
            command=self.command or self._usual_command(),
            paths=list(dict.fromkeys(files or map(file_of, only))),
            only=list(only),
            without=list(without),
            make_copy=partial(self.original.copy, edits),
            observer=_observer_files() | {"marks.json": marks} if observing else {},
            readable=self._readable,
            sandboxed=self.sandboxed,
        )
        run = run_suite(request, self.call, label)
        output = (run.stdout + run.stderr)[-_OUTPUT_CHARS:]
        if run.ending == "timed_out" and remaining <= seconds:
            raise Refusal(
                EDIT_TESTS_DID_NOT_RUN,
                f"The tests did not finish within {self.seconds:g} s.",
                "Allow more with `timeout_seconds`, or name fewer `tests`.",
                {"output": output},
            )
        with fewer_collections():
            suite = read_suite(run)
        tests = {verdict.name: verdict for verdict in suite.verdicts}
        deselected = list(dict.fromkeys(suite.deselected))
        return SuiteRun(
            tests, deselected, suite.problem, output, run.seconds, run.isolation, suite.other_events
        )

    def _usual_command(self) -> list[str]:
        """Django's, for a Django project that has no settings for pytest."""
        if not (self.root / "manage.py").is_file() or (self.root / "conftest.py").exists():
            return []
        settings = (self.root / name for name in _PYTEST_SETTINGS)
        if any(
            file.is_file() and re.search(rb"(?m)^\[(tool.)?pytest", file.read_bytes()) for file in settings
        ):
            return []
        return ["manage.py", "test", "--noinput"]

    @cached_property
    def _package_folders(self) -> list[Path]:
        libraries = interpreter_paths(self.python)
        return sorted({folder for library in libraries for folder in library.glob("py*/*-packages")})

    @cached_property
    def _readable(self) -> list[Path]:
        """Beside the copy: what its links lead to, and other projects that are installed as editable."""
        allowed = []
        for place in (*self.original.linked_places(), *self._editable_projects()):
            with suppress(Refusal):
                if not self.root.is_relative_to(place := self.call.policy.confine(place)):
                    allowed += [] if place.is_relative_to(self.root) else [place]
        return allowed

    def _editable_projects(self) -> Iterator[Path]:
        for record in (file for folder in self._package_folders for file in folder.glob("*/direct_url.json")):
            with suppress(OSError, ValueError):
                match json.loads(record.read_bytes()):
                    case {"url": str(url), "dir_info": {"editable": True}}:
                        folder = Path(url2pathname(urlsplit(url).path))
                        if (folder / "pyproject.toml").is_file() or (folder / "setup.py").is_file():
                            yield folder


@cache
def _observer_files() -> dict[str, str | bytes]:
    return {
        file.name: file.read_bytes() for file in sorted(Path(__file__).with_name("observer").glob("*.py"))
    }
