"""A `return`, `break` or `continue` that leaves the lines, which the new function reports and its call makes.

jump, value, total = moved(total, x)      # in it: return "break", None, total
if jump == "break":
    break
"""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract.frames import own_nodes
from g6.code.meta_programming.refactor.extract.plan import Jumps, Plan
from g6.code.meta_programming.refactor.extract.refusals import refuse
from g6.code.meta_programming.refactor.extract.selection import Selection, blocks_of
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import Definition
from g6.code.meta_programming.syntax.text_edits import TextEdit

Jump = ast.Return | ast.Break | ast.Continue


def jumps_out(statements: list[ast.stmt], in_loop: bool = False) -> Iterator[Jump]:
    for statement in statements:
        if isinstance(statement, ast.Return) or (isinstance(statement, Jump) and not in_loop):
            yield statement
        elif not isinstance(statement, Definition):
            is_loop = isinstance(statement, ast.For | ast.AsyncFor | ast.While)
            for block in blocks_of(statement):
                yield from jumps_out(
                    block, in_loop or (is_loop and block is getattr(statement, "body", None))
                )


def plan_jumps(selection: Selection, carried: list[str]) -> Jumps:
    for node in own_nodes(selection.statements):
        if isinstance(node, ast.Try | ast.TryStar) and node.finalbody and any(jumps_out([node])):
            message = f"The `finally` of line {node.lineno} would run after its jump's values were taken."
            refuse("jump_through_finally", message, "Choose lines inside or outside that `try`.")
    taken = {
        getattr(node, field, None) for node in ast.walk(selection.host) for field in ("id", "arg", "name")
    }
    kind, value = (
        next(name + "_" * count for count in range(99) if name + "_" * count not in taken)
        for name in ("jump", "jump_value")
    )
    return Jumps(list(jumps_out(selection.statements)), carried, kind, value)


def report_edits(source: Source, jumps: Jumps) -> Iterator[TextEdit]:
    """Edits around each jump's value, which other edits may lie in."""
    rest = "".join(f", {name}" for name in jumps.carried)
    for jump in jumps.statements:
        start, end = source.span(jump)
        if isinstance(jump, ast.Return) and jump.value:
            is_bare = isinstance(jump.value, ast.Tuple)
            value = source.text[start:end].removeprefix("return").lstrip(" ")
            yield TextEdit(start, end - len(value), f'return "return", {"(" * is_bare}')
            yield TextEdit(end, end, ")" * is_bare + rest)
        else:
            yield TextEdit(start, end, f'return "{_word(jump)}", None{rest}')


def final_return(plan: Plan, jumps: Jumps) -> str:
    others = _others(plan, jumps)
    value = f"({', '.join(others)})" if len(others) > 1 else "".join(others) or "None"
    return ", ".join(["return None", value, *jumps.carried])


def call_lines(plan: Plan, jumps: Jumps, call: str, step: str) -> Iterator[str]:
    yield f"{', '.join([jumps.kind, jumps.value, *jumps.carried])} = {call}"
    returns = {ast.unparse(jump) for jump in jumps.statements if isinstance(jump, ast.Return)}
    gives_value = bool(returns - {"return", "return None"})
    made = {"return": f"return {jumps.value}" if gives_value else max(returns, default="")}
    for word in dict.fromkeys(map(_word, jumps.statements)):
        yield f'if {jumps.kind} == "{word}":'
        yield step + made.get(word, word)
    if others := _others(plan, jumps):
        yield f"{', '.join(others)} = {jumps.value}"


def _others(plan: Plan, jumps: Jumps) -> list[str]:
    return [name for name in plan.returns if name not in jumps.carried]


def _word(jump: ast.stmt) -> str:
    return type(jump).__name__.lower()
