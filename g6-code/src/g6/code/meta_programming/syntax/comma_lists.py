"""Rewrites arguments, parameters, imported names or `__all__`, and keeps their layout and comments."""

import ast
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from g6.code.meta_programming.syntax.lexing import Span, spans_within
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit

_COMMENT = re.compile(r"#[^\r\n]*")
_FIRST_LINE = re.compile(r"[^\r\n]*")
_STRING_OR_COMMENT = r"""#[^\r\n]*|(\"\"\"|'''|"|')(?:\\.|[^\\])*?\1"""
_BLANK = " \t\r\n\f\\"


class Item(NamedTuple):
    text: str
    was: int | None = None
    """Its index in the old list, from which it takes its comments."""


class CommaList:
    """The items in `region`, which lies between the brackets. No comma inside `opaque` divides them."""

    def __init__(self, source: Source, region: Span, opaque: Iterable[Span] = ()) -> None:
        self.source, self.region = source, region
        self.spans = list(_item_spans(source, region, opaque))
        edges = [region.start, *(edge for span in self.spans for edge in span), region.end]
        self._gaps = [source.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    @property
    def items(self) -> list[Item]:
        return [Item(self.source.text[slice(*span)], index) for index, span in enumerate(self.spans)]

    def replaced_by(self, items: Sequence[Item]) -> TextEdit:
        has_own_lines = self.spans and all(_ends_a_line_start(gap) for gap in self._gaps[:-1])
        if not items:
            comments = _comments(self._gaps)
            text = f"  {comments}{self.source.newline}{self._indent(0)}" if comments else ""
        else:
            text = self._one_to_a_line(items) if has_own_lines else self._flowing(items)
        return TextEdit(*self.region, text)

    def _one_to_a_line(self, items: Sequence[Item]) -> str:
        """A comment above an item, or after it, goes where the item goes."""
        tails, leads = zip(*map(_split_at_line_end, self._gaps), strict=True)
        text: str = tails[0]
        comment = ""
        has_last_comma = "," in _COMMENT.sub("", self._gaps[-1])
        for position, (written, was) in enumerate(items, 1):
            lead = self.source.newline + self._indent(0) if was is None else leads[was]
            comment = "" if was is None else _without_comma(tails[was + 1])
            comma = "," if position < len(items) or has_last_comma else ""
            text += _without_comma(lead) + written + comma + comment
        closing: str = _without_comma(leads[-1])
        return text + (closing or (self.source.newline + self._indent(0) if "#" in comment else ""))

    def _flowing(self, items: Sequence[Item]) -> str:
        """The old line breaks and comments stay where they were."""
        gaps = self._gaps
        slots = sorted(item.was for item in items if item.was is not None)
        if not slots:
            opening = gaps[0] if self.spans or "#" in gaps[0] else ""
            return opening + ", ".join(item.text for item in items) + self._closing(gaps[1:] or [""])
        dropped = _comments(gaps[1 : slots[0] + 1])
        text = gaps[0] + (f"{dropped}{self.source.newline}{self._indent(slots[0])}" if dropped else "")
        separators = iter([", ", *(self._separator(*pair) for pair in pairwise(slots))])
        for position, item in enumerate(items):
            separator = ", " if item.was is None else next(separators)
            text += (separator if position else "") + item.text
        return text + self._closing(gaps[slots[-1] + 1 :])

    def _separator(self, left: int, right: int) -> str:
        between = self._gaps[left + 1 : right + 1]
        if sum("#" in gap for gap in between) > 1:
            return f",  {_comments(between)}{self.source.newline}{self._indent(right)}"
        return max(between, key=lambda gap: ("#" in gap, "\n" in gap))

    def _closing(self, gaps: Sequence[str]) -> str:
        dropped = _comments(gaps[:-1])
        return (f"  {dropped}{self.source.newline}{self._indent(0)}" if dropped else "") + gaps[-1]

    def _indent(self, index: int) -> str:
        line, column = self.source.position(self.spans[index].start if self.spans else self.region.start)
        return re.sub(r"\S", " ", self.source.line(line)[:column])


def arguments_of(source: Source, call: ast.Call) -> CommaList:
    region = bracketed_after(source, source.span(call.func).end)
    lambdas = (source.span(node) for node in ast.walk(call) if isinstance(node, ast.Lambda))
    # The commas of `for a, b in c` stand in no brackets of their own when that is the only argument.
    return CommaList(
        source,
        region,
        [region]
        if _is_bare_generator(source, call)
        else [each for each in lambdas if each.start >= region.start],
    )


def argument_items(source: Source, call: ast.Call, splicer: Splicer) -> list[Item]:
    """The arguments as written, with the edits made so far, each fit to stand beside others."""
    form = "({})" if _is_bare_generator(source, call) else "{}"
    return [
        Item(form.format(splicer.text(span)), index)
        for index, span in enumerate(arguments_of(source, call).spans)
    ]


def _is_bare_generator(source: Source, call: ast.Call) -> bool:
    return any(
        isinstance(each, ast.GeneratorExp) and source.span(each).end == source.span(call).end
        for each in call.args
    )


def bracketed_after(source: Source, offset: int) -> Span:
    """The inside of the first round brackets that open at or after `offset`, past any square ones."""
    depth, start = 0, None
    for found in _marks(source, offset, len(source.text), "()[]{}"):
        if found[0] in "([{":
            start = found.end() if depth == 0 and found[0] == "(" else start
            depth += 1
        elif (depth := max(depth - 1, 0)) == 0 and start is not None:
            return Span(start, found.start())
    raise ValueError(f"No brackets after offset {offset}.")


def _item_spans(source: Source, region: Span, opaque: Iterable[Span]) -> Iterable[Span]:
    whole, depth, commas = list(opaque), 0, []
    for found in _marks(source, *region, "()[]{},"):
        if not any(start <= found.start() < end for start, end in whole):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            commas += [found.start()] if found[0] == "," and depth == 0 else []
    code = list(source.text[slice(*region)])
    for start, end in spans_within(source.lexemes.comments, region):
        code[start - region.start : end - region.start] = " " * (end - start)
    for before, after in pairwise([region.start - 1, *commas, region.end]):
        piece = "".join(code[before + 1 - region.start : after - region.start])
        if piece.strip(_BLANK):
            yield Span(after - len(piece.lstrip(_BLANK)), before + 1 + len(piece.rstrip(_BLANK)))


def _marks(source: Source, start: int, end: int, marks: str) -> Iterable[re.Match[str]]:
    """Where any of the characters stands outside strings and comments."""
    pattern = re.compile(f"[{re.escape(marks)}]|{_STRING_OR_COMMENT}", re.DOTALL)
    while found := pattern.search(source.text, start, end):
        # The lexer knows where an f-string with quotes in its fields ends, but not the strings inside one.
        literal = spans_within(source.lexemes.strings, Span(*found.span()))
        start = literal[0].end if literal else found.end()
        if found[0] in marks:
            yield found


def _ends_a_line_start(gap: str) -> bool:
    return re.search(r"(?<!\\)(?<!\\\r)[\r\n][ \t]*\Z", gap) is not None


def _split_at_line_end(gap: str) -> tuple[str, str]:
    end = next(_FIRST_LINE.finditer(gap)).end()
    return gap[:end], gap[end:]


def _without_comma(gap: str) -> str:
    return re.sub(r"(#[^\r\n]*)|,", lambda found: found[1] or "", gap)


def _comments(gaps: Iterable[str]) -> str:
    return "  ".join(comment for gap in gaps for comment in _COMMENT.findall(gap))
