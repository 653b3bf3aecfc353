"""Which assignments can reach each read of a variable."""

import ast
from collections import defaultdict

from g6.code.meta_programming.syntax.control_flow.graph import Action, Edge, Step, propagate
from g6.code.meta_programming.syntax.control_flow.statements import trace
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scope, Scopes
from g6.core import Refusal


def reaching_definitions(scopes: Scopes, use: Occurrence, binding: Binding) -> list[Occurrence]:
    """The definitions whose value a use may see: all of them, where the order of running is not known."""
    scope = binding.scope
    if len(binding.definitions) < 2 or use.scope is not scope or use.quote:
        return [found for found in binding.definitions if _gives_a_value(found)]
    if scope.reaching is None:
        scope.reaching = _Definitions(scopes, scope).by_use()
    return scope.reaching.get(use.node) or [found for found in binding.definitions if _gives_a_value(found)]


def _gives_a_value(found: Occurrence) -> bool:
    return found.role not in ("declare", "delete")


class _Definitions:
    """Numbers the definitions of one scope's variables. A variable is the set of all of its definitions."""

    functions: frozenset[str] = frozenset()

    def __init__(self, scopes: Scopes, scope: Scope) -> None:
        self.scopes, self.scope = scopes, scope
        self.numbered: list[Occurrence] = []
        self.variables: dict[Binding | None, int] = {}
        for binding in scope.bindings.values():
            definitions = list(filter(_gives_a_value, binding.definitions))
            # Another function may rebind a `global` or `nonlocal` name at any time.
            if len(definitions) > 1 and all(found.scope is scope for found in definitions):
                self.variables[binding] = ((1 << len(definitions)) - 1) << len(self.numbered)
                self.numbered += definitions
        self.everything = (1 << len(self.numbered)) - 1

    def by_use(self) -> dict[ast.AST, list[Occurrence]]:
        body = getattr(self.scope.node, "body", None)
        if not isinstance(body, list) or self.scope.kind == "annotation":
            return {}
        try:
            graph = trace(self.scope.name, body, self, self)
        except Refusal:
            return {}
        bits = {found.node: 1 << number for number, found in enumerate(self.numbered)}
        parameters = sum(bits[found.node] for found in self.numbered if found.role == "parameter")
        # Such as a walrus in a generator, which runs whenever that is consumed.
        unordered = self.everything & ~parameters
        for step in graph.having(Action.WRITE):
            unordered &= ~bits.get(step.node, 0) if step.node else -1

        def transfer(step: Step, arriving: int) -> int:
            if step.action is Action.WRITE and step.node:
                return arriving & ~step.variables | bits.get(step.node, 0)
            return arriving

        seen: dict[ast.AST, int] = defaultdict(int)
        for step, arriving in propagate({graph.start: parameters}, transfer).items():
            if step.action is Action.READ and step.node:
                seen[step.node] |= (arriving | unordered) & step.variables
        listed = {numbers: self._listed(numbers) for numbers in set(seen.values())}
        return {node: listed[numbers] for node, numbers in seen.items()}

    def _listed(self, numbers: int) -> list[Occurrence]:
        found = []
        while numbers:
            found.append(self.numbered[numbers.bit_length() - 1])
            numbers ^= 1 << (numbers.bit_length() - 1)
        return found[::-1]

    def at(self, node: ast.AST) -> int:
        found = self.scopes.occurrence_of(node)
        return self.variables.get(found.binding, 0) if found else 0

    def peeked_by(self, node: ast.AST) -> int:
        return 0

    def captured_by(self, closure: ast.AST) -> tuple[int, int]:
        return 0, 0

    def swallowing(self, manager: ast.expr) -> Edge | None:
        return Edge.DOUBTFUL

    def never_returns(self, value: ast.expr) -> bool:
        return False
