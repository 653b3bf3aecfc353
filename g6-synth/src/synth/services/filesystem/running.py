"""Ways to run a `verify.py` on a folder. They are for trusted code: none is a sandbox."""

import io
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from synth.service import Judgement

FOLDER_VARIABLE = "FILESYSTEM_TEST_DIR"
_MCPMARK_TIME_LIMIT = 300
# The environment, the working directory and the standard streams belong to the whole process.
_process_state = threading.Lock()


Run = Callable[[Path], Judgement]


def in_subprocess(verify_py: Path) -> Run:
    """Runs the script as MCPMark does, but with no variable that could hold a key."""

    def run(folder: Path) -> Judgement:
        kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        done = subprocess.run(
            [sys.executable, str(verify_py)],
            env={**kept, FOLDER_VARIABLE: str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_MCPMARK_TIME_LIMIT,
        )
        crashed = "Traceback (most recent call last)" in done.stderr
        return Judgement(done.returncode == 0, done.stdout + done.stderr, crashed)

    return run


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
