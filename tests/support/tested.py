"""`test_edit` on small projects."""

import textwrap
from pathlib import Path

from g6.code.meta_programming import MetaProgrammingBlock
from support.projects import write_project

TILE = "class Tile:\n    def area(self):\n        return 1\n"


def write(root: Path, files: dict[str, str]) -> Path:
    return write_project(root, {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()})


def unittests(imports: str, **bodies: str) -> str:
    """A module with one line of code for each test. The first is line 5."""
    methods = "".join(f"    def {name}(self): {body}\n" for name, body in bodies.items())
    return f"import unittest\n{imports}\n\nclass Tests(unittest.TestCase):\n{methods}"


def with_tests(op: str, root: Path, args: dict, call=None, **options) -> dict:
    request = {"op": op, "args": {"root": str(root), **args}, **options}
    return MetaProgrammingBlock().invoke("test_edit", request, call).to_dict()


def rename(root: Path, old="Tile.area", new="size", path="shapes.py", uncertain=None, **options) -> dict:
    return with_tests(
        "rename_symbol", root, {"path": path, "old": old, "new": new, "uncertain": uncertain}, **options
    )
