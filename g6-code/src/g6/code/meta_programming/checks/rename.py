"""The checks that every renamed file must pass."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from g6.code.meta_programming.checks.bytecode import BytecodeComparison, compare_bytecode
from g6.code.meta_programming.checks.failure import COMMENTS_UNCHANGED, PARSES, failed_check
from g6.code.meta_programming.checks.plain_code import compile_plainly
from g6.code.meta_programming.checks.rename_tree import tree_difference
from g6.code.meta_programming.checks.reparse import reparse
from g6.code.meta_programming.checks.spelling import Renaming
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import NotPython, Source, normalize
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits

RENAME_CHECKS = [
    PARSES,
    Check(check="tree_is_the_rename", catches="any change to the tree but the planned names, or one missed"),
    COMMENTS_UNCHANGED,
    Check(
        check="bytecode_is_the_rename",
        catches="a variable split in two or merged with another, as Python's own compiler resolves names",
    ),
]
_NAME_FIELDS = ("id", "arg", "attr", "name", "names", "rest", "kwd_attrs", "module", "value")


class Respelling(NamedTuple):
    """A text edit, and the field of the original tree that it is meant to change."""

    node: ast.AST
    field: str
    edit: TextEdit


def respell(node: ast.AST, span: Span, text: str, field: str | None = None) -> Respelling:
    """`field` is by default the node's own identifier, or a string constant's value."""
    field = field or next(name for name in _NAME_FIELDS if name in node._fields)
    return Respelling(node, field, TextEdit(span.start, span.end, text))


def check_rename(
    before: Source,
    respellings: Collection[Respelling],
    old: str,
    new: str,
    derived: Collection[tuple[str, str]] = (),
) -> Source:
    """Makes the edits and returns the new source, once it has passed all of `RENAME_CHECKS`."""
    renaming = Renaming(normalize(old), normalize(new), frozenset(derived))
    edits = {respelling.edit for respelling in respellings}
    try:
        after = reparse(before, apply_edits(before.text, edits))
        after.compile()
    except NotPython as error:
        before.compile()  # The fault may not be the edit's.
        raise failed_check(before, PARSES.check, f"{error.reason} on line {error.line}") from None
    fields = {(respelling.node, respelling.field) for respelling in respellings}
    if difference := tree_difference(before.tree, after.tree, fields, renaming):
        raise failed_check(before, "tree_is_the_rename", difference)
    if before.comments != after.comments:
        raise failed_check(before, COMMENTS_UNCHANGED.check, "a comment changed")
    edited_lines = {before.position(edit.start)[0] for edit in edits}
    if difference := _compiled_difference(before, after, edited_lines, renaming):
        raise failed_check(before, "bytecode_is_the_rename", difference)
    return after


def _compiled_difference(before: Source, after: Source, edited: set[int], renaming: Renaming) -> str | None:
    def compare(lines: list[int]) -> BytecodeComparison:
        old_code, new_code = (compile_plainly(version, lines, renaming) for version in (before, after))
        return compare_bytecode(old_code, new_code, renaming)

    lines = sorted(edited.union(before.lines_spelling(*renaming.stems)))
    if function := _lines_of_function_holding(before, edited):
        # If the compiler finds that only locals changed, no other function can be affected.
        verdict = compare([line for line in lines if line in function])
        if not verdict.renamed_a_global:
            return verdict.difference
    return compare(lines).difference


def _lines_of_function_holding(source: Source, lines: set[int]) -> range | None:
    for node in source.nodes_on(sorted(lines)[:1]):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            function = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            return function if all(line in function for line in lines) else None
    return None
