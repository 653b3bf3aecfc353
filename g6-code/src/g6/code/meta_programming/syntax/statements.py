"""The text of whole statements: what belongs to one, and how to take it out, put it in or indent it."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from g6.code.meta_programming.syntax.lexing import Span, lex, spans_within
from g6.code.meta_programming.syntax.source import Source, split_lines
from g6.code.meta_programming.syntax.text_edits import TextEdit

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FILE_HEADER = re.compile(r"#!|#.*(?:coding[:=]|copyright|licen[sc]e)", re.IGNORECASE)


def block_of(parent: ast.AST, statement: ast.AST) -> list[ast.stmt]:
    blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if statement in block)


def is_text(statement: ast.AST) -> bool:
    """Whether it is a docstring, or any other string that stands alone."""
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def first_line(source: Source, statement: ast.stmt) -> int:
    """The line of its first decorator's `@`, or else its own."""
    for decorator in getattr(statement, "decorator_list", ())[:1]:
        return source.position(source.text.rindex("@", 0, source.span(decorator).start))[0]
    return statement.lineno


def indentation(source: Source, statement: ast.stmt) -> str:
    line = source.line(statement.lineno)
    return line[: len(line) - len(line.lstrip(" \t"))]


def stands_alone(source: Source, statement: ast.stmt) -> bool:
    """Whether no other code shares its first or its last line."""
    start, end = source.span(statement)
    before = source.text[source.line_starts[statement.lineno - 1] : start]
    after = source.text[end : _start_of(source, (statement.end_lineno or 0) + 1)]
    return not before.strip() and after.strip(" \t;\r\n")[:1] in ("", "#")


def own_lines(source: Source, statement: ast.stmt, with_comments: bool = True) -> Span:
    """Its lines, with the comments that touch it from above, and those indented under its end."""
    first, last = first_line(source, statement), statement.end_lineno or 0
    top = first
    while with_comments and top > 1 and _is_comment(source, top - 1):
        top -= 1
    if top == 1 and _FILE_HEADER.search(source.text[: _start_of(source, first)]):
        top = first
    inner = re.compile(rf"{indentation(source, statement)}[ \t]")
    while _is_comment(source, last + 1) and inner.match(source.line(last + 1)):
        last += 1
    return Span(_start_of(source, top), _start_of(source, last + 1))


def removals(
    source: Source, block: Sequence[ast.stmt], going: Sequence[ast.stmt], with_comments: bool = True
) -> Iterator[TextEdit]:
    """Takes statements out of one block, and leaves `pass` in an inner block that would be empty."""
    empties = len(going) == len(block) and block is not source.tree.body
    for goes, group in groupby(block, key=lambda statement: statement in going):
        run = list(group)
        if not goes:
            continue
        if all(stands_alone(source, statement) for statement in run):
            filler = f"{indentation(source, run[0])}pass{source.newline}" if empties else ""
            yield from _line_removals(
                source, [own_lines(source, each, with_comments) for each in run], filler
            )
        else:
            yield _inline_removal(source, block, run)


def insertion(source: Source, offset: int, text: str, blank_lines: int) -> TextEdit:
    """Puts whole lines at the start of a line, or at the file's end, with room above and below."""
    above, below = source.text[source.line_starts[0] : offset], source.text[offset:]
    has_above = len(re.findall(r"\r\n?|\n", above[len(above.rstrip()) :]))
    has_below = len(re.findall(r"\r\n?|\n", below[: len(below) - len(below.lstrip())]))
    before = "\n" * (blank_lines + 1 - has_above) if above.strip() else ""
    after = "\n" * (blank_lines - has_below) if below.strip() else ""
    return TextEdit(
        offset, offset, with_newlines(before + text.rstrip("\r\n") + "\n" + after, source.newline)
    )


def with_newlines(text: str, newline: str) -> str:
    return re.sub(r"\r\n?|\n", newline, text)


def reindented(text: str, old: str, new: str) -> str:
    """Whole statements at another depth. The lines inside a string stay, unless it is a docstring."""
    strings = [span for span in lex(text).strings if not _is_docstring(text, span)]
    lines, offset = [], 0
    for line in split_lines(text):
        is_code = line.strip() and not any(start < offset < end for start, end in strings)
        lines.append(new + line.removeprefix(old) if is_code and line.startswith(old) else line)
        offset += len(line)
    return "".join(lines)


def indent_unit(source: Source) -> str:
    """What the file adds for each level."""
    bodies = (each.body for each in source.tree.body if isinstance(each, Definition))
    return next(filter(None, (indentation(source, body[0]) for body in bodies)), "    ")


def _is_docstring(text: str, string: Span) -> bool:
    follows_header = re.search(r":[ \t]*(#[^\r\n]*)?\s*[\r\n][ \t]*[rRuU]?\Z", text[: string.start][-300:])
    return (
        bool(follows_header)
        and re.match(r"[ \t]*(#|[\r\n](?!\s*[,)\]}])|\Z)", text[string.end :]) is not None
    )


def _line_removals(source: Source, spans: list[Span], filler: str) -> Iterator[TextEdit]:
    """Each gap closes to the wider of the two that were around it."""
    merged = [spans[0]]
    for span in spans[1:]:
        if source.text[merged[-1].end : span.start].strip():
            merged.append(span)
        else:
            merged[-1] = Span(merged[-1].start, span.end)
    for start, end in merged:
        above, below = _blank_lines(source, start, -1), _blank_lines(source, end, 1)
        top, bottom = start - len("".join(above)), end + len("".join(below))
        if filler:
            yield TextEdit(start, end, filler)
            filler = ""
        elif bottom == len(source.text) or top == source.line_starts[0]:
            yield TextEdit(top, bottom, "")
        elif len(above) < len(below) and not source.text[:top].rstrip().endswith(":"):
            yield TextEdit(top, end, "")
        else:
            yield TextEdit(start, bottom, "")


def _inline_removal(source: Source, block: Sequence[ast.stmt], run: list[ast.stmt]) -> TextEdit:
    """For statements joined by `;`, or on their header's line."""
    start, end = source.span(run[0]).start, source.span(run[-1]).end
    before, after = block[: block.index(run[0])], block[block.index(run[-1]) + 1 :]
    if after and after[0].lineno == run[-1].end_lineno:
        return TextEdit(start, source.span(after[0]).start, "")
    if before and before[-1].end_lineno == run[0].lineno:
        return TextEdit(source.span(before[-1]).end, end, "")
    return TextEdit(start, end, "pass" if block is not source.tree.body else "")


def _blank_lines(source: Source, offset: int, step: int) -> list[str]:
    line, lines = source.position(offset)[0] + min(step, 0), []
    while 1 <= line <= len(source.line_starts) and source.line(line).isspace():
        lines.append(source.line(line))
        line += step
    return lines


def _is_comment(source: Source, line: int) -> bool:
    if line > len(source.line_starts) or not source.line(line).lstrip().startswith("#"):
        return False
    return bool(
        spans_within(source.lexemes.comments, Span(_start_of(source, line), _start_of(source, line + 1)))
    )


def _start_of(source: Source, line: int) -> int:
    return source.line_starts[line - 1] if line <= len(source.line_starts) else len(source.text)


def has_lazy_annotations(source: Source) -> bool:
    futures = (
        each for each in source.tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"
    )
    return any(alias.name == "annotations" for each in futures for alias in each.names)


def identifiers_in(node: ast.AST) -> Iterator[str]:
    for _, value in ast.iter_fields(node):
        yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
