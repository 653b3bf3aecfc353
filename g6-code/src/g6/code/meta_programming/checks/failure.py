"""How a failed check is reported."""

from g6.code.meta_programming.codes import EDIT_UNCHECKED
from g6.code.meta_programming.syntax.source import Source
from g6.core import Refusal


def failed_check(source: Source, check: str, difference: str) -> Refusal:
    return Refusal(
        EDIT_UNCHECKED,
        f"{source.name} failed the check `{check}` once edited: {difference}.",
        next="Nothing was changed. Make this edit by hand.",
    )


def describe_node(node: object) -> str:
    line = getattr(node, "lineno", None)
    return f"a {type(node).__name__}" + (f" on line {line}" if line else "")
