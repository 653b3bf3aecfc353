"""Descriptors that Python tells their attribute's name, through `__set_name__`."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.semantics.inference.values import (
    Class,
    Function,
    Instance,
    Outside,
    Unknown,
    Value,
)
from g6.code.meta_programming.semantics.search.family import Family
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.scopes import Binding
from g6.code.meta_programming.syntax.standard import is_standard
from g6.code.meta_programming.workspace.modules import FunctionNode, Module

_HOOK = "__set_name__"


def descriptor_warnings(family: Family, cls: Class, binding: Binding) -> Iterator[Use]:
    for found in binding.definitions:
        source = _maker(cls.module, found.node)
        if source is not None and _may_use_the_name(family, cls.module, source):
            doubt = f"This descriptor is told the name `{family.name}` by `{_HOOK}`, and may depend on it."
            yield warning(cls.module, source, doubt, "registration")


def _maker(module: Module, definition: ast.AST) -> ast.expr | None:
    """The value that is assigned, or the outermost decorator."""
    if isinstance(definition, FunctionNode | ast.ClassDef):
        return next(iter(definition.decorator_list), None)
    statement = module.statement_of(definition)
    return statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None


def _may_use_the_name(family: Family, module: Module, source: ast.expr) -> bool:
    inference = family.inference
    values = inference.infer(module, source)
    callees = inference.infer(module, source.func) if isinstance(source, ast.Call) else frozenset()
    parent = module.parent(source)
    if isinstance(parent, FunctionNode | ast.ClassDef):
        callees |= values
        values |= inference.calls.of(values)
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Tuple | ast.List):
        values |= inference.items(values)
    if any(isinstance(value, Instance) and _class_uses_it(family, value) for value in values):
        return True
    return Unknown() in values and any(_may_make_one(family, callee) for callee in callees)


def _class_uses_it(family: Family, descriptor: Instance) -> bool:
    classes = family.inference.classes
    if not classes.binds(descriptor.cls, _HOOK):
        return any(_library_has_hook(family, base) for base in classes.ancestry(descriptor.cls).outside)
    hooks = classes.attribute(descriptor, _HOOK)
    return any(not isinstance(hook, Function) or _reads_name(hook) for hook in hooks)


def _may_make_one(family: Family, callee: Value) -> bool:
    """For a call whose result is not known."""
    if isinstance(callee, Function):
        return any(node.name == _HOOK for node in callee.module.find(ast.FunctionDef, _HOOK))
    return isinstance(callee, Outside) and _library_has_hook(family, callee.dotted)


def _library_has_hook(family: Family, dotted: str) -> bool:
    """The standard library's descriptors use the name only to keep their own value."""
    return not is_standard(dotted) and family.libraries.claim(dotted, _HOOK) == "defines"


def _reads_name(hook: Function) -> bool:
    arguments = hook.node.args
    positional = [*arguments.posonlyargs, *arguments.args]
    taker = positional[2] if len(positional) > 2 else arguments.vararg
    names = (node.id for node in ast.walk(hook.node) if isinstance(node, ast.Name))
    return taker is not None and taker.arg in names
