"""Runs a project refactoring for an op: keeps its edit for `apply_edit`, and shows one page of it."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from g6.code.meta_programming.edits.history import require_not_half_written
from g6.code.meta_programming.edits.previews import keep_preview
from g6.code.meta_programming.ops.listing import Page, listing_fields
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.code.meta_programming.ops.project_params import Choices, RootParams
from g6.code.meta_programming.ops.project_replies import FileChanges, Listing, Move, ProjectEdit
from g6.code.meta_programming.refactor.pipeline import Checked, Held, carry_out
from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.refactor.settling import by_caller
from g6.code.meta_programming.semantics.spellings import other_spellings
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits, describe_edits, unified_diff
from g6.code.meta_programming.workspace.blobs import file_digest
from g6.code.meta_programming.workspace.edit import FileEdit
from g6.code.meta_programming.workspace.files import on_disk
from g6.code.meta_programming.workspace.opening import open_snapshot
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Call, Refusal


def preview(
    propose: Callable[[Snapshot], Proposal], params: RootParams, choices: Choices, call: Call
) -> ProjectEdit:
    """The reply for a refactoring, or a refusal that lists the doubts which `choices` leaves open."""
    require_not_half_written(params.root)
    with open_snapshot(params.root, call) as project:
        proposal = propose(project)
        outcome = carry_out(project, proposal, [by_caller(choices)])
        page = Page(params.offset, params.limit)
        if isinstance(outcome, Held):
            raise _uncertain_uses(project, proposal, outcome, page)
        files = outcome.edit.files
        counts = {
            "changes": sum(len(rewrite.edits) for rewrite in outcome.changes.rewrites),
            "files": len(files),
            "moves": sum(file.new_path is not None for file in files),
        }
        return ProjectEdit(
            checks=outcome.checks,
            **_listing(project, proposal, outcome, page, counts),
            **_diff(outcome, page),
        )


def _uncertain_uses(project: Snapshot, proposal: Proposal, held: Held, page: Page) -> Refusal:
    first = held.undecided[0]
    assert first.doubt is not None
    groups = {use.doubt.group or use.id for use in held.undecided if use.doubt}
    listing = _listing(project, proposal, held, page, {"undecided": len(held.undecided)})
    listing["counts"] |= {"groups": len(groups), "references": len({use.id for use in proposal.certain})}
    return Refusal(
        UNCERTAIN_USES,
        f"Uses of `{proposal.word}` that are uncertain: {len(held.undecided)}, first {first.id}. "
        f"{first.doubt.reason}",
        next='Read `uncertain`, then pass `uncertain="rename"`, `uncertain="skip"`, or a choice for each '
        f'id or group, such as {{"{first.id}": "rename", "*": "skip"}}. Where `editable` is false, '
        "either choice only accepts the risk.",
        fields=Listing(**listing),
    )


def _listing(
    project: Snapshot, proposal: Proposal, outcome: Held | Checked, page: Page, counts: dict[str, int]
) -> dict[str, Any]:
    accounted = [*proposal.certain, *outcome.doubted, *proposal.notes]
    left_alone = [*outcome.skipped, *proposal.notes, *other_spellings(project, proposal.word, accounted)]
    fields = listing_fields(page, counts, outcome.doubted, outcome.choices, left_alone, outcome.unread)
    return {"symbol": proposal.subject, **fields}


def _diff(outcome: Checked, page: Page) -> dict[str, Any]:
    rewrites, files = outcome.changes.rewrites, outcome.edit.files
    shown: dict[str, list[TextEdit]] = {}
    for path, edit in page.of(
        [(rewrite.module.path, edit) for rewrite in rewrites for edit in rewrite.edits]
    ):
        shown.setdefault(path, []).append(edit)
    modules = {rewrite.module.path: rewrite.module for rewrite in rewrites}
    unedited = page.of([file for file in files if file.path not in modules])
    listed, diffs = [], []
    for file in [*(file for file in files if file.path in shown), *unedited]:
        module, edits = modules.get(file.path), shown.get(file.path, [])
        before = module.file.as_saved(module.source.text) if module else ""
        after = module.file.as_saved(apply_edits(module.source.text, edits)) if module else ""
        diffs.append(unified_diff(before, after, file.path, file.new_path))
        listed.append(
            FileChanges(
                path=file.path,
                new_path=file.new_path,
                **_digests(outcome.edit.root, file),
                changes=describe_edits(module.source, edits) if module else [],
            )
        )
    return {
        "edit_id": keep_preview(outcome.edit),
        "diff": "".join(diffs),
        "files": listed,
        "moves": page.of([Move(path=file.path, to=file.new_path) for file in files if file.new_path]),
    }


def _digests(root: Path, file: FileEdit) -> dict[str, Any]:
    if file.is_carried:
        return dict.fromkeys(("sha256_before", "sha256_after"), file_digest(on_disk(root, file.path)))
    return {
        "sha256_before": None if file.before is None else hashlib.sha256(file.before).hexdigest(),
        "sha256_after": hashlib.sha256(file.after or b"").hexdigest(),
    }
