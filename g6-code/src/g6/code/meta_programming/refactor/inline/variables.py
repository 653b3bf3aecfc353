"""Whether a variable's value can stand in for it."""

import ast
from collections.abc import Sequence

from g6.code.meta_programming.refactor.inline.placing import disturbs, is_free
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects, is_immutable_literal
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Outside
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
    value, holder = statement.value, home.parent(statement) or home.source.tree
    assert value is not None
    block = block_of(holder, statement)
    later = block[block.index(statement) + 1 :]
    for use in uses:
        _require_room(effects, home, value, use)
        around = [child for child, _ in use.module.ancestry(use.node)] if use.node else []
        if not isinstance(holder, ast.Module | ast.ClassDef) and not any(each in later for each in around):
            message = f"The use at {use.id} may come without the assignment at {place(home, statement)}."
            raise refusal("not_always_set", message)
    if isinstance(holder, ast.ClassDef):
        _require_class_constant(effects, Class(home, holder), value)
    elif not is_free(effects, home, value) or not all(
        _is_bound_once(home, each, statement) for each in free_names(home, value)
    ):
        if len(uses) != 1:
            text = home.source.segment(value)[:80]
            raise refusal(
                "evaluations", f"`{text}` is evaluated once, and would be evaluated {len(uses)} times."
            )
        _require_same_order(effects, home, value, later, uses[0])


def _require_room(effects: Effects, home: Module, value: ast.expr, use: Use) -> None:
    """Refuses a place where the value, written out, would not do what the name does."""
    module, problem = use.module, None
    match module.parent(use.node):
        case ast.pattern() | ast.Expr():
            problem = "is a pattern or a statement of its own"
        case ast.Compare(ops=ops) if any(isinstance(op, ast.Is | ast.IsNot) for op in ops):
            is_singleton = ast.unparse(value) in ("None", "True", "False", "...")
            problem = "is compared by identity" if is_immutable_literal(value) and not is_singleton else None
        case ast.Attribute() | ast.Call() if _ends_with_its_name(effects, home, value):
            problem = "needs the object to live on, and only the name keeps it"
    if isinstance(use.node, ast.Attribute) and effects.of(module, use.node.value) >= Effect.MAY_ACT:
        problem = "is read from an object whose evaluation may have an effect"
    if problem:
        raise refusal("not_replaceable", f"The use at {use.id} {problem}.")


def _ends_with_its_name(effects: Effects, module: Module, value: ast.expr) -> bool:
    """As a `TemporaryDirectory()` does, which removes its folder when nothing refers to it."""
    if not isinstance(value, ast.Call) or not module.function_around(value):
        return False
    return any(
        (isinstance(each, Outside) and each.dotted.startswith("tempfile.") and "Temporary" in each.dotted)
        or (isinstance(each, ClassObject) and effects.inference.classes.binds(each.cls, "__del__"))
        for each in effects.inference.infer(module, value.func)
    )


def _require_class_constant(effects: Effects, cls: Class, value: ast.expr) -> None:
    ancestry = effects.inference.classes.ancestry(cls)
    is_plain = not (
        ancestry.outside or ancestry.unresolved or ancestry.metaclasses or cls.node.decorator_list
    )
    if not (is_plain and is_immutable_literal(value)):
        raise refusal(
            "not_inlinable",
            f"An attribute of `{cls.name}` is inlined only if it is a literal in a plain class.",
        )


def _require_same_order(
    effects: Effects, home: Module, value: ast.expr, later: Sequence[ast.stmt], use: Use
) -> None:
    effect, read = effects.of(home, value), {each.binding for each in free_names(home, value)}
    for following in later:
        for step, is_once in in_evaluation_order(following):
            if step is use.node and is_once:
                return
            if step is use.node:
                raise refusal("evaluations", f"The use at {use.id} may be skipped or repeated.")
            found = home.scopes.occurrence_of(step)
            if disturbs(effects, effect, home, step) or (found and found.binds and found.binding in read):
                problem = f"comes after line {following.lineno}, whose order with the value may matter"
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
