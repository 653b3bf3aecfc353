"""Where exactly a node's identifier is, which the tree records only for plain names."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import WORD, Source

_COMMENT_OR_WORD = re.compile(rf"#[^\r\n]*|({WORD.pattern})")


def identifier_span(source: Source, node: ast.AST, index: int = 0) -> Span:
    """The identifier that a node binds, reads or passes.

    `index` chooses among the names of a `global` or `nonlocal` and the keywords of a class pattern.
    """
    start, end = source.span(node)
    match node:
        case ast.Name():
            return Span(start, end)
        case ast.FunctionDef() | ast.ClassDef() | ast.Global() | ast.Nonlocal():
            return _word(source, start, end, 1 + index)
        case ast.AsyncFunctionDef():
            return _word(source, start, end, 2)
        case ast.ExceptHandler(type=ast.expr() as caught):
            return _word(source, source.span(caught).end, end, 1)
        case ast.Attribute(value=before) | ast.MatchAs(pattern=ast.pattern() as before):
            return _last_word(source, source.span(before).end, end)
        case ast.MatchMapping(patterns=patterns):
            return _last_word(source, source.span(patterns[-1]).end if patterns else start, end)
        case ast.MatchClass():
            previous = [node.cls, *node.patterns, *node.kwd_patterns][len(node.patterns) + index]
            return _word(source, source.span(previous).end, end, 0)
        case ast.alias(asname=str()):
            return _last_word(source, start, end)
    return _word(source, start, end, 0)


def words(source: Source, start: int, end: int) -> Iterator[Span]:
    """The identifiers and keywords in a stretch of code that holds no string."""
    for match in _COMMENT_OR_WORD.finditer(source.text, start, end):
        if match[1]:
            yield Span(*match.span())


def _word(source: Source, start: int, end: int, index: int) -> Span:
    return next(islice(words(source, start, end), index, None))


def _last_word(source: Source, start: int, end: int) -> Span:
    return max(words(source, start, end))
