"""Finds what a syntax tree drops or misplaces: comments, and the fields of f-strings.

`tokenize` takes longer than two parses and, before Python 3.12, does not look inside f-strings.
The text given here has already parsed, so nothing needs to handle malformed input.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """A half-open range of character offsets into a text."""

    start: int
    end: int


def spans_within(spans: Sequence[Span], region: Span) -> Sequence[Span]:
    """Those of the sorted spans that start in the region."""
    return spans[bisect_left(spans, (region.start,)) : bisect_left(spans, (region.end,))]


class FormatField(NamedTuple):
    """The expression of one replacement field."""

    expression: Span
    labelled: bool  # `{x=}` prints its own text, and every field of a t-string keeps it
    depth: int  # 0 unless its f-string is inside another field's expression


@dataclass
class Lexemes:
    comments: list[Span] = field(default_factory=list)
    strings: list[Span] = field(default_factory=list)  # outermost literals, from quote to quote
    fields: list[FormatField] = field(default_factory=list)


_QUOTES = ('"""', "'''", '"', "'")
_COMMENT_OR_QUOTE = r"#[^\r\n]*|" + "|".join(_QUOTES)
_IN_CODE = re.compile(_COMMENT_OR_QUOTE)
_IN_EXPRESSION = re.compile(_COMMENT_OR_QUOTE + r"|[=!<>]=|[][(){}:!=]")
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:r?[ft]|[ft]r)\Z", re.IGNORECASE)
_ESCAPE_OR_END = {quote: re.compile(rf"\\.|{quote}", re.DOTALL) for quote in _QUOTES}
_IN_FORMAT = {quote: re.compile(rf"\\N\{{[^}}]*\}}|\\[^{{}}]|[{{}}]|{quote}") for quote in _QUOTES}
_IN_RAW_FORMAT = {quote: re.compile(rf"\\[^{{}}]|[{{}}]|{quote}") for quote in _QUOTES}


def lex(text: str) -> Lexemes:
    """The comments, strings and f-string fields of valid source, each in order."""
    lexer = _Lexer(text)
    position = 0
    while match := _IN_CODE.search(text, position):
        position = lexer.skip_comment_or_string(match, depth=0)
        if not match[0].startswith("#"):
            lexer.found.strings.append(Span(match.start(), position))
    lexer.found.fields.sort()
    return lexer.found


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.found = Lexemes()

    def skip_comment_or_string(self, opening: re.Match[str], depth: int) -> int:
        if opening[0].startswith("#"):
            self.found.comments.append(Span(*opening.span()))
            return opening.end()
        quote = opening[0]
        prefix = _FORMAT_PREFIX.search(self.text, max(opening.start() - 2, 0), opening.start())
        if prefix is None:
            marks = _ESCAPE_OR_END[quote].finditer(self.text, opening.end())
            return next(mark.end() for mark in marks if mark[0] == quote)
        patterns = _IN_RAW_FORMAT if "r" in prefix[0].lower() else _IN_FORMAT
        first_field, fields = len(self.found.fields), self.found.fields
        end = self._skip_format(opening.end(), patterns[quote], quote, depth)
        if "t" in prefix[0].lower():
            fields[first_field:] = [field._replace(labelled=True) for field in fields[first_field:]]
        return end

    def _skip_format(self, position: int, marks: re.Pattern[str], closing: str, depth: int) -> int:
        """Skips an f-string's text up to its quote, or a field's tail up to its brace."""
        while mark := marks.search(self.text, position):
            position = mark.end()
            if mark[0] == closing:
                break
            if mark[0] != "{":
                continue
            if closing != "}" and self.text.startswith("{", position):
                position += 1
            else:
                position = self._skip_format(self._skip_expression(position, depth), marks, "}", depth)
        return position

    def _skip_expression(self, start: int, depth: int) -> int:
        position, brackets = start, 0
        while mark := _IN_EXPRESSION.search(self.text, position):
            position = mark.end()
            if mark[0][0] in "#'\"":
                position = self.skip_comment_or_string(mark, depth + 1)
            elif brackets == 0 and mark[0] in ("}", ":", "!", "="):
                self.found.fields.append(FormatField(Span(start, mark.start()), mark[0] == "=", depth))
                return mark.start()
            elif mark[0] in ("(", "[", "{"):
                brackets += 1
            elif mark[0] in (")", "]", "}"):
                brackets -= 1
        return position


def is_inside(spans: Sequence[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span.start)
    return index > 0 and offset < spans[index - 1].end
