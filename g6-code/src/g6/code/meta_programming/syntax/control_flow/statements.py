"""Lays out the steps of a body's statements, with any selected ones marked."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial

from g6.code.meta_programming.codes import RESOURCE_LIMIT
from g6.code.meta_programming.syntax.control_flow.evaluation import (
    Callees,
    Tracked,
    evaluated_at_once,
    is_type_alias,
)
from g6.code.meta_programming.syntax.control_flow.expressions import Ends, ExpressionFlow, Jumps
from g6.code.meta_programming.syntax.control_flow.graph import Action, Edge, Graph
from g6.core import Refusal

# A `finally` block is laid out once for each way into it, so nesting them multiplies.
_MAX_COPIES = 1024
# Each analysis keeps a bit for every variable at every step.
_MAX_FACTS = 500_000_000


def trace(
    name: str, body: list[ast.stmt], variables: Tracked, callees: Callees, selected: Sequence[ast.stmt] = ()
) -> Graph:
    """The graph of a function's, class's or module's body. Refuses one that is too large to follow."""
    flow = _StatementFlow(variables, selected, callees)
    flow.step()
    flow.block(body)
    flow.ends += flow.jumps.returns
    flow.step()
    flow.ends = flow.jumps.errors
    flow.step()
    if len(flow.steps) * variables.everything.bit_length() > _MAX_FACTS:
        message = f"`{name}` is too long to follow so many variables through it."
        raise Refusal(RESOURCE_LIMIT, message, next="Extract fewer lines at a time.")
    return Graph(flow.steps)


class _StatementFlow(ExpressionFlow):
    def __init__(self, variables: Tracked, selected: Sequence[ast.stmt], callees: Callees) -> None:
        super().__init__(variables, callees)
        self._first = selected[0] if selected else None
        self._last = selected[-1] if selected else None
        self._copies = 1

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if statement is self._first:
                self.step(Action.ENTER)
                self.selected = True
            self._compound(statement)
            if statement is self._last:
                self.selected = False
                self.step(Action.LEAVE)

    def _compound(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                self._if(node)
            case ast.While() | ast.For() | ast.AsyncFor():
                self._loop(node)
            case ast.With() | ast.AsyncWith():
                self._with(node.items, node.body)
            case ast.Try() | ast.TryStar() if node.finalbody:
                self._finally(lambda: self._try(node), lambda: self.block(node.finalbody))
            case ast.Try() | ast.TryStar():
                self._try(node)
            case ast.Match():
                self._match(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(node)
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue() | ast.Assert():
                self._jump(node)
            case _:
                self._simple(node)

    def _simple(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                self.evaluate(node.value)
                for target in node.targets:
                    self.assign(target)
            case ast.AugAssign():
                self.evaluate_all([node.target, node.value])
                self.risk()
                self.access(Action.WRITE, node.target)
            # In a function, the annotation itself is never evaluated.
            case ast.AnnAssign(value=value) if value or not isinstance(node.target, ast.Name):
                self.evaluate_all([value])
                self.assign(node.target)
            case ast.Delete():
                self._delete(node.targets)
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    self.risk()
                    self.access(Action.WRITE, alias)
            case ast.Expr():
                self.evaluate(node.value)
                if self.callees.never_returns(node.value):
                    self.ends = [(self.step(), Edge.DOUBTFUL)]
            case _ if is_type_alias(node):
                self.capture(node)
                self.assign(vars(node)["name"])

    def _delete(self, targets: list[ast.expr]) -> None:
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List):
                self._delete(target.elts)
            else:
                self.evaluate(target)
                self.access(Action.UNBIND, target)

    def _jump(self, node: ast.Return | ast.Raise | ast.Break | ast.Continue | ast.Assert) -> None:
        onward: Ends = []
        match node:
            case ast.Return():
                self.evaluate_all([node.value])
                self.jumps.returns += self.ends
            case ast.Break():
                self.jumps.breaks += self.ends
            case ast.Continue():
                self.jumps.continues += self.ends
            case ast.Raise():
                self.evaluate_all([node.exc, node.cause])
                self.risk()
            case ast.Assert():
                optimised_away = [(self.step(), Edge.DOUBTFUL)]
                failed = self.test(node.test)
                onward = optimised_away + ([] if _is_false(node.test) else self.ends)
                self.ends = failed
                self.evaluate_all([node.msg])
                self.risk()
        self.ends = onward

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        self.evaluate_all(evaluated_at_once(node))
        self.capture(node)
        if node.decorator_list or isinstance(node, ast.ClassDef):
            self.risk()
        self.access(Action.WRITE, node)

    def _if(self, node: ast.If) -> None:
        taken: Ends = []
        # A long `elif` chain is deep in the tree, so it is followed in a loop.
        while True:
            otherwise = self.test(node.test)
            self.block(node.body)
            taken += self.ends
            self.ends = otherwise
            match node.orelse:
                case [ast.If() as following] if following is not self._first:
                    node = following
                case _:
                    break
        self.block(node.orelse)
        self.ends += taken

    def _loop(self, node: ast.While | ast.For | ast.AsyncFor) -> None:
        if isinstance(node, ast.While):
            top = self.step()
            done = self.test(node.test)
        else:
            self.evaluate(node.iter)
            top = self.step()
            self.risk()
            done = self.fork()
            self.assign(node.target)
        outer = self.jumps
        self.jumps = inner = replace(outer, breaks=[], continues=[])
        self.block(node.body)
        self.jumps = outer
        self.ends += inner.continues
        self.lead_to(top)
        self.ends = done
        self.block(node.orelse)
        self.ends += inner.breaks

    def _catching(self, lay_out: Callable[[], None], *, guarded: bool) -> Ends:
        """Lay out a block and give the ends at which it raises."""
        outer, was_guarded = self.jumps, self.guarded
        self.jumps = inner = replace(outer, errors=[])
        self.guarded = guarded or was_guarded
        lay_out()
        self.jumps, self.guarded = outer, was_guarded
        return inner.errors

    def _with(self, items: list[ast.withitem], body: list[ast.stmt]) -> None:
        if not items:
            self.block(body)
            return
        first, *others = items
        self.evaluate(first.context_expr)
        self.risk()

        def managed() -> None:
            if first.optional_vars:
                self.assign(first.optional_vars)
            self._with(others, body)

        swallows = self.callees.swallowing(first.context_expr)
        raised = self._catching(managed, guarded=swallows is Edge.NORMAL)
        self.risk()
        finished, self.ends = self.ends, raised
        self.risk()
        self.ends = finished + ([(self.step(), swallows)] if swallows else [])

    def _try(self, node: ast.Try | ast.TryStar) -> None:
        def attempt() -> None:
            self.risk()
            self.block(node.body)

        raised = self._catching(attempt, guarded=bool(node.handlers))
        self.block(node.orelse)
        finished, self.ends = self.ends, raised
        for handler in node.handlers:
            self.evaluate_all([handler.type])
            unmatched = self.fork() if handler.type else []
            if isinstance(node, ast.TryStar):
                # Each `except*` may run, even after another has raised.
                unmatched += self._catching(partial(self._handler, handler), guarded=False) + self.ends
            else:
                self._handler(handler)
            finished += self.ends
            self.ends = unmatched
        self.risk()
        self.ends = finished

    def _handler(self, handler: ast.ExceptHandler) -> None:
        if handler.name is None:
            self.block(handler.body)
            return
        self.access(Action.WRITE, handler)
        self._finally(lambda: self.block(handler.body), lambda: self.access(Action.UNBIND, handler))

    def _finally(self, body: Callable[[], None], cleanup: Callable[[], None]) -> None:
        outer = self.jumps
        self.jumps = inner = Jumps()
        body()
        self.jumps = outer
        finished = self.ends
        ways = [way.name for way in fields(Jumps) if getattr(inner, way.name)]
        copies = self._copies
        self._copies *= len(ways) + 1
        if self._copies > _MAX_COPIES:
            message = "The function has too many `finally` blocks inside one another to follow."
            raise Refusal(RESOURCE_LIMIT, message, next="Flatten them first.")
        for way in ways:
            self.ends = getattr(inner, way)
            cleanup()
            getattr(outer, way).extend(self.ends)
        self.ends = finished
        cleanup()
        self._copies = copies

    def _match(self, node: ast.Match) -> None:
        self.evaluate(node.subject)
        taken: Ends = []
        for case in node.cases:
            parts = list(ast.walk(case.pattern))
            self.evaluate_all(part for part in parts if isinstance(part, ast.Name))
            self.risk()
            unmatched = [] if _always_matches(case.pattern) else self.fork()
            for part in parts:
                if isinstance(part, ast.pattern):
                    self.access(Action.WRITE, part)
            if case.guard:
                unmatched += self.test(case.guard)
            self.block(case.body)
            taken += self.ends
            self.ends = unmatched
        self.ends += taken


def _is_false(test: ast.expr) -> bool:
    return isinstance(test, ast.Constant) and not test.value


def _always_matches(pattern: ast.pattern) -> bool:
    return isinstance(pattern, ast.MatchAs) and pattern.pattern is None
