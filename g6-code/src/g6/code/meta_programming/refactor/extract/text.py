"""Writes a plan as two edits: the new function, and the call that replaces the lines."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract import jumps
from g6.code.meta_programming.refactor.extract.annotating import Annotations
from g6.code.meta_programming.refactor.extract.plan import Plan
from g6.code.meta_programming.refactor.extract.selection import Selection, first_line, line_span
from g6.code.meta_programming.syntax.source import WORD, Source
from g6.code.meta_programming.syntax.statements import block_of, indent_unit
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits

# A shebang or coding comment works only on the first two lines.
_PINNED_COMMENT = re.compile(r"#!|\s*#.*coding[:=]")


def write_edits(source: Source, plan: Plan, annotations: Annotations | None) -> list[TextEdit]:
    selection = plan.selection
    start, end = line_span(source, selection.start_line, selection.end_line)
    end = start + len(source.text[start:end].rstrip("\r\n"))
    indent = _indent(source, selection.statements[0])
    call = source.newline.join(indent + line for line in _call_lines(plan, indent_unit(source)))

    # A function goes above the top-level statement, so that it exists even while that statement runs.
    anchor = selection.host if plan.receiver else selection.ancestors[0]
    anchor = _first_of_its_name(source, selection, anchor)
    place = source.line_starts[_line_above_comments(source, anchor) - 1]
    function = _function(source, plan, annotations, _indent(source, anchor), start, end)
    return [TextEdit(place, place, function), TextEdit(start, end, call)]


def _first_of_its_name(source: Source, selection: Selection, statement: ast.stmt) -> ast.stmt:
    """A type checker wants overloads, and a property's parts, side by side."""
    holders = [source.tree, *selection.ancestors]
    block = block_of(holders[holders.index(statement) - 1], statement)
    index = block.index(statement)
    while index and getattr(block[index - 1], "name", None) == getattr(statement, "name", ""):
        index -= 1
    return block[index]


def _call_lines(plan: Plan, step: str) -> Iterator[str]:
    callee = f"{plan.receiver.name}.{plan.name}" if plan.receiver else plan.name
    call = f"{'await ' if plan.is_async else ''}{callee}({', '.join(plan.params)})"
    if plan.jumps:
        yield from jumps.call_lines(plan, plan.jumps, call, step)
    elif plan.ending == "returns_value":
        yield f"return {call}"
    else:
        yield f"{', '.join(plan.returns)} = {call}" if plan.returns else call
    if plan.deletes:
        yield f"del {', '.join(plan.deletes)}"
    # An asynchronous generator may not return a value, even None.
    if plan.ending == "returns_nothing":
        yield "return"


def _function(
    source: Source, plan: Plan, annotations: Annotations | None, margin: str, start: int, end: int
) -> str:
    old_indent = _indent(source, plan.selection.statements[0])
    new_indent = _body_indent(source, plan, margin, old_indent)
    edits = [*_reindent(source, plan, old_indent, new_indent), *_leave_class(source, plan)]
    edits += jumps.report_edits(source, plan.jumps) if plan.jumps else ()
    moved = [TextEdit(edit.start - start, edit.end - start, edit.text) for edit in edits]
    names = [plan.receiver.name, *plan.params] if plan.receiver else plan.params
    types = annotations.params if annotations else {}
    params = [f"{name}: {types[name]}" if name in types else name for name in names]
    returns = f" -> {annotations.returns}" if annotations else ""

    lines = [f"{margin}@classmethod"] if plan.receiver and plan.receiver.is_class else []
    lines.append(f"{margin}{'async ' if plan.is_async else ''}def {plan.name}({', '.join(params)}){returns}:")
    lines.append(apply_edits(source.text[start:end], moved))
    if plan.jumps:
        lines += [new_indent + jumps.final_return(plan, plan.jumps)] if plan.can_finish else []
    elif plan.returns:
        lines.append(f"{new_indent}return {', '.join(plan.returns)}")
    lines += [""] if plan.receiver else ["", ""]
    return "".join(line + source.newline for line in lines)


def _indent(source: Source, statement: ast.stmt) -> str:
    line = source.line(first_line(source, statement))
    # A form feed resets the count of indentation.
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]


def _body_indent(source: Source, plan: Plan, margin: str, old_indent: str) -> str:
    """One step in from the margin; but any depth is valid, so mixed tabs and spaces stay as they are."""
    host = plan.selection.host
    step = _indent(source, host.body[0]).removeprefix(_indent(source, host))
    lines = map(source.line, range(plan.selection.start_line, plan.selection.end_line + 1))
    blanks = margin + step + "".join(line[: -len(line.lstrip())] for line in lines if line.strip())
    return margin + step if len(set(blanks)) == 1 else old_indent


def _reindent(source: Source, plan: Plan, old: str, new: str) -> Iterator[TextEdit]:
    strings = source.lexemes.strings
    for number in range(plan.selection.start_line, plan.selection.end_line + 1):
        start = source.line_starts[number - 1]
        index = bisect_left(strings, (start,))
        in_string = index > 0 and start < strings[index - 1].end
        if not in_string and source.text.startswith(old, start):
            yield TextEdit(start, start + len(old), new)


def _leave_class(source: Source, plan: Plan) -> Iterator[TextEdit]:
    for node, mangled in plan.private_names.items():
        *_, word = WORD.finditer(source.text, *source.span(node))
        yield TextEdit(word.start(), word.end(), mangled)
    for call, arguments in plan.supers.items():
        closing = source.span(call).end - 1
        yield TextEdit(closing, closing, arguments)


def _line_above_comments(source: Source, statement: ast.stmt) -> int:
    """The first line of a statement and of the comments directly above it."""
    comment_starts = {comment.start for comment in source.lexemes.comments}
    indent = _indent(source, statement)
    number = first_line(source, statement)
    while number > 1:
        above = source.line(number - 1)
        is_comment = (
            above.startswith(indent) and source.line_starts[number - 2] + len(indent) in comment_starts
        )
        if not is_comment or (number <= 3 and _PINNED_COMMENT.match(above)):
            break
        number -= 1
    return number
