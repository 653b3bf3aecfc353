"""Lays out the steps of expressions and assignment targets, in the order Python takes them."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from g6.code.meta_programming.syntax.control_flow.evaluation import (
    Callees,
    Tracked,
    builtin_name,
    evaluated_at_once,
)
from g6.code.meta_programming.syntax.control_flow.graph import Action, Edge, Step

# Loose ends: the steps from which control comes to whatever is laid out next.
Ends = list[tuple[Step, Edge]]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# These are done with a generator, or a `key` function, by the time they return.
_CALL_KEY = {"max", "min", "sorted", ".sort"}
_COLLECT = {"dict", "frozenset", "list", "set", "tuple", ".extend", ".join", ".writelines"}
_CONSUME = {"all", "any", "next", "sum", *_CALL_KEY, *_COLLECT}


@dataclass
class Jumps:
    """The loose ends that leave a block abruptly, kept until their destination is laid out."""

    errors: Ends = field(default_factory=list)
    returns: Ends = field(default_factory=list)
    breaks: Ends = field(default_factory=list)
    continues: Ends = field(default_factory=list)


class ExpressionFlow:
    def __init__(self, variables: Tracked, callees: Callees) -> None:
        self.callees = callees
        self.variables = variables
        self.steps: list[Step] = []
        self.ends: Ends = []
        self.jumps = Jumps()
        self.selected = False
        self.guarded = False

    def step(self, action: Action = Action.PASS, variables: int = 0) -> Step:
        step = Step(len(self.steps), action, variables, self.selected, self.guarded)
        self.steps.append(step)
        self.lead_to(step)
        self.ends = [(step, Edge.NORMAL)]
        return step

    def lead_to(self, step: Step) -> None:
        for source, edge in self.ends:
            source.after.append((step, edge))
            step.before.append((source, edge))
        self.ends = []

    def fork(self) -> Ends:
        return [(self.step(), Edge.NORMAL)]

    def risk(self, action: Action = Action.RISK) -> None:
        self.jumps.errors.append((self.step(action), Edge.ERROR))

    def access(self, action: Action, node: ast.AST) -> None:
        if variable := self.variables.at(node):
            self.step(action, variable).node = node

    def evaluate_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node is not None:
                self.evaluate(node)

    def evaluate(self, node: ast.AST) -> None:
        match node:
            case ast.Constant() | ast.expr_context() | ast.unaryop():
                pass
            case ast.Name():
                self.risk(Action.LOOK_UP)
                self.access(Action.READ, node)
                self._peek(node)
            case ast.NamedExpr():
                self.evaluate(node.value)
                self.assign(node.target)
            case ast.BoolOp():
                self._short_circuit(node.values)
            case ast.Compare():
                self.evaluate(node.left)
                self._short_circuit(node.comparators)
            case ast.IfExp():
                otherwise = self.test(node.test)
                self.evaluate(node.body)
                taken, self.ends = self.ends, otherwise
                self.evaluate(node.orelse)
                self.ends += taken
            case ast.Dict():
                self.evaluate_all(part for pair in zip(node.keys, node.values, strict=True) for part in pair)
                self.risk()
            case ast.BinOp():
                self._operations(node)
            case ast.Call():
                self._call(node)
            case ast.Lambda() | ast.GeneratorExp():
                self._closure(node, Action.CAPTURE)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                self._comprehension(node)
            case _:
                self.evaluate_all(ast.iter_child_nodes(node))
                self.risk()
                self._peek(node)

    def test(self, node: ast.expr) -> Ends:
        """Go on where `node` is true, and give the ends where it is false."""
        match node:
            case ast.Constant() if node.value:
                return []
            case ast.UnaryOp(op=ast.Not()):
                false = self.test(node.operand)
                true, self.ends = self.ends, false
                return true
            case ast.BoolOp(op=ast.And()):
                return [end for value in node.values for end in self.test(value)]
            case ast.BoolOp(op=ast.Or()):
                true = []
                for value in node.values:
                    false = self.test(value)
                    true += self.ends
                    self.ends = false
                false, self.ends = self.ends, true
                return false
        self.evaluate(node)
        self.risk()
        return self.fork()

    def assign(self, target: ast.expr) -> None:
        match target:
            case ast.Name():
                self.access(Action.WRITE, target)
            case ast.Starred():
                self.assign(target.value)
            case ast.Tuple() | ast.List():
                self.risk()
                for element in target.elts:
                    self.assign(element)
            case _:
                self.evaluate(target)

    def _peek(self, node: ast.AST) -> None:
        if seen := self.variables.peeked_by(node):
            self.step(Action.PEEK, seen)

    def _operations(self, node: ast.expr) -> None:
        # A long sum is deep in the tree, so it is followed in a loop.
        operands = []
        while isinstance(node, ast.BinOp):
            operands.append(node.right)
            node = node.left
        self.evaluate(node)
        for operand in reversed(operands):
            self.evaluate(operand)
            self.risk()

    def _short_circuit(self, operands: list[ast.expr]) -> None:
        early: Ends = []
        for operand in operands:
            self.evaluate(operand)
            self.risk()
            early += self.fork()
        self.ends = early

    def _call(self, call: ast.Call) -> None:
        self.evaluate(call.func)
        callee = self._standard_callee(call.func)
        for argument in call.args:
            if callee in _CONSUME and argument is call.args[0] and isinstance(argument, ast.GeneratorExp):
                self._comprehension(argument)
            else:
                self.evaluate(argument)
        for keyword in call.keywords:
            if callee in _CALL_KEY and keyword.arg == "key" and isinstance(keyword.value, ast.Lambda):
                self._closure(keyword.value, Action.PEEK)
            else:
                self.evaluate(keyword.value)
        self.risk()
        self._peek(call)

    def _standard_callee(self, function: ast.expr) -> str | None:
        """A builtin's name, or `.method` for a method that this module does not define."""
        if isinstance(function, ast.Attribute):
            return None if function.attr in self.callees.functions else f".{function.attr}"
        return builtin_name(function, self.variables.scopes)

    def _closure(self, node: ast.Lambda | ast.GeneratorExp, action: Action) -> None:
        self.evaluate_all(evaluated_at_once(node))
        if isinstance(node, ast.GeneratorExp):
            self.risk()
        self.capture(node, action)

    def capture(self, node: ast.AST, action: Action = Action.CAPTURE) -> None:
        uses, writes = self.variables.captured_by(node)
        self.step(action, uses)
        self.step(Action.SHARE, writes)

    def _comprehension(self, node: Comprehension) -> None:
        first, *others = node.generators
        self.evaluate(first.iter)
        top = self.step()
        self.risk()
        done = self.fork()
        again = self._filter(first)
        for generator in others:
            self.evaluate(generator.iter)
            again += self.fork()
            again += self._filter(generator)
        self.evaluate_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.risk()
        self.ends += again
        self.lead_to(top)
        self.ends = done

    def _filter(self, generator: ast.comprehension) -> Ends:
        self.assign(generator.target)
        return [end for condition in generator.ifs for end in self.test(condition)]
