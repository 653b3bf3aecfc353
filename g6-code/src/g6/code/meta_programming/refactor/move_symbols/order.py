"""Whether a move changes what happens, or in what order, when its old module is imported."""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from g6.code.meta_programming.refactor.move_symbols.importers import imports_of_module
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects, conflict, evaluated, filled_name
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.module_access import Access
from g6.code.meta_programming.semantics.search.uses import Use, place, warning
from g6.code.meta_programming.semantics.shared_state import is_shared_state
from g6.code.meta_programming.syntax.scopes import is_builtin
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.workspace.modules import Module


class ImportOrder:
    """The moved statements will run before all that stay or, if they import a helper, after all of them."""

    def __init__(self, plan: Plan, effects: Effects) -> None:
        self.plan = plan
        self._effects = effects
        self._moved = {index: effect for index in plan.indexes if (effect := self._effect(index))}

    @property
    def must_run_with_source(self) -> bool:
        """Whether importing the old module has to import the new one, though it reads nothing of it."""
        return bool(self.plan.staying) and max(self._moved.values(), default=Effect.NONE) >= Effect.MAY_ACT

    def doubts(self) -> Iterator[Use]:
        """Refuses where the change is certain."""
        plan = self.plan
        for index, effect in self._moved.items():
            if effect >= Effect.MAY_ACT and plan.helpers:
                problem = (
                    f"no longer run when {plan.source.path} is imported, as it needs `{plan.helpers[0]}`"
                )
                yield self._doubt(index, problem, is_certain=effect is Effect.ACTS)
            else:
                yield from islice(chain(self._swaps(index, effect), self._early_reads(index)), 1)

    def _early_reads(self, index: int) -> Iterator[Use]:
        """A module that is there already may be imported long before the old one."""
        plan = self.plan
        for node in evaluated(plan.top.body[index]) if plan.target in plan.project.blobs else ():
            if is_shared_state(self._effects.inference, plan.source, node):
                problem = f"read `{ast.unparse(node)}` when {plan.target} is imported"
                yield self._doubt(index, problem, is_certain=False)

    def _swaps(self, index: int, effect: Effect) -> Iterator[Use]:
        """The statements that stay, change order with this one, and may depend on it or it on them."""
        plan = self.plan
        for other in (each for each in plan.staying if (each > index) == bool(plan.helpers)):
            if not conflict(effect, theirs := self._effect(other)):
                continue
            share_state = bool(self._state_read_by(index) & self._state_read_by(other))
            acting = [effect, theirs].count(Effect.ACTS)
            if share_state or acting:
                side = "after" if plan.helpers else "before"
                problem = f"run {side} the one at {place(plan.source, plan.top.body[other])}"
                yield self._doubt(index, problem, is_certain=share_state + acting > 1)

    def doubts_of_importers(self, found: Sequence[Access]) -> Iterator[Use]:
        """An importer now runs the new module, and may no longer run the old."""
        plan = self.plan
        importers = {
            each.module
            for each in found
            if each.way in ("import", "attribute") and each.module.path != plan.target
        }
        if plan.target in plan.project.blobs and (importers or plan.still_used):
            target = plan.project.require_module(plan.target)
            users = importers or [plan.source]
            is_new_to_some = not all(imports_of_module(plan.project, each, plan.new_home) for each in users)
            if is_new_to_some and (act := self._effects.first_act(target, target.source.tree.body)):
                yield _acts_on_import(target, act, "will now run for those that import the moved code")
        if not plan.helpers and any(map(self._takes_nothing_else, importers)):
            staying = [plan.top.body[index] for index in plan.staying]
            if act := self._effects.first_act(plan.source, staying) or self._first_change_of_moved():
                problem = "will no longer run for those that import only the moved code"
                yield _acts_on_import(plan.source, act, problem)

    def _first_change_of_moved(self) -> ast.stmt | None:
        """A statement that stays and may change what moves, as by adding to it or extending it."""
        plan = self.plan
        for index in plan.staying:
            statement = plan.top.body[index]
            is_touched = any(
                each.name in plan.names for each in filter(runs_on_import, plan.top.globals[index])
            )
            if isinstance(statement, ast.ClassDef):
                if is_touched and self._effects.listings_of(Class(plan.source, statement)):
                    return statement
            elif is_touched:
                # An assignment is there for its value, so a call that was not read is no sign of a change.
                least = Effect.ACTS if isinstance(statement, ast.Assign | ast.AnnAssign) else Effect.MAY_ACT
                if self._effect(index) >= least:
                    return statement
        return None

    def _takes_nothing_else(self, importer: Module) -> bool:
        for found in imports_of_module(self.plan.project, importer, self.plan.old_home):
            assert isinstance(found.node, ast.alias)
            is_module = (
                isinstance(found.statement, ast.Import)
                or found.node.name == self.plan.old_home.rpartition("/")[2]
            )
            reads = (
                each.node for each in (found.binding.occurrences if found.binding else ()) if not each.binds
            )
            taken = (
                [getattr(importer.parent(each), "attr", "") for each in reads]
                if is_module
                else [found.node.name]
            )
            if "." not in found.node.name and not set(taken) <= set(self.plan.names):
                return False
        return True

    def _doubt(self, index: int, problem: str, is_certain: bool) -> Use:
        statement = self.plan.top.body[index]
        message = f"The statement at {place(self.plan.source, statement)} would {problem}"
        if is_certain:
            raise refusal(
                "order_of_effects",
                f"{message}, and the order of effects would change.",
                "Move them together.",
            )
        return warning(self.plan.source, statement, f"{message}, which may matter.", "order_of_effects")

    def _effect(self, index: int) -> Effect:
        statement: Any = self.plan.top.body[index]
        parts = [statement]
        if index in self.plan.indexes and filled_name(statement) in self.plan.names:
            # Nothing has seen the value yet, so only what is put into it counts.
            is_call = isinstance(statement, ast.Expr)
            parts = [*statement.value.args, *statement.value.keywords] if is_call else [statement.value]
        return max((self._effects.of(self.plan.source, part) for part in parts), default=Effect.NONE)

    def _state_read_by(self, index: int) -> set[str]:
        """The variables that it makes or reads on import; functions and classes hold no state of note."""
        bindings = self.plan.source.scopes.module.bindings
        found = (
            each
            for each in self.plan.top.globals[index]
            if runs_on_import(each) and not is_builtin(each.name)
        )
        return {
            each.name
            for each in found
            if each.name in bindings
            and (each.binds or not self._effects.is_constant(self.plan.source, each.node))
            and bindings[each.name].definitions[0].role not in ("function", "class")
        }


def _acts_on_import(module: Module, statement: ast.stmt, problem: str) -> Use:
    return warning(module, statement, f"This has an effect on import, and {problem}.", "order_of_effects")
