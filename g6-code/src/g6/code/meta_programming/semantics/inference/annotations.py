"""The values that an annotation promises."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from g6.code.meta_programming.semantics.inference.values import (
    NOTHING,
    PLAIN,
    UNKNOWN,
    Class,
    ClassObject,
    Container,
    Foreign,
    Instance,
    Outside,
    Unknown,
    Value,
    Values,
    just,
    returning,
    sequence_of,
    union,
)
from g6.code.meta_programming.syntax.standard import is_stand_in, is_standard
from g6.code.meta_programming.workspace.modules import Module, last_name

if TYPE_CHECKING:
    from g6.code.meta_programming.semantics.inference.expressions import Inference

_SEQUENCES = frozenset(
    {"list", "set", "frozenset", "deque", "sequence", "mutablesequence", "abstractset", "mutableset"}
    | {"collection", "iterable", "iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)
_MAPPINGS = frozenset({"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict", "chainmap"})
_WRAPPERS = frozenset({"optional", "annotated", "classvar", "final", "required", "notrequired", "initvar"})


def annotated(inference: Inference, module: Module, node: ast.expr) -> Values:
    match node:
        case ast.Constant(value=None):
            return NOTHING
        case ast.Constant() if node in module.quoted_types:
            return inference.annotated(module, module.quoted_types[node])
        case ast.BinOp(op=ast.BitOr()):
            return inference.annotated(module, node.left) | inference.annotated(module, node.right)
        case ast.Subscript(value=generic, slice=inside):
            arguments = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            return _named(inference, module, generic, arguments)
        case ast.Name() | ast.Attribute():
            return _named(inference, module, node, [])
        case ast.Call(keywords=keywords) if last_name(node) == "TypeVar":
            bounds = [keyword.value for keyword in keywords if keyword.arg == "bound"] + node.args[1:]
            return union(inference.annotated(module, bound) for bound in bounds) or UNKNOWN
        case ast.Call(args=[_, base]) if last_name(node) == "NewType":
            return inference.annotated(module, base)
    return UNKNOWN


def _named(inference: Inference, module: Module, name: ast.expr, arguments: list[ast.expr]) -> Values:
    if aliases := inference.names.aliased_types(module, name):
        return union(inference.annotated(*alias) for alias in aliases)
    if last_name(name) == "Self" and (owner := module.class_around(name)):
        return just(Instance(Class(module, owner), exact=False))
    parts = [inference.annotated(module, argument) for argument in arguments]
    is_open_ended = bool(arguments) and getattr(arguments[-1], "value", None) is Ellipsis
    return (
        union(_instances(value, parts, is_open_ended) for value in inference.infer(module, name)) or UNKNOWN
    )


def _instances(value: Value, parts: list[Values], is_open_ended: bool) -> Values:
    if isinstance(value, ClassObject):
        return just(Instance(value.cls, exact=False))
    if not isinstance(value, Outside):
        return UNKNOWN
    dotted = value.dotted.replace("typing_extensions.", "typing.")
    if not is_standard(dotted):
        return UNKNOWN
    name = dotted.rpartition(".")[2].lower()
    if generic := _generic("list" if name == "tuple" and is_open_ended else name, parts):
        return generic
    if name == "tuple":
        return just(Container("tuple", tuple(parts))) if parts else sequence_of(UNKNOWN)
    if name in ("literal", "literalstring", "anystr", "pattern", "match"):
        return PLAIN
    if dotted == "types.ModuleType":
        return just(Unknown(is_module=True))
    return UNKNOWN if is_stand_in(dotted) else just(Foreign(dotted))


def _generic(name: str, parts: list[Values]) -> Values:
    first, last = (parts[0], parts[-1]) if parts else (UNKNOWN, UNKNOWN)
    if name in _WRAPPERS:
        return first
    if name == "union":
        return union(parts)
    if name == "type":
        classes = (
            just(ClassObject(v.cls, exact=False)) if isinstance(v, Instance) else UNKNOWN for v in first
        )
        return union(classes)
    if name in _SEQUENCES:
        return sequence_of(first)
    if name in _MAPPINGS:
        return just(Container("mapping", (first, last)))
    if name == "callable":
        return returning(last)
    if name in ("awaitable", "coroutine"):
        return just(Container("awaitable", (last,)))
    if name.endswith("contextmanager"):
        return just(Container("context", (first,)))
    return NOTHING
