"""Runs in the sandbox, in the folder of one module. `request.json` says what to do.

Its first record says whether the module loaded, and its last is `{"done": true, ...}`.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any


def harness(name: str) -> Any:
    return import_module(f"g6_checks.{name}")


def send(descriptor: int, record: dict[str, Any]) -> None:
    unsent = memoryview(f"{json.dumps(record)}\n".encode())
    while unsent:
        unsent = unsent[os.write(descriptor, unsent) :]


def report(record: dict[str, Any]) -> None:
    send(3, record)


def ask_other_child(invocation: dict[str, Any]) -> dict[str, Any]:
    """The record of the code under test, which is at the other end of standard input."""
    try:
        send(0, invocation)
        return dict(json.loads(sys.stdin.buffer.readline()))
    except (OSError, ValueError, TypeError, RecursionError):
        report({"lost": True})
        os._exit(0)


def trace_lines(driver: Any, lines: dict[str, set[int]]) -> None:
    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if not (file := driver.file_of(frame)):
            return None
        if event == "line":
            lines.setdefault(file, set()).add(frame.f_lineno)
        return trace

    sys.settrace(trace)


def records(driver: Any, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if request["task"] == "observe":
        yield from map(driver.observe, request["invocations"])
        return
    if request["task"] == "serve":
        for line in sys.stdin.buffer:
            send(0, driver.observe(json.loads(line)))
        return
    search = harness("search").Search(driver, request["sources"], request["shrink"], report)
    for rule in request["rules"]:
        if request["task"] == "properties":
            yield harness("properties").property_outcome(search, rule, request["functions"])
        else:
            yield harness("comparisons").comparison_outcome(
                search, rule, ask_other_child, request["gradients"]
            )


def run_module(folder: str, request: dict[str, Any]) -> None:
    if request["cpu_seconds"]:
        import signal

        signal.setitimer(signal.ITIMER_PROF, request["cpu_seconds"])
    driver = harness("driver").Driver(folder, "checked", request["settings"])
    lines: dict[str, set[int]] = {}
    if request["trace"]:
        trace_lines(driver, lines)
    report(loading := driver.load())
    if "load_error" in loading:
        return
    for record in records(driver, request):
        report(record)
    times = os.times()
    lines_run = {file: sorted(numbers) for file, numbers in lines.items()}
    report({"done": True, "lines": lines_run, "cpu_seconds": times.user + times.system})


def run_variants(folder: str, request: dict[str, Any]) -> None:
    """Runs each variant in a fork, so that a library such as PyTorch is imported once for them all."""
    from tempfile import TemporaryDirectory

    harness("driver")
    for library in request["libraries"]:
        with suppress(ImportError):  # The module may guard this import.
            import_module(library)
    for variant in request["variants"]:
        with TemporaryDirectory(dir=folder) as copy:
            if not (fork := os.fork()):
                try:
                    os.chdir(copy)
                    for name in request["files"]:
                        Path(name).parent.mkdir(parents=True, exist_ok=True)
                        source = (
                            variant[name].encode() if name in variant else Path(folder, name).read_bytes()
                        )
                        Path(name).write_bytes(source)
                    run_module(copy, request)
                finally:
                    os._exit(0)
            os.waitpid(fork, 0)
        os.write(3, request["separator"].encode())


def main() -> None:
    package = sys.modules["g6_checks"] = ModuleType("g6_checks")
    package.__path__ = [str(Path(__file__).parent)]
    # The module's files are importable only through the driver, and can't stand in for a library.
    folder = str(Path.cwd())
    sys.path.remove(folder)
    request_file = Path("request.json")
    request = json.loads(request_file.read_bytes())
    request_file.unlink()
    with harness("seeding").seeded_entropy():
        (run_variants if "variants" in request else run_module)(folder, request)


if __name__ == "__main__":
    main()
    os._exit(0)  # Threads that the implementation left running must not hold the run open.
