"""Collects a module's scopes and identifiers, in the order in which Python evaluates them.

Each visitor yields the children to visit next, so a long `elif` chain needs no deep recursion.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from g6.code.meta_programming.syntax.scopes.flow import BoundNames
from g6.code.meta_programming.syntax.scopes.model import Occurrence, Role, Scope, ScopeKind, Scopes, mangle
from g6.code.meta_programming.syntax.scopes.quoted import Quote, parse_quote
from g6.code.meta_programming.syntax.scopes.type_positions import TypingNames
from g6.code.meta_programming.syntax.source import Source, touches


class _Place(NamedTuple):
    scope: Scope
    flow: BoundNames
    class_name: str | None
    in_type: bool = False
    deferred: bool = False
    quote: Quote | None = None
    in_annotation: bool = False


_Visits = Iterator[tuple[ast.AST, _Place]]
_NAME_ROLES: dict[type, Role] = {ast.Load: "load", ast.Store: "store", ast.Del: "delete"}
_TYPE_CONTAINERS = (ast.BinOp, ast.List, ast.Tuple, ast.Starred)


def collect(source: Source, lines: Sequence[int] | None) -> Scopes:
    """Every scope and occurrence, not yet joined to bindings."""
    return _Walk(source, lines).run()


def _each(nodes: Iterable[ast.AST | None], place: _Place) -> _Visits:
    return ((node, place) for node in nodes if node is not None)


def _ends_in_raise(block: list[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Raise)


class _Walk:
    def __init__(self, source: Source, lines: Sequence[int] | None) -> None:
        self.lines = lines
        module = Scope("module", source.tree, "<module>", None, None)
        self.found = Scopes(source, module, [module])
        self.typing = TypingNames()
        self.lazy_annotations = False

    def run(self) -> Scopes:
        top = _Place(self.found.module, BoundNames(), None)
        stack = [_each(self.found.source.tree.body, top)]
        while stack:
            for node, place in stack[-1]:
                if type(node) is ast.Name:
                    self.record(node.id, _NAME_ROLES[type(node.ctx)], node, place)
                elif self.lines is not None and isinstance(node, ast.stmt) and not touches(node, self.lines):
                    continue
                elif place.in_type or type(node) is not ast.Constant:
                    stack.append(_VISITORS.get(type(node).__name__, _Walk.children)(self, node, place))
                    break
            else:
                stack.pop()
        self.found.always_bound = top.flow.certain
        return self.found

    def record(self, spelled: str, role: Role, node: ast.AST, place: _Place, sure: bool = True) -> Occurrence:
        scope, flow, class_name, _, deferred, quote, in_annotation = place
        name = mangle(spelled, class_name)
        found = Occurrence(
            name, spelled, role, node, scope, self.found.source, class_name, quote, deferred, in_annotation
        )
        scope.occurrences.append(found)
        self.found.occurrences.append(found)
        if scope.kind in ("module", "class", "annotation"):
            flow.judge(found)
            if role == "delete":
                flow.unbind(name)
            elif found.binds and role not in ("declare", "type_parameter"):
                flow.bind(name, certainly=sure)
        return found

    def enter(self, kind: ScopeKind, node: ast.AST, name: str, outer: _Place) -> _Place:
        class_name = name if kind == "class" else outer.class_name
        scope = Scope(kind, node, name, outer.scope, class_name)
        outer.scope.children.append(scope)
        self.found.scopes.append(scope)
        flow = outer.flow if kind in ("annotation", "comprehension") else BoundNames()
        return _Place(scope, flow, class_name, False, outer.deferred, outer.quote)

    def children(self, node: ast.AST, place: _Place) -> _Visits:
        if place.in_type and not isinstance(node, _TYPE_CONTAINERS):
            place = place._replace(in_type=False)
        for name in node._fields:
            value = getattr(node, name)
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST) and child._fields:
                    yield child, place

    def annotation(self, node: ast.expr | None, place: _Place) -> _Visits:
        if node is not None:
            yield node, place._replace(in_type=True, deferred=self.lazy_annotations, in_annotation=True)

    def quoted(self, node: ast.Constant, place: _Place) -> _Visits:
        if isinstance(node.value, str) and (quote := parse_quote(self.found.source, node, place.quote)):
            if any(isinstance(part, ast.NamedExpr) for part in ast.walk(quote.expression)):
                return
            self.found.quotes.append((quote, place.scope))
            yield quote.expression, place._replace(quote=quote, deferred=True)

    def operands(self, nodes: list[ast.expr], types: list[ast.expr], place: _Place) -> _Visits:
        typed = set(types)
        for node in nodes:
            in_type = node in typed
            yield node, place if place.in_type == in_type else place._replace(in_type=in_type)

    def subscript(self, node: ast.Subscript, place: _Place) -> _Visits:
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        types = self.typing.subscript_types(node, in_type=place.in_type)
        return self.operands([node.value, *items], types, place)

    def call(self, node: ast.Call, place: _Place) -> _Visits:
        operands = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
        return self.operands(operands, self.typing.call_types(node), place)

    def type_parameters(self, node: Any, name: str, place: _Place) -> _Place:
        if not getattr(node, "type_params", None):
            return place
        inner = self.enter("annotation", node, name, place)
        return inner._replace(class_name=name) if isinstance(node, ast.ClassDef) else inner

    def type_parameter(self, node: Any, place: _Place) -> _Visits:
        self.record(node.name, "type_parameter", node, place)
        limits = [getattr(node, "bound", None), getattr(node, "default_value", None)]
        yield from _each(limits, place._replace(in_type=True, deferred=True))

    def type_alias(self, node: Any, place: _Place) -> _Visits:
        self.record(node.name.id, "type_alias", node.name, place)
        inner = self.enter("annotation", node, node.name.id, place)
        yield from _each(node.type_params, inner)
        yield node.value, inner._replace(in_type=True, deferred=True)

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, place: _Place) -> _Visits:
        yield from _each([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults], place)
        header = self.type_parameters(node, node.name, place)
        yield from _each(getattr(node, "type_params", ()), header)
        for annotation in [*(parameter.annotation for parameter in parameters(node.args)), node.returns]:
            yield from self.annotation(annotation, header)
        self.record(node.name, "function", node, place)
        yield from self.body(node.args, node.body, self.enter("function", node, node.name, header))

    def anonymous_function(self, node: ast.Lambda, place: _Place) -> _Visits:
        yield from _each([*node.args.defaults, *node.args.kw_defaults], place._replace(in_type=False))
        yield from self.body(node.args, [node.body], self.enter("lambda", node, "<lambda>", place))

    def body(self, arguments: ast.arguments, body: Iterable[ast.AST], place: _Place) -> _Visits:
        for parameter in parameters(arguments):
            self.record(parameter.arg, "parameter", parameter, place)
        return _each(body, place)

    def class_definition(self, node: ast.ClassDef, place: _Place) -> _Visits:
        yield from _each(node.decorator_list, place)
        header = self.type_parameters(node, node.name, place)
        yield from _each([*getattr(node, "type_params", ()), *node.bases, *node.keywords], header)
        yield from _each(node.body, self.enter("class", node, node.name, header))
        self.record(node.name, "class", node, place)

    def comprehension(self, node: Any, place: _Place) -> _Visits:
        # Only the first iterable is evaluated in the enclosing scope.
        yield node.generators[0].iter, place._replace(in_type=False)
        inner = self.enter("comprehension", node, "<comprehension>", place)
        for index, clause in enumerate(node.generators):
            yield from _each([clause.iter if index else None, clause.target, *clause.ifs], inner)
        yield from _each([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt], inner)

    def walrus(self, node: ast.NamedExpr, place: _Place) -> _Visits:
        yield node.value, place._replace(in_type=False)
        owner = next(scope for scope in place.scope.outward() if scope.kind != "comprehension")
        found = self.record(node.target.id, "store", node.target, place._replace(scope=owner), sure=False)
        found.comprehension = None if owner is place.scope else place.scope

    def assignment(self, node: ast.Assign, place: _Place) -> _Visits:
        return _each([node.value, *node.targets], place)

    def augmented_assignment(self, node: ast.AugAssign, place: _Place) -> _Visits:
        if isinstance(node.target, ast.Name):
            self.record(node.target.id, "update", node.target, place)
        else:
            yield node.target, place
        yield node.value, place

    def annotated_assignment(self, node: ast.AnnAssign, place: _Place) -> _Visits:
        # An evaluated annotation comes last, so in a class `date: date = None` reads the new attribute.
        comes_first = self.lazy_annotations or isinstance(node.annotation, ast.Constant)
        if comes_first:
            yield from self.annotation(node.annotation, place)
        if node.value is not None:
            yield node.value, place._replace(in_type=self.typing.member(node.annotation) == "TypeAlias")
        if node.value is None and isinstance(node.target, ast.Name):
            # In brackets, as in `(x): int`, the name is not made a local.
            self.record(node.target.id, "declare" if node.simple else "load", node.target, place)
        else:
            yield node.target, place
        if not comes_first:
            yield from self.annotation(node.annotation, place)

    def imports(self, node: ast.Import | ast.ImportFrom, place: _Place) -> _Visits:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                self.lazy_annotations |= (node.module, alias.name) == ("__future__", "annotations")
                if alias.name == "*":
                    self.found.star_imports.append(node)
                    continue
            self.typing.note_import(node, alias)
            self.record(alias.asname or alias.name.partition(".")[0], "import", alias, place).statement = node
        return iter(())

    def declaration(self, node: ast.Global | ast.Nonlocal, place: _Place) -> _Visits:
        is_global = isinstance(node, ast.Global)
        for index, name in enumerate(node.names):
            found = self.record(name, "global" if is_global else "nonlocal", node, place)
            found.index = index
            (place.scope.globals if is_global else place.scope.nonlocals).add(found.name)
        return iter(())

    def capture(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping, place: _Place) -> _Visits:
        yield from self.children(node, place)
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self.record(name, "capture", node, place)

    def conditional(self, node: ast.If, place: _Place) -> _Visits:
        yield node.test, place
        outcomes = []
        for block in (node.body, node.orelse):
            with place.flow.branch() as bound:
                yield from _each(block, place)
            if not _ends_in_raise(block):
                outcomes.append(bound)
        place.flow.join(outcomes)

    def loop(self, node: ast.For | ast.AsyncFor | ast.While, place: _Place) -> _Visits:
        if not isinstance(node, ast.While):
            yield node.iter, place
        with place.flow.branch(loop=True):
            yield from _each([node.test if isinstance(node, ast.While) else node.target, *node.body], place)
        with place.flow.branch():
            yield from _each(node.orelse, place)

    def managed_block(self, node: ast.With | ast.AsyncWith, place: _Place) -> _Visits:
        yield from _each(node.items, place)
        with place.flow.branch():
            yield from _each(node.body, place)

    def match_case(self, node: ast.match_case, place: _Place) -> _Visits:
        with place.flow.branch():
            yield from self.children(node, place)

    def attempt(self, node: ast.Try | ast.TryStar, place: _Place) -> _Visits:
        with place.flow.branch() as bound:
            yield from _each([*node.body, *node.orelse], place)
        outcomes = [bound]
        for handler in node.handlers:
            with place.flow.branch() as bound:
                yield from _each([handler.type], place)
                caught = self.record(handler.name, "except", handler, place) if handler.name else None
                yield from _each(handler.body, place)
                if caught:
                    place.flow.unbind(caught.name)
            if not _ends_in_raise(handler.body):
                outcomes.append(bound)
        yield from _each(node.finalbody, place)
        place.flow.join(outcomes)


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    """A signature's parameters, in the order written."""
    every = [
        *arguments.posonlyargs,
        *arguments.args,
        arguments.vararg,
        *arguments.kwonlyargs,
        arguments.kwarg,
    ]
    return [parameter for parameter in every if parameter is not None]


# By name, since some node types exist only in newer Pythons.
_VISITORS: dict[str, Callable[[_Walk, Any, _Place], _Visits]] = {
    "Constant": _Walk.quoted,
    "Subscript": _Walk.subscript,
    "Call": _Walk.call,
    "TypeAlias": _Walk.type_alias,
    "Lambda": _Walk.anonymous_function,
    "ClassDef": _Walk.class_definition,
    "NamedExpr": _Walk.walrus,
    "Assign": _Walk.assignment,
    "AugAssign": _Walk.augmented_assignment,
    "AnnAssign": _Walk.annotated_assignment,
    "If": _Walk.conditional,
    "match_case": _Walk.match_case,
    **dict.fromkeys(("TypeVar", "ParamSpec", "TypeVarTuple"), _Walk.type_parameter),
    **dict.fromkeys(("FunctionDef", "AsyncFunctionDef"), _Walk.function),
    **dict.fromkeys(("ListComp", "SetComp", "DictComp", "GeneratorExp"), _Walk.comprehension),
    **dict.fromkeys(("Import", "ImportFrom"), _Walk.imports),
    **dict.fromkeys(("Global", "Nonlocal"), _Walk.declaration),
    **dict.fromkeys(("MatchAs", "MatchStar", "MatchMapping"), _Walk.capture),
    **dict.fromkeys(("For", "AsyncFor", "While"), _Walk.loop),
    **dict.fromkeys(("With", "AsyncWith"), _Walk.managed_block),
    **dict.fromkeys(("Try", "TryStar"), _Walk.attempt),
}
