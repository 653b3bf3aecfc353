"""A module's move from start to end."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from g6.code.meta_programming.checks.imports import IMPORT_CHECK, check_imports
from g6.code.meta_programming.checks.moved_imports import MOVE_CHECKS, check_move
from g6.code.meta_programming.edits.edit import FileEdit
from g6.code.meta_programming.ops.project_params import RenameModuleParams
from g6.code.meta_programming.ops.project_replies import ProjectEdit
from g6.code.meta_programming.refactor.listing import Page, listing_fields, other_spellings
from g6.code.meta_programming.refactor.move_module.cycles import refuse_breaking_cycle
from g6.code.meta_programming.refactor.move_module.destination import Relocation, plan_relocation, refusal
from g6.code.meta_programming.refactor.move_module.importers import Importer
from g6.code.meta_programming.refactor.move_module.mentions import (
    dotted_strings,
    files_relied_on,
    location_remarks,
)
from g6.code.meta_programming.refactor.preview import Rewrite, edit_counts, preview_fields
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import Source, collector_paused, within_limits
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.project import Project
from g6.core import Call
from g6.core.files import read_bytes


def preview_move(params: RenameModuleParams, call: Call) -> ProjectEdit:
    with within_limits("The project's code"), collector_paused():
        project = Project.open(params.root, call)
        move = plan_relocation(project, params.path, params.new)
        _refuse_hiding_an_import(move)
        inference = Inference(project)
        edits = _import_edits(inference, move)
        left_strings = []
        for use, text in dotted_strings(inference, move):
            own = edits[use.module.host]
            if any(edit.start < use.span.end and use.span.start < edit.end for edit in own):
                continue  # A page's doctest has already had it.
            if params.rename_strings or use.kind == "import":
                own.add(TextEdit(*use.span, text))
            else:
                left_strings.append(use)
        ordered = sorted((module for module in edits if edits[module]), key=lambda module: module.path)
        rewrites = [_checked(move, module, edits[module]) for module in ordered]
        edited = {rewrite.module.path: rewrite.edited for rewrite in rewrites}
        paths = sorted({*project.paths_spelling(move.old_name), *move.moves})
        check_imports(project, paths, edited, moves=move.moves, layout=move.layout)
        refuse_breaking_cycle(move, edited)
        files = _file_edits(move, rewrites)
        accounted = {module.path: [Span(edit.start, edit.end) for edit in edits[module]] for module in edits}
        left_alone = [*left_strings, *location_remarks(move)]
        for use in left_strings:
            accounted[use.module.path].append(use.span)
        left_alone += other_spellings(project, move.old_name, accounted)
        page = Page(params.offset, params.limit)
        unparsed = project.unparsed(move.old_name) | project.failures(filter(project.is_python, move.moves))
        return ProjectEdit(
            symbol=f"module {move.old}",
            checks=[*MOVE_CHECKS, IMPORT_CHECK],
            **listing_fields(page, edit_counts(rewrites, files), [], {}, left_alone, unparsed),
            **preview_fields(params.root, f"Move {move.old} to {move.new}", rewrites, files, page),
        )


def _refuse_hiding_an_import(move: Relocation) -> None:
    """A module that takes a library's name would be imported in its place."""
    project, top = move.project, move.dotted(move.new).partition(".")[0]
    if project.layout.resolve(move.old, top) is not None:
        return
    for module in project.code_spelling(top):
        for node in module.nodes_spelling(top):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
            if top in (name.partition(".")[0] for name in names):
                raise refusal("clash", f"{place(module, node)} already imports another `{top}`.")


def _import_edits(inference: Inference, move: Relocation) -> dict[Module, set[TextEdit]]:
    project = move.project
    relied_on = files_relied_on(inference, move.old_name)
    moving = project.modules(filter(project.is_python, move.moves))
    edits: dict[Module, set[TextEdit]] = defaultdict(set)
    for module in dict.fromkeys([*project.code_spelling(move.old_name), *moving]):
        edits[module.host] |= Importer(inference, move, module, relied_on).rewrite()
    return edits


def _checked(move: Relocation, module: Module, edits: Iterable[TextEdit]) -> Rewrite:
    text = apply_edits(module.source.text, edits)
    if move.project.is_python(module.path):
        return Rewrite(module, sorted(edits), check_move(module.source, text, move.old_name, move.new_name))
    return Rewrite(module, sorted(edits), Source(text, module.source.tree, module.path))


def _file_edits(move: Relocation, rewrites: list[Rewrite]) -> list[FileEdit]:
    files = {
        rewrite.module.path: rewrite.file_edit(move.moves.get(rewrite.module.path)) for rewrite in rewrites
    }
    for path in sorted(move.moves.keys() - files.keys()):
        data = read_bytes(move.project.files.root / path)
        files[path] = FileEdit(path=path, before=data, after=data, new_path=move.moves[path])
    return [*files.values(), *(FileEdit(path=path, before=None, after=b"") for path in move.created)]
