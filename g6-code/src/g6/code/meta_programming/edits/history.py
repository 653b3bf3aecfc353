"""Which of the journal's edits a caller means, and whether one was left half written."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from g6.code.meta_programming.codes import EDIT_EXPIRED, EDIT_INTERRUPTED
from g6.code.meta_programming.edits.journal import MAX_RECORDS, Entry, Journal, State, open_journal
from g6.code.meta_programming.workspace.files import on_disk
from g6.core import Policy, Refusal


@dataclass(frozen=True)
class Selection:
    """Each field that is given narrows the edits that the policy lets the caller touch."""

    policy: Policy
    edit_id: str | None = None
    root: Path | None = None
    """The edit's own root lies in or above this folder."""
    made_in: Path | None = None
    """The edit was written from this folder or one under it, or changed a file under it."""

    def entries(self, journal: Journal, *states: State) -> list[Entry]:
        return [entry for entry in journal.entries() if entry.state in states and self._has(journal, entry)]

    def none_found(self, verb: str) -> Refusal:
        which = f"edit with the id `{self.edit_id}`" if self.edit_id else "edit"
        place = f" in {folder}" if (folder := self.root or self.made_in) else ""
        return Refusal(
            EDIT_EXPIRED,
            f"There is no {which} to {verb}{place}; the last {MAX_RECORDS} are kept.",
            "`list_edits` (`g6 edits --all`) shows them; name one by its id.",
        )

    def _has(self, journal: Journal, entry: Entry) -> bool:
        if not self.policy.trusted and not any(map(entry.root.is_relative_to, self.policy.roots)):
            return False
        if self.edit_id not in (None, entry.edit_id) or (self.root and not _overlap(entry.root, self.root)):
            return False
        if self.made_in is None or (entry.made_in and entry.made_in.is_relative_to(self.made_in)):
            return True
        return _changes_a_file_in(journal, entry, self.made_in)


def interrupted_in(journal: Journal, place: Path) -> list[Entry]:
    """The edits that were cut off while writing this file, or files in this folder."""
    cut_off = (entry for entry in journal.entries() if entry.state == "interrupted")
    return [entry for entry in cut_off if _changes_a_file_in(journal, entry, place)]


def require_not_half_written(place: Path) -> None:
    """Refuses to go on with a file or project that an edit was cut off in. It waits for one being written."""
    entries = []
    # A journal that can't be used stops a write, and need not stop a preview.
    with suppress(Refusal, OSError), open_journal(writing=False) as journal:
        entries = interrupted_in(journal, place)
    if entries:
        raise Refusal(
            EDIT_INTERRUPTED,
            f"Edit {entries[0].edit_id} was cut off halfway, so {place} may be only partly changed.",
            f"Roll it back first, with `undo_edit` or `g6 undo {entries[0].edit_id}`.",
            {"interrupted": entries[0].edit_id},
        )


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _changes_a_file_in(journal: Journal, entry: Entry, place: Path) -> bool:
    if entry.root.is_relative_to(place) or not place.is_relative_to(entry.root):
        return entry.root.is_relative_to(place)
    paths = journal.record(entry.number).edit.paths
    return any(on_disk(entry.root, path).is_relative_to(place) for path in paths)
