"""Keeps a checked edit for `apply_edit`, and shows one page of it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from g6.code.meta_programming.edits.edit import Edit, FileEdit
from g6.code.meta_programming.edits.previews import keep_preview
from g6.code.meta_programming.ops.project_replies import FileChanges, Move
from g6.code.meta_programming.refactor.listing import Page
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits, describe_edits, unified_diff
from g6.code.meta_programming.workspace.modules import Module


@dataclass(frozen=True)
class Rewrite:
    """One file's checked edits."""

    module: Module
    edits: list[TextEdit]
    edited: Source

    def file_edit(self, new_path: str | None = None) -> FileEdit:
        file = self.module.file
        return FileEdit(
            path=self.module.path, before=file.data, after=file.encode(self.edited.text), new_path=new_path
        )


def edit_counts(rewrites: Sequence[Rewrite], files: Sequence[FileEdit]) -> dict[str, int]:
    moves = sum(file.new_path is not None for file in files)
    return {"changes": sum(len(rewrite.edits) for rewrite in rewrites), "files": len(files), "moves": moves}


def preview_fields(
    root: Path, summary: str, rewrites: Sequence[Rewrite], files: list[FileEdit], page: Page
) -> dict[str, Any]:
    """`files` is the whole edit: the rewritten files, and those that only move or are created."""
    shown: dict[str, list[TextEdit]] = {}
    for path, edit in page.of(
        [(rewrite.module.path, edit) for rewrite in rewrites for edit in rewrite.edits]
    ):
        shown.setdefault(path, []).append(edit)
    sources = {rewrite.module.path: rewrite.module.source for rewrite in rewrites}
    unedited = page.of([file for file in files if file.path not in sources])
    listed, diffs = [], []
    for file in [*(file for file in files if file.path in shown), *unedited]:
        source, edits = sources.get(file.path), shown.get(file.path, [])
        text = source.text if source else ""
        diffs.append(unified_diff(text, apply_edits(text, edits), file.path, file.new_path))
        listed.append(
            FileChanges(
                path=file.path,
                new_path=file.new_path,
                sha256_before=None if file.before is None else hashlib.sha256(file.before).hexdigest(),
                sha256_after=hashlib.sha256(file.after or b"").hexdigest(),
                changes=describe_edits(source, edits) if source else [],
            )
        )
    return {
        "edit_id": keep_preview(Edit(root=root, summary=summary, files=files)),
        "diff": "".join(diffs),
        "files": listed,
        "moves": page.of([Move(path=file.path, to=file.new_path) for file in files if file.new_path]),
    }
