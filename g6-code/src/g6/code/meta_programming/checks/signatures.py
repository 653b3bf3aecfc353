"""The check of a change of signature: Python's own binding gives each parameter the argument that it had."""

import ast
import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from g6.code.meta_programming.checks.failure import describe_node, failed_check
from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison, Meanings, Piece
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.workspace.modules import FunctionNode, defaults_of

SAME_ARGUMENTS = Check(
    check="same_arguments", catches="a call that would give a parameter another value, or no longer fit"
)


@dataclass(frozen=True)
class CheckedCall:
    function: FunctionNode
    skipped: int
    values: Mapping[str, str]


@dataclass(frozen=True)
class Expectation:
    """Nodes are those of the project before the edit."""

    definitions: Mapping[FunctionNode, bool]
    """Each with whether its first parameter is `self` or `cls`."""
    calls: Mapping[ast.Call, CheckedCall]
    added: Collection[str]
    removed: Collection[str]
    gathering: tuple[str, str, tuple[str, ...]] | None
    """The dataclass, its parameter and its fields."""
    doctests: Collection[str]
    """Files whose docstrings may have changed."""


def check_signature(comparison: Comparison, expectation: Expectation) -> None:
    holder = expectation.gathering[0] if expectation.gathering else None
    walk = _PairedWalk(comparison.before, comparison.after, expectation)
    pairs: list[tuple[Any, Any]] = []
    for path, old in comparison.old.items():
        comparison.take(
            comparison.new[path],
            lambda piece: holder is not None and holder in (piece.owner, getattr(piece.node, "name", None)),
        )
        pairs += zip_longest(old, comparison.new[path])
    for was, now in pairs:
        if was is None or now is None:
            raise failed_check(
                (was or now).module.source,
                SAME_MEANING.check,
                f"{describe_node((was or now).node)} came or went",
            )
        walk.note_definitions(was, now)
    for was, now in pairs:
        walk.compare_pieces(was, now)


class _PairedWalk:
    def __init__(self, before: Meanings, after: Meanings, expectation: Expectation) -> None:
        self.before, self.after, self.expectation = before, after, expectation
        self.new_definitions: dict[ast.AST, FunctionNode] = {}

    def note_definitions(self, was: Piece, now: Piece) -> None:
        old, new = (
            [node for node in ast.walk(each.node) if isinstance(node, FunctionNode)] for each in (was, now)
        )
        self.new_definitions |= dict(zip(old, new, strict=False))

    def compare_pieces(self, was: Piece, now: Piece) -> None:
        self.old_module, self.new_module = was.module, now.module
        is_header = isinstance(was.node, ast.ClassDef) and not was.owner
        self._fields(was.node, now.node, skip=["body"] if is_header else [])

    def _same(self, old: Any, new: Any) -> None:
        if isinstance(old, list) and isinstance(new, list):
            old, new = (
                [
                    each
                    for each in nodes
                    if not isinstance(each, ast.Import | ast.ImportFrom) and not self._is_copy(each)
                ]
                for nodes in (old, new)
            )
            self._require(len(old) == len(new), (old or new or [None])[0])
            for pair in zip(old, new, strict=True):
                self._same(*pair)
        elif isinstance(old, ast.Name) and self._is_field_read(old, new):
            return
        elif isinstance(old, ast.Name) or (isinstance(old, ast.Constant) and isinstance(new, ast.Constant)):
            is_doctest = self.old_module.path in self.expectation.doctests and ">>>" in str(
                getattr(old, "value", "")
            )
            self._require(
                is_doctest or self.before.form(self.old_module, old) == self.after.form(self.new_module, new),
                old,
            )
        elif isinstance(old, ast.AST):
            self._fields(old, new)
        else:
            self._require(old == new, None)

    def _fields(self, old: Any, new: Any, skip: Collection[str] = ()) -> None:
        self._require(type(old) is type(new), old)
        if old in self.expectation.definitions:
            self._parameters(old, new)
            skip = ["args"]
        elif old in self.expectation.calls:
            self._arguments(old, new, self.expectation.calls[old])
            skip = ["args", "keywords"]
        for name in (name for name in old._fields if name not in skip):
            self._same(getattr(old, name, None), getattr(new, name, None))

    def _parameters(self, old: FunctionNode, new: FunctionNode) -> None:
        was, now = declared_parameters(old), declared_parameters(new)
        _, parameter, fields = self.expectation.gathering or ("", "", ())
        kept = was.keys() - {*self.expectation.removed, *fields}
        self._require(
            now.keys() == {*kept, *self.expectation.added, *filter(None, [parameter])}, old, SAME_ARGUMENTS
        )
        for name in kept:
            self._same(list(was[name][1:]), list(now[name][1:]))

    def _arguments(self, old: ast.Call, new: ast.Call, call: CheckedCall) -> None:
        function, has_self = call.function, self.expectation.definitions[call.function]
        self._same(old.args[: call.skipped], new.args[: call.skipped])
        try:
            was = bound_arguments(declared_parameters(function), has_self, old, call.skipped)
            now = bound_arguments(
                declared_parameters(self.new_definitions.get(function, function)), has_self, new, call.skipped
            )
            if self.expectation.gathering:
                holder, parameter, fields = self.expectation.gathering
                made = now.pop(parameter)
                self._require(
                    isinstance(made, ast.Call) and ast.unparse(made.func) == holder, old, SAME_ARGUMENTS
                )
                kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
                now |= bound_arguments(
                    {name: (kind, None, None) for name in declared_parameters(function) if name in fields},
                    False,
                    made,
                    0,
                )
        except (TypeError, KeyError):
            raise failed_check(
                self.old_module.source, SAME_ARGUMENTS.check, f"{describe_node(old)} no longer fits"
            ) from None
        for name, value in call.values.items():
            self._require(
                name in now and ast.dump(now.pop(name)) == ast.dump(ast.parse(value, mode="eval").body),
                old,
                SAME_ARGUMENTS,
            )
        self._require(was.keys() - set(self.expectation.removed) == now.keys(), old, SAME_ARGUMENTS)
        for name, value in now.items():
            self._same(was[name], value)

    def _is_field_read(self, old: ast.Name, new: Any) -> bool:
        """`field`, a gathered parameter, has become `parameter.field`."""
        found = self.old_module.scopes.occurrence_of(old)
        if not (self.expectation.gathering and found and found.binding and isinstance(new, ast.Attribute)):
            return False
        _, parameter, fields = self.expectation.gathering
        return (
            found.binding.scope.node in self.expectation.definitions
            and old.id in fields
            and ast.unparse(new) == f"{parameter}.{old.id}"
        )

    def _is_copy(self, node: Any) -> bool:
        _, parameter, fields = self.expectation.gathering or ("", "", ())
        return isinstance(node, ast.Assign) and any(
            ast.unparse(node) == f"{name} = {parameter}.{name}" for name in fields
        )

    def _require(self, holds: object, node: object, check: Check = SAME_MEANING) -> None:
        if not holds:
            raise failed_check(
                self.old_module.source, check.check, f"{describe_node(node)} is not as it should be"
            )


def declared_parameters(function: FunctionNode) -> dict[str, tuple[Any, ast.expr | None, ast.expr | None]]:
    """Each parameter's kind, annotation and default."""
    given, kinds = function.args, inspect.Parameter
    placed = [(arg, kinds.POSITIONAL_ONLY) for arg in given.posonlyargs] + [
        (arg, kinds.POSITIONAL_OR_KEYWORD) for arg in given.args
    ]
    named = [
        (given.vararg, kinds.VAR_POSITIONAL),
        *((arg, kinds.KEYWORD_ONLY) for arg in given.kwonlyargs),
        (given.kwarg, kinds.VAR_KEYWORD),
    ]
    defaults = defaults_of(given)
    return {arg.arg: (kind, arg.annotation, defaults.get(arg)) for arg, kind in (*placed, *named) if arg}


def bound_arguments(
    declared: Mapping[str, tuple[Any, Any, Any]], has_self: bool, call: ast.Call, skipped: int
) -> dict[str, Any]:
    """What `*` unpacks is bound as one argument, and each `**` is kept under a key of its own."""
    parameters = [inspect.Parameter(name, kind) for name, (kind, _, _) in declared.items()][has_self:]
    placed = call.args[skipped:]
    star = next((index for index, each in enumerate(placed) if isinstance(each, ast.Starred)), len(placed))
    keywords = {each.arg: each.value for each in call.keywords if each.arg}
    bound = inspect.Signature(parameters).bind_partial(*placed[:star], **keywords).arguments
    unpacked = {"*": placed[star:], "**": [each.value for each in call.keywords if not each.arg]}
    return {name: _as_nodes(value) for name, value in bound.items()} | unpacked


def _as_nodes(value: Any) -> Any:
    if isinstance(value, dict):
        return [part for name in sorted(value) for part in (name, value[name])]
    return list(value) if isinstance(value, tuple) else value
