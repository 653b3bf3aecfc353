"""Runs a `verify.py` in a new process for each line of input, by forking, which saves starting Python.

It takes the script, the file for its output, its time limit, and the modules to import beforehand. It
answers each line with the script's exit status.
"""

import atexit
import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
from pathlib import Path
from types import CodeType, ModuleType


def run_as_main(code: CodeType, output: str, seconds: int) -> None:
    log = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    for source, stream in [(os.open(os.devnull, os.O_RDONLY), 0), (log, 1), (log, 2)]:
        os.dup2(source, stream)
    signal.alarm(seconds)
    sys.argv = [code.co_filename]
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = code.co_filename
    try:
        exec(code, vars(module))
    except Exception:
        Path(f"{output}.crashed").touch()
        raise
    finally:
        atexit._run_exitfuncs()


def main() -> None:
    _, script, output, seconds, *modules = sys.argv
    code = compile(Path(script).read_bytes(), script, "exec")
    for name in ["traceback", *modules]:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    while sys.stdin.readline():
        child = multiprocessing.get_context("fork").Process(
            target=run_as_main, args=(code, output, int(seconds))
        )
        child.start()
        child.join()
        print(child.exitcode, flush=True)


if __name__ == "__main__":
    main()
