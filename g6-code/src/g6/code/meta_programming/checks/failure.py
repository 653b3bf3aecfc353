"""The checks that every edit shares, and how a failed one is reported."""

from g6.code.meta_programming.codes import EDIT_UNCHECKED
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import Source
from g6.core import Refusal

PARSES = Check(check="parses_and_compiles", catches="an edit that is no longer valid Python")
COMMENTS_UNCHANGED = Check(check="comments_unchanged", catches="a comment that was lost, added or reworded")


def failed_check(source: Source, check: str, difference: str) -> Refusal:
    return Refusal(
        EDIT_UNCHECKED,
        f"{source.name} failed the check `{check}` once edited: {difference}.",
        next="Nothing was changed. Make this edit by hand.",
    )


def describe_node(node: object) -> str:
    line = getattr(node, "lineno", None)
    return f"a {type(node).__name__}" + (f" on line {line}" if line else "")
