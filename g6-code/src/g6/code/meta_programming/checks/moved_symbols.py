"""The checks of moving definitions to another module, into a class or out of one, and of deleting them."""

import ast
from collections import Counter
from collections.abc import Collection

from g6.code.meta_programming.checks.failure import failed_check
from g6.code.meta_programming.checks.meanings import (
    SAME_MEANING,
    Comparison,
    Form,
    Meanings,
    Origin,
    Piece,
    defined_by,
)
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module


def check_moved(comparison: Comparison, source: str, target: str, names: Collection[str]) -> None:
    """What left `source` is in `target`, and every name everywhere finds the same definition."""
    old_home, new_home = stem_of(source), stem_of(target)
    comparison.before.relocated = {Origin(old_home, (name,)): Origin(new_home, (name,)) for name in names}
    left = Counter(map(comparison.after.of_piece, comparison.new[source]))
    there = Counter(map(comparison.before.of_piece, comparison.old[target]))
    gone = comparison.take(
        comparison.old[source], lambda piece: _is_extra(comparison.before.of_piece(piece), left)
    )
    came = comparison.take(
        comparison.new[target], lambda piece: _is_extra(comparison.after.of_piece(piece), there)
    )
    is_merged = source not in comparison.after.project.blobs
    comparison.require_equal(
        [piece for piece in gone if not (is_merged and _is_module_docstring(piece))], came
    )
    comparison.require_rest_equal()
    if stayed := set(names) - {name for piece in came if not piece.owner for name in defined_by(piece.node)}:
        raise failed_check(gone[0].module.source, SAME_MEANING.check, f"`{min(stayed)}` did not move")


def check_enclosed(comparison: Comparison, path: str, names: Collection[str], holder: str) -> None:
    """Each function is now the same static method of `holder`, and its uses find it there."""
    home = stem_of(path)
    methods_at = {name: Origin(home, (holder, name)) for name in names}
    comparison.before.relocated = {Origin(home, (name,)): method for name, method in methods_at.items()}
    aliases = {}
    for other, pieces in comparison.new.items():
        for piece in list(pieces):
            match piece.node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if (
                    name in names and comparison.after.form(piece.module, value) == methods_at[name]
                ):
                    aliases[Origin(stem_of(other), (name,))] = methods_at[name]
                    pieces.remove(piece)
    comparison.after.relocated = aliases
    functions = comparison.take(comparison.old[path], lambda piece: _defines(piece, "", names))
    methods = comparison.take(comparison.new[path], lambda piece: _defines(piece, holder, names))
    if not any(_defines(piece, "", [holder]) for piece in comparison.old[path]):
        comparison.take(comparison.new[path], lambda piece: _defines(piece, "", [holder]))
    _require_same_functions(comparison, functions, methods, static=methods)
    comparison.require_rest_equal()


def check_freed(
    comparison: Comparison,
    path: str,
    holder: str,
    name: str,
    uses: Collection[ast.AST],
    bound: Collection[ast.AST],
) -> None:
    """The method is now a function. Each of `uses` names it, and each `bound` call passes its object."""
    function = Origin(stem_of(path), (name,))

    def expected(meanings: Meanings, module: Module, node: ast.AST) -> Form:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func in bound:
            return (
                "Call",
                function,
                meanings.form(module, [node.func.value, *node.args]),
                meanings.form(module, node.keywords),
            )
        return function if node in uses else None

    comparison.before.expected = expected
    methods = comparison.take(comparison.old[path], lambda piece: _defines(piece, holder, [name]))
    functions = comparison.take(comparison.new[path], lambda piece: _defines(piece, "", [name]))
    _require_same_functions(comparison, methods, functions, static=methods)
    comparison.require_rest_equal()


def check_deleted(comparison: Comparison, path: str, deleted: Collection[tuple[str, str]]) -> None:
    """`deleted` has each class, or "", with a name. Nothing else went, and no name has lost its meaning."""
    comparison.take(
        comparison.old[path],
        lambda piece: (
            ("", piece.owner) in deleted or any(_defines(piece, owner, [name]) for owner, name in deleted)
        ),
    )
    gone = Origin("!deleted")
    comparison.before.relocated = {
        Origin(stem_of(path), (name,)): gone for owner, name in deleted if not owner
    }
    comparison.require_rest_equal()


def _is_module_docstring(piece: Piece) -> bool:
    return (
        piece.node is piece.module.source.tree.body[0]
        and ast.get_docstring(piece.module.source.tree) is not None
    )


def _is_extra(form: Form, available: Counter[Form]) -> bool:
    available[form] -= 1
    return available[form] < 0


def _defines(piece: Piece, owner: str, names: Collection[str]) -> bool:
    return piece.owner == owner and not defined_by(piece.node).isdisjoint(names)


def _require_same_functions(
    comparison: Comparison, old: list[Piece], new: list[Piece], static: list[Piece]
) -> None:
    def form(meanings: Meanings, piece: Piece) -> Form:
        assert isinstance(piece.node, FunctionNode)
        decorators = [
            each
            for each in piece.node.decorator_list
            if piece not in static or ast.unparse(each) != "staticmethod"
        ]
        return meanings.own_form(piece.module, piece.node, without=["decorator_list"]), meanings.form(
            piece.module, decorators
        )

    if not old or [form(comparison.before, piece) for piece in old] != [
        form(comparison.after, piece) for piece in new
    ]:
        raise failed_check((old + new)[0].module.source, SAME_MEANING.check, "a function changed as it moved")
