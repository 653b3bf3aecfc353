"""Proposes making a module's functions static methods of one of its classes, which may be new."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.moved_symbols import check_enclosed
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.exports import export, unexport
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.editing.removing import is_in_prose, is_mention
from g6.code.meta_programming.refactor.move_symbols.static_methods import (
    Enclosing,
    add_aliases,
    enclose,
    refuse_unfit,
)
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.exports import lists_in_all
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses, is_package_init
from g6.code.meta_programming.semantics.references import Target, find_references, require_name, role_of
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_enclosing(
    project: Snapshot,
    path: str,
    names: Sequence[str],
    holder: str,
    keeps_names: bool = False,
    in_docs: bool = False,
) -> Proposal:
    require_name(holder)
    job = Enclosing(Inference(project), project.require_module(path), names, holder, keeps_names)
    refuse_unfit(job)
    certain: list[Use] = []
    doubted: list[Use] = []
    notes: list[Use] = []
    definitions: list[Use] = []
    for name in names:
        binding = job.home.scopes.module.bindings[name]
        findings = find_references(job.inference, Target(job.home.path, name, binding.definitions[0].line))
        if findings.obstacles and not keeps_names:
            raise refusal("found_by_name", findings.obstacles[0])
        definitions += findings.certain()
        for use in (*findings.certain(), *(() if keeps_names else findings.uncertain())):
            if is_in_prose(use):
                (certain if in_docs else notes).append(use)
            elif _is_plain_code(use):
                certain.append(use)
            elif not keeps_names:
                reason = "This finds the function by its name in the module, and must be changed by hand."
                doubted.append(replace(use if use.doubt else use.doubted(reason), form="warning"))
    return Proposal(
        subject=f"{quoted(names)} ({job.home.path})",
        summary=f"Move {quoted(names)} into the class `{holder}`",
        word=names[0],
        certain=certain,
        doubted=doubted,
        notes=notes,
        make_changes=lambda _: _changes(job, certain),
        definitions=definitions,
        also_read=sorted(
            {use.module.host.path for use in certain if project.is_python(use.module.host.path)}
        ),
    )


def _is_plain_code(use: Use) -> bool:
    is_by_name = role_of(use) in ("text", "write") and not is_mention(use)
    return not (use.doubt or is_by_name) and use.module.host is use.module


def _changes(job: Enclosing, uses: Sequence[Use]) -> Changes:
    project, path = job.inference.project, job.home.path
    draft = Draft(project)
    imports = Imports(draft, [job.home])
    by_file: dict[Module, list[Use]] = defaultdict(list)
    for use in uses:
        by_file[use.module].append(use)
    for module, own in by_file.items():
        _qualify(job, imports, module, own)
    enclose(job, draft)
    exported = [name for name in job.names if lists_in_all(job.home, name)]
    unexport(draft, path, () if job.keeps_names else exported)
    export(draft, path, [job.holder] if exported else [])
    changes, after = draft.finished([SAME_MEANING], [*job.names, job.holder])
    check_enclosed(
        Comparison(project, after, draft.paths, [*job.names, job.holder]), path, job.names, job.holder
    )
    return replace(changes, new_names=(*job.names, job.holder))


def _aliases(job: Enclosing, module: Module) -> list[str]:
    """The names that the module exports, and so goes on offering as `name = Holder.name`."""
    if module is job.home:
        return list(job.names) if job.keeps_names else []
    held = [
        name
        for name in job.names
        if (binding := module.global_named(name)) and binding.definitions[0].role == "import"
    ]
    reached = {each.name for each in accesses(job.inference, module, held) if each.way != "prose"}
    return [
        name for name in held if is_package_init(module.path) or lists_in_all(module, name) or name in reached
    ]


def _qualify(job: Enclosing, imports: Imports, module: Module, uses: Sequence[Use]) -> None:
    """Puts the class before each use, and imports the class where a function was."""
    home, edits = stem_of(job.home.path), []
    leaving: dict[ast.ImportFrom, list[ast.alias]] = defaultdict(list)
    found = accesses(job.inference, job.home, job.names)
    direct = {(each.module, each.span.end) for each in found}
    # A module that gets the name from a third one goes on getting it there, through an alias.
    is_direct = module is job.home or any(
        each.module is module and each.way in ("import", "star") for each in found
    )
    needs_class = False
    for use in uses:
        if isinstance(use.node, ast.alias):
            statement = module.parent(use.node)
            if isinstance(statement, ast.ImportFrom) and (module, module.extent(use.node).end) in direct:
                leaving[statement].append(use.node)
        elif isinstance(use.node, ast.Name) and is_direct:
            _refuse_hidden(job, module, use.node)
            edits.append(TextEdit(use.span.start, use.span.start, f"{job.holder}."))
            needs_class = module is not job.home
        elif (module, use.span.end) in direct:
            edits.append(TextEdit(use.span.start, use.span.start, f"{job.holder}."))
    kept = _aliases(job, module) if imports.draft.project.is_python(module.path) else []
    for statement, aliases in leaving.items():
        for alias in (each for each in aliases if each.asname not in (None, each.name)):
            raise refusal(
                "importer",
                f"{place(module, alias)} imports `{alias.name}` as `{alias.asname}`.",
                "Import it under its own name first.",
            )
        has_class = any(each.name == job.holder and not each.asname for each in statement.names)
        edits += imports.redirected(
            module, statement, aliases, [] if has_class else [Import(home, job.holder)]
        )
    imports.draft.edit(module.path, edits)
    if needs_class and not leaving:
        imports.add(module.path, [Import(home, job.holder)])
    if leaving and kept:
        add_aliases(imports.draft, module.path, job.holder, kept)


def _refuse_hidden(job: Enclosing, module: Module, name: ast.Name) -> None:
    found = module.scopes.occurrence_of(name)
    binding = found.scope.lookup(job.holder) if found else None
    first = binding.definitions[0] if binding else None
    if (
        first
        and not (module is job.home and first.scope.kind == "module")
        and getattr(first.node, "name", "") != job.holder
    ):
        raise refusal("clash", f"`{job.holder}` means something else at {place(module, name)}.")
