"""The parameters and replies of the ops that write and list edits."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from g6.code.meta_programming.codes import EDIT_APPLIED, EDIT_UNDONE, EDITS_LISTED
from g6.core import BadCombination, DryRun, Output, Params, PathParam, WarningCard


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
            raise BadCombination("give exactly one of `edit_id` and `edit`")
        return self


class JournalParams(Params):
    root: PathParam | None = Field(default=None, description="Consider only edits of files in this folder.")
    made_in: PathParam | None = Field(
        default=None, description="Consider only edits written from this folder, or under it."
    )


class UndoEditParams(JournalParams):
    edit_id: str | None = Field(default=None, max_length=64, description="By default, the latest edit.")
    dry_run: bool = Field(default=True, description="Only check that the edit can still be undone.")
    force: bool = Field(
        default=False,
        description="Undo although code written since may use the name; or roll back a half-written edit "
        "around the files changed since. No later change is ever overwritten.",
    )


class RedoEditParams(JournalParams):
    edit_id: str | None = Field(default=None, max_length=64, description="By default, the last one undone.")
    dry_run: bool = Field(default=True, description="Only check that the edit still applies.")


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
        message = f"{self.summary}: undone in {self.file_count} file(s)."
        return WarningCard(EDIT_UNDONE, " ".join([message, *self.recovered]))


class ListedEdit(Output):
    edit_id: str
    state: Literal["applied", "undone", "interrupted"]
    summary: str
    root: str
    file_count: int
    time: str | None = Field(description="When it came to that state, in UTC, if that was recorded.")


class ListedEdits(Output):
    edits: list[ListedEdit]

    def card(self) -> WarningCard:
        return WarningCard(EDITS_LISTED, f"{len(self.edits)} edit(s) in the journal.")
