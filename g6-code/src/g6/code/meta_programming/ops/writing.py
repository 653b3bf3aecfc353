"""Serves the ops that write edits, or list them."""

import json
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from pydantic import ValidationError

from g6.code.meta_programming.codes import EDIT_APPLIED, EDIT_UNDONE
from g6.code.meta_programming.edits import applying
from g6.code.meta_programming.edits.history import Selection
from g6.code.meta_programming.edits.journal import Entry, open_journal
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.ops.edit_models import (
    Applied,
    ApplyEditParams,
    JournalParams,
    ListedEdit,
    ListedEdits,
    RedoEditParams,
    UndoEditParams,
    Undone,
    WouldWrite,
    WrittenFile,
)
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import printable_name
from g6.core import Call, Policy, Refusal
from g6.core.codes import INPUT_VALIDATION


def apply(params: ApplyEditParams, call: Call) -> Applied | WouldWrite:
    written = applying.apply(_given_edit(params, call.policy), call, dry_run=params.dry_run)
    if params.dry_run:
        return WouldWrite(would=f"{written.edit.summary}.", **_fields(written))
    call.record_outcome(EDIT_APPLIED, subject=written.edit_id)
    return Applied(**_fields(written))


def undo(params: UndoEditParams, call: Call) -> Undone | WouldWrite:
    selection = Selection(call.policy, params.edit_id, params.root, params.made_in)
    written = applying.undo(selection, call, dry_run=params.dry_run, force=params.force)
    if written is None or params.dry_run:
        return _not_written("undo", written, selection, params.dry_run)
    call.record_outcome(EDIT_UNDONE, subject=written.edit_id)
    return Undone(**_fields(written))


def redo(params: RedoEditParams, call: Call) -> Applied | WouldWrite:
    selection = Selection(call.policy, params.edit_id, params.root, params.made_in)
    written = applying.redo(selection, call, dry_run=params.dry_run)
    if written is None or params.dry_run:
        return _not_written("redo", written, selection, params.dry_run)
    call.record_outcome(EDIT_APPLIED, subject=written.edit_id)
    return Applied(**_fields(written))


def list_written(params: JournalParams, call: Call) -> ListedEdits:
    selection = Selection(call.policy, None, params.root, params.made_in)
    with open_journal(writing=False) as journal:
        return ListedEdits(
            edits=list(map(_listed, selection.entries(journal, "applied", "undone", "interrupted")))
        )


def _given_edit(params: ApplyEditParams, policy: Policy) -> Edit:
    given = params.edit or {}
    if edit_id := params.edit_id or given.get("edit_id"):
        return find_preview(str(edit_id))
    try:
        edit = Edit.model_validate_json(json.dumps(given))
    except (ValidationError, TypeError):
        message = "`edit` is neither a reply with an `edit_id` nor what `previewed_edit` returns."
        raise Refusal(INPUT_VALIDATION, message, "Pass the preview's `edit_id`.") from None
    return edit.model_copy(update={"root": policy.confine(edit.root)})


def _not_written(
    verb: str, written: applying.Written | None, selection: Selection, dry_run: bool
) -> WouldWrite:
    if written:
        return WouldWrite(would=f"{verb.title()}: {written.edit.summary}.", **_fields(written))
    if dry_run and selection.edit_id is None:
        return WouldWrite(would=f"Nothing: there is no edit to {verb}.")
    raise selection.none_found(verb)


def _fields(written: applying.Written) -> dict[str, Any]:
    listed = islice(written.files.items(), applying.LISTED_FILES)
    return {
        "edit_id": written.edit_id,
        "summary": written.edit.summary,
        "root": printable_name(str(written.edit.root)),
        "file_count": len(written.files),
        "files": [WrittenFile(path=path, action=action) for path, action in listed],
        "recovered": written.recovered,
    }


def _listed(entry: Entry) -> ListedEdit:
    time = entry.time_ns and datetime.fromtimestamp(entry.time_ns // 10**9, UTC).isoformat()
    return ListedEdit(
        edit_id=entry.edit_id,
        state=entry.state,
        summary=entry.summary,
        root=printable_name(str(entry.root)),
        file_count=entry.file_count,
        time=time or None,
    )
