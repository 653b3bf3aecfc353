"""Takes the statements out of one module and puts them in another, with the imports that they need."""

import ast
from collections.abc import Collection, Iterator

from g6.code.meta_programming.refactor.editing.definitions import TopLevel, runs_on_import
from g6.code.meta_programming.refactor.editing.imports import Import, Imports, is_typing_only
from g6.code.meta_programming.refactor.move_symbols.plan import Need, Plan
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import is_skipped_on_import
from g6.code.meta_programming.semantics.exports import star_sources
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Binding, is_builtin
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import insertion, own_lines, removals
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name

_LAZY_ANNOTATIONS = Import("__future__", "annotations", is_outside=True)


def refuse_clashes(plan: Plan, target: Module) -> None:
    """Every name must mean in `target` what it meant, both for the moved code and for the code there."""
    bindings = target.scopes.module.bindings
    needs = {need.name: need for need in plan.needs}
    unbound = {found.name: found for found in target.scopes.occurrences if found.binding is None}
    for name in (*plan.names, *plan.reads):
        wanted = (
            (Import(plan.old_home, name),)
            if name in plan.names
            else needs[name].imports
            if name in needs
            else ()
        )
        if (binding := bindings.get(name)) and not _gives(plan, target, binding, wanted):
            clash = place(target, binding.definitions[0].node)
        elif wanted and name in unbound and not _comes_by_star(plan, target, name, wanted):
            clash = place(target, unbound[name].node)
        else:
            continue
        message = f"`{name}` means something else at {clash} than it does in {plan.source.path}."
        raise refusal("clash", message, "Rename one of the two first.")


def carry(plan: Plan, imports: Imports) -> None:
    draft = imports.draft
    source = draft.module(plan.source.path).source
    statements = [source.tree.body[index] for index in plan.indexes]
    _put(plan, imports, "".join(_texts(source, statements)))
    draft.edit(plan.source.path, removals(source, source.tree.body, statements))
    if (
        _lazy(plan.source)
        and not _lazy(draft.module(plan.target))
        and _needs_lazy_annotations(plan, statements)
    ):
        imports.add(plan.target, [_LAZY_ANNOTATIONS])
    for typing_only in (False, True):
        needs = [
            need
            for need in plan.needs
            if need.typing_only == typing_only and _is_missing(plan, draft.module(plan.target), need)
        ]
        imports.add(plan.target, [each for need in needs for each in need.imports], typing_only)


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


def _texts(source: Source, statements: list[ast.stmt]) -> Iterator[str]:
    """Neighbours keep what lay between them."""
    body, previous = source.tree.body, None
    for statement in statements:
        start, end = own_lines(source, statement)
        if previous is not None and body.index(statement) == body.index(previous) + 1:
            between = source.text[own_lines(source, previous).end : start]
            yield between if not between.strip() else "\n\n"
        elif previous is not None:
            yield "\n\n"
        yield source.text[start:end]
        previous = statement


def _gives(plan: Plan, target: Module, binding: Binding, wanted: tuple[Import, ...]) -> bool:
    """Whether the target's global is already the thing that is wanted."""
    if any(each.module == plan.new_home and each.name == binding.name and not each.alias for each in wanted):
        return True
    for found in binding.definitions:
        if found.statement is None or not isinstance(found.node, ast.alias) or not wanted:
            return False
        made = Import.of(plan.project.layout, target.path, found.statement, found.node)
        are_plain = not (made.name or made.alias or wanted[0].name or wanted[0].alias)
        if not (are_plain or made.key == wanted[0].key or _home(plan, made) == _home(plan, wanted[0])):
            return False
    return True


def _home(plan: Plan, imported: Import) -> tuple[str, str | None]:
    """The module and name at the end of a chain of imports."""
    seen = set()
    while imported.name and not imported.is_outside and imported not in seen:
        seen.add(imported)
        for module in plan.project.modules_of(imported.module)[:1]:
            binding = module.global_named(imported.name)
            match binding.definitions if binding else []:
                case [found] if found.statement and isinstance(found.node, ast.alias):
                    imported = Import.of(plan.project.layout, module.path, found.statement, found.node)
    return imported.module, imported.name


def _comes_by_star(plan: Plan, target: Module, name: str, wanted: tuple[Import, ...]) -> bool:
    suppliers = [Import(stem_of(module.path), name) for _, module in star_sources(plan.project, target, name)]
    return any(_home(plan, supplier) == _home(plan, wanted[0]) for supplier in suppliers[-1:])


def _is_missing(plan: Plan, target: Module, need: Need) -> bool:
    first = need.imports[0]
    if (
        first.module == plan.new_home
        and first.name
        and not first.is_outside
        and not plan.project.layout.submodule(first.module, first.name)
    ):
        if first.alias not in (None, first.name):
            message = f"{plan.source.path} imports `{first.name}` from {plan.target} as `{first.alias}`."
            raise refusal("clash", message, "Import it under its own name first.")
        return False
    binding = target.global_named(need.name)
    if binding is None or not (first.name or first.alias):
        return True
    return not need.typing_only and all(is_typing_only(target, found.node) for found in binding.definitions)


def _lazy(module: Module) -> bool:
    return any(
        getattr(each, "module", None) == "__future__" and "annotations" in module.source.segment(each)
        for each in module.source.tree.body
    )


def _needs_lazy_annotations(plan: Plan, statements: list[ast.stmt]) -> bool:
    """Only a builtin's plain name is sure to be there, and valid, on any Python."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    annotations = [
        each
        for node in nodes
        if (each := getattr(node, "annotation", None) or getattr(node, "returns", None))
    ]
    is_new = plan.target not in plan.project.blobs
    return any(
        is_new or not (isinstance(each, ast.Constant) or is_builtin(getattr(each, "id", "")))
        for each in annotations
    )
