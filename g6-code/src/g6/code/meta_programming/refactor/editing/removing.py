"""What goes when a definition goes: its imports and exports, and the imports that only it needed."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from g6.code.meta_programming.refactor.editing.exports import unexport
from g6.code.meta_programming.refactor.editing.imports import Import, Imports, is_typing_only, without_aliases
from g6.code.meta_programming.semantics.effects import Effects
from g6.code.meta_programming.semantics.exports import all_entries
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses, is_package_init
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def is_mention(use: Use) -> bool:
    """Whether it only passes the name on: an import that keeps the name, or an entry in `__all__`."""
    if use.module.host is not use.module:
        return False
    return isinstance(use.node, ast.alias) or use.node in set(all_entries(use.module))


def is_in_prose(use: Use) -> bool:
    """In a page's text, as against its doctests."""
    return use.module.host is use.module and use.module.path.endswith(PROSE_SUFFIXES)


def reads_of_alias(use: Use) -> list[Use]:
    """For `from m import name as alias`, the uses of `alias`, which are as certain as the import."""
    is_aliased = isinstance(use.node, ast.alias) and use.node.asname not in (None, use.node.name)
    found = use.module.scopes.occurrence_of(use.node) if use.node and is_aliased else None
    reads = (each for each in found.binding.occurrences if not each.binds) if found and found.binding else ()
    return [
        Use(use.module, use.module.locate(each.span), "use", each.node, doubt=use.doubt) for each in reads
    ]


def code_paths_spelling(project: Snapshot, words: Iterable[str]) -> list[str]:
    return sorted(
        {path for word in words for path in project.paths_spelling(word) if project.is_python(path)}
    )


def relied_on(mentions: Iterable[Use]) -> Iterator[Use]:
    """A doubt for each import or export that may matter though nothing here reads the name."""
    for use in mentions:
        doubted = Use(use.module, use.span, "export", use.node, "warning").doubted
        if isinstance(use.node, ast.Constant) or is_package_init(use.module.path):
            reason = "The name is exported here, so code outside the project may use it."
            yield doubted(reason, "skip", "contract", "exports")
        elif use.node and isinstance(use.module.parent(use.module.statement_of(use.node)), ast.Try):
            yield doubted("This import may be there to learn whether the name exists.")


def read_by_python(module: Module, names: Iterable[str]) -> Iterator[Use]:
    """A doubt for each global that is found by its place and name, as `__getattr__` is."""
    for binding in filter(None, map(module.global_named, names)):
        if binding.name.startswith("__") and binding.name.endswith("__"):
            reason = f"Python or a tool may look for `{binding.name}` in {module.path}."
            yield warning(module, binding.definitions[0].node, reason, "found_by_name", "contract")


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
    if not is_package_init(module.path):
        reached = {each.name for each in accesses(inference, module, names) if each.relies_on_it}
        drop_idle_imports(imports, inference, module, names - reached)


def drop_idle_imports(imports: Imports, inference: Inference, module: Module, names: Collection[str]) -> None:
    """As `Imports.drop_unused`, but keeps the last import of a module that acts when it is imported."""
    project, effects = inference.project, Effects(inference)
    bringers: dict[str, set[str]] = defaultdict(set)
    for found in module.scopes.module.occurrences:
        if found.statement and isinstance(found.node, ast.alias) and not is_typing_only(module, found.node):
            made = Import.of(project.layout, module.path, found.statement, found.node)
            if not made.is_outside:
                bringers[project.layout.submodule(made.module, made.name or "") or made.module].add(
                    found.name
                )
    kept = {
        min(bound)
        for stem, bound in bringers.items()
        if bound <= set(names) and not module.path.startswith(f"{stem}/")
        if any(effects.first_act(each, each.source.tree.body) for each in project.modules_of(stem))
    }
    imports.drop_unused(module.path, set(names) - kept)


def _saying(module: Module, alias: ast.alias) -> tuple[object, ...]:
    statement = module.parent(alias)
    return getattr(statement, "module", None), getattr(statement, "level", None), alias.name, alias.asname
