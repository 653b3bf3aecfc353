"""Proposes a module's move."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable

from g6.code.meta_programming.checks.moved_imports import MOVE_CHECKS, check_move
from g6.code.meta_programming.refactor.dotted_strings import sort_dotted_strings
from g6.code.meta_programming.refactor.move_module.cycles import refuse_breaking_cycle
from g6.code.meta_programming.refactor.move_module.destination import Relocation, plan_relocation, refusal
from g6.code.meta_programming.refactor.move_module.importers import Importer
from g6.code.meta_programming.refactor.move_module.mentions import (
    dotted_strings,
    files_relied_on,
    replacement,
)
from g6.code.meta_programming.refactor.move_module.own_place import own_place_uses
from g6.code.meta_programming.refactor.move_module.spelled import spelled_uses
from g6.code.meta_programming.refactor.proposal import Changes, Proposal, Rewrite
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_move(project: Snapshot, path: str, new: str, in_strings: bool = False) -> Proposal:
    """`in_strings` makes dotted strings that name the module certain. Refuses a place that is not free."""
    move = plan_relocation(project, path, new)
    _refuse_hiding_an_import(move)
    inference = Inference(project)
    imports = _import_edits(inference, move)
    # A doctest's import is text in a string too, and is rewritten as an import.
    strings = _apart_from(imports, dotted_strings(inference, move))
    is_imported = any(use.module.path not in move.moves for use in imports)
    strings += _apart_from(imports + strings, spelled_uses(inference, move, is_imported))
    found = [use for use in strings if _changes(move, use)] + list(own_place_uses(inference, move))
    certain, doubted, notes = sort_dotted_strings(
        (u for u in found if u.is_editable and not u.doubt), in_strings
    )
    return Proposal(
        subject=f"module {move.old}",
        summary=f"Move {move.old} to {move.new}",
        word=move.old_name,
        certain=[*imports, *certain],
        doubted=doubted + [use for use in found if use.doubt],
        notes=notes + [use for use in found if not use.is_editable and not use.doubt],
        make_changes=lambda accepted: _moved(move, [*imports, *certain, *accepted]),
        also_read=list(filter(project.is_python, move.moves)),
    )


def _apart_from(taken: list[Use], uses: Iterable[Use]) -> list[Use]:
    spans: dict[Module, list[Span]] = defaultdict(list)
    for use in taken:
        spans[use.module.host].append(use.span)
    return [
        use
        for use in uses
        if not any(start < use.span.end and use.span.start < end for start, end in spans[use.module.host])
    ]


def _changes(move: Relocation, use: Use) -> bool:
    if use.respell is None:
        return move.old != move.new
    return use.respell(move.new_name) != use.module.host.source.text[slice(*use.span)]


def _moved(move: Relocation, uses: Iterable[Use]) -> Changes:
    edits: dict[Module, set[TextEdit]] = defaultdict(set)
    for use in uses:
        text = use.respell(move.new_name) if use.respell else move.new_name
        if text != use.module.host.source.text[slice(*use.span)]:
            edits[use.module.host].add(TextEdit(*use.span, text))
    rewrites = [_checked(move, module, edits[module]) for module in sorted(edits, key=lambda m: m.path)]
    refuse_breaking_cycle(move, {rewrite.module.path: rewrite.edited for rewrite in rewrites})
    created = dict.fromkeys(move.created, b"")
    return Changes(
        rewrites,
        MOVE_CHECKS,
        moves=move.moves,
        created=created,
        moved_folders={move.old: move.new} if move.is_folder else {},
        new_names=(move.new_name,),
        layout=move.layout,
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


def _import_edits(inference: Inference, move: Relocation) -> list[Use]:
    project = move.project
    relied_on = files_relied_on(inference, move.old_name)
    moving = project.modules(filter(project.is_python, move.moves))
    return [
        replacement(module.host, Span(edit.start, edit.end), "import", edit.text)
        for module in dict.fromkeys([*project.code_spelling(move.old_name), *moving])
        for edit in Importer(inference, move, module, relied_on).rewrite()
    ]


def _checked(move: Relocation, module: Module, edits: Collection[TextEdit]) -> Rewrite:
    if not move.project.is_python(module.path):
        return Rewrite.of_text(module, edits)
    text = apply_edits(module.source.text, edits)
    return Rewrite(module, sorted(edits), check_move(module.source, text, move.old_name, move.new_name))
