"""Starts pytest or unittest on the tests of the plan."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from . import state

FOLDER = Path(state.FOLDER)
SCRATCH = Path.home()


def run_pytest() -> None:
    import pytest

    arguments = [
        *(f"--rootdir={FOLDER}", f"--confcutdir={FOLDER}"),
        *("--tb=short", "--color=no", "--no-summary", "-q"),
        *(str(FOLDER / path) for path in state.PLAN["paths"]),
    ]
    try:
        status = pytest.main(arguments)
    except PermissionError as error:
        if error.filename is None or Path(error.filename).parent not in FOLDER.parents:
            raise
        # The project has no settings, so pytest went looking in the folders above it, which are closed.
        status = pytest.main(["-c", os.devnull, *arguments])
    if status in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR):
        state.report(
            "problem", message=f"pytest stopped early ({pytest.ExitCode(status).name}); see `output`."
        )


def run_unittest() -> None:
    import unittest

    from .unittest_hook import report_unittest

    report_unittest()
    # Discovery passes over a folder that is not a package.
    plain = [name for name in ("tests", "test") if (FOLDER / name).is_dir()]
    starts = [".", *(name for name in plain if not (FOLDER / name / "__init__.py").exists())]
    suites = [unittest.TestLoader().discover(str(FOLDER / start)) for start in starts]
    unittest.TextTestRunner().run(unittest.TestSuite(suites))


def main() -> None:
    if not state.IS_COPY:
        os.environ["COVERAGE_FILE"] = str(SCRATCH / "coverage")
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(SCRATCH / "hypothesis")
    if find_spec("pytest"):
        run_pytest()
    elif state.PLAN["runner"] == "pytest":
        state.report(
            "problem", message=f"pytest is not installed. Run: {sys.executable} -m pip install pytest"
        )
    else:
        run_unittest()
    state.switch_to("")
    state.report("finished")
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # A thread that the tests left must not hold up a finished run.


if __name__ == "__main__":
    main()
