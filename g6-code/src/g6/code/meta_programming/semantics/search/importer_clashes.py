"""The clashes of a global's new name that no one binding shows."""

import re

from g6.code.meta_programming.semantics.exports import (
    all_entries,
    imported_modules,
    star_exports,
    star_sources,
)
from g6.code.meta_programming.semantics.search.holders import Holders
from g6.code.meta_programming.semantics.search.receivers import attribute_uses
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import STAR_IMPORT, Module


def clash_in_importers(holders: Holders, new: str) -> str | None:
    project, old = holders.project, holders.name
    reaching = re.compile(rf"{STAR_IMPORT}|\.{re.escape(new)}\b".encode())
    spelling = filter(project.is_python, project.paths_spelling(new))
    others = project.modules(project.paths_where(reaching.search, spelling))
    for module in others:
        for use in attribute_uses(holders.inference, module, new, new, holders.judge_surely):
            if use.node and not use.doubt:
                return f"{place(module, use.node)} already uses `{new}` as an attribute of the module."
        if _newly_starred(holders, module, new) and (found := _meets_new_name(module, old, new)):
            return f"A star import would bring `{new}` into {module.path}, and {found}."
    for module in [*project.code_spelling(old), *(other for other in others if other.has_star_import)]:
        if not holders.holds(module):
            continue
        if not module.global_named(old) and (found := _meets_new_name(module, old, new)):
            return f"{module.path} gets `{old}` by a star import or from its module, and {found}."
        if sources := star_sources(project, module, new):
            return f"{module.path} already gets `{new}` from {sources[0][1].path} by a star import."
        if module.host is module and project.layout.submodule(stem_of(module.path), new):
            return f"The package of {module.path} already has a submodule `{new}`."
        if new.startswith("_") and (hidden := _star_source_without_all(holders, module, new)):
            return f"{module.path} gets `{old}` from {hidden.path} by a star import, which skips `{new}`."
    return None


def _newly_starred(holders: Holders, module: Module, new: str) -> bool:
    """Whether a star import that skips the old name, for its underscore, would carry the new one."""
    return any(
        holders.holds(source) and star_exports(source, new) and not star_exports(source, holders.name)
        for star in (module.scopes_for(new).star_imports if module.has_star_import else ())
        for source in imported_modules(holders.project, module, star)
    )


def _meets_new_name(module: Module, old: str, new: str) -> str | None:
    for found in module.scopes_for(new).named(new):
        if found.binding is None or found.binding.scope.kind == "module":
            return f"`{new}` already means something else at {place(module, found.node)}"
    for found in module.scopes_for(old).named(old):
        if found.binding is None and found.scope.lookup(new):
            return f"another `{new}` would capture it at {place(module, found.node)}"
    return None


def _star_source_without_all(holders: Holders, module: Module, new: str) -> Module | None:
    for _, source in star_sources(holders.project, module, holders.name):
        is_listed = any(holders.name in str(entry.value).split() for entry in all_entries(source))
        if holders.holds(source) and not is_listed and not star_exports(source, new):
            return source
    return None
