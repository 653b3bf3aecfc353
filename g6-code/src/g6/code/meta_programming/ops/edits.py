"""The ops that write an edit, take it back, write it again, and list those written."""

from collections.abc import Mapping
from typing import Any

from g6.code.meta_programming.codes import EDIT_EXPIRED, EDIT_STALE
from g6.code.meta_programming.ops.edit_models import (
    Applied,
    ApplyEditParams,
    JournalParams,
    ListedEdits,
    RedoEditParams,
    UndoEditParams,
    Undone,
    WouldWrite,
)
from g6.core import Call, Case, op

_EDIT = {
    "root": ".",
    "summary": "Rename `a` to `b`",
    "files": [{"path": "m.py", "before": "YT0x", "after": "Yj0x"}],
}


def _take_back(params: ApplyEditParams, reply: Mapping[str, Any], call: Call) -> None:
    from g6.code.meta_programming.ops.writing import undo

    undo(UndoEditParams(edit_id=reply["edit_id"], dry_run=False), call)


@op(
    effect="local_write",
    sensitive=True,
    maturity="stable",
    job="write a previewed edit",
    job_args="edit_id, dry_run=false",
    inverse=_take_back,
    keywords="write save previewed rename refactoring changes to disk files",
    example={"edit": _EDIT},
    example_files={"m.py": "a=1"},
    cases=[
        Case({"edit": _EDIT}, files={"m.py": "a=1"}, expect={"dry_run": True, "file_count": 1}),
        Case(
            {"edit": _EDIT}, files={"m.py": "a=1"}, expect={"files": [{"path": "m.py", "action": "change"}]}
        ),
        Case({"edit": _EDIT}, files={"m.py": "a=2"}, refuses=EDIT_STALE),
        Case({"edit_id": "000000000000"}, refuses=EDIT_EXPIRED),
    ],
)
def apply_edit(params: ApplyEditParams, call: Call) -> Applied | WouldWrite:
    """Write a previewed edit to all of its files or to none, unless one has changed since."""
    from g6.code.meta_programming.ops.writing import apply

    return apply(params, call)


@op(
    effect="local_write",
    sensitive=True,
    maturity="stable",
    keywords="revert roll back restore recover interrupted rename refactoring",
    example={},
    cases=[
        Case({}, expect={"dry_run": True, "edit_id": None}),
        Case({"root": "."}, files={"m.py": "a=1"}, expect={"file_count": 0}),
        Case({"edit_id": "000000000000"}, refuses=EDIT_EXPIRED),
    ],
)
def undo_edit(params: UndoEditParams, call: Call) -> Undone | WouldWrite:
    """Take back an applied or half-applied edit, unless one of its files has changed since."""
    from g6.code.meta_programming.ops.writing import undo

    return undo(params, call)


@op(
    effect="local_write",
    sensitive=True,
    maturity="stable",
    keywords="reapply again undone rename refactoring",
    example={},
    cases=[
        Case({}, expect={"dry_run": True, "edit_id": None}),
        Case({"root": "."}, files={"m.py": "a=1"}, expect={"file_count": 0}),
        Case({"edit_id": "000000000000"}, refuses=EDIT_EXPIRED),
    ],
)
def redo_edit(params: RedoEditParams, call: Call) -> Applied | WouldWrite:
    """Write an undone edit again, unless one of its files has changed since."""
    from g6.code.meta_programming.ops.writing import redo

    return redo(params, call)


@op(
    effect="read",
    maturity="stable",
    keywords="journal written applied undone interrupted refactorings",
    example={"root": "."},
    cases=[Case({}, expect={"edits": []}), Case({"root": "."}, files={"m.py": "a=1"}, expect={"edits": []})],
)
def list_edits(params: JournalParams, call: Call) -> ListedEdits:
    """List the written edits that can be undone or redone, newest first."""
    from g6.code.meta_programming.ops.writing import list_written

    return list_written(params, call)


EDIT_OPS = [apply_edit, undo_edit, redo_edit, list_edits]
