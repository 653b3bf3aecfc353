"""Renames a global inside its package, and leaves the name by which the package offers it."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.exports import star_sources
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ModuleObject
from g6.code.meta_programming.semantics.module_access import is_package_init
from g6.code.meta_programming.semantics.references import role_of
from g6.code.meta_programming.semantics.search.holders import source_of
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def behind_exports(
    project: Snapshot, word: str, certain: Sequence[Use], doubted: Sequence[Use]
) -> tuple[list[Use], list[Use]]:
    """The certain and the doubted uses that still change: none that gets the name from a package."""
    inference = Inference(project)
    homes = {use.module for use in certain if role_of(use) in ("definition", "write")}
    fronts = {
        use.module
        for use in certain
        if isinstance(use.node, ast.alias)
        and is_package_init(use.module.path)
        and use.module.global_named(word)
    } - homes
    if not fronts:
        raise refusal(
            "nothing_to_keep",
            f"No package's `__init__.py` imports `{word}` by name.",
            'Use `keep_old="alias"`.',
        )

    def is_served(module: Module | None, seen: frozenset[Module] = frozenset()) -> bool:
        if module is None or module in homes or module in seen:
            return False
        imports = (
            source_of(inference, module, found)
            for found in module.scopes_for(word).named(word)
            if found.statement
        )
        sources = [*imports, *(source for _, source in star_sources(project, module, word))]
        return module in fronts or any(is_served(source, seen | {module}) for source in sources)

    def kept(uses: Sequence[Use]) -> list[Use]:
        changing = []
        for use in uses:
            if isinstance(use.node, ast.Attribute):
                owners = (
                    each.stem
                    for each in inference.infer(use.module, use.node.value)
                    if isinstance(each, ModuleObject)
                )
                goes_through = any(
                    is_served(module) for stem in owners for module in project.modules_of(stem)
                )
            elif use.kind == "dotted_string":
                owner = use.module.host.source.text[: use.span.start - 1].rpartition(".")[2]
                goes_through = any(owner.endswith(front.path.split("/")[-2:][0]) for front in fronts)
            else:
                goes_through = is_served(use.module)
            found = use.module.scopes.occurrence_of(use.node) if isinstance(use.node, ast.alias) else None
            if found and use.module in fronts and not is_served(source_of(inference, use.module, found)):
                changing.append(_under_old_name(use))
            elif not goes_through:
                changing.append(use)
        return list(dict.fromkeys(changing))

    return kept(certain), kept(doubted)


def _under_old_name(use: Use) -> Use:
    assert isinstance(use.node, ast.alias)
    start, end = use.module.extent(use.node)
    span = type(use.span)(start, start + len(use.node.name) if use.node.asname else end)
    return replace(use, span=span, form="name" if use.node.asname else "import_as_old", occurrence=None)
