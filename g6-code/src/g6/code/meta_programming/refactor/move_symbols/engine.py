"""Proposes moving definitions to another module."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.moved_symbols import check_moved
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.exports import export, start_exports, unexport
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.editing.removing import (
    code_paths_spelling,
    drop_idle_imports,
    read_by_python,
)
from g6.code.meta_programming.refactor.import_order import IMPORT_ORDER
from g6.code.meta_programming.refactor.mentions import is_history, picked
from g6.code.meta_programming.refactor.move_symbols import doubts
from g6.code.meta_programming.refactor.move_symbols.carrying import carry
from g6.code.meta_programming.refactor.move_symbols.clashes import refuse_clashes
from g6.code.meta_programming.refactor.move_symbols.cycles import settle_cycles
from g6.code.meta_programming.refactor.move_symbols.importers import imports_of_module, redirect
from g6.code.meta_programming.refactor.move_symbols.order import ImportOrder
from g6.code.meta_programming.refactor.move_symbols.plan import Plan, plan_move
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import quoted
from g6.code.meta_programming.semantics.effects import Effects
from g6.code.meta_programming.semantics.exports import lists_in_all, star_exports
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses, is_package_init, star_importers
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.layout import folders_above, join
from g6.code.meta_programming.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class MoveRequest:
    path: str
    names: Sequence[str]
    to: str
    with_helpers: bool = False
    local_imports: bool = False
    keeping: Literal["alias", "deprecated"] | None = None
    """How the old module goes on offering the names: by importing them, or by what a later step adds."""
    in_strings: bool = False
    in_docs: bool = False
    also: Sequence[str] = ()
    export: bool = False


def propose_moving_symbols(project: Snapshot, request: MoveRequest) -> Proposal:
    """Refuses a clash, a split variable, a changed order of effects or a failing cycle."""
    plan = plan_move(project, request.path, request.names, request.to, request.with_helpers)
    if plan.target in project.blobs:
        refuse_clashes(plan, project.require_module(plan.target))
    move = _Move(plan, request, Inference(project))
    certain, doubted, notes = move.sorted_uses()
    return Proposal(
        subject=f"{quoted(plan.names)} ({plan.source.path})",
        summary=f"Move {quoted(plan.names)} to {plan.target}",
        word=plan.names[0] if plan.names else posixpath.basename(plan.old_home),
        certain=certain,
        doubted=doubted,
        notes=notes,
        make_changes=lambda accepted: move.changes([*certain, *accepted]),
        also_read=code_paths_spelling(project, plan.names),
        definitions=[
            Use(plan.source, found.span, "definition", found.node)
            for found in plan.top.occurrences(plan.indexes)
            if found.binds and found.name in plan.names
        ],
    )


class _Move:
    def __init__(self, plan: Plan, request: MoveRequest, inference: Inference) -> None:
        self.plan, self.request, self.inference = plan, request, inference
        self.order = ImportOrder(plan, Effects(inference))
        self.found = accesses(inference, plan.source, plan.names)
        self.found_reads = accesses(inference, plan.source, [need.name for need in plan.needs])

    @cached_property
    def kept(self) -> list[str]:
        """The names that the old module imports from the new."""
        plan = self.plan
        if self.request.keeping == "alias":
            return plan.names
        return plan.still_used or (
            plan.names[:1] if self.order.must_run_with_source and not plan.helpers else []
        )

    @cached_property
    def merges(self) -> bool:
        """Whether the old module goes: nothing is left in it, and nothing reaches its imports through it."""
        plan, source = self.plan, self.plan.source
        if (
            plan.staying
            or self.kept
            or self.request.keeping
            or is_package_init(source.path)
            or any(need.is_helper for need in plan.needs)
        ):
            return False
        imported = [name for name in source.scopes.module.bindings if name not in (*plan.names, "__all__")]
        return not any(each.relies_on_it for each in accesses(self.inference, source, imported))

    def sorted_uses(self) -> tuple[list[Use], list[Use], list[Use]]:
        """Those that are certain, those that hold the edit, and those that are only listed."""
        plan, request, inference = self.plan, self.request, self.inference
        leaving = [] if request.keeping else [name for name in plan.names if name not in self.kept]
        doubted = [
            *self.order.doubts(),
            *self.order.doubts_of_importers(self.found),
            *doubts.patched_globals(plan, self.found_reads),
            *doubts.in_stubs(plan),
            *doubts.reads_of_home(inference, plan),
            *doubts.expected_homes(plan),
            *doubts.lookups_by_name(inference, plan, leaving, self.found),
            *read_by_python(plan.source, plan.names),
        ]
        certain: list[Use] = []
        notes: list[Use] = []
        for access in self.found:
            use, is_kept = doubts.as_use(access), access.name in self.kept
            doubt = doubts.replaced_names(plan, access, is_kept)
            if access.way == "prose":
                (certain if request.in_docs and not is_history(access.module.path) else notes).append(use)
            elif access.module.host is not access.module:
                if access.node and not is_kept:
                    reason = "This doctest must be changed by hand."
                    doubted.append(warning(access.module, access.node, reason, "doctest"))
            elif doubt and (is_kept or not request.in_strings):
                doubted.append(doubt)
            else:
                certain.append(use)
        for use, holds in (*doubts.own_location(plan), *doubts.annotations_as_text(plan)):
            (doubted if holds else notes).append(use)
        for use in doubts.mentions_of_module(plan) if self.merges else ():
            (notes if use.module.path.endswith(PROSE_SUFFIXES) else doubted).append(use)
        chosen = picked([use for use in notes if use.kind == "prose"], request.also)
        return [*certain, *chosen], doubted, [use for use in notes if use not in chosen]

    def changes(self, uses: Sequence[Use]) -> Changes:
        plan, project = self.plan, self.plan.project
        draft = Draft(project, created=_missing_files(plan))
        importers = [each.module for each in self.found if project.is_python(each.module.path)]
        imports = Imports(draft, [plan.source, *importers])
        chosen = {(use.module, use.span) for use in uses}
        redirect(
            plan, imports, self.inference, [each for each in self.found if (each.module, each.span) in chosen]
        )
        carry(plan, imports)
        self._export(draft)
        if self.merges:
            self._remove_source(imports)
        else:
            self._tidy_source(imports)
        settle_cycles(plan, imports, self.inference, self.request.local_imports)
        changes, after = draft.finished([SAME_MEANING, IMPORT_ORDER], [*plan.names, *plan.reads])
        compared = {*draft.paths, *(module.path for module, _ in star_importers(project, plan.new_home))}
        check_moved(
            Comparison(project, after, compared, plan.names), plan.source.path, plan.target, plan.names
        )
        return replace(changes, new_names=tuple(plan.names))

    def _export(self, draft: Draft) -> None:
        plan = self.plan
        listed = [name for name in plan.names if self.request.export or lists_in_all(plan.source, name)]
        if listed and plan.target not in plan.project.blobs:
            start_exports(draft, plan.target)
        export(
            draft,
            plan.target,
            [name for name in plan.names if name in listed or star_exports(plan.source, name)],
        )

    def _tidy_source(self, imports: Imports) -> None:
        plan, path = self.plan, self.plan.source.path
        if self.request.keeping != "alias":
            unexport(imports.draft, path, plan.names)
        reached = {each.name for each in self.found_reads if each.relies_on_it}
        carried = [need.name for need in plan.needs if not need.is_helper and need.name not in reached]
        droppable = [name for name in carried if not is_package_init(path) or _is_outside(plan, name)]
        if self.kept:  # The new module now brings what the old one imported for the moved code.
            imports.drop_unused(path, droppable)
        else:
            drop_idle_imports(imports, self.inference, plan.source, droppable)
        # `as` tells linters and type checkers that an import which is not read is meant.
        read = [
            name
            for name in self.kept
            if name in plan.still_used or lists_in_all(imports.draft.module(path), name)
        ]
        imports.add(path, [Import(plan.new_home, name, None if name in read else name) for name in self.kept])

    def _remove_source(self, imports: Imports) -> None:
        draft, plan = imports.draft, self.plan
        for module in plan.project.code_spelling(posixpath.basename(plan.old_home)):
            is_file = module.host is module and module is not plan.source
            if is_file and imports_of_module(plan.project, module, plan.old_home):
                left = imports_of_module(plan.project, draft.module(module.path), plan.old_home)
                imports.drop_unused(module.path, {each.name for each in left})
        for path in {each.module.path for each in self.found if each.way == "star"}:
            imports.drop_star(path, plan.old_home)
        draft.removed.add(plan.source.path)


def _is_outside(plan: Plan, name: str) -> bool:
    return any(need.name == name and need.imports[0].is_outside for need in plan.needs)


def _missing_files(plan: Plan) -> list[str]:
    """The new module, and an `__init__.py` for each new folder inside a package."""
    layout = plan.project.layout
    if plan.target in plan.project.blobs:
        return []
    folders = list(folders_above(plan.target))
    new = [folder for folder in folders if not layout.is_folder(folder)]
    in_package = any(map(layout.is_package, [folders[len(new)], posixpath.dirname(plan.source.path)]))
    markers = [join(folder, "__init__.py") for folder in new if in_package and folder != "src"]
    return list(dict.fromkeys([plan.target, *markers]))
