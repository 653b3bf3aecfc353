"""What an accepted extraction may still change, or takes on trust, for the reply's `left_alone`."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract.analysis import DataFlow
from g6.code.meta_programming.refactor.extract.conventions import spelled_name
from g6.code.meta_programming.refactor.extract.frames import own_nodes
from g6.code.meta_programming.refactor.extract.plan import Plan
from g6.code.meta_programming.refactor.extract.selection import Selection
from g6.code.meta_programming.replies import LeftAlone
from g6.code.meta_programming.syntax.scopes import Scopes
from g6.code.meta_programming.syntax.statements import Definition


def left_alone(plan: Plan, flow: DataFlow, scopes: Scopes) -> Iterator[LeftAlone]:
    def note(kind: str, line: int, why: str) -> LeftAlone:
        return LeftAlone(kind=kind, line=line, text=scopes.source.line(line).strip()[:120], why=why)

    host = plan.selection.host
    for node in own_nodes(plan.selection.statements):
        if isinstance(node, Definition | ast.Lambda):
            why = f"Its `__qualname__` now has `{plan.name}` where it had `{host.name}`."
            yield note("qualified_name", node.lineno, why)
    for binding in flow.assumed_bound:
        why = (
            f"`{binding.name}` is taken to be set. It is not if a `with` swallows an error or an exit call"
            f" returns; `{host.name}` would fail on it then too, but now fails sooner."
        )
        yield note("assumed_bound", binding.definitions[0].line, why)
    if _leads_back_to_host(plan.selection, scopes):
        why = (
            f"`{host.name}` may recurse through these lines, and would now reach the recursion limit sooner."
        )
        yield note("recursion", plan.selection.start_line, why)
    if plan.receiver:
        why = f"A base class or subclass in another module may also have an attribute `{plan.name}`."
        yield LeftAlone(kind="other_modules", why=why)
        return
    if (exports := scopes.module.bindings.get("__all__")) and not plan.name.startswith("_"):
        why = f"`{plan.name}` looks public but is not in `__all__`: add it, or start its name with `_`."
        yield note("exports", exports.definitions[0].line, why)
    for statement in scopes.star_imports:
        yield note("star_import", statement.lineno, f"This import may also bind `{plan.name}`.")


def _leads_back_to_host(selection: Selection, scopes: Scopes) -> bool:
    """Whether the lines call the host as a method, or name it through the module's functions."""
    nodes = list(own_nodes(selection.statements))
    if any(isinstance(node, ast.Call) and spelled_name(node) == selection.host.name for node in nodes):
        return True
    waiting = [found for node in nodes if (found := scopes.occurrence_of(node))]
    seen = set()
    while waiting:
        binding = waiting.pop().binding
        if binding is None or binding in seen:
            continue
        seen.add(binding)
        for definition in binding.definitions:
            if definition.node is selection.host:
                return True
            if definition.role == "function":
                waiting += scopes.scope_of(definition.node).occurrences
    return False
