"""Replacements of spans of text, and how they are shown."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from g6.code.meta_programming.replies import Change
from g6.code.meta_programming.syntax.source import Source, split_lines

_CONTEXT = 3


class TextEdit(NamedTuple):
    """Puts `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits):
        if edit.start < position:
            raise ValueError(f"Edits overlap at offset {edit.start}.")
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def describe_edits(source: Source, edits: Iterable[TextEdit]) -> list[Change]:
    """The edits as a reply lists them, at their places in the original text."""
    changes = []
    for start, end, after in sorted(edits):
        line, column = source.position(start)
        end_line, end_column = source.position(end)
        before = source.text[start:end]
        changes.append(
            Change(
                line=line, column=column, end_line=end_line, end_column=end_column, before=before, after=after
            )
        )
    return changes


def unified_diff(before: str, after: str, path: str, new_path: str | None = None) -> str:
    """A diff that `patch -p1` accepts."""
    old_lines, new_lines = split_lines(before), split_lines(after)
    if len(old_lines) == len(new_lines):
        hunks = list(_line_for_line_hunks(old_lines, new_lines))
    else:
        hunks = list(difflib.unified_diff(old_lines, new_lines, n=_CONTEXT))[2:]
    if not hunks and new_path in (None, path):
        return ""
    ended = (
        line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n" for line in hunks
    )
    return f"--- a/{path}\n+++ b/{new_path or path}\n" + "".join(ended)


def _line_for_line_hunks(old_lines: list[str], new_lines: list[str]) -> Iterator[str]:
    """A rename moves no line, so it needs none of difflib's search, which can take quadratic time."""
    hunks: list[range] = []
    for index, (old, new) in enumerate(zip(old_lines, new_lines, strict=True)):
        if old != new:
            start = max(index - _CONTEXT, 0)
            if hunks and start <= hunks[-1].stop:
                start = hunks.pop().start
            hunks.append(range(start, min(index + _CONTEXT + 1, len(old_lines))))
    for hunk in hunks:
        yield f"@@ -{hunk.start + 1},{len(hunk)} +{hunk.start + 1},{len(hunk)} @@\n"
        for is_same, group in groupby(hunk, lambda index: old_lines[index] == new_lines[index]):
            indexes = list(group)
            yield from (f"{' ' if is_same else '-'}{old_lines[index]}" for index in indexes)
            yield from (f"+{new_lines[index]}" for index in indexes if not is_same)
