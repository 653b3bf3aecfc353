"""One module's text with its syntax tree, parsed once, and the positions that join the two."""

import ast
import gc
import io
import re
import sys
import unicodedata
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from types import CodeType
from typing import Any

from g6.code.meta_programming.codes import DOES_NOT_PARSE, RESOURCE_LIMIT
from g6.code.meta_programming.syntax.lexing import Lexemes, Span, lex
from g6.core import Refusal

MAX_SOURCE_BYTES = 5_000_000
BOM = "\ufeff"
# Wider than `\w`, which misses the combining marks that identifiers may hold.
WORD = re.compile(r"[0-9A-Z_a-z\x80-\ufefe\uff00-\U0010ffff]+")

_LINE_END = re.compile(r"\r\n?|\n")
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f][^\r\n]*")
_MAY_OPEN_FORMAT = re.compile(r"""["'](?:(?<=[fF].)|(?<=[fF][rR].))""")
_COMPILED_NAME = "<g6 source>"
_RARE_COLLECTIONS = (1_000_000, 1000, 1000)
_END_LINE = attrgetter("end_lineno")

# What Python would warn of in the code being read is not the caller's warning. A standing filter
# for our own file name is safe across threads, which `catch_warnings` is not.
_QUIET_FILTER = ("ignore", None, Warning, re.compile(re.escape(_COMPILED_NAME)), 0)


class Source:
    """Valid Python. Offsets and columns count characters from 0; lines count from 1."""

    def __init__(self, text: str, tree: ast.Module, name: str, *, is_interactive: bool = False) -> None:
        self.text = text
        self.tree = tree
        self.name = name
        self.is_interactive = is_interactive
        """A notebook may await outside any function."""
        self._byte_columns: dict[int, list[int]] = {}
        self._earlier_newline = "\n"

    def edited(self, text: str, tree: ast.Module | None = None) -> "Source":
        """This module with another text, which is parsed unless its tree is given."""
        name = f"{self.name}, once edited,"
        edited = Source(text, tree or parse_source(text, name).tree, name, is_interactive=self.is_interactive)
        edited._earlier_newline = self.newline
        return edited

    def compile(self, tree: ast.Module | None = None) -> CodeType:
        """Compiles its tree, or a part of it. Refuses what only the compiler rejects: a stray `return`."""
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if self.is_interactive else 0
        code: CodeType = _compile(tree or self.tree, self.name, flags)
        return code

    @cached_property
    def line_starts(self) -> list[int]:
        first = 1 if self.text.startswith(BOM) else 0
        return [first, *map(re.Match.end, _LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        """The first line's ending, for text that an edit adds."""
        match = _LINE_END.search(self.text)
        return match[0] if match else self._earlier_newline

    @cached_property
    def lexemes(self) -> Lexemes:
        return lex(self.text)

    @cached_property
    def comments(self) -> list[str]:
        return [self.text[start:end] for start, end in self.lexemes.comments]

    def line(self, number: int) -> str:
        """One line, with its ending."""
        end = self.line_starts[number] if number < len(self.line_starts) else len(self.text)
        return self.text[self.line_starts[number - 1] : end]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        line = max(bisect_right(self.line_starts, offset), 1)
        return line, offset - self.line_starts[line - 1]

    def offset(self, line: int, byte_column: int) -> int:
        """The offset of a position as the tree gives it, in UTF-8 bytes."""
        widths = self._byte_columns_of(line)
        return self.line_starts[line - 1] + (bisect_left(widths, byte_column) if widths else byte_column)

    def tree_position(self, offset: int) -> tuple[int, int]:
        """The inverse of `offset`."""
        line, column = self.position(offset)
        widths = self._byte_columns_of(line)
        return line, widths[column] if widths else column

    def span(self, node: Any) -> Span:
        """Where a node is; a definition's span starts after its decorators."""
        start = self.offset(node.lineno, node.col_offset)
        return Span(start, self.offset(node.end_lineno, node.end_col_offset))

    def segment(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def lines_spelling(self, *names: str) -> list[int]:
        """The sorted lines that hold any of the names, even within a word or in an NFKC-equal form."""
        offsets = [offset for name in names for offset in _offsets_of(name, self.text)]
        lines = {bisect_right(self.line_starts, offset) for offset in offsets}
        lines.update(line for line, text in self._folded_lines.items() if any(name in text for name in names))
        return sorted(lines)

    @cached_property
    def _folded_lines(self) -> dict[int, str]:
        """The lines with letters beyond ASCII, as Python compares names."""
        runs = () if self.text.isascii() else _NON_ASCII_RUN.finditer(self.text)
        return {line: normalize(self.line(line)) for line in (self.position(run.start())[0] for run in runs)}

    def nodes_on(
        self, lines: Sequence[int], parents: dict[ast.AST, ast.AST] | None = None
    ) -> Iterator[ast.AST]:
        """Nodes that touch the sorted lines, parents first, without walking the rest of the tree.

        Each one's parent is recorded in `parents`.
        """
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            yield node
            children = _children_on(node, lines)
            if parents is not None:
                for child in children:
                    parents[child] = node
            pending += reversed(children)

    def _byte_columns_of(self, line: int) -> list[int]:
        """Each character's byte column, or nothing where bytes and characters agree."""
        if line not in self._byte_columns:
            text = self.line(line)
            widths = () if text.isascii() else accumulate((len(c.encode()) for c in text), initial=0)
            self._byte_columns[line] = list(widths)
        return self._byte_columns[line]


def _offsets_of(word: str, text: str) -> Iterator[int]:
    offset = -1
    while (offset := text.find(word, offset + 1)) >= 0:
        yield offset


def _children_on(node: ast.AST, lines: Sequence[int]) -> list[ast.AST]:
    children: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if type(value) is not list:
            if isinstance(value, ast.AST) and touches(value, lines):
                children.append(value)
        elif value and isinstance(value[0], ast.stmt):
            children += statements_on(value, lines)
        else:
            children += [item for item in value if isinstance(item, ast.AST) and touches(item, lines)]
    return children


def statements_on(block: Sequence[ast.stmt], lines: Sequence[int]) -> Iterator[ast.stmt]:
    """Those of a block that touch the sorted lines, found by bisection."""
    index = 0
    while index < len(block):
        statement = block[index]
        next_line = bisect_left(lines, first_line(statement))
        if next_line == len(lines):
            return
        if lines[next_line] <= _END_LINE(statement):
            yield statement
            index += 1
        else:
            index = bisect_left(block, lines[next_line], index + 1, key=_END_LINE)


def first_line(node: Any) -> int:
    """Of a definition, that of its first decorator."""
    decorators = getattr(node, "decorator_list", None)
    line: int = decorators[0].lineno if decorators else node.lineno
    return line


def touches(node: Any, lines: Sequence[int]) -> bool:
    """Whether a node, with its decorators, may lie on one of the sorted lines."""
    last = getattr(node, "end_lineno", None)
    if last is None:
        return bool(node._fields)
    decorators = getattr(node, "decorator_list", None)
    index = bisect_left(lines, decorators[0].lineno if decorators else node.lineno)
    return index < len(lines) and lines[index] <= last


def split_lines(text: str) -> list[str]:
    """The lines, with their endings. Unlike `str.splitlines`, Python ends no line at a form feed."""
    return io.StringIO(text, newline="").readlines()


def normalize(name: str) -> str:
    """A name as Python compares it."""
    return unicodedata.normalize("NFKC", name)


@contextmanager
def within_limits(name: str = "The source") -> Iterator[None]:
    """Turns exhausted recursion or memory into a refusal."""
    try:
        yield
    except (RecursionError, MemoryError) as error:
        message = f"{name} is nested too deeply to process ({type(error).__name__})."
        raise Refusal(RESOURCE_LIMIT, message, next="Split its longest expression or chain.") from None


@contextmanager
def fewer_collections() -> Iterator[None]:
    """A tree is many objects and no garbage, so collecting every 700 objects only multiplies the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(*_RARE_COLLECTIONS)
    try:
        yield
    finally:
        if thresholds != _RARE_COLLECTIONS:  # Otherwise whoever set them, in any thread, puts them back.
            is_due = gc.isenabled() and gc.get_count()[0] > thresholds[0] > 0
            if is_due:
                gc.collect(1)  # Left to itself, Python would go over the new trees once for each generation.
            gc.set_threshold(*thresholds)


class NotPython(Refusal):
    """The refusal for text that does not parse or compile, with the parser's own account."""

    def __init__(self, name: str, reason: str, line: int | None, column: int | None) -> None:
        version = "{}.{}".format(*sys.version_info)
        place = f" on line {line}" if line else ""
        super().__init__(
            DOES_NOT_PARSE,
            f"{name} is not valid Python {version}{place}: {reason.rstrip('.?')}.",
            next=f"Fix it there or, if its syntax is newer than {version}, run G6 on that newer Python. "
            "In G6's clone: `python3.14 -m venv ENV && ENV/bin/pip install ./g6-core ./g6-code`; "
            "then run `ENV/bin/g6`.",
            fields={"line": line, "column": column},
        )
        self.reason, self.line, self.column = reason, line, column


def parse_source(text: str, name: str = "The source", *, is_interactive: bool = False) -> Source:
    """Parses a module, or refuses with the cause. `name` opens the refusal's message."""
    _require_parsable_characters(text, name)
    source = Source(
        text, _compile(text.removeprefix(BOM), name, ast.PyCF_ONLY_AST), name, is_interactive=is_interactive
    )
    if sys.version_info < (3, 12) and _MAY_OPEN_FORMAT.search(text) and source.lexemes.fields:
        _locate_format_fields(source)
    return source


def _compile(program: str | ast.Module, name: str, flags: int) -> Any:
    if warnings.filters[:1] != [_QUIET_FILTER]:
        warnings.filterwarnings("ignore", module=re.escape(_COMPILED_NAME))
    try:
        with within_limits(name):
            return compile(program, _COMPILED_NAME, "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        if error.msg.startswith(("too many nested", "too many levels", "too many statically")):
            message = f"{name} is nested too deeply on line {error.lineno}: {error.msg}."
            raise Refusal(RESOURCE_LIMIT, message, next="Flatten it there.") from None
        column = max(error.offset - 1, 0) if error.offset else None
        raise NotPython(name, error.msg, error.lineno, column) from None
    except ValueError as error:
        raise NotPython(name, str(error), None, None) from None


def _require_parsable_characters(text: str, name: str) -> None:
    if len(text) > MAX_SOURCE_BYTES or len(text.encode(errors="replace")) > MAX_SOURCE_BYTES:
        raise Refusal(RESOURCE_LIMIT, f"{name} is over the limit of 5 MB.", next="Split the module.")
    if ("\0" in text or not text.isascii()) and (found := re.search("[\0\ud800-\udfff]", text)):
        lines = _LINE_END.split(text[: found.start()])
        reason = "it holds a null byte" if found[0] == "\0" else "it holds a lone surrogate"
        raise NotPython(name, reason, len(lines), len(lines[-1]))


def _locate_format_fields(source: Source) -> None:
    """Corrects the positions that Python 3.11 only guesses for expressions inside f-strings."""
    fields = [field.expression for field in source.lexemes.fields if field.depth == 0]
    lines = sorted({source.position(field.start)[0] for field in fields})
    pending: list[ast.AST] = [source.tree]
    while pending:
        node = pending.pop()
        if not isinstance(node, ast.JoinedStr):
            pending += _children_on(node, lines)
            continue
        first = bisect_left(fields, (source.span(node).start,))
        for index, expression in enumerate(_field_expressions(node), first):
            _locate_expression(source, expression, fields[index])
        for part in _literal_parts(node):
            ast.copy_location(part, node)


def _field_expressions(string: ast.JoinedStr) -> list[ast.expr]:
    return [part.value for part in _literal_parts(string) if isinstance(part, ast.FormattedValue)]


def _literal_parts(string: ast.JoinedStr) -> Iterator[ast.expr]:
    for part in string.values:
        yield part
        if isinstance(part, ast.FormattedValue) and isinstance(part.format_spec, ast.JoinedStr):
            yield part.format_spec
            yield from _literal_parts(part.format_spec)


def _locate_expression(source: Source, expression: ast.expr, span: Span) -> None:
    alone = parse_source(f"({source.text[span.start : span.end]})")
    twins: Iterator[tuple[Any, ast.AST]] = zip(
        ast.walk(expression), ast.walk(only_expression(alone)), strict=True
    )
    for node, twin in twins:
        if hasattr(twin, "lineno"):
            start, end = alone.span(twin)
            node.lineno, node.col_offset = source.tree_position(span.start - 1 + start)
            node.end_lineno, node.end_col_offset = source.tree_position(span.start - 1 + end)


def only_expression(source: Source) -> ast.expr:
    """The expression that is all of a source."""
    match source.tree.body:
        case [ast.Expr(value=expression)]:
            return expression
    raise NotPython(source.name, "it is not one expression", 1, 0)
