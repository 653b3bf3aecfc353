"""Proposes making a module's functions static methods of one of its classes, which may be new."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.moved_symbols import check_enclosed
from g6.code.meta_programming.refactor.editing.definitions import TopLevel, runs_on_import
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.exports import export, unexport
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.editing.removing import is_mention
from g6.code.meta_programming.refactor.move_symbols.carrying import place_for
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.exports import lists_in_all
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.module_access import accesses, is_package
from g6.code.meta_programming.semantics.references import Target, find_references, require_name, role_of
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.syntax.statements import (
    first_line,
    indent_unit,
    indentation,
    insertion,
    own_lines,
    reindented,
    removals,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class _Enclosing:
    inference: Inference
    home: Module
    names: Sequence[str]
    holder: str
    keeps_names: bool


def propose_enclosing(
    project: Snapshot,
    path: str,
    names: Sequence[str],
    holder: str,
    keeps_names: bool = False,
    in_docs: bool = False,
) -> Proposal:
    require_name(holder)
    job = _Enclosing(Inference(project), project.require_module(path), names, holder, keeps_names)
    _refuse_unfit(job)
    certain: list[Use] = []
    doubted: list[Use] = []
    notes: list[Use] = []
    for name in names:
        binding = job.home.scopes.module.bindings[name]
        findings = find_references(job.inference, Target(job.home.path, name, binding.definitions[0].line))
        if findings.obstacles and not keeps_names:
            raise refusal("found_by_name", findings.obstacles[0])
        for use in (*findings.certain(), *(() if keeps_names else findings.uncertain())):
            is_prose = use.module.host is use.module and use.module.path.endswith(PROSE_SUFFIXES)
            if is_prose:
                (certain if in_docs else notes).append(use)
            elif (
                use.doubt
                or (role_of(use) in ("text", "write") and not is_mention(use))
                or use.module.host is not use.module
            ):
                reason = "This finds the function by its name in the module, and must be changed by hand."
                doubted += (
                    []
                    if keeps_names
                    else [replace(use if use.doubt else use.doubted(reason), form="warning")]
                )
            else:
                certain.append(use)
    return Proposal(
        subject=f"{quoted(names)} ({job.home.path})",
        summary=f"Move {quoted(names)} into the class `{holder}`",
        word=names[0],
        certain=certain,
        doubted=doubted,
        notes=notes,
        make_changes=lambda _: _changes(job, certain),
        also_read=sorted(
            {use.module.host.path for use in certain if project.is_python(use.module.host.path)}
        ),
    )


def _refuse_unfit(job: _Enclosing) -> None:
    top = TopLevel(job.home)
    for function in (top.body[index] for index in top.defining(job.names)):
        where = place(job.home, function)
        if not isinstance(function, FunctionNode):
            raise refusal("not_a_function", f"Only functions can become static methods, and {where} is none.")
        in_class_only = {getattr(node, "id", None) for node in ast.walk(function)} & {"super", "__class__"}
        spelled = (
            getattr(node, field, None)
            for node in ast.walk(function)
            for field in ("id", "attr", "arg", "name")
        )
        for name in spelled:
            if isinstance(name, str) and (mangle(name, job.holder) != name or name in in_class_only):
                raise refusal(
                    "class_context", f"`{name}` in {where} would mean something else inside a class."
                )
    if binding := job.home.scopes.module.bindings.get(job.holder):
        node = binding.definitions[-1].node
        if (
            not isinstance(node, ast.ClassDef)
            or node not in top.body
            or not stands_alone(job.home.source, node.body[-1])
        ):
            raise refusal(
                "clash", f"`{job.holder}` at {place(job.home, node)} is not a class that can take methods."
            )
        project = job.inference.project
        relatives = [
            Class(module, each)
            for module, each in _classes_named(project, project.classes.names_below(job.holder))
        ]
        for name in job.names:
            if any(
                job.inference.classes.binds(cls, name) or job.inference.classes.stores(cls, name)
                for cls in (Class(job.home, node), *relatives)
            ):
                raise refusal("clash", f"`{job.holder}` or a class related to it already has a `{name}`.")


def _classes_named(project: Snapshot, names: set[str]) -> Iterator[tuple[Module, ast.ClassDef]]:
    for name in names:
        yield from (
            (module, node)
            for module in project.code_spelling(name)
            for node in module.find(ast.ClassDef, name)
            if node.name == name
        )


def _changes(job: _Enclosing, uses: Sequence[Use]) -> Changes:
    project, path = job.inference.project, job.home.path
    draft = Draft(project)
    imports = Imports(draft, [job.home])
    by_file: dict[Module, list[Use]] = defaultdict(list)
    for use in uses:
        by_file[use.module].append(use)
    for module, own in by_file.items():
        _qualify(job, imports, module, own)
    _wrap(job, draft)
    exported = [name for name in job.names if lists_in_all(job.home, name)]
    unexport(draft, path, () if job.keeps_names else exported)
    export(draft, path, [job.holder] if exported else [])
    changes, after = draft.finished([SAME_MEANING], [*job.names, job.holder])
    check_enclosed(
        Comparison(project, after, draft.paths, [*job.names, job.holder]), path, job.names, job.holder
    )
    return replace(changes, new_names=(*job.names, job.holder))


def _aliases(job: _Enclosing, module: Module) -> list[str]:
    """The names that the module exports, and so goes on offering as `name = Holder.name`."""
    if module is job.home:
        return list(job.names) if job.keeps_names else []
    held = [
        name
        for name in job.names
        if (binding := module.global_named(name)) and binding.definitions[0].role == "import"
    ]
    reached = {each.name for each in accesses(job.inference, module, held) if each.way != "prose"}
    return [name for name in held if is_package(module.path) or lists_in_all(module, name) or name in reached]


def _qualify(job: _Enclosing, imports: Imports, module: Module, uses: Sequence[Use]) -> None:
    """Puts the class before each use, and imports the class where a function was."""
    home, edits = stem_of(job.home.path), []
    leaving: dict[ast.ImportFrom, list[ast.alias]] = defaultdict(list)
    direct = {(each.module, each.span.end) for each in accesses(job.inference, job.home, job.names)}
    is_direct = module is job.home or any(
        (module, use.span.end) in direct and role_of(use) == "import" for use in uses
    )
    is_direct = is_direct or any(
        each.way == "star" and each.module is module for each in accesses(job.inference, job.home, job.names)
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
        edits += imports.redirected(
            module,
            statement,
            aliases,
            [] if _has_class(module, statement, job) else [Import(home, job.holder)],
        )
    imports.draft.edit(module.path, edits)
    if needs_class and not leaving:
        imports.add(module.path, [Import(home, job.holder)])
    if leaving and kept:
        _add_aliases(imports.draft, module.path, job.holder, kept)


def _has_class(module: Module, statement: ast.ImportFrom, job: _Enclosing) -> bool:
    return any(alias.name == job.holder and not alias.asname for alias in statement.names)


def _refuse_hidden(job: _Enclosing, module: Module, name: ast.Name) -> None:
    found = module.scopes.occurrence_of(name)
    binding = found.scope.lookup(job.holder) if found else None
    first = binding.definitions[0] if binding else None
    if (
        first
        and not (module is job.home and first.scope.kind == "module")
        and getattr(first.node, "name", "") != job.holder
    ):
        raise refusal("clash", f"`{job.holder}` means something else at {place(module, name)}.")


def _add_aliases(draft: Draft, path: str, holder: str, names: Sequence[str]) -> None:
    top = TopLevel(draft.module(path))
    index = max(index for index in range(len(top.body)) if holder in top.bound_by(index))
    while isinstance(top.body[index], ast.ImportFrom) and any(
        isinstance(each, ast.Import | ast.ImportFrom) for each in top.body[index + 1 : index + 2]
    ):
        index += 1
    text = "".join(f"{name} = {holder}.{name}\n" for name in names)
    room = 2 if isinstance(top.body[index], ast.ClassDef) else 1
    draft.edit(
        path, [insertion(top.module.source, own_lines(top.module.source, top.body[index]).end, text, room)]
    )


def _wrap(job: _Enclosing, draft: Draft) -> None:
    path = job.home.path
    top = TopLevel(draft.module(path))
    source, indexes = top.module.source, top.defining(job.names)
    existing = next(
        (each for each in top.body if isinstance(each, ast.ClassDef) and each.name == job.holder), None
    )
    indent = indentation(source, existing.body[0]) if existing else indent_unit(source)
    methods = []
    for function in (top.body[index] for index in indexes):
        start, end = own_lines(source, function)
        header = source.offset(first_line(source, function), 0)
        text = f"{source.text[start:header]}@staticmethod\n{source.text[header:end].rstrip()}\n"
        methods.append(reindented(text, "", indent))
    needed = {found.name for found in top.occurrences(indexes) if runs_on_import(found) and not found.binds}
    if job.holder in needed or (
        existing
        and any(
            job.holder == each.name and runs_on_import(each) and not each.binds
            for each in top.occurrences(range(top.body.index(existing) + 1))
        )
    ):
        raise refusal("order_of_effects", f"A function is used on import before `{job.holder}` would exist.")
    draft.edit(path, removals(source, top.body, [top.body[index] for index in indexes]))
    top = TopLevel(draft.module(path))
    source, body = top.module.source, "\n".join(methods)
    if existing:
        index = next(index for index in range(len(top.body)) if job.holder in top.bound_by(index))
        if any(not top.bound_by(later).isdisjoint(needed) for later in range(index, len(top.body))):
            raise refusal(
                "order_of_effects", f"A function's default or decorator is defined after `{job.holder}`."
            )
        end = own_lines(source, top.body[index]).end
        draft.edit(path, [insertion(source, end, body, blank_lines=1)])
    else:
        offset = place_for(top, [job.holder], needed)
        draft.edit(path, [insertion(source, offset, f"class {job.holder}:\n{body}", blank_lines=2)])
    if job.keeps_names:
        _add_aliases(draft, path, job.holder, job.names)
