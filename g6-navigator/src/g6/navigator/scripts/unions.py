"""Tells a fault in every type of a value from a fault in just one of them.

The type checker reports some operations for each member of a union apart, in the words of a certain fault:

    for row in [{"name": "a", "size": 1}]:
        row["name"][:3]  # Cannot subscript object of type `int`

So before such a finding refuses a script, the checker is asked for the whole type of the value.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from g6.navigator.scripts import monty
from g6.navigator.scripts.monty import Diagnostic, Span, span_of

_REVEALED = re.compile(r"Revealed type: `tuple\[Literal\[(\d+)\], (.*)\]`", re.DOTALL)
_TYPE_PARTS = re.compile(r'"(?:[^"\\]|\\.)*"| \| | -> |.', re.DOTALL)


def members(type_text: str) -> list[str]:
    """The members of a union, as the type checker writes one, without `None`."""
    found, depth = [""], 0
    for part in _TYPE_PARTS.findall(type_text):
        depth += (part in ("(", "[")) - (part in (")", "]"))
        if depth == 0 and part == " -> ":
            return [type_text]  # One function; those in a union are in brackets.
        if depth == 0 and part == " | ":
            found.append("")
        else:
            found[-1] += part
    return [member for member in found if member != "None"]


def about_unions(source: str, stubs: Mapping[str, str], suspects: Collection[Diagnostic]) -> set[Diagnostic]:
    """Those of `suspects` whose operand, receiver or callee has several possible types."""
    tree = ast.parse(source)
    subjects: dict[Span, list[ast.expr]] = {suspect.span: [] for suspect in suspects}
    for node in ast.walk(tree):
        for reported, subject in _subjects_in(node):
            if (span := span_of(reported)) in subjects:
                subjects[span].append(subject)
    numbers = {node: number for number, node in enumerate(node for of in subjects.values() for node in of)}
    if not numbers:
        return set()
    answers = monty.diagnose(ast.unparse(_Revealer(numbers).visit(tree)), stubs)
    types = {int(said[1]): said[2] for answer in answers if (said := _REVEALED.fullmatch(answer.message))}

    def is_union(node: ast.expr, rule: str) -> bool:
        revealed = types.get(numbers[node], "")
        # In `for a, b in rows` it is the type of an item that matters.
        return " | " in revealed if rule == "not-iterable" else len(members(revealed)) > 1

    return {each for each in suspects if any(is_union(node, each.rule) for node in subjects[each.span])}


def _subjects_in(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Each part of `node` at which a fault may be reported, with the value whose type would cause it."""
    match node:
        case ast.Subscript(value, index):
            yield from ((part, value) for part in (node, value, index))
        case ast.Call(callee, arguments, keywords):
            yield from ((part, callee) for part in (node, *arguments, *keywords))
        case ast.AugAssign(target, _, value):
            yield from ((node, target), (node, value))
        case ast.Assign([ast.Tuple() | ast.List()], value) | ast.For(_, value) | ast.comprehension(_, value):
            yield value, value


class _Revealer(ast.NodeTransformer):
    """Wraps each numbered expression so that the checker prints its type beside its number."""

    def __init__(self, numbers: Mapping[ast.expr, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.AugAssign) and node.target in self._numbers:
            before = ast.Expr(self._revealed(node.target))
            node.value = self.visit(node.value)
            return [before, node]
        self.generic_visit(node)
        return self._revealed(node) if isinstance(node, ast.expr) and node in self._numbers else node

    def _revealed(self, node: ast.expr) -> ast.expr:
        pair = ast.Tuple([ast.Constant(self._numbers[node]), node], ast.Load())
        return ast.Subscript(ast.Call(ast.Name("reveal_type"), [pair], []), ast.Constant(1), ast.Load())
