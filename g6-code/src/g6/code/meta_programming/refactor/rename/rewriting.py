"""Turns the uses in one file into its checked, edited text."""

from collections.abc import Sequence

from g6.code.meta_programming.checks.rename import Respelling, check_rename, respell
from g6.code.meta_programming.refactor.proposal import Rewrite
from g6.code.meta_programming.refactor.rename.respelling import respell_occurrence
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.modules import Module


def rewrite_python(module: Module, uses: Sequence[Use], old: str, new: str) -> Rewrite:
    respellings = [found for use in uses for found in _respellings(use, old, new)]
    edits = sorted({found.edit for found in respellings})
    derived = {(use.respell(old), use.respell(new)) for use in uses if use.respell}
    return Rewrite(module, edits, check_rename(module.source, respellings, old, new, derived))


def rewrite_text(module: Module, uses: Sequence[Use], old: str, new: str) -> Rewrite:
    return Rewrite.of_text(module, {found.edit for use in uses for found in _respellings(use, old, new)})


def _respellings(use: Use, old: str, new: str) -> list[Respelling]:
    """Each edit with the part of the file's own tree that it changes: for a doctest, that is a string."""
    module = use.module
    if use.occurrence is not None:
        node, field, edit = respell_occurrence(use.occurrence, new)
        edit = TextEdit(*module.locate(Span(edit.start, edit.end)), edit.text)
        fields: list[str | None] = [field]
    else:
        node = module.in_own_tree(use.node) if use.node else module.source.tree
        edit = TextEdit(*use.span, _replacement(use, old, new))
        fields = ["name", "asname"] if use.form == "import_as_old" else [None]
    if module.host is not module or use.node is None:
        return [Respelling(module.host.string_at(edit.start) or module.host.source.tree, "value", edit)]
    return [respell(node, Span(edit.start, edit.end), edit.text, field) for field in fields]


def _replacement(use: Use, old: str, new: str) -> str:
    if use.respell:
        return use.respell(new)
    if use.form == "import_as_old":
        return f"{new} as {old}"
    if use.form == "mangled" and new.startswith("__"):
        return use.module.host.source.text[slice(*use.span)].removesuffix(old) + new
    return new
