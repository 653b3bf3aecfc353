"""The `meta_programming` block."""

from pathlib import Path
from typing import Any

from g6.code.meta_programming.ops.edits import EDIT_OPS
from g6.code.meta_programming.ops.extract import extract_function
from g6.code.meta_programming.ops.project import PROJECT_OPS
from g6.code.meta_programming.ops.reading.ops import analyze, parse
from g6.code.meta_programming.ops.rename import rename
from g6.code.meta_programming.ops.restructuring import RESTRUCTURING_OPS
from g6.code.meta_programming.ops.testing.op import test_edit
from g6.code.meta_programming.run_tests.op import run_tests
from g6.core import Block, BlockInput


class MetaProgrammingInput(BlockInput):
    """An op of `meta_programming`, with its parameters."""


class MetaProgrammingBlock(Block):
    _test_edit = test_edit  # A method, since it runs the block's other ops.

    def __init__(self) -> None:
        super().__init__(
            "meta_programming",
            "Reads and refactors Python by its own scope rules, and checks every edit.",
            ops=[
                parse,
                analyze,
                rename,
                extract_function,
                *PROJECT_OPS,
                *RESTRUCTURING_OPS,
                self._test_edit,
                *EDIT_OPS,
                run_tests,
            ],
            guide=Path(__file__).with_name("guide.md"),
        )


def previewed_edit(edit_id: str) -> dict[str, Any]:
    """A recent preview as JSON-ready data, which `apply_edit` takes as `edit` in any process, at any time."""
    from g6.code.meta_programming.edits.previews import find_preview

    return find_preview(edit_id).model_dump(mode="json")
