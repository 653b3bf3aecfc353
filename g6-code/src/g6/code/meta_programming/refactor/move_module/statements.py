"""The text of import statements: where their parts are, and how to add and remove them."""

import ast
import re

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes.spans import words
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.text_edits import TextEdit

_AFTER_FROM = re.compile(r"from([\s\\]*)")
_SEPARATOR = re.compile(r"[ \t]*,?[ \t]*")


def from_clause(source: Source, statement: ast.ImportFrom) -> Span:
    """The dots and names between `from` and `import`."""
    start, end = source.span(statement)
    opening = _AFTER_FROM.match(source.text, start)
    assert opening is not None
    keyword = next(span for span in words(source, start, end) if source.text[slice(*span)] == "import")
    return Span(
        opening.end(), opening.end() + len(source.text[opening.end() : keyword.start].rstrip(" \t\\\r\n"))
    )


def imported_path(source: Source, alias: ast.alias) -> Span:
    """An alias up to its `as`."""
    names = list(words(source, *source.span(alias)))[: alias.name.count(".") + 1]
    return Span(names[0].start, names[-1].end)


def added_before(source: Source, statement: ast.stmt, text: str, *, on_one_line: bool) -> TextEdit:
    start = source.span(statement).start
    line, column = source.position(start)
    indentation = source.line(line)[:column]
    shares_line = on_one_line or indentation.strip()
    return TextEdit(start, start, f"{text}; " if shares_line else f"{text}{source.newline}{indentation}")


def without_alias(source: Source, statement: ast.ImportFrom, alias: ast.alias) -> TextEdit:
    """Takes one of several names out, with its comma, and its line if nothing else is on it."""
    start, end = source.span(alias)
    separator = _SEPARATOR.match(source.text, end)
    assert separator is not None
    line = source.position(start)[0]
    if source.line(line).strip() == source.text[start : separator.end()].strip() and "(" in source.segment(
        statement
    ):
        return TextEdit(source.line_starts[line - 1], source.line_starts[line], "")
    if "," in separator[0] or alias is statement.names[0]:
        return TextEdit(start, separator.end(), "")
    previous_end = source.span(statement.names[statement.names.index(alias) - 1]).end
    return TextEdit(start if "#" in source.text[previous_end:start] else previous_end, end, "")
