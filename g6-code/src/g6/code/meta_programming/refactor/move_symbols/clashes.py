"""Refuses a move after which a name would mean something else in the target, or in its star importers."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.refactor.editing.imports import Import
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.exports import star_exports, star_sources
from g6.code.meta_programming.semantics.module_access import star_importers
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module

_Wanted = tuple[Import, ...]
"""The imports that give what the moved code means by a name; none for a builtin."""


def refuse_clashes(plan: Plan, target: Module) -> None:
    wanted: dict[str, _Wanted] = dict.fromkeys(plan.reads, ())
    wanted |= {need.name: need.imports for need in plan.needs}
    wanted |= {name: (Import(plan.old_home, name),) for name in plan.names}
    for name, imports in wanted.items():
        is_new = bool(imports) and target.global_named(name) is None
        is_offered = is_new and star_exports(plan.source if name in plan.names else target, name)
        for module, line in ((target, None), *(_receivers(plan, target, name, set()) if is_offered else ())):
            if other := _other_meaning(plan, module, name, imports, before=line):
                where = place(module, other.node)
                message = f"`{name}` means something else at {where} than it does in {plan.source.path}."
                raise refusal("clash", message, "Rename one of the two first.")


def _receivers(plan: Plan, module: Module, name: str, seen: set[Module]) -> Iterator[tuple[Module, int]]:
    """The modules that would get the name by star imports, each with the line of its own."""
    for importer, star in star_importers(plan.project, stem_of(module.path)):
        if importer not in seen and importer is not plan.source:
            seen.add(importer)
            yield importer, star.lineno
            yield from _receivers(plan, importer, name, seen) if star_exports(importer, name) else ()


def _other_meaning(
    plan: Plan, module: Module, name: str, wanted: _Wanted, before: int | None
) -> Occurrence | None:
    """With `before`, the name arrives on that line, and a later definition of the module's own still wins."""
    if binding := module.global_named(name):
        first = binding.definitions[0]
        is_replaced = before is None or first.line < before
        return first if is_replaced and not _gives(plan, module, binding, wanted) else None
    if not wanted or _comes_by_star(plan, module, name, wanted):
        return None
    return next((found for found in module.scopes.named(name) if found.binding is None), None)


def _gives(plan: Plan, module: Module, binding: Binding, wanted: _Wanted) -> bool:
    """Whether the module's global is already the thing that is wanted."""
    own = (plan.new_home, binding.name)
    if any(own in ((each.module, each.name), _home(plan, each)) and not each.alias for each in wanted):
        return True
    meant = wanted[0] if wanted else Import("builtins", binding.name, is_outside=True)
    for found in binding.definitions:
        if found.statement is None or not isinstance(found.node, ast.alias):
            return False
        made = Import.of(plan.project.layout, module.path, found.statement, found.node)
        are_plain = not (made.name or made.alias or meant.name or meant.alias)
        if not (are_plain or made.key == meant.key or _home(plan, made) == _home(plan, meant)):
            return False
    return True


def _comes_by_star(plan: Plan, module: Module, name: str, wanted: _Wanted) -> bool:
    suppliers = [Import(stem_of(each.path), name) for _, each in star_sources(plan.project, module, name)]
    return any(_home(plan, supplier) == _home(plan, wanted[0]) for supplier in suppliers[-1:])


def _home(plan: Plan, imported: Import) -> tuple[str, str | None]:
    """The module and name at the end of a chain of imports, and of assignments such as `bytes = bytes`."""
    seen = set()
    while imported.name and not imported.is_outside and imported not in seen:
        seen.add(imported)
        for module in plan.project.modules_of(imported.module)[:1]:
            binding = module.global_named(imported.name)
            match binding.definitions if binding else []:
                case [found] if found.statement and isinstance(found.node, ast.alias):
                    imported = Import.of(plan.project.layout, module.path, found.statement, found.node)
                case [found] if (
                    ast.unparse(module.statement_of(found.node)) == f"{found.name} = {found.name}"
                ):
                    return "builtins", found.name
    return imported.module, imported.name
