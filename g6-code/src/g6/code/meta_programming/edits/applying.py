"""Applies and undoes edits, with the journal entry always written before the files."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from g6.code.meta_programming.codes import EDIT_EXPIRED, EDIT_NOT_WRITTEN, EDIT_STALE
from g6.code.meta_programming.edits import writing
from g6.code.meta_programming.edits.journal import MAX_RECORDS, Entry, Journal, Record, open_journal
from g6.code.meta_programming.edits.previews import find_preview
from g6.code.meta_programming.edits.writing import Step
from g6.code.meta_programming.ops.edits import (
    Applied,
    ApplyEditParams,
    UndoEditParams,
    Undone,
    WouldWrite,
    WrittenFile,
)
from g6.code.meta_programming.workspace.edit import Edit
from g6.core import Policy, Refusal
from g6.core.codes import INPUT_VALIDATION

_LISTED_FILES = 50


def apply(params: ApplyEditParams, policy: Policy) -> Applied | WouldWrite:
    edit = _given_edit(params, policy)
    steps = writing.steps_of(edit, policy)
    with open_journal(writing=not params.dry_run) as journal:
        if params.dry_run:
            _require_unchanged(steps, "the preview", _stale_advice(journal, edit.root, policy))
            return WouldWrite(would=f"{edit.summary}.", **_reply(edit, steps, []))
        recovered = _recover(journal, edit.root, policy)
        _require_unchanged(steps, "the preview", " ".join([*recovered, "Preview the edit again."]))
        folders = writing.folders_of(steps, edit.root)
        new_folders = [folder.relative_to(edit.root).as_posix() for folder in folders if not folder.exists()]
        record = Record(edit=edit, modes=writing.modes_of(edit), new_folders=new_folders)
        number = journal.begin(edit.id, record)
        try:
            writing.write(steps, record.modes)
        except BaseException as error:
            _roll_back(journal, number, policy)
            if not isinstance(error, OSError):
                raise
            raise Refusal(EDIT_NOT_WRITTEN, f"{error}. Every file is as it was.") from None
        writing.remove_if_empty(writing.folders_of((step for step in steps if step.after is None), edit.root))
        journal.mark(number, finished=True)
        journal.forget_oldest()
    return Applied(**_reply(edit, steps, recovered))


def undo(params: UndoEditParams, policy: Policy) -> Undone | WouldWrite:
    with open_journal(writing=not params.dry_run) as journal:
        entries = _entries_around(journal, params.root, policy)
        if params.dry_run and params.edit_id is None and not entries:
            return WouldWrite(would="Nothing: there is no edit to undo.")
        entry = _entry_to_undo(entries, params)
        edit = journal.record(entry.number).edit
        steps = [step.reversed() for step in writing.steps_of(edit, policy)]
        # Part of an edit that was cut off is still as it should be.
        due = (
            steps if entry.finished else [step for step in steps if not writing.holds(step.path, step.after)]
        )
        _require_unchanged(due, "the edit", "Take back the later change first.")
        if params.dry_run:
            return WouldWrite(would=f"Undo: {edit.summary}.", **_reply(edit, due, []))
        journal.mark(entry.number, finished=False)
        _roll_back(journal, entry.number, policy)
    return Undone(**_reply(edit, due, []))


def recover(root: Path, policy: Policy) -> list[str]:
    """Rolls back the edits around `root` that were cut off halfway, and says what was done."""
    with open_journal(writing=False) as journal:
        if all(entry.finished for entry in journal.entries()):
            return []
    with open_journal(writing=True) as journal:
        return _recover(journal, root, policy)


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


def _require_unchanged(steps: list[Step], moment: str, advice: str) -> None:
    changed = [step for step in steps if not writing.holds(step.path, step.before)]
    if not changed:
        return
    names = [step.name for step in changed[:_LISTED_FILES]]
    if all(writing.holds(step.path, step.after) for step in steps):
        raise Refusal(EDIT_STALE, "Every file already is as this would leave it.", fields={"changed": names})
    more = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
    message = f"{names[0]}{more} changed after {moment}, so nothing was written."
    raise Refusal(EDIT_STALE, message, advice, {"changed": names})


def _stale_advice(journal: Journal, root: Path, policy: Policy) -> str:
    if any(not entry.finished for entry in _entries_around(journal, root, policy)):
        return "An earlier edit was cut off halfway; `undo_edit` rolls it back."
    return "Preview the edit again."


def _entries_around(journal: Journal, root: Path | None, policy: Policy) -> list[Entry]:
    """The entries that this caller may touch, in or above a folder."""
    return [
        entry
        for entry in journal.entries()
        if (root is None or entry.root.is_relative_to(root) or root.is_relative_to(entry.root))
        and (policy.trusted or any(entry.root.is_relative_to(allowed) for allowed in policy.roots))
    ]


def _entry_to_undo(entries: list[Entry], params: UndoEditParams) -> Entry:
    for entry in entries:
        if params.edit_id in (None, entry.edit_id):
            return entry
    which = f"No applied edit has the id `{params.edit_id}`" if params.edit_id else "There is no edit to undo"
    place = f" in {params.root}" if params.root else ""
    raise Refusal(EDIT_EXPIRED, f"{which}{place}; the last {MAX_RECORDS} are kept.")


def _recover(journal: Journal, root: Path, policy: Policy) -> list[str]:
    notes = []
    for entry in _entries_around(journal, root, policy):
        if not entry.finished:
            kept = _roll_back(journal, entry.number, policy)
            but = f", except in {', '.join(kept)}, changed since" if kept else ""
            notes.append(f"Edit {entry.edit_id} was cut off halfway and has been rolled back{but}.")
    return notes


def _roll_back(journal: Journal, number: int, policy: Policy) -> list[str]:
    """Restores what the edit wrote. Returns the files that someone has changed since, which are kept."""
    record = journal.record(number)
    steps = [step.reversed() for step in writing.steps_of(record.edit, policy)]
    writing.discard_staged(steps)
    writing.write([step for step in steps if writing.holds(step.path, step.before)], record.modes)
    writing.remove_if_empty(record.edit.root / folder for folder in record.new_folders)
    journal.forget(number)
    return [step.name for step in steps if not writing.holds(step.path, step.after)]


def _reply(edit: Edit, steps: list[Step], recovered: list[str]) -> dict[str, Any]:
    return {
        "edit_id": edit.id,
        "summary": edit.summary,
        "root": str(edit.root),
        "file_count": len(steps),
        "files": [_written(step) for step in steps[:_LISTED_FILES]],
        "recovered": recovered,
    }


def _written(step: Step) -> WrittenFile:
    if step.before is None:
        return WrittenFile(path=step.name, action="create")
    return WrittenFile(path=step.name, action="delete" if step.after is None else "change")
