"""What an expression may be. It never guesses: whatever can't be shown is `UNKNOWN`."""

import ast
from collections.abc import Callable, Hashable

from g6.code.meta_programming.semantics.inference import containers
from g6.code.meta_programming.semantics.inference.annotations import annotated
from g6.code.meta_programming.semantics.inference.calls import Calls
from g6.code.meta_programming.semantics.inference.classes import Classes
from g6.code.meta_programming.semantics.inference.flow import narrowing_classes
from g6.code.meta_programming.semantics.inference.names import Names
from g6.code.meta_programming.semantics.inference.origins import Origins
from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    PLAIN,
    UNKNOWN,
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
    returning,
    sequence_of,
    union,
)
from g6.code.meta_programming.semantics.libraries.table import FactTable
from g6.code.meta_programming.syntax import standard
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.workspace.index import imports_in
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot

# Each step takes several Python frames, and a chain this long has rarely anything at its end.
_MAX_DEPTH = 60
_OPERATOR_METHODS: dict[type, str] = {
    ast.Add: "__add__",
    ast.Sub: "__sub__",
    ast.Mult: "__mul__",
    ast.Div: "__truediv__",
    ast.BitOr: "__or__",
    ast.BitAnd: "__and__",
}


class Inference:
    def __init__(self, project: Snapshot) -> None:
        self.project = project
        self.names = Names(self)
        self.classes = Classes(self)
        self.calls = Calls(self)
        self.origins = Origins(self)
        self.facts = FactTable()
        self.opened_libraries: dict[str, Inference | None] = {}
        self._known: dict[Hashable, Values] = {}
        self._depth = 0

    def once(self, key: Hashable, work: Callable[[], Values]) -> Values:
        """Works a question out once. One that depends on its own answer is unknown."""
        if key not in self._known:
            if self._depth >= _MAX_DEPTH:
                return UNKNOWN
            self._known[key] = UNKNOWN
            self._depth += 1
            self._known[key] = work()
            self._depth -= 1
        return self._known[key]

    def imports_library(self, package: str) -> bool:
        project = self.project
        imports = (
            project.blobs[path].fact(imports_in)
            for path in project.paths_containing([package], project.python)
        )
        return project.layout.resolve("", package) is None and any(
            not found.level and found.names[:1] == (package,) for each in imports for found in each
        )

    def infer(self, module: Module, node: ast.expr) -> Values:
        return self.once((node, "value"), lambda: self._narrowed(module, node))

    def annotated(self, module: Module, node: ast.expr) -> Values:
        return self.once((node, "type"), lambda: annotated(self, module, node))

    def attribute(self, owners: Values, name: str) -> Values:
        return union(self._attribute(owner, name) for owner in owners) if owners else UNKNOWN

    def items(self, values: Values) -> Values:
        """What iterating gives."""
        return union(map(self._items, values)) or UNKNOWN

    def unpacked(self, values: Values, index: int | None) -> Values:
        return (
            union(
                containers.item_at(value, index)
                if isinstance(value, Container) and value.kind == "tuple"
                else self._items(value)
                for value in values
            )
            or UNKNOWN
        )

    def entered(self, managers: Values) -> Values:
        """What `with ... as` gives."""
        return union(map(self._entered, managers)) or UNKNOWN

    def updated(self, targets: Values, operator: ast.operator) -> Values:
        """What `+=` or its like leaves in its target."""
        method = _OPERATOR_METHODS.get(type(operator))
        if method is None:
            return UNKNOWN
        return union(self._updated(target, method) for target in targets)

    def _updated(self, target: Value, method: str) -> Values:
        if not isinstance(target, Instance):
            return UNKNOWN
        in_place = method.replace("__", "__i", 1)
        if self.classes.binds(target.cls, in_place):
            return self._called(target, in_place)
        ancestry = self.classes.ancestry(target.cls)
        may_inherit_it = ancestry.outside or ancestry.unresolved
        return UNKNOWN if may_inherit_it else self._called(target, method)

    def _narrowed(self, module: Module, node: ast.expr) -> Values:
        values = self._of_expression(module, node)
        if not isinstance(node, ast.Name | ast.Attribute):
            return values
        if values and all(isinstance(v, ModuleObject | Outside | ClassObject | Function) for v in values):
            return values
        classes = narrowing_classes(module, node)
        narrowed = instances_of(self.infer(module, classes)) if classes else NOTHING
        is_ours = all(isinstance(value, Instance) for value in narrowed)
        return narrowed if is_known(narrowed) and (is_ours or not is_known(values)) else values

    def _of_expression(self, module: Module, node: ast.expr) -> Values:
        match node:
            case ast.Name():
                return self.names.of_use(module, node)
            case ast.Attribute(value=owner):
                return self.attribute(self.infer(module, owner), attribute_name(module, node))
            case ast.Call():
                return self.calls.result(module, node)
            case ast.Subscript(value=owner, slice=index):
                return union(self._subscript(value, index) for value in self.infer(module, owner)) or UNKNOWN
            case ast.IfExp(body=one, orelse=other):
                return self.infer(module, one) | self.infer(module, other)
            case ast.BoolOp(values=operands):
                return union(self.infer(module, operand) for operand in operands)
            case ast.NamedExpr(value=value):
                return self.infer(module, value)
            case ast.Await(value=value):
                return _awaited(self.infer(module, value))
            case ast.BinOp():
                return self._of_operation(module, node)
            case ast.Lambda():
                return just(Function(module, node))
        return self._of_literal(module, node)

    def _of_literal(self, module: Module, node: ast.expr) -> Values:
        match node:
            case ast.Constant(value=None):
                return NOTHING
            case ast.Constant() | ast.JoinedStr():
                return PLAIN
            case ast.Tuple(elts=items) if not any(isinstance(item, ast.Starred) for item in items):
                return just(Container("tuple", tuple(self.infer(module, item) for item in items)))
            case ast.List(elts=items) | ast.Set(elts=items) | ast.Tuple(elts=items):
                return sequence_of(union(self.infer(module, item) for item in items))
            case ast.ListComp(elt=item) | ast.SetComp(elt=item) | ast.GeneratorExp(elt=item):
                return sequence_of(self.infer(module, item))
            case ast.Dict(keys=keys, values=values) if keys and all(keys):
                sides = (union(self.infer(module, item) for item in side if item) for side in (keys, values))
                return just(Container("mapping", tuple(side or UNKNOWN for side in sides)))
            case ast.DictComp(key=key, value=value):
                return just(Container("mapping", (self.infer(module, key), self.infer(module, value))))
            case ast.Dict():
                return just(Container("mapping", (UNKNOWN, UNKNOWN)))
        return UNKNOWN

    def _of_operation(self, module: Module, node: ast.BinOp) -> Values:
        left = self.infer(module, node.left)
        if left == PLAIN and (isinstance(node.op, ast.Mod) or self.infer(module, node.right) == PLAIN):
            return PLAIN
        if left == just(Foreign("pathlib.Path")) and isinstance(node.op, ast.Div):
            return left
        method = _OPERATOR_METHODS.get(type(node.op))
        if method and left and all(isinstance(value, Instance) for value in left):
            return self.calls.of(self.attribute(left, method))
        return UNKNOWN

    def _attribute(self, owner: Value, name: str) -> Values:
        match owner:
            case ModuleObject(stem):
                return self.names.in_module(stem, name)
            case Instance() | ClassObject() | Super():
                return self.classes.attribute(owner, name)
            case Outside(dotted):
                return just(Outside(f"{dotted}.{name}"))
            case Function():
                return self.attribute(self.calls.decorated(owner), name)
            case Container("query", (rows,), fact) if fact:
                return (
                    returning(result_of(fact.methods[name], rows, fact)) if name in fact.methods else UNKNOWN
                )
            case Container():
                return containers.method_of(owner, name)
            case Foreign(dotted) if not dotted or standard.is_plain(dotted):
                return PLAIN
        return UNKNOWN

    def _subscript(self, owner: Value, index: ast.expr) -> Values:
        match owner:
            case Container("query") if isinstance(index, ast.Slice):
                return just(owner)
            case Container() if isinstance(index, ast.Slice):
                return sequence_of(containers.items_of(owner))
            case Container():
                position = index.value if isinstance(index, ast.Constant) else None
                return containers.item_at(owner, position if isinstance(position, int) else None)
            case ClassObject(cls):
                return just(Instance(cls) if self.classes.is_enum(cls) else owner)
            case Instance():
                return self._called(owner, "__getitem__")
            case Outside("sys.modules"):
                return just(Unknown(is_module=True))
            case Foreign("" | "builtins.str" | "builtins.bytes"):
                return PLAIN
        return UNKNOWN

    def _items(self, value: Value) -> Values:
        match value:
            case Container():
                return containers.items_of(value)
            case ClassObject(cls) if self.classes.is_enum(cls):
                return just(Instance(cls))
            case Instance():
                return union(
                    self._items(iterator)
                    if isinstance(iterator, Container)
                    else self._called(iterator, "__next__")
                    for iterator in self._called(value, "__iter__")
                )
            case Foreign("" | "builtins.str" | "builtins.bytes"):
                return PLAIN
        return UNKNOWN

    def _entered(self, manager: Value) -> Values:
        match manager:
            case Container("context", (inner,)):
                return inner
            case Instance():
                entered = self._called(manager, "__enter__")
                return entered if is_known(entered) else _awaited(self._called(manager, "__aenter__"))
            case Foreign(""):
                return PLAIN
        return UNKNOWN

    def _called(self, owner: Value, method: str) -> Values:
        return self.calls.of(self._attribute(owner, method))


def attribute_name(module: Module, node: ast.Attribute) -> str:
    """The attribute as Python looks it up."""
    owner = module.class_around(node) if node.attr.startswith("__") else None
    return mangle(node.attr, owner.name if owner else None)


def _awaited(values: Values) -> Values:
    return union(
        value.parts[0] if isinstance(value, Container) and value.kind == "awaitable" else UNKNOWN
        for value in values
    )
