"""What goes when a definition goes: its imports and exports, and the imports that only it needed."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from g6.code.meta_programming.refactor.editing.exports import unexport
from g6.code.meta_programming.refactor.editing.imports import Imports, without_aliases
from g6.code.meta_programming.semantics.exports import all_entries
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses, is_package
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.modules import Module


def is_mention(use: Use) -> bool:
    """Whether it only passes the name on: an import that keeps the name, or an entry in `__all__`."""
    if use.module.host is not use.module:
        return False
    return isinstance(use.node, ast.alias) or use.node in set(all_entries(use.module))


def offered_outside(uses: Iterable[Use]) -> Iterable[Use]:
    """A doubt for each mention by which code outside the project may have the name."""
    for use in uses:
        if isinstance(use.node, ast.Constant) or is_package(use.module.path):
            reason = "The name is exported here, so code outside the project may use it."
            yield Use(use.module, use.span, "export", use.node, "warning").doubted(
                reason, "skip", "contract", "exports"
            )


def remove_mentions(imports: Imports, mentions: Sequence[Use], names: Collection[str]) -> None:
    """Finds each import again by what it says, since the files may have changed."""
    said: dict[str, set[tuple[object, ...]]] = defaultdict(set)
    for use in mentions:
        said[use.module.path].add(_saying(use.module, use.node) if isinstance(use.node, ast.alias) else ())
    for path, sayings in said.items():
        module = imports.draft.module(path)
        going: dict[ast.AST | None, list[ast.alias]] = defaultdict(list)
        for alias in dict.fromkeys(alias for name in names for alias in module.find(ast.alias, name)):
            if _saying(module, alias) in sayings:
                going[module.parent(alias)].append(alias)
        imports.draft.edit(path, without_aliases(module, going))
        unexport(imports.draft, path, names if () in sayings else ())


def drop_imports_of(imports: Imports, inference: Inference, module: Module, nodes: Iterable[ast.AST]) -> None:
    """Removes the imports that `nodes`, now gone from the draft, were the last to use."""
    inside = {part for node in nodes for part in ast.walk(node)}
    found = (each for each in module.scopes.occurrences if module.in_own_tree(each.node) in inside)
    names = {each.name for each in found if each.binding and each.binding.definitions[0].role == "import"}
    if not is_package(module.path):
        reached = {each.name for each in accesses(inference, module, names) if each.relies_on_it}
        imports.drop_unused(module.path, names - reached)


def _saying(module: Module, alias: ast.alias) -> tuple[object, ...]:
    statement = module.parent(alias)
    return getattr(statement, "module", None), getattr(statement, "level", None), alias.name, alias.asname
