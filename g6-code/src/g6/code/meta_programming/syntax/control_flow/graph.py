"""A function's control flow as a graph of steps, and the questions that can be put to it."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from heapq import heappop, heappush


class Action(Enum):
    PASS = auto()
    RISK = auto()  # Anything that can raise or have an effect.
    LOOK_UP = auto()  # Of a name: it can raise, and has no effect.
    READ = auto()
    PEEK = auto()  # Sees the variables if they are bound, as `locals()` does.
    WRITE = auto()
    UNBIND = auto()
    CAPTURE = auto()  # Makes a closure, which may read the variables at any later time.
    SHARE = auto()  # Makes a closure that may also write them.
    ENTER = auto()
    LEAVE = auto()


class Edge(Enum):
    NORMAL = auto()
    ERROR = auto()
    # Possible but not expected: an unknown `with` swallows an error, or `sys.exit()` returns.
    DOUBTFUL = auto()


@dataclass(eq=False, slots=True)
class Step:
    index: int
    action: Action
    variables: int  # A set, one bit for each variable.
    selected: bool
    guarded: bool  # Whether the function has a handler for an error raised here.
    node: ast.AST | None = None  # The name that a READ, WRITE or UNBIND is of.
    after: list[tuple["Step", Edge]] = field(default_factory=list, repr=False)
    before: list[tuple["Step", Edge]] = field(default_factory=list, repr=False)

    def touches(self, *actions: Action) -> int:
        """The step's variables if it is one of `actions`, else none."""
        return self.variables if self.action in actions else 0


@dataclass(frozen=True)
class Graph:
    steps: list[Step]

    @property
    def start(self) -> Step:
        return self.steps[0]

    def having(self, action: Action) -> list[Step]:
        """A `finally` block is in the graph twice or more, so even ENTER and LEAVE may be several."""
        return [step for step in self.steps if step.action is action]


class Facts(dict[Step, int]):
    """For each step that was reached, the set of variables that arrives there."""

    def at(self, steps: Iterable[Step]) -> int:
        arriving = 0
        for step in steps:
            arriving |= self.get(step, 0)
        return arriving


def propagate(
    seeds: dict[Step, int],
    transfer: Callable[[Step, int], int] = lambda step, arriving: arriving,
    *,
    backward: bool = False,
    skip: tuple[Edge, ...] = (),
    stop: Action | None = None,
) -> Facts:
    """Spread sets of variables from `seeds` along every path, up to but not past a `stop` step."""
    direction = -1 if backward else 1
    facts = Facts(seeds)
    # Taking steps in program order settles each loop before the code that follows it.
    waiting = {direction * step.index: step for step in seeds}
    order = sorted(waiting)
    while order:
        step = waiting.pop(heappop(order))
        if step.action is stop:
            continue
        leaving = transfer(step, facts[step])
        for neighbour, edge in step.before if backward else step.after:
            known = facts.get(neighbour)
            if edge in skip or (known is not None and not leaving & ~known):
                continue
            facts[neighbour] = leaving | (known or 0)
            rank = direction * neighbour.index
            if rank not in waiting:
                waiting[rank] = neighbour
                heappush(order, rank)
    return facts


def reachable(steps: Iterable[Step], *, backward: bool = False) -> list[Step]:
    return list(propagate(dict.fromkeys(steps, 0), backward=backward))


def touched(steps: Iterable[Step], *actions: Action) -> int:
    variables = 0
    for step in steps:
        variables |= step.touches(*actions)
    return variables


def maybe_bound(graph: Graph, at_start: int) -> Facts:
    def transfer(step: Step, bound: int) -> int:
        return bound & ~step.touches(Action.UNBIND) | step.touches(Action.WRITE)

    return propagate({graph.start: at_start}, transfer)


def maybe_unbound(graph: Graph, at_start: int, skip: tuple[Edge, ...] = ()) -> Facts:
    def transfer(step: Step, unbound: int) -> int:
        # Code after a read only runs if the read succeeded.
        return unbound & ~step.touches(Action.WRITE, Action.READ) | step.touches(Action.UNBIND)

    return propagate({graph.start: at_start}, transfer, skip=skip)


def live(seeds: dict[Step, int], stop: Action | None = None) -> Facts:
    """The variables whose value after a step may still be used."""
    return propagate(seeds, live_before, backward=True, stop=stop)


def live_before(step: Step, live_after: int) -> int:
    used = step.touches(Action.READ, Action.PEEK, Action.CAPTURE)
    return live_after & ~step.touches(Action.WRITE, Action.UNBIND) | used


def maybe_spared(graph: Graph, everything: int) -> Facts:
    """The variables that could be unbound after a step without the function failing on them."""

    def transfer(step: Step, spared: int) -> int:
        read = step.touches(Action.READ)
        return (spared | read if step.guarded else spared & ~read) | step.touches(Action.WRITE)

    ends = [step for step in graph.steps if all(edge is not Edge.NORMAL for _, edge in step.after)]
    return propagate(dict.fromkeys(ends, everything), transfer, backward=True, skip=(Edge.ERROR,))
