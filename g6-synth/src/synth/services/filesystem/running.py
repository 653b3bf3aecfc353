"""Ways to run a `verify.py` on a folder. They are for trusted code: none is a sandbox."""

import io
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from synth.service import Judgement

FOLDER_VARIABLE = "FILESYSTEM_TEST_DIR"
_MCPMARK_TIME_LIMIT = 300
_FORKING_RUNNER = Path(__file__).with_name("forking_runner.py")
# The environment, the working directory and the standard streams belong to the whole process.
_process_state = threading.Lock()


Run = Callable[[Path], Judgement]


def in_subprocess(verify_py: Path) -> Run:
    """Runs the script as MCPMark does, but with no variable that could hold a key."""

    def run(folder: Path) -> Judgement:
        done = subprocess.run(
            [sys.executable, str(verify_py)],
            env=_variables(folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_MCPMARK_TIME_LIMIT,
        )
        crashed = "Traceback (most recent call last)" in done.stderr
        return Judgement(done.returncode == 0, done.stdout + done.stderr, crashed)

    return run


@contextmanager
def in_forked_processes(verify_py: Path, imports: Iterable[str]) -> Iterator[Run]:
    """Like `in_subprocess`, for many runs on one folder: Python starts once, and loads `imports` once."""
    output = verify_py.with_name("output")
    crash_mark = verify_py.with_name("output.crashed")
    with ExitStack() as stack:

        @cache
        def runner_for(folder: Path) -> subprocess.Popen[bytes]:
            command: list[str | Path] = [sys.executable, "-P", _FORKING_RUNNER, verify_py, output]
            command += [str(_MCPMARK_TIME_LIMIT), *imports]
            pipe = subprocess.PIPE
            return stack.enter_context(
                subprocess.Popen(command, env=_variables(folder), stdin=pipe, stdout=pipe)
            )

        def run(folder: Path) -> Judgement:
            crash_mark.unlink(missing_ok=True)
            runner = runner_for(folder)
            assert runner.stdin and runner.stdout
            os.write(runner.stdin.fileno(), b"\n")
            status = int(runner.stdout.readline())
            return Judgement(status == 0, output.read_bytes().decode(errors="replace"), crash_mark.exists())

        yield run


def _variables(folder: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    return {**kept, FOLDER_VARIABLE: str(folder)}


def in_process(source: str) -> Run:
    """Runs the text as `__main__` in this interpreter, with fresh globals each time."""
    code = compile(source, "verify.py", "exec", dont_inherit=True, optimize=0)

    def run(folder: Path) -> Judgement:
        folder = folder.absolute()
        output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="replace")
        passed, crashed = True, False
        with _process_state, chdir(folder.parent), redirect_stdout(output), redirect_stderr(output):
            outer_folder, outer_arguments, outer_input = os.environ.get(FOLDER_VARIABLE), sys.argv, sys.stdin
            # The built-in `exit` closes the standard input, which may be an MCP server's connection.
            os.environ[FOLDER_VARIABLE], sys.argv, sys.stdin = str(folder), ["verify.py"], io.StringIO()
            try:
                exec(code, {"__name__": "__main__", "__file__": "verify.py"})
            except SystemExit as ending:
                passed = _is_success(ending.code)
                output.write(ending.code if isinstance(ending.code, str) else "")
            except Exception as error:
                passed, crashed = False, True
                output.writelines(traceback.format_exception_only(error))
            finally:
                sys.argv, sys.stdin = outer_arguments, outer_input
                os.environ.pop(FOLDER_VARIABLE, None)
                os.environ.update({FOLDER_VARIABLE: outer_folder} if outer_folder else {})
        output.seek(0)
        return Judgement(passed, output.read(), crashed)

    return run


def _is_success(status: object) -> bool:
    # A process's status is one byte, so `sys.exit(256)` passes.
    return status is None or (isinstance(status, int) and status % 256 == 0)
