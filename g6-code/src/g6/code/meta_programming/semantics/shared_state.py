"""Globals whose value depends on when it is read."""

import ast

from g6.code.meta_programming.semantics.effects import is_set_elsewhere
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ModuleObject
from g6.code.meta_programming.semantics.search.holders import home_of
from g6.code.meta_programming.workspace.modules import Module


def is_shared_state(inference: Inference, module: Module, node: ast.AST) -> bool:
    """Whether the node reads another module's global that starts empty, or that a function assigns."""
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            owners = [module]
        case ast.Attribute(value=value, attr=name, ctx=ast.Load()):
            stems = (each.stem for each in inference.infer(module, value) if isinstance(each, ModuleObject))
            owners = [each for stem in stems for each in inference.project.modules_of(stem)]
        case _:
            return False
    homes = (home_of(inference, owner, name) for owner in owners)
    return any(_changes(home, name) for home in homes if home is not module)


def _changes(home: Module, name: str) -> bool:
    binding = home.global_named(name)
    if binding is None:
        return False
    match getattr(home.parent(binding.definitions[0].node), "value", None):
        case ast.List(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(func=ast.Name(id="set" | "list" | "dict" | "defaultdict" | "OrderedDict" | "deque")):
            return True
    return is_set_elsewhere(binding)
