"""Finds the whole statements that a range of lines holds, and the function they are in."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from g6.code.meta_programming.refactor.extract.refusals import refuse
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import Definition

Function = ast.FunctionDef | ast.AsyncFunctionDef

_BLANK_OR_COMMENTS = re.compile(r"(?:\s|#[^\r\n]*+)*+")


@dataclass(frozen=True)
class Selection:
    statements: list[ast.stmt]
    host: Function
    ancestors: list[ast.stmt]  # The statements around them, outermost first; `host` is among them.
    start_line: int  # Comments at either end are included, and blank lines are not.
    end_line: int

    def holds(self, line: int) -> bool:
        return self.start_line <= line <= self.end_line

    @property
    def ends_host(self) -> bool:
        return self.statements[-1] is self.host.body[-1]


def select(source: Source, start_line: int, end_line: int) -> Selection:
    _require_lines(source, start_line, end_line)
    ancestors: list[ast.stmt] = []
    blocks = [source.tree.body]
    while True:
        touching = [
            statement
            for block in blocks
            for statement in block
            if first_line(source, statement) <= end_line and start_line <= last_line(statement)
        ]
        cut = [s for s in touching if first_line(source, s) < start_line or end_line < last_line(s)]
        if len(touching) != 1 or not cut:
            break
        ancestors += cut
        blocks = list(blocks_of(cut[0]))

    lines = f"Lines {start_line} to {end_line}"
    if not touching and _BLANK_OR_COMMENTS.fullmatch(source.text, *line_span(source, start_line, end_line)):
        refuse("no_statement", f"{lines} hold no statement.", "Choose lines that hold code.")
    if cut or not touching or not _fills(source, touching, blocks, start_line, end_line):
        whole = (cut or ancestors or touching)[-1]
        extent = f"lines {first_line(source, whole)} to {last_line(whole)}"
        refuse(
            "cuts_statement",
            f"{lines} cut the statement on {extent}.",
            f"Choose whole statements of one block, such as {extent}.",
        )
    host = next((node for node in reversed(ancestors) if isinstance(node, Definition)), None)
    if not isinstance(host, Function):
        place = f"the body of class `{host.name}`" if host else "the module's top level"
        refuse(
            "not_in_function",
            f"{lines} are not in a function: they are in {place}.",
            "Choose statements in the body of one function.",
        )
    filled = [number for number in range(start_line, end_line + 1) if source.line(number).strip()]
    return Selection(touching, host, ancestors, filled[0], filled[-1])


def blocks_of(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    for clause in [statement, *getattr(statement, "handlers", []), *getattr(statement, "cases", [])]:
        for name in ("body", "orelse", "finalbody"):
            if block := getattr(clause, name, None):
                yield block


def start_of(source: Source, statement: ast.stmt) -> int:
    """The offset of a statement, or of the `@` of its first decorator."""
    if isinstance(statement, Definition) and statement.decorator_list:
        return source.text.rindex("@", 0, source.span(statement.decorator_list[0]).start)
    return source.span(statement).start


def first_line(source: Source, statement: ast.stmt) -> int:
    return source.position(start_of(source, statement))[0]


def last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def line_span(source: Source, start_line: int, end_line: int) -> tuple[int, int]:
    return source.line_starts[start_line - 1], source.line_starts[end_line - 1] + len(source.line(end_line))


def _require_lines(source: Source, start_line: int, end_line: int) -> None:
    count = len(source.line_starts) - (source.line_starts[-1] == len(source.text))
    if start_line > end_line:
        message = f"`start_line` ({start_line}) is after `end_line` ({end_line})."
        refuse("no_such_lines", message, "Swap them.")
    if end_line > count:
        message = f"`end_line` is {end_line}, but the module has {count} lines."
        refuse("no_such_lines", message, "Lines count from 1, and both ends are included.")


def _fills(
    source: Source, statements: list[ast.stmt], blocks: list[list[ast.stmt]], start_line: int, end_line: int
) -> bool:
    """Whether the statements are of one block and share no line, even a continued one, with other code."""
    if not any({*statements} <= {*block} for block in blocks):
        return False
    start, end = line_span(source, start_line, end_line)
    code_start, code_end = start_of(source, statements[0]), source.span(statements[-1]).end
    before, after = source.text[start:code_start], source.text[code_end:end].lstrip(" \t").removeprefix(";")
    is_elif = isinstance(statements[0], ast.If) and source.text.startswith("elif", code_start)
    if is_elif or not _BLANK_OR_COMMENTS.fullmatch(before) or not _BLANK_OR_COMMENTS.fullmatch(after):
        return False
    return start_line == 1 or not _continues(source, start_line - 1)


def _continues(source: Source, number: int) -> bool:
    code = source.line(number).rstrip("\r\n")
    end = source.line_starts[number - 1] + len(code)
    return code.endswith("\\") and all(comment.end != end for comment in source.lexemes.comments)
