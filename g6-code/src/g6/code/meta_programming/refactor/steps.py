"""Makes several refactorings into one, each seeing what the last one left."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from g6.code.meta_programming.refactor.pipeline import Checked, Held, carry_out
from g6.code.meta_programming.refactor.proposal import Changes, Proposal, Rewrite
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.settling import Settler
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.text_edits import edits_between
from g6.code.meta_programming.workspace.modules import Module, empty_module
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Refusal


@dataclass(frozen=True)
class Step:
    propose: Callable[[Snapshot], Proposal]
    settle: Settler = lambda _: {}
    label: str = ""
    """Opens the message of a refusal, where the caller must be told which step it was."""


@dataclass
class _Fold:
    project: Snapshot
    proposals: list[Proposal] = field(default_factory=list)
    outcomes: list[Checked] = field(default_factory=list)
    open: list[Use] = field(default_factory=list)
    """The doubts that the steps' own choices left, with which the fold went on provisionally."""
    assumed: dict[str, Choice] = field(default_factory=dict)


def propose_steps(project: Snapshot, steps: Sequence[Step]) -> Proposal:
    """A doubt's place is in the files as the earlier steps left them."""
    first = _fold(project, steps, None)

    def make_changes(accepted: Sequence[Use]) -> Changes:
        chosen = {use.id for use in accepted}
        choices: dict[str, Choice] = {use.id: "rename" if use.id in chosen else "skip" for use in first.open}
        return _as_one(project, first if choices == first.assumed else _fold(project, steps, choices))

    proposals = first.proposals
    subjects = {each.subject for each in proposals if each.subject}
    return Proposal(
        subject=proposals[0].subject if len(subjects) == 1 else f"{len(proposals)} steps",
        summary="; ".join(each.summary for each in proposals),
        word=proposals[0].word,
        certain=proposals[0].certain,
        doubted=first.open,
        notes=[
            note
            for each, outcome in zip(proposals, first.outcomes, strict=True)
            for note in (*each.notes, *outcome.skipped)
            if note.id not in first.assumed
        ],
        make_changes=make_changes,
        is_complete=True,
    )


def _fold(project: Snapshot, steps: Sequence[Step], choices: Mapping[str, Choice] | None) -> _Fold:
    fold = _Fold(project)

    def provisionally(uses: Sequence[Use]) -> dict[str, Choice]:
        left = [use for use in uses if use.id not in step.settle(uses)]
        fold.open += left
        fold.assumed |= {
            use.id: (use.doubt and use.is_editable and use.doubt.suggestion) or "skip" for use in left
        }
        return fold.assumed

    def as_chosen(uses: Sequence[Use]) -> dict[str, Choice]:
        return {**(choices or {}), **step.settle(uses)}

    for step in steps:
        try:
            proposal = step.propose(fold.project)
            settlers = [as_chosen, provisionally] if choices is None else [as_chosen]
            outcome = carry_out(fold.project, proposal, settlers)
            if isinstance(outcome, Held):
                message = (
                    f"The choices in an earlier step have raised a new doubt at {outcome.undecided[0].id}."
                )
                raise refusal("uncertain", message, "Give each step its own `uncertain`.")
        except Refusal as error:
            raise Refusal(error.code, f"{step.label}{error.message}", error.next, error.fields) from None
        fold.assumed |= {id_: choice for id_, choice in outcome.choices.items() if id_ in fold.assumed}
        fold.proposals.append(proposal)
        fold.outcomes.append(outcome)
        fold.project = fold.project.with_edit(outcome.edit)
    return fold


def _as_one(project: Snapshot, fold: _Fold) -> Changes:
    came_from: dict[str, str | None] = {}
    texts: dict[str, Source | None] = {}
    for outcome in fold.outcomes:
        edited = {rewrite.module.path: rewrite.edited for rewrite in outcome.changes.rewrites}
        for file in outcome.edit.files:
            is_new = file.before is None and not file.is_carried and file.path not in project.blobs
            origin = came_from.pop(file.path, None if is_new else file.path)
            text = edited.get(file.path, texts.pop(file.path, None))
            came_from[file.new_path or file.path], texts[file.new_path or file.path] = origin, text
    # A file whose old place is filled again is written as new, so that no path has two changes.
    came_from = {
        path: None if origin != path and origin in fold.project.blobs else origin
        for path, origin in came_from.items()
    }
    removed = {
        origin
        for path, origin in came_from.items()
        if origin and origin in project.blobs and path not in fold.project.blobs
    }
    rewrites, created = [], {}
    for path, origin in sorted(came_from.items()):
        original = project.module(origin) if origin else empty_module(path)
        if (text := texts[path]) is not None and original and (origin or path in fold.project.blobs):
            rewrites.append(_rewrite(original, text))
        elif origin is None and path in fold.project.blobs:
            created[path] = fold.project.blobs[path].read()
    changes = [outcome.changes for outcome in fold.outcomes]
    return replace(
        changes[0],
        rewrites=[
            each
            for each in rewrites
            if each.edits or each.module.path not in project.blobs or each.module.path in removed
        ],
        checks=list(
            {check.check: check for outcome in fold.outcomes for check in outcome.changes.checks}.values()
        ),
        imported_names=tuple(name for each in changes for name in each.imported_names),
        moves={
            origin: path
            for path, origin in came_from.items()
            if origin not in (None, path) and origin not in removed
        },
        created=created,
        removed=frozenset(removed),
        moved_folders=_moved_folders(changes),
        new_names=tuple(
            word for outcome in fold.outcomes if outcome.edit.watch for word in outcome.edit.watch.words
        ),
        layout=fold.project.layout,
    )


def _rewrite(original: Module, edited: Source) -> Rewrite:
    return Rewrite(original, edits_between(original.source.text, edited.text), edited)


def _moved_folders(changes: Sequence[Changes]) -> dict[str, str]:
    moved = [pair for each in changes for pair in each.moved_folders.items()]
    places = [f"{folder}/" for pair in moved for folder in pair]
    if any(
        one.startswith(other)
        for index, one in enumerate(places)
        for other in places[:index] + places[index + 1 :]
    ):
        raise refusal(
            "nested_moves",
            "Two steps move the same package, or one inside the other.",
            "Make them two edits.",
        )
    return dict(moved)
