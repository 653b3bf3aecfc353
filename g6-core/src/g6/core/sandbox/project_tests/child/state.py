"""The plan of the run, the test in progress, and the file that every process reports to."""

from __future__ import annotations

import atexit
import os
from collections.abc import Callable
from json import dumps, loads
from os import write
from pathlib import Path
from types import CodeType

_HERE = Path(__file__).parent.parent
_TEST_VARIABLE = "G6_CURRENT_TEST"
_events = os.open(_HERE / "events", os.O_WRONLY | os.O_APPEND)

PLAN = loads((_HERE / "plan.json").read_bytes())
ROOT: str = PLAN["root"]
FOLDER: str = PLAN["folder"]
IS_COPY = FOLDER != ROOT
_WITHOUT = frozenset(PLAN["without"])
_ONLY = frozenset(PLAN["only"])
_ONLY_PREFIXES = tuple(node_id + joint for node_id in _ONLY for joint in ("::", "[", "/"))

current_test = os.environ.get(_TEST_VARIABLE, "")
"""Empty between tests. A process that a test starts belongs to that test for all its life."""
on_leaving: list[Callable[[str], None]] = []
"""Each is told whose work has just ended: a test's, or with "", work that tests share."""
observed_code: Callable[[str], CodeType | None] = lambda file: None  # noqa: E731
"""An observer sets this, to give the code that is run for a source file in place of the file's own."""


def report(event: str, **fields: object) -> None:
    """Paths in the copy are given as the project's, so that a test has one name in every run."""
    named = {key: value.replace(FOLDER, ROOT) for key, value in fields.items() if isinstance(value, str)}
    write(_events, dumps({"event": event, **fields, **named}).encode() + b"\n")


def is_wanted(name: str) -> bool:
    name = name.replace(FOLDER, ROOT)
    is_named = not _ONLY or "." in _ONLY or name in _ONLY or name.startswith(_ONLY_PREFIXES)
    return is_named and name not in _WITHOUT


def switch_to(test: str) -> None:
    global current_test
    for listener in on_leaving:
        listener(current_test)
    current_test = test
    # A test that runs pytest in a process of its own may give it another import path.
    if test and os.environ.get("PYTEST_PLUGINS", "").startswith("g6_runner."):
        os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].partition(",")[2]
    os.environ[_TEST_VARIABLE] = test


atexit.register(switch_to, "")
