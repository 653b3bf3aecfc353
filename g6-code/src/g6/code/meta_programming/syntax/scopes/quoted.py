"""Annotations written as strings."""

import ast
import re
from dataclasses import dataclass

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import NotPython, Source, only_expression, parse_source

_OPENING = re.compile(r"""[rRuU]?("{3}|'{3}|"|')""")


@dataclass(frozen=True, eq=False)
class Quote:
    """A string that holds a type, parsed on its own."""

    constant: ast.Constant  # in the module's tree; for a quote within a quote, the outermost
    source: Source
    expression: ast.expr
    literal: Span
    shift: int | None  # `None` where escapes or concatenation part the string's value from its text

    @property
    def exact(self) -> bool:
        return self.shift is not None

    def locate(self, span: Span) -> Span:
        """A span of the quote's own source in the module's text: the whole literal if not `exact`."""
        if self.shift is None:
            return self.literal
        return Span(span.start + self.shift, span.end + self.shift)


def parse_quote(module: Source, constant: ast.Constant, outer: Quote | None) -> Quote | None:
    """The type that a string holds, or `None` if it holds prose."""
    holder = outer.source if outer else module
    span = holder.span(constant)
    written = _between_quotes(holder.text[span.start : span.end], str(constant.value))
    text = str(constant.value) if written is None else written[1]
    starred = text.startswith("*")
    try:
        source = parse_source(f"({text}\n{',' if starred else ''})")
        expression = only_expression(source)
    except NotPython:
        return None
    shift = None if written is None else span.start + written[0] - len("(")
    if outer is None:
        return Quote(constant, source, expression, span, shift)
    shift = None if shift is None or outer.shift is None else shift + outer.shift
    return Quote(outer.constant, source, expression, outer.literal, shift)


def _between_quotes(literal: str, value: str) -> tuple[int, str] | None:
    """Where a literal's text starts, and that text, if it is the value letter for letter."""
    opening = _OPENING.match(literal)
    if opening is None:
        return None
    text = literal[opening.end() : -len(opening[1])]
    return (opening.end(), text) if re.sub(r"\r\n?", "\n", text) == value else None
