"""Runs a `verify.py` as `__main__` in the sandbox, and reports on descriptor 3 if it could not run.

It imports only what is loaded already, since imports are most of a short run's cost.
"""

# ruff: noqa: PTH100, PTH123
import gc
import os
import sys


def is_inside(path: object, folder: str) -> bool:
    return isinstance(path, str | os.PathLike) and f"{os.path.abspath(path)}/".startswith(f"{folder}/")


def is_readable(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except PermissionError:
        return False
    except OSError:
        pass
    return True


def is_beyond_the_agent(error: BaseException, root: str) -> bool:
    """Whether the script lacks a package, or the sandbox denied it something."""
    if isinstance(error, ModuleNotFoundError):
        return not any(is_inside(entry, root) for entry in sys.path)
    if isinstance(error, PermissionError) and error.errno is not None:
        # The agent's doing if it left a file that can't be read, or a link that leads out.
        return not is_inside(error.filename, root) or is_readable(error.filename)
    return False


def main() -> None:
    script, root = input(), input()
    code = None
    try:
        with open(script, "rb") as file:
            code = compile(file.read(), script, "exec")
        sys.argv = [script]
        module = sys.modules["__main__"] = type(sys)("__main__")
        module.__file__ = script
        exec(code, vars(module))
    except Exception as error:
        os.write(3, b"cannot run" if code is None or is_beyond_the_agent(error, root) else b"crashed")
        raise
    finally:
        gc.freeze()  # Collecting on exit would take a tenth of the run.


if __name__ == "__main__":
    main()
