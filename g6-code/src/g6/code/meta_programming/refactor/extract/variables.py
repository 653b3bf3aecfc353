"""Numbers the variables that a function can see, so that a set of them is one integer."""

import ast
from collections.abc import Iterable

from g6.code.meta_programming.refactor.extract.frames import FrameUses
from g6.code.meta_programming.refactor.extract.selection import Function
from g6.code.meta_programming.syntax.control_flow.evaluation import evaluated_at_once
from g6.code.meta_programming.syntax.scopes import Binding, Scopes


class Variables:
    """The variables that the selected statements use, of the function or those around it; never globals."""

    def __init__(
        self, function: Function, selected: Iterable[ast.stmt], scopes: Scopes, frame: FrameUses
    ) -> None:
        self.scopes = scopes
        scope = scopes.scope_of(function)
        first = [*function.args.posonlyargs, *function.args.args][:1]
        nodes = [node for root in [*first, *selected] for node in ast.walk(root)]
        evaluated = {call: [*map(scope.bindings.get, names)] for call, names in frame.evaluated.items()}
        used = {found.binding for node in nodes if (found := scopes.occurrence_of(node))}
        used.update(*evaluated.values())
        self._bindings = [
            binding
            for owner in scope.outward()
            if owner.kind in ("function", "annotation")
            for binding in owner.bindings.values()
            if binding in used
        ]
        self._positions = {binding: position for position, binding in enumerate(self._bindings)}
        self.everything = (1 << len(self._bindings)) - 1
        self.own = self.of(scope.bindings.values())
        self.parameters = self.of(b for b in scope.bindings.values() if b.occurrences[0].role == "parameter")
        self.first_parameter = self.at(first[0]) if first else 0
        self._peeks: dict[ast.AST, int] = {
            **dict.fromkeys(frame.unknown, self.own),
            **dict.fromkeys(frame.supers, self.first_parameter),
            **{call: self.of(bindings) for call, bindings in evaluated.items()},
        }

    def of(self, bindings: Iterable[Binding | None]) -> int:
        variables = 0
        for binding in bindings:
            if binding is not None and binding in self._positions:
                variables |= 1 << self._positions[binding]
        return variables

    def bindings(self, variables: int) -> list[Binding]:
        """Parameters first, then in the order in which the function first binds them."""
        bits = reversed(f"{variables:b}")
        return [binding for binding, bit in zip(self._bindings, bits, strict=False) if bit == "1"]

    def at(self, node: ast.AST) -> int:
        """The variable that a node reads or binds, if any."""
        found = self.scopes.occurrence_of(node)
        return self.of([found.binding]) if found else 0

    def peeked_by(self, node: ast.AST) -> int:
        return self._peeks.get(node, 0)

    def captured_by(self, closure: ast.AST) -> tuple[int, int]:
        """The variables that the deferred part of a definition or generator uses, and those it writes."""
        uses = writes = 0
        skipped = set(evaluated_at_once(closure))
        waiting = list(ast.iter_child_nodes(closure))
        while waiting:
            node = waiting.pop()
            if node in skipped:
                continue
            waiting += ast.iter_child_nodes(node)
            if found := self.scopes.occurrence_of(node):
                uses |= self.at(node)
                writes |= self.at(node) if found.binds else 0
        return uses, writes
