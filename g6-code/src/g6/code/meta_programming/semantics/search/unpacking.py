"""Calls that get their keywords from a dict, by `**`."""

import ast
from dataclasses import dataclass

from g6.code.meta_programming.semantics.inference.values import Unknown
from g6.code.meta_programming.semantics.search.callees import (
    Callees,
    forwarding_calls,
    keyword_parameter,
    unpacking_calls,
)
from g6.code.meta_programming.semantics.search.subclasses import Subclasses
from g6.code.meta_programming.semantics.search.uses import Use, identifier_use, string_uses
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name

MAY_BE_UNPACKED = "This key may be unpacked into the call with `**`."


@dataclass(frozen=True)
class Unpacking:
    module: Module
    call: ast.Call
    keyword: ast.keyword

    def forwarder(self) -> FunctionNode | None:
        """The function whose own `**kwargs` this passes on, if any."""
        functions = (node for _, node in self.module.ancestry(self.call) if isinstance(node, FunctionNode))
        return next((node for node in functions if self.call in forwarding_calls(self.module, node)), None)


def find_unpackings(
    callees: Callees, subclasses: Subclasses, names: set[str]
) -> tuple[list[Unpacking], set[str]]:
    """Each `**` that may feed the symbol, and `names` with those of the functions that forward to it."""
    found: dict[Unpacking, None] = {}
    names, searched = set(names), set[str]()
    while words := names - searched:
        searched |= words
        for module in callees.inference.project.modules_naming(words, also=b"**"):
            for keyword in module.find(ast.keyword, "**"):
                call = module.parent(keyword)
                if (
                    keyword.arg is None
                    and isinstance(call, ast.Call)
                    and _may_feed(callees, module, call, names)
                ):
                    unpacking = Unpacking(module, call, keyword)
                    found[unpacking] = None
                    names |= _forwarder_names(unpacking, subclasses, callees.name)
    return list(found), names


def _may_feed(callees: Callees, module: Module, call: ast.Call, names: set[str]) -> bool:
    if any(keyword.arg == callees.name for keyword in call.keywords):
        return False
    takers = callees.takers(module, call)
    may_reach = (last_name(call) in names and Unknown() in takers) or any(map(callees.is_ours, takers))
    return may_reach and not callees.is_given_by_position(module, call)


def _forwarder_names(unpacking: Unpacking, subclasses: Subclasses, name: str) -> set[str]:
    function = unpacking.forwarder()
    if function is None or keyword_parameter(function, name):
        return set()
    owner = unpacking.module.class_around(function)
    if owner and function.name in ("__init__", "__new__"):
        return subclasses.names_below(owner.name)
    return {function.name}


def own_keys(callees: Callees, module: Module, mapping: ast.expr) -> list[Use] | None:
    """The name's keys in a dict that is made only to be unpacked; None if it may come from anywhere."""
    name = callees.name
    match mapping:
        case ast.Dict(keys=keys) if all(isinstance(key, ast.Constant) for key in keys):
            own = (key for key in keys if isinstance(key, ast.Constant) and key.value == name)
            return [use for key in own for use in string_uses(module, key, name, "keyword")]
        case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords) if all(k.arg for k in keywords):
            return [identifier_use(module, keyword, "keyword") for keyword in keywords if keyword.arg == name]
        case ast.Name() if (found := module.scopes.occurrence_of(mapping)) and found.binding:
            each = [_keys_from(callees, module, use) for use in found.binding.occurrences]
            if None in each:
                return None
            keys_found = [use for keys in each for use in keys or ()]
            calls = unpacking_calls(module, found.binding)
            is_only_ours = all(callees.verdict(module, call) == "ours" for call in calls)
            return keys_found if is_only_ours else [use.doubted(MAY_BE_UNPACKED) for use in keys_found]
    return None


def _keys_from(callees: Callees, module: Module, use: Occurrence) -> list[Use] | None:
    """What one occurrence of a dict's variable puts in it; None if it lets the dict be reached otherwise."""
    match module.parent(use.node):
        case ast.Assign(value=ast.Dict() | ast.Call() as value) if use.binds:
            return own_keys(callees, module, value)
        case ast.arguments(kwarg=kwarg) if kwarg is use.node:
            return []
        case ast.keyword(arg=None) | ast.If() | ast.UnaryOp():
            return []
        case ast.Subscript(slice=ast.Constant() as key) | ast.Compare(left=ast.Constant() as key):
            return string_uses(module, key, callees.name, "keyword") if key.value == callees.name else []
        case ast.Attribute() as method:
            return _keys_by_method(callees, module, module.parent(method))
    return None


def _keys_by_method(callees: Callees, module: Module, call: ast.AST | None) -> list[Use] | None:
    name = callees.name
    match last_name(call), call:
        case "pop" | "get" | "setdefault", ast.Call(args=[ast.Constant() as key, *_]) if key.value != name:
            return []
        case "get" | "setdefault", ast.Call(args=[ast.Constant() as key, *_]):
            return string_uses(module, key, name, "keyword")
        case "update", ast.Call(args=[], keywords=keywords) if all(keyword.arg for keyword in keywords):
            return [identifier_use(module, keyword, "keyword") for keyword in keywords if keyword.arg == name]
    return None
