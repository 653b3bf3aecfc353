"""Replacements of spans of text, and how they are shown."""

import difflib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from g6.code.meta_programming.replies import Change
from g6.code.meta_programming.syntax.lexing import Span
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


def with_insertions(edits: Iterable[TextEdit], insertions: Iterable[TextEdit]) -> list[TextEdit]:
    """The edits that also make the insertions, whose offsets are in the text that `edits` gave."""
    merged = sorted(edits)
    for offset, _, text in sorted(insertions, reverse=True):
        for index, edit in enumerate(merged):
            at = offset - edit.start
            if 0 <= at <= len(edit.text):
                merged[index] = edit._replace(text=edit.text[:at] + text + edit.text[at:])
                break
            if at < 0:
                merged.insert(index, TextEdit(offset, offset, text))
                break
            offset -= len(edit.text) - (edit.end - edit.start)
        else:
            merged.append(TextEdit(offset, offset, text))
    return merged


def edits_between(before: str, after: str) -> list[TextEdit]:
    """Edits of whole lines that turn one text into the other."""
    old, new = split_lines(before), split_lines(after)
    # difflib can take quadratic time, so it gets only the middle that differs.
    head = _alike_at_start(old, new)
    tail = _alike_at_start(old[head:][::-1], new[head:][::-1])
    starts = list(accumulate(map(len, old), initial=0))[head:]
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        TextEdit(starts[first], starts[last], "".join(new[start:end]))
        for change, first, last, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if change != "equal"
    ]


def _alike_at_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))


class Splicer:
    """Collects edits that may lie inside one another, as in `f(f(1))`. Give it the innermost first."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.edits: list[TextEdit] = []

    def text(self, span: Span) -> str:
        """The span's text with the edits made so far."""
        inside = self.edits[self._within(span)]
        shifted = (TextEdit(start - span.start, end - span.start, text) for start, end, text in inside)
        return apply_edits(self._text[slice(*span)], shifted)

    def add(self, edit: TextEdit) -> None:
        """Replaces the edits inside this one, whose text should have been made from `text`."""
        self.edits[self._within(Span(edit.start, edit.end))] = [edit]

    def _within(self, span: Span) -> slice:
        return slice(bisect_left(self.edits, (span.start,)), bisect_left(self.edits, (span.end,)))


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
