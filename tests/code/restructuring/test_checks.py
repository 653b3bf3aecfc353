"""Each op's check stops an edit that was spoiled after the op had made it."""

import pytest

from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.syntax.text_edits import TextEdit
from support.projects import ask, code_of, write_project

FILES = {
    "a.py": "RATE = 2 + 1\n\n\ndef net(x, y):\n    return x - y * RATE\n\n\ndef spare():\n    return 7\n",
    "other.py": "def net(x, y):\n    return 0\n",
    "main.py": "from a import net\n\nprint(net(5, 4))\n",
}
MOVE = "move_symbols", {"names": ["net"], "to": "b.py", "with_helpers": True}
SWAP = "change_signature", {"name": "net", "order": ["y", "x"]}


@pytest.mark.parametrize(
    ("call", "path", "right", "wrong"),
    [
        (MOVE, "main.py", "from b", "from other"),
        (MOVE, "b.py", "x - y", "y - x"),
        (MOVE, "b.py", "RATE = 2 + 1", ""),
        (MOVE, "a.py", "return 7", "return 8"),
        (SWAP, "main.py", "4, 5", "5, 4"),
        (SWAP, "a.py", "x - y", "y - x"),
        (("inline", {"name": "RATE"}), "a.py", "(2 + 1)", "2 + 1"),
        (("inline", {"name": "net"}), "main.py", "5 - 4", "4 - 5"),
        (("delete_symbols", {"names": ["spare"]}), "a.py", "RATE = 2 + 1", ""),
    ],
)
def test_a_spoiled_edit_is_stopped(call, path, right, wrong, tmp_path, monkeypatch):
    op, args = call
    finished = Draft.finished

    def spoiled(draft, *rest):
        start = draft.module(path).source.text.index(right)
        draft.edit(path, [TextEdit(start, start + len(right), wrong)])
        return finished(draft, *rest)

    assert code_of(ask(op, write_project(tmp_path, FILES), path="a.py", **args)) == "G6_E_SYNTAX_EDITED"
    monkeypatch.setattr(Draft, "finished", spoiled)
    assert code_of(ask(op, tmp_path, path="a.py", **args)) == "G6_E_SYNTAX_EDIT_UNCHECKED"
