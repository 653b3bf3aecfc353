"""Edits a module's `__all__`."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile

from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.semantics.exports import all_entries, all_statements, lists_in_all
from g6.code.meta_programming.syntax.comma_lists import CommaList, Item
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.statements import block_of, insertion, own_lines, removals
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.modules import Module


def unexport(draft: Draft, path: str, names: Collection[str]) -> None:
    module = draft.module(path)
    going: dict[ast.AST | None, list[ast.Constant]] = defaultdict(list)
    for entry in all_entries(module):
        if entry.value in names:
            going[module.parent(entry)].append(entry)
    draft.edit(
        path, (edit for holder, entries in going.items() for edit in _without(module, holder, entries))
    )


def start_exports(draft: Draft, path: str) -> None:
    """Adds an empty `__all__` under the file's imports."""
    top = TopLevel(draft.module(path))
    frame = list(takewhile(top.is_frame, range(len(top.body))))
    offset = own_lines(top.module.source, top.body[frame[-1]]).end if frame else 0
    draft.edit(path, [insertion(top.module.source, offset, "__all__ = []", blank_lines=1 if frame else 2)])


def export(draft: Draft, path: str, names: Collection[str]) -> None:
    """Adds to the first `__all__` that is written as a list, in order if that is sorted."""
    module = draft.module(path)
    values = (getattr(statement, "value", None) for statement in all_statements(module))
    display = next((value for value in values if isinstance(value, ast.List | ast.Tuple)), None)
    if display is None or not (missing := [name for name in names if not lists_in_all(module, name)]):
        return
    listed = _listed(module, display)
    items = listed.items
    is_sorted = items == sorted(items)
    quote = "'" if items and items[0].text.startswith("'") else '"'
    items += [Item(f"{quote}{name}{quote}") for name in missing]
    draft.edit(
        path, [_rewritten(listed, display, sorted(items, key=lambda item: item.text) if is_sorted else items)]
    )


def _without(module: Module, holder: ast.AST | None, entries: list[ast.Constant]) -> Iterator[TextEdit]:
    if isinstance(holder, ast.List | ast.Tuple):
        listed = _listed(module, holder)
        kept = [item for item, node in zip(listed.items, holder.elts, strict=True) if node not in entries]
        yield _rewritten(listed, holder, kept)
    elif holder and isinstance(statement := module.parent(holder), ast.Expr):  # __all__.append("name")
        yield from removals(
            module.source, block_of(module.parent(statement) or holder, statement), [statement]
        )


def _listed(module: Module, display: ast.List | ast.Tuple) -> CommaList:
    start, end = module.source.span(display)
    has_brackets = not display.elts or module.source.span(display.elts[0]).start > start
    return CommaList(module.source, Span(start + has_brackets, end - has_brackets))


def _rewritten(listed: CommaList, display: ast.List | ast.Tuple, items: list[Item]) -> TextEdit:
    edit = listed.replaced_by(items)
    if (
        isinstance(display, ast.Tuple)
        and len(items) == 1
        and not isinstance(ast.parse(f"({edit.text}\n)", mode="eval").body, ast.Tuple)
    ):
        return edit._replace(text=edit.text.replace(items[0].text, f"{items[0].text},", 1))
    is_bare = listed.region == listed.source.span(display)
    return edit._replace(text="()") if is_bare and not items else edit
