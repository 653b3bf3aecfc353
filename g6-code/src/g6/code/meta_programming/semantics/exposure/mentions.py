"""Follows a function, a class or its instances to the calls that are given them."""

import ast
import re
from collections.abc import Iterable, Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class, ClassObject, Function
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, defaults_of, last_name

Mention = tuple[Module, ast.AST]
_COLLECTIONS = (ast.keyword, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Starred, ast.ListComp, ast.IfExp)
_TYPE_EXPRESSIONS = (ast.Subscript, ast.BinOp, ast.Constant)


def mentions_of(
    inference: Inference, definition: FunctionNode | ast.ClassDef, paths: Iterable[str] | None = None
) -> Iterator[Mention]:
    """The expressions for a function or class, in `paths` or else wherever its name is."""
    project, name = inference.project, definition.name
    for module in project.modules(
        filter(project.is_python, project.paths_spelling(name) if paths is None else paths)
    ):
        for node in module.nodes_spelling(name):
            if isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name:
                for value in inference.infer(module, node):
                    found = value.cls if isinstance(value, ClassObject) else value
                    if isinstance(found, Class | Function) and found.node is definition:
                        yield module, node


def mentions_as_value(inference: Inference, definition: FunctionNode | ast.ClassDef) -> Iterator[Mention]:
    """As `mentions_of`, in the files where it may be an argument: it is not called, or is given an alias."""
    project = inference.project
    passed = re.compile(rb"%s(?:(?:\s|#.*)*+[,)\]}]|\s+as\b)" % re.escape(definition.name.encode()))
    return mentions_of(
        inference, definition, project.paths_where(passed.search, project.paths_spelling(definition.name))
    )


def instances_of_class(inference: Inference, cls: Class, mentions: Iterable[Mention]) -> list[Mention]:
    """`self`, the class's calls, and the variables and functions that hold them or are typed by it."""
    found: list[Mention] = []
    for method in (node for node in cls.node.body if isinstance(node, FunctionNode)):
        found += (
            read
            for first in method.args.args[:1]
            if first.arg == "self"
            for read in reads_of(cls.module, first)
        )
    for module, node in mentions:
        parent = module.parent(node)
        call = module.parent(parent) if isinstance(parent, ast.Attribute) else parent
        if isinstance(call, ast.Call) and call.func in (node, parent):
            found.append((module, call))
        elif isinstance(parent, ast.arg | ast.AnnAssign):
            found += reads_of(module, getattr(parent, "target", parent))
    seen = set(found)
    for module, node in found:
        onward = [mention for mention in _passed_on(inference, module, node) if mention not in seen]
        seen.update(onward)
        found += onward
    return found


def _passed_on(inference: Inference, module: Module, instance: ast.AST) -> Iterator[Mention]:
    match parent := module.parent(instance):
        case ast.Assign(targets=[ast.Name() as variable]):
            yield from reads_of(module, variable)
        case ast.Return() if (function := module.function_around(parent)) and not module.class_around(
            function
        ):
            for caller, mention in mentions_of(inference, function):
                if isinstance(call := caller.parent(mention), ast.Call) and call.func is mention:
                    yield caller, call


def reads_of(module: Module, definition: ast.AST) -> list[Mention]:
    """The reads of the variable that a parameter, a definition or an assignment's target binds."""
    found = module.scopes.occurrence_of(definition)
    uses = found.binding.occurrences if found and found.binding else []
    return [(module, use.node) for use in uses if use.role == "load"]


def with_aliases(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Each mention, and the reads of a variable that is set to it or a parameter that defaults to it."""
    for module, node in mentions:
        yield module, node
        match module.parent(node):
            case ast.Assign(targets=[ast.Name() as variable]):
                yield from reads_of(module, variable)
            case ast.arguments() as given:
                pairs = defaults_of(given).items()
                yield from (read for name, value in pairs if value is node for read in reads_of(module, name))


def calls_given(module: Module, mention: ast.AST, is_wrappable: bool) -> Iterator[tuple[ast.expr, ast.AST]]:
    """The call that has it as an argument, or the decorators of a function that returns or is typed by it.

    Each comes with its argument. A function `is_wrappable`: in `path("", cached(view))` both calls get it.
    """
    for child, parent in module.ancestry(mention):
        match parent:
            case ast.Call(func=callee) if child is not callee:
                yield parent, child.value if isinstance(child, ast.keyword) else child
                if not is_wrappable and last_name(callee) != "vars":
                    return
            case ast.Return() | ast.arg():
                around = (node for _, node in module.ancestry(parent) if isinstance(node, FunctionNode))
                decorators = getattr(next(around, None), "decorator_list", [])
                yield from ((decorator, mention) for decorator in decorators if not is_wrappable)
                return
            case ast.FunctionDef() | ast.AsyncFunctionDef() if child is parent.returns:
                yield from ((decorator, mention) for decorator in parent.decorator_list)
                return
            case ast.Attribute(attr="__dict__"):
                continue
            case _ if not isinstance(parent, _COLLECTIONS + _TYPE_EXPRESSIONS):
                return
