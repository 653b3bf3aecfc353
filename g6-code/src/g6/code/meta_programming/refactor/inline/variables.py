"""Whether a variable's value can stand in for it."""

import ast
from collections.abc import Sequence

from g6.code.meta_programming.refactor.inline.placing import disturbs, is_free
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.syntax.evaluation import in_evaluation_order
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.syntax.statements import block_of
from g6.code.meta_programming.workspace.modules import Module

Assignment = ast.Assign | ast.AnnAssign
_PLAIN_STATEMENTS = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Pass


def free_names(module: Module, root: ast.AST) -> list[Occurrence]:
    """The names under `root` that are not bound inside it, as a lambda's parameters are."""
    inside = set(ast.walk(root))
    found = filter(None, map(module.scopes.occurrence_of, inside))
    return [each for each in found if each.binding is None or each.binding.scope.node not in inside]


def require_replaceable(effects: Effects, home: Module, statement: Assignment, uses: Sequence[Use]) -> None:
    """A value that never changes may be copied. Any other must be evaluated once, in the same order."""
    value = statement.value
    assert value is not None
    block = block_of(home.parent(statement) or home.source.tree, statement)
    later = block[block.index(statement) + 1 :]
    is_global = block is home.source.tree.body
    for use in uses:
        holders = [child for child, _ in use.module.ancestry(use.node)] if use.node else []
        if not is_global and not any(each in later for each in holders):
            raise refusal(
                "not_always_set",
                f"The use at {use.id} may come without the assignment at {place(home, statement)}.",
            )
    names = free_names(home, value)
    if is_free(effects, home, value) and all(_is_bound_once(home, each, statement) for each in names):
        return
    if len(uses) != 1:
        message = (
            f"`{home.source.segment(value)[:80]}` is evaluated once, and would be evaluated {len(uses)} "
            "times."
        )
        raise refusal("evaluations", message)
    (use,) = uses
    effect = max(effects.of(home, value), Effect.NONE)
    read = {each.binding for each in names}
    for following in later:
        for step, is_once in in_evaluation_order(following):
            if step is use.node and is_once:
                return
            found = home.scopes.occurrence_of(step)
            if (
                step is use.node
                or disturbs(effects, effect, home, step)
                or (found and found.binds and found.binding in read)
            ):
                problem = (
                    "may be skipped or repeated"
                    if step is use.node
                    else f"comes after line {following.lineno}, whose order with the value may matter"
                )
                raise refusal("evaluations", f"The use at {use.id} {problem}.")
        if not isinstance(following, _PLAIN_STATEMENTS):
            break
    raise refusal("evaluations", f"The use at {use.id} is not reached exactly once after the assignment.")


def _is_bound_once(home: Module, found: Occurrence, statement: ast.stmt) -> bool:
    """And before the statement, and not by a loop, whose closures would see a later value."""
    definitions = found.binding.definitions if found.binding else []
    if all(each.role == "import" for each in definitions):
        return True
    is_in_loop = any(
        isinstance(above, ast.For | ast.AsyncFor | ast.While)
        for _, above in home.ancestry(definitions[0].node)
    )
    return len(definitions) == 1 and definitions[0].line <= statement.lineno and not is_in_loop
