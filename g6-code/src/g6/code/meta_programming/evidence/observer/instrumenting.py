"""Adds probes to a module's tree. Every line keeps its number."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from .places import definition_place, entry_place, first_line, function_place, node_place, spelling_place

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Each takes an object and then the name of one of its attributes; `object` is `patch.object`.
LOOKUPS = frozenset({"getattr", "hasattr", "setattr", "delattr", "object", "spy"})
# Annotations may be kept as text, and patterns allow no calls.
UNINSTRUMENTED_FIELDS = frozenset({"annotation", "returns", "type_params", "pattern", "ctx", "op", "ops"})
_LOAD = ast.Load()


def _at(node: Any) -> dict[str, Any]:
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "col_offset": column, "end_lineno": line, "end_col_offset": column}


def _probe(name: str, place: str, node: Any, *arguments: ast.expr) -> ast.Call:
    at = _at(node)
    return ast.Call(
        ast.Name(f"__g6_{name}__", _LOAD, **at), [ast.Constant(place, **at), *arguments], [], **at
    )


def _text(place: str, node: Any) -> ast.expr:
    at = _at(node)
    return ast.Subscript(ast.Name("__g6_texts__", _LOAD, **at), ast.Constant(place, **at), _LOAD, **at)


def _ran(place: str, node: Any) -> ast.stmt:
    return ast.Expr(_probe("ran", place, node), **_at(node))


def is_inert(statement: ast.AST) -> bool:
    """A docstring or a `__future__` import, which nothing may come before."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _note_entry(body: list[ast.stmt], place: str) -> None:
    start = next((index for index, statement in enumerate(body) if not is_inert(statement)), len(body))
    body.insert(start, _ran(place, body[min(start, len(body) - 1)] if body else ast.parse("0").body[0]))


class _Transformer:
    """As `ast.NodeTransformer`, but it passes over fields that can hold no probe."""

    def __init__(self, path: str) -> None:
        self.path = path

    def visit(self, node: Any) -> Any:
        raise NotImplementedError

    def visit_block(self, block: list[Any]) -> list[Any]:
        raise NotImplementedError

    def descend(self, node: Any) -> Any:
        for field in node._fields:
            if field in UNINSTRUMENTED_FIELDS:
                continue
            value = getattr(node, field, None)
            if type(value) is list:
                if value and isinstance(value[0], ast.stmt):
                    value[:] = self.visit_block(value)
                else:
                    value[:] = [self.visit(item) if isinstance(item, ast.AST) else item for item in value]
            elif isinstance(value, ast.AST):
                setattr(node, field, self.visit(value))
        return node


class Marker(_Transformer):
    """Notes when the places in `marks` run. Each comes with its line."""

    def __init__(self, path: str, marks: dict[str, int]) -> None:
        super().__init__(path)
        self.marks, self.lines = marks, set(marks.values())

    def visit_block(self, block: list[Any]) -> list[Any]:
        marked = []
        for statement in block:
            if (place := node_place(self.path, statement)) in self.marks:
                marked.append(_ran(place, statement))
            holds_marks = not self.lines.isdisjoint(range(first_line(statement), statement.end_lineno + 1))
            marked.append(self.visit(statement) if holds_marks else statement)
        return marked

    def visit(self, node: Any) -> Any:
        self.descend(node)
        if isinstance(node, (ast.Module, *FUNCTIONS)) and entry_place(self.path, node) in self.marks:
            _note_entry(node.body, entry_place(self.path, node))
        elif isinstance(node, ast.expr) and (place := node_place(self.path, node)) in self.marks:
            return ast.BoolOp(ast.Or(), [_probe("ran", place, node), node], **_at(node))
        return node


class Recorder(_Transformer):
    """Notes the functions that run, and what each attribute, keyword and name in a string is applied to."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.classes: list[str] = []
        self.function = ""
        self.members: set[object] = set()

    def visit_block(self, block: list[Any]) -> list[Any]:
        place = node_place(self.path, block[0]) if self.function.startswith("test") else None
        block = [statement if is_inert(statement) else self.visit(statement) for statement in block]
        if place:
            _note_entry(block, place)
        return block

    def visit(self, node: Any) -> Any:
        visitor = _VISITORS.get(type(node))
        return visitor(self, node) if visitor else self.descend(node)

    def function_definition(self, node: Any) -> Any:
        if self.function:
            return self.descend(node)
        self.function = node.name
        self.descend(node)
        self.function = ""
        _note_entry(node.body, function_place(self.path, [*self.classes, node.name]))
        return node

    def class_definition(self, node: ast.ClassDef) -> Any:
        place, decorators = definition_place(self.path, node), node.decorator_list
        outer_members, self.members = self.members, {getattr(part, "name", None) for part in node.body}
        self.classes.append(node.name)
        self.descend(node)
        self.classes.pop()
        self.members = outer_members
        # Both first and last, since a decorator may make the class anew, as `dataclass(slots=True)` does.
        outer = [_probe("defined", place, decorators[0])] if decorators else []
        node.decorator_list = [*outer, *decorators, _probe("defined", place, node)]
        return node

    def attribute(self, node: ast.Attribute) -> Any:
        # A class's use of its own members is never in doubt, and is half of all that would be noted.
        is_own = bool(self.classes) and getattr(node.value, "id", None) == "self"
        if is_own and isinstance(node.ctx, ast.Store):
            self.members.add(node.attr)
        if not (is_own and node.attr in self.members):
            place = spelling_place(self.path, node, node.attr)
            node.value = _probe("receiver", place, node.value, self.visit(node.value))
        return node

    def constant(self, node: ast.Constant) -> Any:
        if type(node.value) is str and len(node.value) > 1 and node.value.isidentifier():
            return _text(spelling_place(self.path, node, node.value), node)
        return node

    def text_around_code(self, node: Any) -> Any:
        node.values = [self.descend(part) for part in node.values]
        return node

    def call(self, node: ast.Call) -> Any:
        site = node_place(self.path, node)
        called = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        name = node.args[1] if called in LOOKUPS and len(node.args) > 1 else None
        self.descend(node)
        if name is not None and not any(isinstance(given, ast.Starred) for given in node.args[:2]):
            if not isinstance(name, ast.Constant):
                node.args[:2] = [
                    ast.Starred(_probe("lookup", site, node, *node.args[:2]), _LOAD, **_at(node))
                ]
            elif isinstance(name.value, str):
                place = spelling_place(self.path, name, name.value)
                node.args[0] = _probe("receiver", place, node, node.args[0])
        if node.keywords:
            named: Any = tuple(spelling_place(self.path, one, one.arg) for one in node.keywords if one.arg)
            node.func = _probe("callee", site, node, node.func, ast.Constant(named, **_at(node)))
            node.keywords = list(self._unpacked(site, node.keywords))
        return node

    def _unpacked(self, site: str, keywords: list[Any]) -> Iterator[ast.keyword]:
        """`name=value` becomes `**{name: value}`, with a string that is recognised if it is passed on."""
        for is_named, run in groupby(keywords, lambda keyword: keyword.arg is not None):
            group, at = list(run), _at(keywords[0])
            values = [keyword.value for keyword in group]
            if is_named:
                keys: Any = [_text(spelling_place(self.path, one, one.arg), one) for one in group]
                yield ast.keyword(None, ast.Dict(keys, values, **at), **at)
            else:
                yield from (ast.keyword(None, _probe("keywords", site, one, one), **at) for one in values)


_VISITORS: dict[Any, Any] = {
    ast.Name: lambda recorder, node: node,
    ast.FunctionDef: Recorder.function_definition,
    ast.AsyncFunctionDef: Recorder.function_definition,
    ast.ClassDef: Recorder.class_definition,
    ast.Attribute: Recorder.attribute,
    ast.Constant: Recorder.constant,
    ast.JoinedStr: Recorder.text_around_code,
    getattr(ast, "TemplateStr", None): Recorder.text_around_code,
    ast.Call: Recorder.call,
}
