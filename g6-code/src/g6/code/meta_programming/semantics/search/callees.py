"""Whether a keyword argument of a call ends up in the parameter or field being searched for."""

import ast
from collections.abc import Callable, Iterator
from functools import cached_property

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.signatures import arguments_by_parameter
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    ClassObject,
    Container,
    FieldsConstructor,
    Function,
    Instance,
    Outside,
    Super,
    Unknown,
    Value,
    Values,
    is_known,
    just,
    union,
)
from g6.code.meta_programming.semantics.search.uses import Whose, combined
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name

# Each passes its keywords on to its first argument, or to that argument's class.
_PARTIAL = frozenset({"functools.partial", "functools.partialmethod"})
_COPYING = frozenset({"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"})


def keyword_parameter(function: FunctionNode | ast.Lambda, name: str) -> ast.arg | None:
    return next((arg for arg in (*function.args.args, *function.args.kwonlyargs) if arg.arg == name), None)


def forwarding_calls(module: Module, function: FunctionNode | ast.Lambda) -> Iterator[ast.Call]:
    """The calls to which a function passes its own `**kwargs`."""
    found = module.scopes.occurrence_of(function.args.kwarg) if function.args.kwarg else None
    return unpacking_calls(module, found.binding) if found and found.binding else iter(())


def unpacking_calls(module: Module, binding: Binding) -> Iterator[ast.Call]:
    """The calls that a variable is unpacked into, by `**`."""
    for use in binding.occurrences:
        keyword = module.parent(use.node)
        if isinstance(keyword, ast.keyword) and keyword.arg is None:
            call = module.parent(keyword)
            if isinstance(call, ast.Call):
                yield call


class Callees:
    """`is_ours` picks out the functions and constructors that have the symbol as a parameter."""

    def __init__(self, inference: Inference, name: str, is_ours: Callable[[Value], bool]) -> None:
        self.inference = inference
        self.name = name
        self.is_ours = is_ours

    def verdict(self, module: Module, call: ast.Call) -> Whose:
        takers = self.takers(module, call)
        return combined(map(self._judge, takers)) if takers else "other"

    def is_given_by_position(self, module: Module, call: ast.Call) -> bool:
        """Whether the call fills the parameter with a positional argument, whichever function it calls."""
        callees = self.inference.infer(module, call.func)
        constructors = [
            self.inference.classes.attribute(Instance(c.cls), "__init__")
            for c in callees
            if isinstance(c, ClassObject)
        ]
        functions = union(constructors) if constructors else callees
        return bool(functions) and all(
            isinstance(function, Function)
            and any(parameter.arg == self.name for parameter in arguments_by_parameter(function, call))
            and not any(isinstance(argument, ast.Starred) for argument in call.args)
            for function in functions
        )

    def takers(self, module: Module, call: ast.Call, seen: frozenset[ast.AST] = frozenset()) -> Values:
        """Where the keyword ends up, past constructors, `partial` and functions that pass `**kwargs` on."""
        callees = self.inference.infer(module, call.func) or UNKNOWN
        if isinstance(call.func, ast.Attribute) and call.func.attr == "_replace":
            callees = _classes_of(self.inference.infer(module, call.func.value))
        elif call.args and any(isinstance(value, Outside) and value.dotted in _PARTIAL for value in callees):
            callees = self.inference.infer(module, call.args[0])
        elif call.args and any(isinstance(value, Outside) and value.dotted in _COPYING for value in callees):
            callees = _classes_of(self.inference.infer(module, call.args[0]))
        return union(self.takers_of(callee, seen) for callee in callees or UNKNOWN)

    def class_takers(self, cls: Class) -> Values:
        """Where a keyword of a class statement ends up."""
        classes = self.inference.classes
        metaclasses = (just(ClassObject(meta)) for meta in classes.ancestry(cls).metaclasses[:1])
        hooks = classes.attribute(Super(cls), "__init_subclass__") | union(metaclasses)
        return union(self.takers_of(hook) for hook in hooks)

    def _judge(self, taker: Value) -> Whose:
        if self.is_ours(taker):
            return "ours"
        return "unknown" if isinstance(taker, Unknown) else "other"

    def takers_of(self, callee: Value, seen: frozenset[ast.AST] = frozenset()) -> Values:
        match callee:
            case ClassObject(cls, exact):
                constructors = self._constructors(cls) | (NOTHING if exact else self._constructors_below(cls))
                return union(self.takers_of(found, seen) for found in constructors)
            case Instance():
                methods = self.inference.classes.attribute(callee, "__call__")
                return union(self.takers_of(m, seen) if isinstance(m, Function) else UNKNOWN for m in methods)
            case Function(module, node) if not self.is_ours(callee) and not keyword_parameter(
                node, self.name
            ):
                if node in seen or node.args.kwarg is None:  # It would not accept the keyword.
                    return frozenset()
                onward = [self.takers(module, call, seen | {node}) for call in forwarding_calls(module, node)]
                keeps_it = not onward or self._takes_it_out(node)
                own = just(Function(module, node)) if keeps_it else NOTHING
                return own | union(onward) | frozenset(self._overrides_taking_it(module, node))
            case Function(module, node):
                return just(Function(module, node))
            case Container():
                return UNKNOWN
        return just(callee)

    def _constructors(self, cls: Class) -> Values:
        instance = Instance(cls)
        methods = (self.inference.classes.attribute(instance, name) for name in ("__init__", "__new__"))
        found = frozenset(
            value for value in union(methods) if isinstance(value, Function | FieldsConstructor)
        )
        # With no constructor of its own, it is a library's base class that takes the fields.
        own = frozenset(FieldsConstructor(cls) if isinstance(v, FieldsConstructor) else v for v in found)
        return own or just(FieldsConstructor(cls))

    def _constructors_below(self, base: Class) -> Values:
        """`cls(name=...)` also calls each subclass's constructor that has the parameter."""
        ancestry = self.inference.classes.ancestry
        classes = (cls for cls in self._classes_spelling_it if cls != base and base in ancestry(cls).order)
        found = union(map(self._constructors, classes))
        return frozenset(f for f in found if isinstance(f, Function) and keyword_parameter(f.node, self.name))

    def _overrides_taking_it(self, module: Module, method: FunctionNode | ast.Lambda) -> Iterator[Function]:
        """A subclass may name the parameter that its base only passes on."""
        holder = module.parent(method)
        if (
            isinstance(method, ast.Lambda)
            or not isinstance(holder, ast.ClassDef)
            or method.name.endswith("__")
        ):
            return
        for cls in self._classes_spelling_it:
            for node in cls.node.body:
                if (
                    isinstance(node, FunctionNode)
                    and node.name == method.name
                    and keyword_parameter(node, self.name)
                    and Class(module, holder) in self.inference.classes.ancestry(cls).order
                ):
                    yield Function(cls.module, node)

    @cached_property
    def _classes_spelling_it(self) -> list[Class]:
        modules = self.inference.project.code_spelling(self.name)
        return [Class(module, node) for module in modules for node in module.find(ast.ClassDef, self.name)]

    def _takes_it_out(self, function: FunctionNode | ast.Lambda) -> bool:
        """Whether the function pops the keyword for itself before passing the rest on."""
        return any(
            isinstance(node, ast.Call)
            and last_name(node) == "pop"
            and any(getattr(argument, "value", None) == self.name for argument in node.args[:1])
            for node in ast.walk(function)
        )


def _classes_of(instances: Values) -> Values:
    if not is_known(instances):
        return UNKNOWN
    return frozenset(
        FieldsConstructor(value.cls) if isinstance(value, Instance) else value for value in instances
    )
