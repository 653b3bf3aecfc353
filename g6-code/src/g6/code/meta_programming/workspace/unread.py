"""The places that spell a name but that a search could not read as code."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.notebooks import hidden_lines
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.source_file import SourceFile
from g6.code.meta_programming.workspace.blobs import Blob
from g6.code.meta_programming.workspace.files import (
    FOREIGN_CODE_SUFFIXES,
    NOTEBOOK_SUFFIX,
    PROSE_SUFFIXES,
    spells,
)
from g6.code.meta_programming.workspace.modules import Module, whole_word
from g6.code.meta_programming.workspace.snapshot import Snapshot


class Unread(NamedTuple):
    """`module` stands for the file, and has its text where that can be shown."""

    module: Module
    span: Span
    reason: str
    holds: bool = True
    """Whether an edit must wait for the caller's word on it."""


def unread_places(snapshot: Snapshot, word: str, also: Iterable[str] = ()) -> list[Unread]:
    """One for each file, or line of a notebook. The files in `also` count whatever they spell."""
    places = [_place(path, None, word, "The folder can't be opened.", False) for path in snapshot.unlisted]
    for path in dict.fromkeys([*snapshot.paths_spelling(word), *also]):
        blob = snapshot.blobs[path]
        if failure := snapshot.failure(path):
            is_spelled = blob.is_readable and not path.endswith(PROSE_SUFFIXES)
            reason = " ".join(filter(None, [failure.message, failure.next]))
            places.append(_place(path, blob, word, reason, is_spelled or snapshot.is_python(path)))
        elif path.endswith(FOREIGN_CODE_SUFFIXES):
            places.append(_place(path, blob, word, "It is Cython, which G6 does not read."))
        elif path.endswith(NOTEBOOK_SUFFIX):
            places += _in_notebook(snapshot.require_module(path), word)
    for path, linked, is_imported in snapshot.links.outer:
        if linked is None:
            reason = "The project imports it through a link that leaves the roots, so it was not read."
            places.append(_place(path, None, word, reason))
        elif linked.may_pass(lambda text: spells(text, word)):
            reason = "It lies behind a link that leaves the project, so G6 does not change it."
            places.append(_place(path, None, word, reason, is_imported))
    return places


def _in_notebook(module: Module, word: str) -> Iterator[Unread]:
    for start, end in hidden_lines(module.source.text):
        if found := whole_word(word).search(module.source.text, start, end):
            yield Unread(module, Span(*found.span()), "This line of the notebook can't be read as Python.")


def _place(path: str, blob: Blob | None, word: str, reason: str, holds: bool = True) -> Unread:
    text = ((blob.text if blob else None) or b"").decode(errors="replace")
    found = whole_word(word).search(text)
    module = Module(path, SourceFile(Path(path), b"", text, "utf-8"), Source(text, ast.Module([], []), path))
    return Unread(module, Span(*found.span()) if found else Span(0, 0), reason, holds)
