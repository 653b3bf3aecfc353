"""Applies, undoes and redoes edits, with the journal entry always written before the files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from g6.code.meta_programming.codes import EDIT_INTERRUPTED, EDIT_NOT_WRITTEN, EDIT_STALE
from g6.code.meta_programming.edits import writing
from g6.code.meta_programming.edits.history import Selection, interrupted_in
from g6.code.meta_programming.edits.journal import Entry, Journal, Record, State, open_journal
from g6.code.meta_programming.edits.new_uses import new_uses
from g6.code.meta_programming.edits.steps import Steps, steps_of
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import on_disk, printable_name
from g6.core import Call, Policy, Refusal

Action = Literal["change", "create", "delete"]
LISTED_FILES = 50


@dataclass(frozen=True)
class Written:
    """What was written or, in a dry run, would be."""

    edit_id: str
    edit: Edit
    files: dict[str, Action]
    recovered: list[str] = field(default_factory=list)


def apply(edit: Edit, call: Call, *, dry_run: bool) -> Written:
    steps, edit_id = steps_of(edit, call.policy), edit.id
    with open_journal(writing=not dry_run) as journal:
        if dry_run:
            is_cut_off = interrupted_in(journal, edit.root)
            recovered = []
            advice = "An earlier edit was cut off halfway; `undo_edit` rolls it back." if is_cut_off else ""
        else:
            recovered = _recover(journal, edit.root, call.policy)
            advice = " ".join([*recovered, "Preview the edit again."])
        _require_as_previewed(edit, steps, call, advice or "Preview the edit again.")
        written = Written(edit_id, edit, _actions(steps), recovered)
        if not dry_run:
            record = Record(edit=edit, modes=writing.modes_of(steps), new_folders=_new_folders(steps))
            number = journal.begin(edit_id, record)
            _write(steps, record, lambda: journal.mark(number, "applied"), lambda: journal.forget(number))
            journal.forget_oldest()
    return written


def undo(selection: Selection, call: Call, *, dry_run: bool, force: bool) -> Written | None:
    """None if the selection has no edit to undo."""
    with open_journal(writing=not dry_run) as journal:
        entry = next(iter(selection.entries(journal, "applied", "interrupted")), None)
        if entry is None:
            return None
        record = journal.record(entry.number)
        steps = steps_of(record.edit, call.policy).reversed()
        if entry.state == "interrupted":
            notes = _require_recoverable(entry, steps, force)
            written = Written(entry.edit_id, record.edit, _actions(steps.remaining()), notes)
            if not dry_run:
                _roll_back(journal, entry, steps, record)
            return written
        _require_unchanged(record.edit, steps, "the edit", "Take back the later change first.")
        if not force:
            _require_no_new_use(record.edit, call, "Change that back first, or pass `force` (`--force`).")
        written = Written(entry.edit_id, record.edit, _actions(steps))
        if not dry_run:
            _switch(journal, entry, steps, record, "undone")
    return written


def redo(selection: Selection, call: Call, *, dry_run: bool) -> Written | None:
    """None if the selection has no edit to redo."""
    with open_journal(writing=not dry_run) as journal:
        entry = next(iter(selection.entries(journal, "undone")), None)
        if entry is None:
            return None
        record = journal.record(entry.number)
        steps = steps_of(record.edit, call.policy)
        recovered = [] if dry_run else _recover(journal, entry.root, call.policy)
        _require_as_previewed(record.edit, steps, call, " ".join([*recovered, "Make the edit anew."]))
        written = Written(entry.edit_id, record.edit, _actions(steps), recovered)
        if not dry_run:
            _switch(journal, entry, steps, record, "applied")
    return written


def recover(place: Path, policy: Policy) -> list[str]:
    """Rolls back the edits of a file or folder that were cut off halfway, and says what was done."""
    with open_journal(writing=False) as journal:
        if not interrupted_in(journal, place):
            return []
    with open_journal(writing=True) as journal:
        return _recover(journal, place, policy)


def _require_as_previewed(edit: Edit, steps: Steps, call: Call, advice: str) -> None:
    _require_unchanged(edit, steps, "the preview", advice)
    if taken := [carry.name for carry in steps.reversed().carried() if not carry.is_folder]:
        message = f"{taken[0]} has appeared where a folder is to move, so nothing was written."
        raise Refusal(EDIT_STALE, message, advice, {"changed": taken[:LISTED_FILES]})
    _require_no_new_use(edit, call, advice)


def _require_unchanged(edit: Edit, steps: Steps, moment: str, advice: str) -> None:
    names = steps.in_the_way()
    if not names:
        steps.require_writable(edit.watch.digests.keys() - edit.paths if edit.watch else ())
        return
    fields = {"changed": names[:LISTED_FILES]}
    if all(step.is_done() for step in steps.files):
        raise Refusal(EDIT_STALE, "Every file already is as this would leave it.", fields=fields)
    message = f"{_first_of(names)} changed after {moment}, so nothing was written."
    raise Refusal(EDIT_STALE, message, advice, fields)


def _require_no_new_use(edit: Edit, call: Call, advice: str) -> None:
    if uses := new_uses(edit, call):
        names = sorted(uses)
        message = (
            f"{_first_of(names)} changed after the edit was made, and may use `{uses[names[0]]}`, "
            "so nothing was written."
        )
        raise Refusal(EDIT_STALE, message, advice, {"changed": names[:LISTED_FILES]})


def _require_recoverable(entry: Entry, back: Steps, force: bool) -> list[str]:
    """Rolling back around a file that was changed after the cut would leave the project half edited."""
    names = [step.name for step in back.files if not (step.is_due() or step.is_done() or step.is_torn())]
    if names and not force:
        raise Refusal(
            EDIT_INTERRUPTED,
            f"Edit {entry.edit_id} ({entry.summary}) was cut off halfway, and {_first_of(names)} changed "
            "after that, so nothing was rolled back or written.",
            f"Take back that change and try again; or `g6 undo {entry.edit_id} --force` (`force`) "
            "rolls back the other files, and leaves these for you to mend.",
            {"interrupted": entry.edit_id, "changed": names[:LISTED_FILES]},
        )
    return [f"{name} was changed since and is left as it is: it may still hold the edit." for name in names]


def _recover(journal: Journal, place: Path, policy: Policy) -> list[str]:
    notes = []
    for entry in interrupted_in(journal, place):
        record = journal.record(entry.number)
        back = steps_of(record.edit, policy).reversed()
        _require_recoverable(entry, back, force=False)
        _roll_back(journal, entry, back, record)
        notes.append(f"Edit {entry.edit_id} was cut off halfway and has been rolled back.")
    return notes


def _roll_back(journal: Journal, entry: Entry, back: Steps, record: Record) -> None:
    _finish(back, record)
    journal.mark(entry.number, "undone")


def _switch(journal: Journal, entry: Entry, steps: Steps, record: Record, state: State) -> None:
    journal.mark(entry.number, "interrupted")
    _write(
        steps,
        record,
        lambda: journal.mark(entry.number, state),
        lambda: journal.mark(entry.number, entry.state),
    )


def _write(
    steps: Steps, record: Record, on_written: Callable[[], None], on_restored: Callable[[], None]
) -> None:
    """All of the steps or, if a file or the journal can't be written, none."""
    try:
        writing.write(steps, steps.carried(), record.modes)
        on_written()
    except BaseException as error:
        _finish(steps.reversed(), record)
        on_restored()
        if not isinstance(error, OSError):
            raise
        raise Refusal(EDIT_NOT_WRITTEN, printable_name(f"{error}. Every file is as it was.")) from None
    _remove_emptied_folders(steps, record)


def _finish(steps: Steps, record: Record) -> None:
    """Takes whichever of the steps are still to be taken."""
    writing.discard_staged(steps)
    try:
        writing.write(steps.remaining(), steps.carried(), record.modes)
    except OSError as error:
        message = printable_name(f"The edit is half written, and could not be rolled back: {error}.")
        raise Refusal(EDIT_INTERRUPTED, message, "Mend that, then use `undo_edit` or `g6 undo`.") from None
    _remove_emptied_folders(steps, record)


def _remove_emptied_folders(steps: Steps, record: Record) -> None:
    """Going forward, those that lost their last file; going back, only those that the edit made."""
    if steps.is_forward:
        writing.remove_if_empty(
            writing.folders_above((s.path for s in steps.files if s.after is None), steps.root)
        )
    else:
        writing.remove_if_empty(on_disk(steps.root, folder) for folder in record.new_folders)


def _new_folders(steps: Steps) -> list[str]:
    folders = writing.folders_above((step.path for step in steps.files), steps.root)
    return [
        printable_name(folder.relative_to(steps.root).as_posix()) for folder in folders if not folder.exists()
    ]


def _actions(steps: Steps) -> dict[str, Action]:
    actions: dict[str, Action] = {
        step.name: "create" if step.before is None else "delete" if step.after is None else "change"
        for step in steps.files
    }
    for carry in steps.carried():
        if not carry.is_folder:
            actions[carry.name], actions[carry.new_name] = "delete", "create"
    return actions


def _first_of(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")
