"""Takes the statements out of one module and puts them in another, with the imports that they need."""

import ast
import posixpath
from collections.abc import Collection, Iterator

from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.imports import Import, Imports, is_typing_only
from g6.code.meta_programming.refactor.move_symbols.plan import Need, Plan
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import is_skipped_on_import
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import is_builtin
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import (
    has_lazy_annotations,
    indentation,
    insertion,
    own_lines,
    removals,
)
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.modules import Module, last_name

_LAZY_ANNOTATIONS = Import("__future__", "annotations", is_outside=True)


def carry(plan: Plan, imports: Imports) -> None:
    draft = imports.draft
    module = draft.module(plan.source.path)
    statements = [module.source.tree.body[index] for index in plan.indexes]
    text = Splicer(module.source.text)
    for edit in _relative_imports(plan, imports, module, statements):
        text.add(edit)
    _put(plan, imports, "".join(_texts(module.source, statements, text)))
    draft.edit(module.path, removals(module.source, module.source.tree.body, statements))
    if brings_lazy_annotations(plan):
        imports.add(plan.target, [_LAZY_ANNOTATIONS])
    for typing_only in (False, True):
        target = draft.module(plan.target)
        needs = [
            need for need in plan.needs if need.typing_only == typing_only and _is_missing(plan, target, need)
        ]
        imports.add(plan.target, [each for need in needs for each in need.imports], typing_only)


def brings_lazy_annotations(plan: Plan) -> bool:
    """Only a builtin's plain name is sure to be there, and valid, on any Python."""
    target = plan.project.module(plan.target) if plan.target in plan.project.blobs else None
    if not has_lazy_annotations(plan.source.source) or (target and has_lazy_annotations(target.source)):
        return False
    return any(
        target is None or not (isinstance(each, ast.Constant) or is_builtin(getattr(each, "id", "")))
        for each in plan.annotations
    )


def place_for(top: TopLevel, names: Collection[str], needed: Collection[str]) -> int:
    """Where new definitions go: last, but before the module uses them or starts its program."""
    earliest = max(
        (index + 1 for index in range(len(top.body)) if not top.bound_by(index).isdisjoint(needed)), default=0
    )
    # A call made on import may reach the names through any function that mentions them.
    reaching = set(names)
    for index, statement in enumerate(top.body):
        uses = [found for found in top.globals[index] if found.name in reaching and not found.binds]
        is_program = (
            isinstance(statement, ast.If)
            and is_skipped_on_import(statement.test)
            and last_name(statement.test) != "TYPE_CHECKING"
        )
        is_early = any(
            found.name in names or not _is_only_named(top.module, found.node)
            for found in uses
            if runs_on_import(found)
        )
        if is_early and index < earliest:
            message = (
                f"{place(top.module, statement)} may use the moved code before what that needs is defined."
            )
            raise refusal("order_of_effects", message, "Reorder that module first.")
        if is_early or (is_program and index >= earliest):
            return own_lines(top.module.source, statement).start
        reaching |= top.bound_by(index) if uses else set()
    return len(top.module.source.text)


def _is_only_named(module: Module, node: ast.AST) -> bool:
    return isinstance(module.parent(node), ast.ClassDef | ast.arg)


def _put(plan: Plan, imports: Imports, text: str) -> None:
    target = imports.draft.module(plan.target)
    needed = [name for name, uses in plan.reads.items() if any(map(runs_on_import, uses))]
    offset = place_for(TopLevel(target), plan.names, needed)
    imports.draft.edit(plan.target, [insertion(target.source, offset, text, blank_lines=2)])


def _relative_imports(
    plan: Plan, imports: Imports, module: Module, statements: list[ast.stmt]
) -> Iterator[TextEdit]:
    """A relative import inside the moved code is written again, for the folder that it goes to."""
    if posixpath.dirname(plan.target) == posixpath.dirname(module.path):
        return
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom) and node.level:
            wanted = [Import.of(imports.draft.layout, module.path, node, alias) for alias in node.names]
            target, indent = imports.draft.module(plan.target), indentation(module.source, node)
            yield TextEdit(*module.source.span(node), imports.text(target, wanted, node, indent))


def _texts(source: Source, statements: list[ast.stmt], text: Splicer) -> Iterator[str]:
    """Neighbours keep what lay between them."""
    last_end = None
    for lines in (own_lines(source, statement) for statement in statements):
        if last_end is not None:
            between = source.text[last_end : lines.start]
            yield "\n\n" if between.strip() else between
        yield text.text(lines)
        last_end = lines.end


def _is_missing(plan: Plan, target: Module, need: Need) -> bool:
    first = need.imports[0]
    is_from_target = first.module == plan.new_home and not first.is_outside
    if is_from_target and first.name and not plan.project.layout.submodule(first.module, first.name):
        if first.alias not in (None, first.name):
            message = f"{plan.source.path} imports `{first.name}` from {plan.target} as `{first.alias}`."
            raise refusal("clash", message, "Import it under its own name first.")
        return False
    binding = target.global_named(need.name)
    if binding is None or not (first.name or first.alias):
        return True
    return not need.typing_only and all(is_typing_only(target, found.node) for found in binding.definitions)
