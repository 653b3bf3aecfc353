"""Renames the pages that are named after a module, as `sphinx-apidoc` names them: `docs/shop.price.rst`."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from g6.code.meta_programming.refactor.editing.module_names import ModuleNames
from g6.code.meta_programming.refactor.move_module.destination import Relocation
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.modules import empty_module


def with_pages(move: Relocation, proposal: Proposal) -> Proposal:
    """A table of contents lists such a page by the module's name, and so has just been changed."""
    project, new = move.project, move.dotted(move.new)
    old = ModuleNames(project.layout, ()).absolute(empty_module(f"{move.old}.py"), move.old) or ""
    pages = {}
    for path in (path for path in project.other if path.endswith(PROSE_SUFFIXES) and "." in old):
        folder, name = posixpath.split(path)
        renamed = posixpath.join(folder, new + name.removeprefix(old))
        if name.startswith(f"{old}.") and renamed not in project.blobs:
            pages[path] = renamed

    def make_changes(accepted: Sequence[Use]) -> Changes:
        changes = proposal.make_changes(accepted)
        return replace(changes, moves={**pages, **changes.moves})

    return replace(proposal, make_changes=make_changes)
