"""What it takes for an expression to stand somewhere else: brackets, the same names, the same order."""

import ast
import copy
from collections.abc import Iterable

from g6.code.meta_programming.refactor.editing.imports import Import
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects, conflict, is_set_elsewhere
from g6.code.meta_programming.semantics.exports import has_name
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search.holders import home_of
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Occurrence, Scope
from g6.code.meta_programming.syntax.source import NotPython, only_expression, parse_source
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module

_HOLE = "_g6_hole_"


def fitted(text: str, module: Module, hole: ast.expr) -> str:
    """An expression's source, with brackets if it needs them in the place of `hole`."""
    bracketed = parse_source(f"({text}\n)")
    value = only_expression(bracketed)
    # `a, b` and `a := b` can stand almost nowhere without brackets.
    start = bracketed.span(value).start
    is_bare = start == 0 or (start == 1 and isinstance(value, ast.NamedExpr | ast.Yield | ast.YieldFrom))
    if start > 1:
        return text
    parent = module.parent(hole)
    if any(isinstance(above, ast.JoinedStr) for _, above in module.ancestry(hole)):
        start = module.source.span(hole).start
        is_labelled = any(
            each.labelled and start in range(*each.expression) for each in module.source.lexemes.fields
        )
        if is_labelled or any(mark in text for mark in "'\"\\\n#"):
            raise refusal(
                "f_string",
                f"The f-string at {place(module, hole)} can't hold `{text}`.",
                "Change that use first.",
            )
        return (
            f"({text})"
            if text[0] == "{"
            or any(mark in text for mark in ":!")
            or is_bare
            or _regroups(parent, hole, value)
            else text
        )
    needs_brackets = is_bare or _regroups(parent, hole, value) or ("\n" in text and not _parses(text))
    return f"({text})" if needs_brackets else text


def scope_at(module: Module, node: ast.AST) -> Scope:
    names = filter(None, map(module.scopes.occurrence_of, ast.walk(node)))
    if found := next(names, None):
        return found.scope
    function = module.function_around(node)
    return module.scopes.scope_of(function) if function else module.scopes.module


def imports_for(
    inference: Inference, home: Module, reads: Iterable[Occurrence], module: Module, site: ast.AST
) -> list[Import]:
    """The imports by which names read in `home` mean the same at `site`. Refuses one that is hidden."""
    scope, wanted = scope_at(module, site), []
    for found in reads:
        there = scope.lookup(found.spelled)
        if found.name != found.spelled and scope.class_name != found.class_name:
            is_same = False
        elif module is home or found.binding is None:
            is_same = there is found.binding and (
                module is home
                or not (
                    home.has_star_import
                    or found.name.startswith("__")
                    or has_name(inference.project, module, found.name)
                )
            )
        elif there is None and not module.scopes.named(found.name) and not is_set_elsewhere(found.binding):
            is_same = True
            wanted += _imports_of(inference, home, found)
        else:
            is_same = (
                there is not None
                and there.scope.kind == "module"
                and _are_alike(inference, home, found, module)
            )
        if not is_same:
            message = f"`{found.spelled}` would mean something else at {place(module, site)}."
            raise refusal("clash", message, "Rename one of the two first.")
    return wanted


def is_free(effects: Effects, module: Module, node: ast.expr) -> bool:
    """Whether it can be evaluated any number of times, at any point of one statement."""
    is_name = isinstance(node, ast.Name) and effects.of(module, node) is Effect.NONE
    return is_name or effects.is_constant(module, node)


def disturbs(effects: Effects, effect: Effect, module: Module, step: ast.AST) -> bool:
    """Whether it may matter that this one step now comes before something of that effect."""
    parent = module.parent(step) if hasattr(step, "lineno") else None
    if isinstance(step, ast.Attribute) and isinstance(parent, ast.Call) and parent.func is step:
        # Looking a method up gives the same at any time, unless the module assigns one of that name.
        namesakes = (each for each in module.find(ast.Attribute, step.attr) if each.attr == step.attr)
        if all(isinstance(each.ctx, ast.Load) for each in namesakes):
            return False
    return conflict(effect, effects.of_step(module, step))


def _imports_of(inference: Inference, home: Module, found: Occurrence) -> list[Import]:
    assert found.binding is not None
    definitions = found.binding.definitions
    if all(each.statement in home.source.tree.body for each in definitions):
        layout = inference.project.layout
        return [
            Import.of(layout, home.path, each.statement, each.node)
            for each in definitions
            if each.statement and isinstance(each.node, ast.alias)
        ]
    return [Import(stem_of(home.path), found.name)]


def _are_alike(inference: Inference, home: Module, found: Occurrence, module: Module) -> bool:
    assert found.binding is not None
    theirs = module.scopes.module.bindings[found.name].definitions[0]
    ours, others = (
        {each.key for each in _imports_of(inference, *pair)} for pair in ((home, found), (module, theirs))
    )
    is_shared = ours <= others or home_of(inference, module, found.name) is home_of(
        inference, home, found.name
    )
    return is_shared and not is_set_elsewhere(found.binding)


def _regroups(parent: ast.AST | None, hole: ast.expr, value: ast.expr) -> bool:
    """Tries it: `a + b` without brackets in `x * 2` parses as something else."""
    if isinstance(parent, ast.comprehension):
        return isinstance(value, ast.IfExp | ast.Lambda)
    if not isinstance(parent, ast.expr) or isinstance(parent, ast.FormattedValue | ast.Slice):
        return isinstance(value, ast.Lambda) and not isinstance(parent, ast.stmt | ast.keyword)
    if isinstance(parent, ast.Starred):
        return isinstance(value, ast.IfExp | ast.Lambda | ast.BoolOp | ast.Compare | ast.UnaryOp)
    wanted = copy.deepcopy(parent, {id(hole): value})
    written = ast.unparse(copy.deepcopy(parent, {id(hole): ast.Name(_HOLE)})).replace(
        _HOLE, ast.unparse(value)
    )
    return not _parses(f"({written})") or ast.unparse(parse_source(f"({written})").tree) != ast.unparse(
        wanted
    )


def _parses(text: str) -> bool:
    try:
        return len(parse_source(text).tree.body) == 1
    except NotPython:
        return False
