"""What a call returns."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.inference import containers
from g6.code.meta_programming.semantics.inference.signatures import (
    arguments_by_parameter,
    without_unfit_overloads,
)
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    PLAIN,
    UNKNOWN,
    Class,
    ClassObject,
    Container,
    Foreign,
    Function,
    Instance,
    ModuleObject,
    Outside,
    Super,
    Unknown,
    Value,
    Values,
    instances_of,
    is_known,
    just,
    result_of,
    sequence_of,
    union,
)
from g6.code.meta_programming.syntax import standard
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    decorator_names,
    last_name,
    own_nodes,
    string_value,
)

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference

TRANSPARENT_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "wraps", "cache"}
    | {
        "lru_cache",
        "property",
        "cached_property",
        "getter",
        "setter",
        "deleter",
        "no_type_check",
        "deprecated",
    }
    | {"contextmanager", "asynccontextmanager", "dataclass", "total_ordering", "runtime_checkable"}
)
# Each gives back its first argument, or something that is called and read as that is.
_PASSING_ON = frozenset(
    {
        "copy.copy",
        "copy.deepcopy",
        "copy.replace",
        "dataclasses.replace",
        "weakref.proxy",
        "functools.partial",
    }
    | {"functools.partialmethod", "functools.update_wrapper", "builtins.staticmethod", "builtins.classmethod"}
)
_IMPORTING = frozenset({"importlib.import_module", "builtins.__import__", "pytest.importorskip"})


class Calls:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference

    def result(self, module: Module, call: ast.Call) -> Values:
        callees = without_unfit_overloads(self.inference.infer(module, call.func), call)
        values = union(self._of_call(module, call, callee) for callee in callees) if callees else UNKNOWN
        if last_name(call) in ("get", "pop", "setdefault") and len(call.args) == 2:
            values |= self.inference.infer(module, call.args[1])
        return values

    def decorated(self, function: Function) -> Values:
        """What its outermost decorator makes of a function, by that decorator's declared result."""
        decorators = getattr(function.node, "decorator_list", ())
        if not decorators:
            return UNKNOWN
        callees = self.inference.infer(function.module, decorators[0])
        applied = ast.Call(decorators[0], [ast.Name("function")], [])
        made = self.of(without_unfit_overloads(callees, applied))
        # A decorator with overloads gives the object when applied, and another decorator otherwise.
        return frozenset(value for value in made if isinstance(value, Instance | Unknown)) or UNKNOWN

    def _of_call(self, module: Module, call: ast.Call, callee: Value) -> Values:
        if isinstance(callee, Outside):
            return self._of_outside(module, call, callee.dotted)
        passed_back = self._passed_back(module, call, callee) if isinstance(callee, Function) else NOTHING
        return passed_back if is_known(passed_back) else self._of_one(callee)

    def _passed_back(self, module: Module, call: ast.Call, function: Function) -> Values:
        """The result of a function declared as `(x: T) -> T` or `(cls: type[T]) -> T`."""
        returns = getattr(function.node, "returns", None)
        aliases = self.inference.names.aliased_types(function.module, returns) if returns else []
        if not any(last_name(target) == "TypeVar" for _, target in aliases):
            return NOTHING
        found = NOTHING
        for parameter, argument in arguments_by_parameter(function, call).items():
            match parameter.annotation:
                case ast.Name(id=name) if name == last_name(returns):
                    found |= self.inference.infer(module, argument)
                case ast.Subscript(slice=ast.Name(id=name)) as kind if name == last_name(returns):
                    is_class = last_name(kind).lower() == "type"
                    found |= instances_of(self.inference.infer(module, argument)) if is_class else UNKNOWN
        return found

    def of(self, callees: Values) -> Values:
        """The result of calling any of these, whatever the arguments."""
        return union(map(self._of_one, callees))

    def _of_one(self, callee: Value) -> Values:
        match callee:
            case ClassObject(cls, exact):
                makes_others = self.inference.classes.binds(cls, "__new__")
                made = just(Instance(cls, exact and not makes_others))
                if makes_others:
                    returned = self.of(self.inference.classes.attribute(callee, "__new__"))
                    lineage = self.inference.classes.ancestry(cls).order
                    instances = (value for value in returned if isinstance(value, Instance))
                    made |= {value for value in instances if value.exact or value.cls not in lineage}
                return made
            case Function():
                return self.returned_by(callee)
            case Instance():
                methods = self.inference.classes.attribute(callee, "__call__")
                return union(self.returned_by(m) if isinstance(m, Function) else UNKNOWN for m in methods)
            case Container("callable", (result,)):
                return result
            case Foreign(""):
                return PLAIN
        return UNKNOWN

    def returned_by(self, function: Function) -> Values:
        values = self.inference.once(function.node, lambda: self._returned(function.module, function.node))
        owner = getattr(function.receiver, "cls", None)
        if owner is None or not _returns_receiver(function.node):
            return values
        return just(Instance(owner, exact=False))

    def provided_by(self, module: Module, fixture: FunctionNode) -> Values:
        """What a pytest fixture hands to the tests that ask for it."""
        values = self._declared_or_seen(module, fixture)
        return self.inference.items(values) if _yields(fixture) else values

    def _returned(self, module: Module, node: FunctionNode | ast.Lambda) -> Values:
        if isinstance(node, ast.Lambda):
            return self.inference.infer(module, node.body)
        decorators = decorator_names(node)
        is_plain = all(name in TRANSPARENT_DECORATORS or name.endswith("property") for name in decorators)
        if not is_plain and node.returns is None:
            return UNKNOWN
        values = self._declared_or_seen(module, node)
        if decorators & {"contextmanager", "asynccontextmanager"}:
            return just(Container("context", (self.inference.items(values),)))
        if isinstance(node, ast.AsyncFunctionDef) and not _yields(node):
            return just(Container("awaitable", (values,)))
        return values

    def _declared_or_seen(self, module: Module, node: FunctionNode) -> Values:
        infer = self.inference.infer
        if node.returns is not None:
            return self.inference.annotated(module, node.returns)
        if yields := _yields(node):
            plain = (
                infer(module, y.value) if isinstance(y, ast.Yield) and y.value else UNKNOWN for y in yields
            )
            return sequence_of(union(plain))
        returns = [found.value for found in own_nodes(node) if isinstance(found, ast.Return) and found.value]
        return union(infer(module, value) for value in returns) or UNKNOWN

    def _of_outside(self, module: Module, call: ast.Call, dotted: str) -> Values:
        if special := self._of_reflective(module, call, dotted):
            return special
        if call.args and not standard.is_standard(dotted):
            return self._of_library(module, call.args[0], dotted)
        if dotted in _PASSING_ON and call.args:
            return self.inference.infer(module, call.args[0])
        if containers.is_iterating(dotted):
            arguments = [self.inference.infer(module, argument) for argument in call.args]
            return containers.iterating_result(dotted, arguments, list(map(self.inference.items, arguments)))
        if standard.is_plain(dotted):
            return PLAIN
        if standard.standard_class(dotted) and not standard.is_stand_in(dotted):
            return just(Foreign(dotted))
        return UNKNOWN

    def _of_library(self, module: Module, first: ast.expr, dotted: str) -> Values:
        fact = self.inference.facts.of_call(dotted)
        if fact is None or fact.result is None:
            return UNKNOWN
        given = self.inference.infer(module, first)
        classes = [value.cls for value in given if isinstance(value, ClassObject | Instance)]
        if not classes or len(classes) < len(given):
            return UNKNOWN
        querying = (each for cls in classes for each in self.inference.classes.facts(cls) if each.queries)
        instances = frozenset(Instance(cls, exact=False) for cls in classes)
        return result_of(fact.result, instances, next(querying, None))

    def _of_reflective(self, module: Module, call: ast.Call, dotted: str) -> Values:
        infer = self.inference.infer
        match dotted, call.args:
            case "builtins.super", []:
                owner = module.class_around(call)
                return just(Super(Class(module, owner))) if owner else UNKNOWN
            case "builtins.super", [start, _]:
                return union(
                    just(Super(v.cls)) if isinstance(v, ClassObject) else UNKNOWN
                    for v in infer(module, start)
                )
            case "builtins.type", [value]:
                return union(self.inference.attribute(just(v), "__class__") for v in infer(module, value))
            case "typing.cast" | "typing_extensions.cast", [promised, value]:
                declared = self.inference.annotated(module, promised)
                return declared if is_known(declared) else infer(module, value)
            case "builtins.getattr", [owner, ast.Constant(value=str(name)), *default]:
                found = self.inference.attribute(infer(module, owner), name)
                return found | union(infer(module, value) for value in default)
            case "builtins.object.__new__", [cls, *_]:
                return instances_of(infer(module, cls))
            case "pytest.raises", [expected]:
                return just(
                    Container(
                        "context", (just(Container("raised", (instances_of(infer(module, expected)),))),)
                    )
                )
            case _, [name, *_] if dotted in _IMPORTING:
                return self._imported(module, string_value(name), is_exact=dotted != "builtins.__import__")
        return NOTHING

    def _imported(self, module: Module, dotted: str | None, *, is_exact: bool) -> Values:
        if not dotted or dotted.startswith(".") or not (is_exact or "." not in dotted):
            return just(Unknown(is_module=True))
        stem = self.inference.project.layout.resolve(module.path, dotted)
        return just(Outside(dotted) if stem is None else ModuleObject(stem))


def _yields(function: FunctionNode) -> list[ast.AST]:
    return [node for node in own_nodes(function) if isinstance(node, ast.Yield | ast.YieldFrom)]


def _returns_receiver(node: FunctionNode | ast.Lambda) -> bool:
    if not isinstance(node, ast.FunctionDef) or "contextmanager" in decorator_names(node):
        return False
    if node.returns is not None:
        return (string_value(node.returns) or last_name(node.returns)).rpartition(".")[2] == "Self"
    returns = [found.value for found in own_nodes(node) if isinstance(found, ast.Return)]
    return bool(returns) and all(isinstance(value, ast.Name) and value.id == "self" for value in returns)
