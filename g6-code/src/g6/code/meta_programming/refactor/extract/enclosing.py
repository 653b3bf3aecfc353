"""Whether the variables of the functions around the host can be passed by value."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from g6.code.meta_programming.refactor.extract.conventions import Conventions
from g6.code.meta_programming.refactor.extract.frames import frame_uses
from g6.code.meta_programming.refactor.extract.selection import Function, Selection
from g6.code.meta_programming.refactor.extract.variables import Variables
from g6.code.meta_programming.syntax.control_flow import graph as paths
from g6.code.meta_programming.syntax.control_flow.graph import Action, Graph, Step
from g6.code.meta_programming.syntax.control_flow.statements import trace
from g6.code.meta_programming.syntax.statements import Definition


def unsteady_outer_variables(
    selection: Selection, variables: Variables, conventions: Conventions
) -> tuple[int, int]:
    """The outer variables that may be unbound when the host runs, and those that may change as it runs."""
    unbound = changing = 0
    for function, inner in _nestings(selection):
        frame = frame_uses(function, variables.scopes, conventions)
        outer = Variables(function, [inner], variables.scopes, frame)
        graph = trace(function.name, function.body, outer, conventions, [inner])
        calls = _first_chances_to_run(graph, inner, outer)
        lacking = paths.maybe_unbound(graph, outer.own & ~outer.parameters).at(calls)
        rewritten = paths.touched(paths.reachable(calls), Action.WRITE, Action.UNBIND)
        rewritten |= paths.touched(graph.steps, Action.SHARE)
        unbound |= variables.of(outer.bindings(lacking & outer.own))
        changing |= variables.of(outer.bindings(rewritten & outer.own))
    return unbound, changing


def _nestings(selection: Selection) -> Iterator[tuple[Function, Definition]]:
    """Each function around the host, with the definition in it that leads to the host."""
    definitions = [node for node in selection.ancestors if isinstance(node, Definition)]
    for outer, inner in pairwise(definitions):
        if isinstance(outer, Function):
            yield outer, inner


def _first_chances_to_run(graph: Graph, definition: Definition, variables: Variables) -> list[Step]:
    """The steps of the outer function from which on code in `definition` may be running."""
    if definition.decorator_list or isinstance(definition, ast.ClassDef):
        return graph.having(Action.LEAVE)
    name = variables.at(definition) & variables.own
    # Until its name is read, a plain function can be called only through another closure.
    elsewhere = not name or name & paths.touched((s for s in graph.steps if not s.selected), Action.CAPTURE)

    def may_call(step: Step) -> bool:
        return bool(
            name & step.touches(Action.READ, Action.PEEK) or (elsewhere and step.action is Action.RISK)
        )

    def still_idle(step: Step, idle: int) -> int:
        return 0 if may_call(step) else idle

    idle = paths.propagate(dict.fromkeys(graph.having(Action.LEAVE), 1), still_idle)
    # A closure that was handed out may also be called once the outer function has ended.
    return [
        step
        for step, is_idle in idle.items()
        if is_idle and (may_call(step) or (elsewhere and not step.after))
    ]
