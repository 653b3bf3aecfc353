"""What a type checker makes of a variable's declared type, given the tests and assignments before a place."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from g6.code.meta_programming.refactor.extract.selection import blocks_of
from g6.code.meta_programming.syntax.scopes import is_builtin

_NARROWING_CALLS = frozenset({"isinstance", "issubclass", "callable", "hasattr", "type"})
_UNREACHED = "Never"


def union_members(written: str) -> list[str]:
    def members(node: ast.expr) -> list[str]:
        match node:
            case ast.BinOp(op=ast.BitOr()):
                return members(node.left) + members(node.right)
            case ast.Subscript(value=ast.Name(id=form) | ast.Attribute(attr=form), slice=inner):
                if form == "Optional":
                    return [*members(inner), "None"]
                if form == "Union":
                    return [each for part in getattr(inner, "elts", [inner]) for each in members(part)]
        return [ast.unparse(node)]

    return members(ast.parse(written, mode="eval").body)


@dataclass(frozen=True)
class Narrowing:
    """Types are source text, and None is a type that G6 can't follow."""

    name: str
    declared: str
    type_of: Callable[[ast.expr], str | None]

    def before(self, path: Sequence[ast.stmt]) -> str | None:
        """`path` leads from the variable's function down to a statement."""
        known: str | None = self.declared
        for holder, inner in pairwise(path):
            block = next(block for block in blocks_of(holder) if inner in block)
            if isinstance(holder, ast.If):
                known = self._when(holder.test, block is holder.body, known)
            elif holder is not path[0] and not isinstance(holder, ast.With | ast.AsyncWith):
                known = self._past_unfollowed(holder, known)
            known = self.after(block[: block.index(inner)], known)
        return known

    def after(self, statements: Sequence[ast.stmt], known: str | None) -> str | None:
        for statement in statements:
            match statement:
                case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                    return _UNREACHED
                case ast.Assert(test=test):
                    known = self._when(test, True, known)
                case ast.If(test=test, body=body, orelse=orelse):
                    taken = self.after(body, self._when(test, True, known))
                    known = self._either(taken, self.after(orelse, self._when(test, False, known)))
                case ast.Assign(targets=[target], value=value) if self._is_it(target):
                    given = self.type_of(value) if self._is_union else self.declared
                    known = given if given and self._is_part(given) else None
                case ast.AugAssign():
                    pass
                case ast.AnnAssign(target=target) if self._is_it(target):
                    known = self.declared
                case _:
                    known = self._past_unfollowed(statement, known)
        return known

    @property
    def _is_union(self) -> bool:
        return len(union_members(self.declared)) > 1

    def _is_part(self, written: str) -> bool:
        return set(union_members(written)) <= set(union_members(self.declared))

    def _is_it(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == self.name

    def _past_unfollowed(self, statement: ast.stmt, known: str | None) -> str | None:
        for node in ast.walk(statement):
            if self._is_it(node) and isinstance(getattr(node, "ctx", None), ast.Store) and self._is_union:
                return None
            test = getattr(node, "subject", None) or getattr(node, "test", None)
            if test and not isinstance(node, ast.IfExp) and self._when(test, True, known) != known:
                return None
        return known

    def _when(self, test: ast.expr, holds: bool, known: str | None) -> str | None:
        match test:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._when(operand, not holds, known)
            case ast.BoolOp(op=op, values=values) if isinstance(op, ast.And) == holds:
                for value in values:
                    known = self._when(value, holds, known)
            case ast.BoolOp(values=values):
                outcomes = {self._when(value, holds, known) for value in values}
                return known if known in outcomes else None
            case ast.Name() if self._is_it(test) and holds:
                return _without_none(known)
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot() as op], comparators=[right]) if (
                self._is_it(left) and ast.unparse(right) == "None"
            ):
                return "None" if isinstance(op, ast.Is) == holds else _without_none(known)
            case ast.Call(func=ast.Name(id=name), args=[first, *_]) if self._is_it(first):
                # Any function of the project may be a type guard.
                may_narrow = name in _NARROWING_CALLS or not is_builtin(name)
                return None if may_narrow and (holds or self._is_union) else known
        return known

    def _either(self, one: str | None, other: str | None) -> str | None:
        if _UNREACHED in (one, other):
            return other if one == _UNREACHED else one
        if self.declared in (one, other) and (self._is_union or None not in (one, other)):
            return self.declared
        return one if one == other else None


def _without_none(known: str | None) -> str | None:
    return known and (" | ".join(each for each in union_members(known) if each != "None") or _UNREACHED)
