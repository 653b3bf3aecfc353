"""The `apply_edit` and `undo_edit` ops."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from g6.code.meta_programming.codes import EDIT_APPLIED, EDIT_EXPIRED, EDIT_STALE, EDIT_UNDONE
from g6.core import Call, Case, DryRun, Output, Params, PathParam, WarningCard, op


class ApplyEditParams(Params):
    edit_id: str | None = Field(default=None, max_length=64, description="The `edit_id` of a preview.")
    edit: dict[str, Any] | None = Field(
        default=None,
        description="In place of the id: a preview's reply, or what `previewed_edit` returns.",
    )
    dry_run: bool = Field(default=True, description="Only check that the edit still applies.")

    @model_validator(mode="after")
    def _has_one_edit(self) -> Self:
        if (self.edit_id is None) == (self.edit is None):
            raise ValueError("give exactly one of `edit_id` and `edit`")
        return self


class UndoEditParams(Params):
    edit_id: str | None = Field(default=None, max_length=64, description="By default, the latest edit.")
    root: PathParam | None = Field(default=None, description="Consider only edits of files in this folder.")
    dry_run: bool = Field(default=True, description="Only check that the edit can still be undone.")


class WrittenFile(Output):
    path: str = Field(description="Relative to `root`.")
    action: Literal["change", "create", "delete"] = Field(description="A move is a delete and a create.")


class EditFiles(Output):
    edit_id: str | None = Field(default=None, description="Null when there is nothing to undo.")
    summary: str | None = None
    root: str | None = None
    file_count: int = 0
    files: list[WrittenFile] = Field(default=[], description="The first 50.")
    recovered: list[str] = Field(default=[], description="What was done about edits cut off halfway.")


class WouldWrite(DryRun, EditFiles):
    pass


class Applied(EditFiles):
    def card(self) -> WarningCard:
        message = f"{self.summary}: written to {self.file_count} file(s). No test was run."
        return WarningCard(EDIT_APPLIED, message, next="Run your tests; `undo_edit` takes the edit back.")


class Undone(EditFiles):
    def card(self) -> WarningCard:
        return WarningCard(EDIT_UNDONE, f"{self.summary}: undone in {self.file_count} file(s).")


_EDIT = {
    "root": ".",
    "summary": "Rename `a` to `b`",
    "files": [{"path": "m.py", "before": "YT0x", "after": "Yj0x"}],
}


@op(
    effect="local_write",
    sensitive=True,
    maturity="stable",
    keywords="write save commit previewed rename refactoring changes to disk files",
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
    from g6.code.meta_programming.edits.applying import apply

    return apply(params, call.policy)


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
    from g6.code.meta_programming.edits.applying import undo

    return undo(params, call.policy)
