"""The steps that every refactoring ends in: settle the doubts, make the changes, check the whole."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from g6.code.meta_programming.checks.imports import IMPORT_CHECK, check_imports
from g6.code.meta_programming.edits.new_uses import watch_for
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.settling import Settler, SettlingCall
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.search.uses import Use, in_order
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.code.meta_programming.workspace.files import PYTHON_SUFFIXES, on_disk
from g6.code.meta_programming.workspace.progress import current_call
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.code.meta_programming.workspace.unread import Unread, unread_places
from g6.core.files import read_bytes


@dataclass(frozen=True)
class _Settled:
    doubted: list[Use]
    choices: Mapping[str, Choice]
    unread: Mapping[str, str]

    @property
    def skipped(self) -> list[Use]:
        left = (use for use in self.doubted if use.is_editable and self.choices.get(use.id) == "skip")
        return [use if use.kind == "dotted_string" else replace(use, kind="skipped") for use in left]


@dataclass(frozen=True)
class Held(_Settled):
    """No edit, as some doubts are still open."""

    undecided: list[Use]


@dataclass(frozen=True)
class Checked(_Settled):
    edit: Edit
    changes: Changes
    checks: list[Check]


def carry_out(project: Snapshot, proposal: Proposal, settlers: Sequence[Settler]) -> Held | Checked:
    """The first settler wins, then the call's own, then the rest. Refuses an edit that fails a check."""
    not_read = [] if proposal.is_complete else unread_places(project, proposal.word, proposal.also_read)
    unread = {place.module.path: place.reason for place in not_read}
    doubted = [*proposal.doubted, *(_unread_use(place) for place in not_read if place.holds)]
    places = in_order(doubted)
    choices = dict(settlers[0](places)) if settlers else {}
    if isinstance(call := current_call(), SettlingCall):
        choices |= call.settle(project, proposal, [use for use in places if use.id not in choices])
    for settle in settlers[1:]:
        choices = {**settle(places), **choices}
    if undecided := [use for use in places if use.id not in choices]:
        return Held(places, choices, unread, undecided)

    changes = proposal.make_changes([u for u in doubted if u.is_editable and choices[u.id] == "rename"])
    if not proposal.is_complete:
        edited = {rewrite.module.path: rewrite.edited for rewrite in changes.rewrites}
        paths = sorted({*project.paths_spelling(proposal.word), *proposal.also_read, *edited})
        check_imports(
            project, paths, edited, words=changes.imported_names, moves=changes.moves, layout=changes.layout
        )
    edit = Edit(
        root=project.root,
        summary=proposal.summary,
        files=list(_file_edits(project, changes)),
        moved_folders=dict(changes.moved_folders),
        watch=watch_for(project, [proposal.word, *changes.new_names]),
    )
    return Checked(places, choices, unread, edit, changes, [*changes.checks, IMPORT_CHECK])


def _unread_use(place: Unread) -> Use:
    use = Use(place.module, place.span, "unread_file", form="warning")
    return use.doubted(f"This may use the name, and was not read. {place.reason}", cause="unread")


def _file_edits(project: Snapshot, changes: Changes) -> Iterator[FileEdit]:
    for rewrite in changes.rewrites:
        path, file = rewrite.module.path, rewrite.module.file
        before = file.data if path in project.blobs else None
        after = None if path in changes.removed else file.encode(rewrite.edited.text)
        yield FileEdit(path=path, before=before, after=after, new_path=changes.moves.get(path))
    for path in sorted(changes.moves.keys() - {rewrite.module.path for rewrite in changes.rewrites}):
        is_carried = not path.endswith(PYTHON_SUFFIXES) and any(
            path.startswith(f"{folder}/") for folder in changes.moved_folders
        )
        data = None if is_carried else _bytes_of(project, path)
        yield FileEdit(path=path, before=data, after=data, new_path=changes.moves[path])
    yield from (FileEdit(path=path, before=None, after=data) for path, data in changes.created.items())


def _bytes_of(project: Snapshot, path: str) -> bytes:
    module = project.module(path) if project.is_python(path) else None
    return module.file.data if module else read_bytes(on_disk(project.root, path))
