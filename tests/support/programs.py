"""Programs that tests run."""

import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from g6.core import Refusal

REPOSITORY = Path(__file__).resolve().parents[2]
G6 = str(Path(sys.executable).with_name("g6"))


def unavailable(reason):
    """Skips on a person's machine; in CI nothing may skip."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need(program):
    return shutil.which(program) or unavailable(f"`{program}` is not installed")


def need_postgres():
    """The folder of PostgreSQL's programs."""
    from g6_synth_postgres.server import find_programs

    try:
        return find_programs()
    except Refusal as refusal:
        return unavailable(refusal.message)


def eventually(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, f"not so after {seconds} s"
        time.sleep(0.05)
