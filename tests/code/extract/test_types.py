"""A module that passes mypy still does after an extraction."""

import ast
import subprocess
import sys

import pytest

from g6.code.meta_programming import MetaProgrammingBlock

TYPED = """\
from collections.abc import Sequence
from typing import Final, NoReturn, TypeVar

T = TypeVar("T")


class Meter:
    unit: Final[str]

    def __init__(self, unit: str, length: int | None) -> None:
        self.unit = unit
        self.length = length

    def left(self, done: int) -> int:
        if self.length is not None and done:
            return self.length - done
        return 0

    def fail(self) -> NoReturn:
        raise ValueError(self.unit)

    def parse(self, text: str) -> int:
        if text.isdigit():
            return int(text)
        self.fail()


def first(items: Sequence[T], fallback: T) -> T:
    found = []
    for item in items:
        found.append(item)
    return found[0] if found else fallback


def encoded(text: str | bytes | None) -> bytes | bytearray | None:
    if text is None:
        return None
    if text == "":
        data: bytes | bytearray = b""
    else:
        data = bytearray(1)
    return data
"""


@pytest.mark.slow
def test_no_statement_of_a_typed_module_gives_a_type_error_once_extracted(tmp_path):
    functions = [node for node in ast.walk(ast.parse(TYPED)) if isinstance(node, ast.FunctionDef)]
    statements = [node for each in functions for node in ast.walk(each) if isinstance(node, ast.stmt)]
    for statement in statements:
        for as_method in (False, True):
            lines = {"start_line": statement.lineno, "end_line": statement.end_lineno}
            args = {"source": TYPED, "name": "moved", "allow_return": True, "allow_jumps": True, **lines}
            reply = MetaProgrammingBlock().invoke("extract_function", args | {"as_method": as_method})
            if reply.ok:
                (tmp_path / f"line_{statement.lineno}_{as_method}.py").write_text(reply.fields["edited"])
    assert len(list(tmp_path.iterdir())) > 25
    run = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
