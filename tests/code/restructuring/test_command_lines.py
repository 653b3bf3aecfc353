"""What the commands do with their own syntax. The manual's examples run each of them."""

import pytest

from support.projects import read_project, write_project

FILES = {"a.py": "def f(x):\n    return x\n\n\nf(1)\n", "tests/use.py": "from a import f\n\nf(2)\n"}


def test_a_value_can_differ_by_path(g6, tmp_path):
    values = ["--value", "mode@tests/*=", "--value", "mode='a=b'"]
    run = g6(
        "signature",
        "a.py",
        "f",
        "--add",
        "mode: str = ''",
        *values,
        "--write",
        cwd=write_project(tmp_path, FILES),
    )
    assert run.returncode == 0, run.stderr
    edited = "def f(x, mode: str = ''):\n    return x\n\n\nf(1, mode='a=b')\n"
    assert read_project(tmp_path) == FILES | {"a.py": edited}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["signature", "a.py", "f", "--add", "a, b"], 2, "is not one parameter"),
        (["signature", "a.py", "f", "--value", "y=1"], 2, "does not start with an added parameter"),
        (["delete", "a.py", "f"], 1, "tests/use.py:3"),
        (["refactor", "a.py"], 1, "JSON"),
    ],
)
def test_a_command_that_cannot_be_done_says_why_and_writes_nothing(g6, tmp_path, words, status, cause):
    run = g6(*words, "--write", cwd=write_project(tmp_path, FILES))
    assert (run.returncode, cause in run.stdout + run.stderr) == (status, True), run.stderr
    assert read_project(tmp_path) == FILES
