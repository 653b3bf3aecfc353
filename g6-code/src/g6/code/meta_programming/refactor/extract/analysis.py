"""Works out how values flow into, out of and around the selected statements. It judges nothing."""

import ast
from dataclasses import dataclass

from g6.code.meta_programming.refactor.extract.conventions import Conventions, spelled_name
from g6.code.meta_programming.refactor.extract.enclosing import unsteady_outer_variables
from g6.code.meta_programming.refactor.extract.frames import FrameUses, own_nodes
from g6.code.meta_programming.refactor.extract.selection import Selection
from g6.code.meta_programming.refactor.extract.variables import Variables
from g6.code.meta_programming.syntax.control_flow import graph as paths
from g6.code.meta_programming.syntax.control_flow.graph import Action, Edge, Graph, Step
from g6.code.meta_programming.syntax.control_flow.statements import trace
from g6.code.meta_programming.syntax.scopes import Binding, Scopes

_CHANGES = (Action.WRITE, Action.UNBIND, Action.SHARE)
_WEAK_REFERENCES = frozenset({"WeakMethod", "finalize", "proxy", "ref"})


@dataclass(frozen=True)
class DataFlow:
    """Each list is of the host's variables or, where it says so, of the functions around it."""

    can_run: bool
    can_finish: bool  # By running off its end, rather than by `return` or `raise`.
    inputs: list[Binding]  # Their values at the start are needed; outer variables too.
    outputs: list[Binding]  # Their new values are needed afterwards.
    deleted: list[Binding]  # Bound at the start, and never at the end.
    first_parameter: Binding | None

    unbound_inputs: list[Binding]  # Needed, but may have no value at the start; outer variables too.
    unbound_outputs: list[Binding]  # Needed afterwards, but may have no value at the end.
    assumed_bound: list[Binding]  # Lack a value only on paths where the function then fails on them.
    seen_on_escape: list[Binding]  # Changed, and then used by a handler or `finally` outside.
    seen_after_jump: list[Binding]  # Changed, and then used where a `return`, `break` or `continue` leads.
    carriable: list[Binding]  # Have a value at the start, and never lose it.
    shared: list[Binding]  # Used, and other code may change them meanwhile; outer variables too.
    captured_outside: list[Binding]  # Changed, and a closure made earlier holds them.
    captured_then_changed: list[Binding]  # Held by a closure made here, and changed afterwards.
    released_late: list[Binding]  # Their old value would outlive a statement that drops it.


def analyze_flow(
    selection: Selection, scopes: Scopes, frame: FrameUses, conventions: Conventions
) -> DataFlow:
    variables = Variables(selection.host, selection.statements, scopes, frame)
    graph = trace(selection.host.name, selection.host.body, variables, conventions, selection.statements)
    unbound_outer, changing_outer = unsteady_outer_variables(selection, variables, conventions)
    region = _Region(graph, variables, unbound_outer)
    entry, end = region.entry, region.end

    changed = region.changed.at(region.leaves) & variables.own
    # A value with a finaliser must live until the host ends, whether or not anything reads it.
    watched = _watched(selection, variables, conventions)
    held = watched if any(step.action is Action.RISK for step in paths.reachable(region.leaves)) else 0
    needed_after = region.live.at(region.leaves)
    outputs = changed & (needed_after | held) & end.bound
    half_deleted = changed & needed_after & ~end.bound & entry.bound & entry.unbound

    # A variable that surely has no value yet, and that the lines bind, needs no passing.
    seeds = dict.fromkeys(region.inside, 0) | dict.fromkeys(region.leaves, outputs)
    needed = paths.live(seeds, stop=Action.ENTER).at(region.enters)
    selected = [step for step in graph.steps if step.selected]
    used = paths.touched(selected, Action.READ, Action.PEEK, Action.CAPTURE)
    inputs = needed & entry.bound | used & ~paths.touched(selected, Action.WRITE)
    # Passing an unbound variable fails just as reading it does, if the read comes before any effect.
    risky_inputs = inputs & entry.unbound & ~(_read_at_once(region.enters) & entry.bound)
    risky_outputs = outputs & end.unbound

    earlier = [step for step in paths.reachable(region.enters, backward=True) if not step.selected]
    later = paths.reachable([*region.leaves, *(target for _, target, _ in region.escapes)])
    shared = used & (changing_outer | paths.touched([*earlier, *region.inside], Action.SHARE))
    captured = paths.touched(region.inside, Action.CAPTURE)
    changed_midway = region.changed.at(step for step in region.inside if step.action is Action.RISK)
    listed = variables.bindings
    return DataFlow(
        can_run=bool(region.enters),
        can_finish=bool(region.leaves),
        inputs=listed(inputs),
        outputs=listed(outputs),
        deleted=listed(changed & ~end.bound & ~entry.unbound),
        first_parameter=next(iter(listed(variables.first_parameter)), None),
        unbound_inputs=listed(risky_inputs & ~entry.relied_on),
        unbound_outputs=listed(risky_outputs & ~end.relied_on | half_deleted),
        assumed_bound=listed(risky_inputs & entry.relied_on | risky_outputs & end.relied_on),
        seen_on_escape=listed(region.seen_on_escape(by_jump=False)),
        seen_after_jump=listed(region.seen_on_escape(by_jump=True)),
        carriable=listed(entry.bound & ~entry.unbound & ~paths.touched(selected, Action.UNBIND)),
        shared=listed(shared),
        captured_outside=listed(
            paths.touched(region.inside, *_CHANGES) & paths.touched(earlier, Action.CAPTURE)
        ),
        captured_then_changed=listed(captured & paths.touched(later, *_CHANGES)),
        released_late=listed(watched & entry.bound & changed_midway),
    )


@dataclass(frozen=True)
class _State:
    """The variables at one end of the selection."""

    bound: int  # On some path.
    unbound: int  # On some path.
    relied_on: int  # Unbound only on doubtful paths, and sure to be read.


class _Region:
    """The selected steps, and the facts at their border."""

    def __init__(self, graph: Graph, variables: Variables, unbound_outer: int) -> None:
        lacking = variables.own & ~variables.parameters
        bound = paths.maybe_bound(graph, variables.everything & ~lacking)
        unbound = paths.maybe_unbound(graph, lacking | unbound_outer)
        plainly_unbound = paths.maybe_unbound(graph, lacking | unbound_outer, skip=(Edge.DOUBTFUL,))
        spared = paths.maybe_spared(graph, variables.everything)

        def state(steps: list[Step]) -> _State:
            is_plainly_reached = all(step in plainly_unbound for step in steps)
            relied_on = ~plainly_unbound.at(steps) & ~spared.at(steps) if is_plainly_reached else 0
            return _State(bound.at(steps), unbound.at(steps), relied_on)

        self.enters = [step for step in graph.having(Action.ENTER) if step in bound]
        self.leaves = [step for step in graph.having(Action.LEAVE) if step in bound]
        self.inside = [step for step in graph.steps if step.selected and step in bound]
        self.entry, self.end = state(self.enters), state(self.leaves)
        self.escapes = [
            (step, target, edge)
            for step in self.inside
            for target, edge in step.after
            if not target.selected and target.action is not Action.LEAVE
        ]
        self.live = paths.live(dict.fromkeys(graph.steps, 0))
        self.changed = paths.propagate(dict.fromkeys(self.enters, 0), _changed_after)

    def seen_on_escape(self, by_jump: bool) -> int:
        seen = 0
        for step, target, edge in self.escapes:
            if (edge is Edge.NORMAL) == by_jump:
                seen |= _changed_after(step, self.changed[step]) & paths.live_before(
                    target, self.live[target]
                )
        return seen


def _changed_after(step: Step, changed: int) -> int:
    """What this run of the selection has changed so far."""
    return changed | step.touches(*_CHANGES) if step.selected else 0


def _read_at_once(enters: list[Step]) -> int:
    """The variables that the selection reads before it has any effect or takes any branch."""
    read, onward = 0, enters[:1]
    seen = set()
    while len(onward) == 1 and onward[0] not in seen and onward[0].action not in (Action.RISK, Action.LEAVE):
        step = onward[0]
        seen.add(step)
        read |= step.touches(Action.READ)
        onward = [target for target, edge in step.after if edge is not Edge.ERROR]
    return read


def _watched(selection: Selection, variables: Variables, conventions: Conventions) -> int:
    """The variables whose values a finaliser or a weak reference waits on."""
    watched = 0
    for node in own_nodes(selection.host.body):
        match node:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
                watched |= variables.at(target) if value and conventions.has_finaliser(value) else 0
            case ast.Call(args=[referent, *_]) if spelled_name(node) in _WEAK_REFERENCES:
                watched |= variables.at(referent)
    for node in own_nodes(selection.statements):
        match node:
            case ast.Attribute(value=owner, attr="close" | "cleanup") | ast.withitem(context_expr=owner):
                watched &= ~variables.at(owner)
    return watched & variables.own
