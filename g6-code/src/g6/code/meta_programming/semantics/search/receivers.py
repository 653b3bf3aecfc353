"""Uses of a name through an object: `x.name`, `getattr(x, "name")` and their like."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from g6.code.meta_programming.semantics.inference.expressions import Inference, attribute_name
from g6.code.meta_programming.semantics.inference.values import ClassObject, Values, instances_of
from g6.code.meta_programming.semantics.search.grouping import group_of
from g6.code.meta_programming.semantics.search.uses import (
    Judge,
    Use,
    doubted_strings,
    identifier_use,
    judged,
    string_uses,
)
from g6.code.meta_programming.workspace.modules import Module, last_name

# Each takes an object and then the name of one of its attributes; `object` is `patch.object`.
REFLECTIVE_CALLS = frozenset(
    {"getattr", "hasattr", "setattr", "delattr", "getattr_static", "object", "spy", "assertHasAttr"}
    | {"__getattribute__", "__getattr__", "__setattr__", "__delattr__"}
)
_PATCHING_CALLS = frozenset({"patch", "object", "setattr", "spy"})
_BY_NAME_CALLS = frozenset({"attrgetter", "methodcaller"})


def attribute_uses(inference: Inference, module: Module, name: str, key: str, judge: Judge) -> Iterator[Use]:
    """`key` is the name as Python looks it up, which differs only for a private name."""
    for owners, subject, uses in _accesses(inference, module, name, key):
        verdict = judged(judge, owners)
        if verdict == "ours":
            yield from uses
        elif verdict == "unknown":
            written = ast.unparse(subject)[:60]
            is_mixed = "ours" in map(judge, owners)
            doubt = (
                f"`{written}` may be this or something else."
                if is_mixed
                else f"G6 can't tell what `{written}` is."
            )
            group = group_of(inference.project, module, subject)
            yield from (use.doubted(doubt, cause="unknown_object", group=group) for use in uses)
    for string, value in module.strings_spelling(name):
        if key in value.split(".") and last_name(module.parent(string)) in _BY_NAME_CALLS:
            yield from doubted_strings(module, string, name, "What this is applied to is not known.")


def _accesses(
    inference: Inference, module: Module, name: str, key: str
) -> Iterator[tuple[Values, ast.expr, list[Use]]]:
    for node in module.nodes_spelling(name):
        match node:
            case ast.Attribute(value=subject, attr=spelled) if attribute_name(module, node) == key:
                use = identifier_use(module, node, "attribute")
                use = use if spelled == name else replace(use, form="mangled")
                yield inference.infer(module, subject), subject, [use]
            case ast.MatchClass(cls=subject, kwd_attrs=keywords) if name in keywords:
                use = identifier_use(module, node, "keyword", keywords.index(name))
                yield instances_of(inference.infer(module, subject)), subject, [use]
            case ast.Call(args=[subject, *_], keywords=keywords) if last_name(node) == "multiple":
                if uses := [identifier_use(module, k, "keyword") for k in keywords if k.arg == name]:
                    yield inference.infer(module, subject), subject, uses
            case ast.Subscript(value=subject, slice=ast.Constant(value=str(value)) as index) if value == key:
                owners = inference.infer(module, subject)
                if any(isinstance(v, ClassObject) and inference.classes.is_enum(v.cls) for v in owners):
                    yield owners, subject, string_uses(module, index, name)
            case ast.Constant(value=str(value)) if value == key and (owner := named_owner(module, node)):
                uses = string_uses(module, node, key)
                if key != name:
                    uses = [replace(use, form="mangled") if use.form == "name" else use for use in uses]
                yield inference.infer(module, owner), owner, uses


def named_owner(module: Module, name: ast.AST) -> ast.expr | None:
    """The object whose attribute an expression names, as the second argument of `getattr` does."""
    match module.parent(name):
        case ast.Call(args=[owner, second, *_]) as call if (
            second is name and last_name(call) in REFLECTIVE_CALLS
        ):
            return owner
        case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[first, *_]) if first is name:
            is_hook = method in REFLECTIVE_CALLS and method.startswith("__")
            return owner if is_hook else _namespace_owner(owner)
        case ast.keyword(arg="attribute" | "name") as keyword:
            holder = module.parent(keyword)
            if isinstance(holder, ast.Call) and last_name(holder) in REFLECTIVE_CALLS and holder.args:
                return holder.args[0]
        case ast.Subscript(value=namespace, slice=index) if index is name:
            return _namespace_owner(namespace)
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[namespace]) if left is name:
            return _namespace_owner(namespace)
    return None


def patches_of(module: Module, name: str) -> Iterator[ast.Call]:
    """The calls that replace or watch something of that name, given as a string: `patch("a.name")`."""
    for string, value in module.strings_spelling(name):
        calls = (parent for _, parent in module.ancestry(string) if isinstance(parent, ast.Call))
        call = next(calls, None) if value.rpartition(".")[2] == name else None
        if call and last_name(call) in _PATCHING_CALLS:
            yield call


def _namespace_owner(namespace: ast.expr) -> ast.expr | None:
    match namespace:
        case (
            ast.Attribute(value=owner, attr="__dict__")
            | ast.Call(func=ast.Name(id="vars" | "dir"), args=[owner])
        ):
            return owner
    return None


def computed_lookups(module: Module) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Each place that reaches an object's attributes without spelling their names, with that object."""
    for word in ("getattr", "setattr", "hasattr", "__dict__", "vars", "dir", "getmembers", "asdict"):
        for node in module.nodes_spelling(word) if word in module.source.text else ():
            match node:
                case ast.Call(args=[owner, name, *_]) if last_name(node) in REFLECTIVE_CALLS:
                    if word in last_name(node) and not isinstance(name, ast.Constant):
                        yield node, owner
                case ast.Call(args=[owner, *_]) if last_name(node) == word:
                    yield node, owner
                case ast.Attribute(value=owner, attr="__dict__") if word == "__dict__":
                    parent = module.parent(node)
                    if not (isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Constant)):
                        yield node, owner
