"""Reads code that is handed a function or class, to see whether it depends on that one's names."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal

from g6.code.meta_programming.semantics.exposure.mentions import reads_of
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.signatures import arguments_by_parameter, functions_called
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Function, Instance, Values
from g6.code.meta_programming.semantics.libraries.facts import Named
from g6.code.meta_programming.syntax.scopes.walk import parameters
from g6.code.meta_programming.workspace.modules import (
    FunctionNode,
    Module,
    last_name,
    own_nodes,
    string_value,
)

Fate = Literal["harmless", "kept", "read"]
"""`kept`: it is stored or passed to unknown code, which may read its names later."""

_WORST_FIRST: tuple[Fate, ...] = ("read", "kept", "harmless")
_NAMESPACE = {"__dict__", "__annotations__", "vars", "dir", "getmembers", "get_type_hints", "get_annotations"}
# The attributes and functions that give each kind of name.
_GIVEN_BY: dict[Named, set[str]] = {
    "name": {"__name__", "__qualname__"},
    "module": {"__module__"},
    "fields": {*_NAMESPACE, "fields", "__dataclass_fields__", "__slots__"},
    "attributes": _NAMESPACE - {"__annotations__", "get_type_hints", "get_annotations"},
    "parameters": {
        "signature",
        "getfullargspec",
        "getcallargs",
        "__code__",
        "__annotations__",
        "get_type_hints",
    },
}
_SHOWING = frozenset(
    {
        "print",
        "warn",
        "debug",
        "info",
        "warning",
        "error",
        "exception",
        "critical",
        "log",
        "fail",
        "getLogger",
    }
)
_TEXT_MAKERS = frozenset({"format", "str", "repr", "join", "dedent"})
_METADATA = frozenset({"__name__", "__qualname__", "__doc__", "__module__", "__wrapped__"})
_LOOKING_ONLY = (
    ast.Return,
    ast.Expr,
    ast.Compare,
    ast.If,
    ast.While,
    ast.Assert,
    ast.UnaryOp,
    ast.FormattedValue,
)
# Standard functions whose result stands for their argument, and those that put it somewhere.
_WRAPPING = frozenset({"wraps", "update_wrapper", "partial", "cast", "type", "staticmethod", "classmethod"})
_STORING = frozenset({"setattr", "append", "add", "insert", "setdefault", "put", "dict"})
_DEPTH = 4


class Flow:
    """Follows values through one project's code; that of an installed library is a project too."""

    def __init__(self, inference: Inference, named: Named, attribute: str = "") -> None:
        self.inference, self.named, self.attribute = inference, named, attribute

    def of_decorator(self, callees: Values, is_called: bool) -> Fate:
        """`is_called` is for `@decorator(...)`, where what the call returns gets the definition."""
        fates: list[Fate] = []
        for callee in callees:
            if isinstance(callee, ClassObject | Instance):
                method = "__init__" if isinstance(callee, ClassObject) and not is_called else "__call__"
                methods = self.inference.classes.attribute(Instance(callee.cls), method)
                fates.append(
                    self.of_decorator(frozenset(m for m in methods if isinstance(m, Function)), False)
                )
            elif isinstance(callee, Function):
                fates += (self.of_parameter(callee.module, p) for p in _takers(callee, is_called))
            else:
                fates.append("kept")
        return _worst(fates) if fates else "kept"

    def of_class(self, cls: Class) -> Fate | None:
        """`read` if a metaclass or `__init_subclass__` reads a new class's names, `kept` if a method may."""
        ancestry, fates = self.inference.classes.ancestry(cls), set[Fate]()
        for owner in ancestry.lineage:
            is_metaclass = owner in ancestry.metaclasses
            for method in (node for node in owner.node.body if isinstance(node, FunctionNode)):
                is_hook = method.name in (("__new__", "__init__") if is_metaclass else ("__init_subclass__",))
                if is_hook and owner != cls and self._hook_reads(owner.module, method, is_metaclass):
                    return "read"
            for read in self.reads_in(owner.module, owner.node):
                subject = read.value if isinstance(read, ast.Attribute) else next(iter(read.args), read)
                if last_name(subject) in ("self", "cls", "type", "__class__"):
                    fates.add("kept")
        return _worst(fates) if fates else None

    def _hook_reads(self, module: Module, hook: FunctionNode, is_metaclass: bool) -> bool:
        given = hook.args.args
        if any(self.reads_in(module, hook)):
            return True
        if not is_metaclass:
            return any(self.of_parameter(module, cls) == "read" for cls in given[:1])
        # A metaclass gets the name and the namespace themselves, and passes them on to `type`.
        index = {"name": 1, "fields": 3, "attributes": 3}.get(self.named, len(given))
        reads = (read for parameter in given[index : index + 1] for read in _reads(module, parameter))
        used = [read for read in reads if last_name(module.parent(read)) not in ("__new__", "__init__")]
        return not all(self.named == "name" and self.is_only_shown(module, read) for read in used)

    def reads_in(self, module: Module, within: ast.stmt | None = None) -> Iterator[ast.Attribute | ast.Call]:
        """Where a module takes such names of any object, for more than a message."""
        for word in sorted(_GIVEN_BY[self.named]):
            found = module.find(ast.Attribute, word) if word.startswith("__") else module.find(ast.Call, word)
            for node in found:
                is_read = last_name(node) == word and not isinstance(getattr(node, "ctx", None), ast.Store)
                is_within = within is None or within.lineno <= node.lineno <= (within.end_lineno or 0)
                if is_read and is_within and self._of_names(module, node) == "read":
                    yield node

    def is_read_by(self, module: Module, call: ast.Call, argument: ast.AST) -> bool:
        """Whether a function of the project reads the names of this argument."""
        return any(
            self.of_parameter(*taker) == "read" for taker in self._parameters_taking(module, call, argument)
        )

    def of_parameter(self, module: Module, parameter: ast.AST, depth: int = _DEPTH) -> Fate:
        """What becomes of the object that a parameter or variable holds."""
        return _worst(self._of_object(module, node, depth) for node in _reads(module, parameter))

    def _of_object(self, module: Module, node: ast.AST, depth: int) -> Fate:
        match parent := module.parent(node):
            case ast.Attribute(attr=attribute):
                return self._of_attribute(module, parent, attribute, depth)
            case ast.Call(func=callee) if callee is node:
                return "harmless"
            case ast.Call(args=[first, name, *_]) if first is node and last_name(parent) in (
                "getattr",
                "hasattr",
            ):
                if (spelled := string_value(name)) is not None:
                    return self._of_attribute(module, parent, spelled, depth)
                return "read" if self.named in ("fields", "attributes") else "harmless"
            case ast.Call(func=callee):
                is_read = last_name(callee) in _GIVEN_BY[self.named]
                return "read" if is_read else self._of_argument(module, parent, node, depth)
            case ast.keyword() if isinstance(call := module.parent(parent), ast.Call):
                return self._of_argument(module, call, node, depth)
            case ast.IfExp(test=test) if test is node:
                return "harmless"
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                return self._of_object(module, parent, depth)
            case ast.Assign(targets=[ast.Name() as target]) | ast.AnnAssign(target=ast.Name() as target) if (
                depth
            ):
                return self.of_parameter(module, target, depth - 1)
            case ast.Assign(targets=[ast.Attribute(attr="__wrapped__")]):
                return "harmless"
            case (
                ast.FunctionDef() | ast.AsyncFunctionDef()
            ):  # It is `wraps(f)`, and the wrapper has its names.
                return self.of_parameter(module, parent, depth - 1) if depth else "kept"
        return "harmless" if isinstance(parent, _LOOKING_ONLY) else "kept"

    def _of_attribute(self, module: Module, read: ast.AST, attribute: str, depth: int) -> Fate:
        if attribute == self.attribute:
            return "read"
        if attribute in _GIVEN_BY[self.named] and not isinstance(getattr(read, "ctx", None), ast.Store):
            return self._of_names(module, read)
        is_itself = attribute in ("__class__", "__func__", "__wrapped__")
        return self._of_object(module, read, depth) if is_itself else "harmless"

    def _of_argument(self, module: Module, call: ast.Call, argument: ast.AST, depth: int) -> Fate:
        if origins := self.inference.origins.of_callee(module, _first_callee(call)):
            facts = [self.inference.facts.of_call(origin) for origin in origins]
            if any(fact and self.named in (*fact.reads, *fact.contracts) for fact in facts):
                return "read"
            if None in facts:
                return "read" if self.named in ("name", "parameters") else "kept"
            if last_name(call) in _WRAPPING:
                return self._of_object(module, call, depth)
            is_stored = last_name(call) in _STORING and (
                last_name(call) != "setattr" or call.args[0] is not argument
            )
            return "kept" if is_stored else "harmless"
        takers = list(self._parameters_taking(module, call, argument)) if depth else []
        return _worst(self.of_parameter(*taker, depth - 1) for taker in takers) if takers else "kept"

    def _of_names(self, module: Module, node: ast.AST) -> Fate:
        is_text = self.named in ("name", "module")
        is_copied = last_name(module.parent(node)) == "update"  # As in `wrapper.__dict__.update(f.__dict__)`.
        return "harmless" if (self.is_only_shown(module, node) if is_text else is_copied) else "read"

    def is_only_shown(self, module: Module, text: ast.AST, depth: int = _DEPTH) -> bool:
        """Whether a string ends up in nothing but messages, logs and a wrapper's own `__name__`."""
        for child, parent in module.ancestry(text):
            match parent:
                case ast.Raise() | ast.Expr():
                    return True
                case ast.Assert(test=test):
                    return child is not test
                case ast.Return():
                    return getattr(module.function_around(parent), "name", "") in ("__repr__", "__str__")
                case (
                    ast.Assign(targets=[target]) | ast.AugAssign(target=target) | ast.AnnAssign(target=target)
                ):
                    if isinstance(target, ast.Name) and depth:
                        return all(
                            self.is_only_shown(module, read, depth - 1) for read in _reads(module, target)
                        )
                    return last_name(target) in _METADATA and isinstance(target, ast.Attribute)
                case ast.Call(func=callee) if child is not callee and last_name(callee) not in _TEXT_MAKERS:
                    argument = child.value if isinstance(child, ast.keyword) else child
                    return self._call_only_shows(module, parent, argument, depth)
                case ast.Subscript(slice=index) if child is index:
                    return False
                case ast.Compare() | ast.Dict() | ast.DictComp() | ast.Lambda() | ast.Yield() | ast.stmt():
                    return False
        return False

    def _call_only_shows(self, module: Module, call: ast.Call, argument: ast.AST, depth: int) -> bool:
        name = last_name(call)
        is_raised = isinstance(module.parent(call), ast.Raise)
        if name in _SHOWING or is_raised or name.endswith(("Error", "Exception", "Warning")):
            return True
        takers = list(self._parameters_taking(module, call, argument)) if depth else []
        reads = ((holder, read) for holder, parameter in takers for read in _reads(holder, parameter))
        return bool(takers) and all(self.is_only_shown(holder, read, depth - 1) for holder, read in reads)

    def _parameters_taking(
        self, module: Module, call: ast.Call, argument: ast.AST
    ) -> Iterator[tuple[Module, ast.arg]]:
        for function in self._functions_called(module, call):
            given = arguments_by_parameter(function, call)
            taker = next((p for p, value in given.items() if value is argument), None)
            if taker := taker or function.node.args.vararg or function.node.args.kwarg:
                yield function.module, taker

    def _functions_called(self, module: Module, call: ast.Call) -> Iterator[Function]:
        callees = self.inference.infer(module, call.func)
        yield from functions_called(self.inference, callees)
        match call.func:
            case ast.Attribute(value=ast.Name(id="self"), attr=method) if not module.class_around(call):
                # A wrapper's `self` is an instance of whichever class has the decorated method.
                for other in self.inference.project.code_spelling(method):
                    for node in other.nodes_spelling(method):
                        if (
                            isinstance(node, FunctionNode)
                            and node.name == method
                            and other.class_around(node)
                        ):
                            yield Function(other, node, next(iter(callees), None))


def _takers(function: Function, is_called: bool) -> list[ast.arg]:
    """The parameters in which a decorator may get the definition."""
    own = [p for p in parameters(function.node.args) if p.arg not in ("self", "cls") or not function.receiver]
    if not is_called or isinstance(function.node, ast.Lambda):
        return own[:1]
    inner = (node for node in own_nodes(function.node) if isinstance(node, FunctionNode | ast.Lambda))
    return [parameter for node in inner for parameter in parameters(node.args)[:1]] or own[:1]


def _reads(module: Module, definition: ast.AST) -> list[ast.AST]:
    return [node for _, node in reads_of(module, definition)]


def _first_callee(call: ast.Call) -> ast.expr:
    """`app.route` in `app.route("/")(view)`."""
    return call.func.func if isinstance(call.func, ast.Call) else call.func


def _worst(fates: Iterable[Fate]) -> Fate:
    return min(fates, key=_WORST_FIRST.index, default="harmless")
