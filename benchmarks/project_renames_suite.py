"""Runs a project's own tests on an edited copy. As a script, it is the warm process that runs fork from."""

import gc
import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from rename_peers import Edit

CPU_SECONDS = 20
MEMORY_BYTES = 2 * 1024**3
UNUSED_PLUGINS = ("cacheprovider", "doctest", "threadexception", "unraisableexception")
PYTEST = [
    "-xsqq",
    "--assert=plain",
    "--tb=line",
    "-o",
    "addopts=",
    *(f"-pno:{name}" for name in UNUSED_PLUGINS),
]
# Tests that open a socket, or that only measure speed or size.
LEFT_OUT = {
    "cachetools": ["-k", "not test_lfu_copy_use_counts"],
    "h11": ["--ignore", "h11/tests/test_against_stdlib_http.py"],
    "voluptuous": ["-k", "not test_validation_performance"],
}
SLOW_IMPORTS = ("asyncio", "decimal", "lxml.html", "pdb", "unittest.mock", "yaml")


class Suite:
    def __init__(self, original: Path, copy: Path, runner: subprocess.Popen) -> None:
        self.original, self.copy, self.runner = original, copy, runner

    @cached_property
    def passing(self) -> int:
        """How many tests pass before any edit. This run also compiles the files, once."""
        shutil.copytree(self.original, self.copy, ignore=shutil.ignore_patterns("__pycache__", ".venv"))
        passed, failure = self.run(keep_bytecode=True)
        if failure or not passed:
            raise SystemExit(f"The tests of {self.original.name} fail before any edit: {failure}")
        return passed

    def run(self, keep_bytecode: bool = False) -> tuple[int, str]:
        options = [*PYTEST, *LEFT_OUT.get(self.original.name.rpartition("-")[0], [])]
        print(json.dumps([str(self.copy), options, keep_bytecode]), file=self.runner.stdin, flush=True)
        return json.loads(self.runner.stdout.readline())

    def failure_after(self, edit: Edit) -> str:
        """The first failure, or "" if as many tests pass as before."""
        expected = self.passing
        for path, text in edit.items():
            file = self.copy / path
            if text is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())
        passed, failure = self.run()
        for path in edit:
            if (self.original / path).exists():
                shutil.copy2(self.original / path, self.copy / path)  # Its old time makes its bytecode valid.
            else:
                (self.copy / path).unlink()
        return failure or ("" if passed == expected else f"{passed} tests passed, not {expected}")


@contextmanager
def suites_of(roots: list[Path], python: Path | str = sys.executable) -> Iterator[dict[str, Suite]]:
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen([python, __file__], env=env | {"TMPDIR": scratch}, **pipes) as runner,
    ):
        yield {root.name: Suite(root, Path(scratch, root.name), runner) for root in roots}


class Tally:
    """A pytest plugin."""

    def __init__(self) -> None:
        self.passed, self.failure = 0, ""

    def pytest_collectreport(self, report) -> None:
        if report.failed and not self.failure:
            self.failure = f"{report.nodeid}: {report.longreprtext[-300:]}"

    def pytest_runtest_logreport(self, report) -> None:
        self.passed += report.passed and report.when == "call"
        self.pytest_collectreport(report)


def run_in_child(folder: str, options: list[str], keep_bytecode: bool) -> tuple[int, str]:
    import resource

    import pytest

    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.chdir(folder)
    sys.path[:0] = [f"{folder}/src", folder]
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    sys.dont_write_bytecode = not keep_bytecode
    tally = Tally()
    status = pytest.main(options, plugins=[tally])
    return tally.passed, tally.failure or (f"pytest ended with {status!r}" if status else "")


def serve() -> None:
    from _pytest.config import default_plugins

    for name in (*SLOW_IMPORTS, *(f"_pytest.{plugin}" for plugin in default_plugins)):
        with suppress(ImportError):
            importlib.import_module(name)
    gc.freeze()
    gc.disable()
    for request in sys.stdin:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                os.write(writing, json.dumps(run_in_child(*json.loads(request))).encode())
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            print(pipe.read() or json.dumps([0, "The tests crashed or did not end."]), flush=True)
        os.waitpid(child, 0)


if __name__ == "__main__":
    serve()
