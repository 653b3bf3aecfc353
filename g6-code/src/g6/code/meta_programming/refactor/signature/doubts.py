"""What a change of signature may break, apart from the calls that it rewrites."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.signature.change import Change, parameters_of
from g6.code.meta_programming.refactor.signature.definitions import DefinitionRewrite
from g6.code.meta_programming.refactor.signature.sites import Site
from g6.code.meta_programming.semantics.collection import is_collected
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Function
from g6.code.meta_programming.semantics.search.uses import Use, place, warning
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, last_name, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot

# These pass a call's arguments on as they are.
_TRANSPARENT = frozenset({"abstractmethod", "asynccontextmanager", "classmethod", "contextmanager"}) | {
    "final",
    "overload",
    "override",
    "staticmethod",
}
_CACHES = ("cache", "lru_cache")


def in_definition(inference: Inference, rewrite: DefinitionRewrite, change: Change) -> Iterator[Use]:
    module, node = rewrite.module, rewrite.node
    for found in rewrite.scope.occurrences:
        match module.parent(found.node):
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]) if found.binding is None:
                yield warning(
                    module, found.node, "This gives the parameters by their names, which will change."
                )
    if not change.touches_calls:
        return
    if is_collected(inference.project, module, node, node.name) and not change.suits_old_calls:
        yield warning(module, node, "A test runner calls this, and takes each parameter for a fixture.")
    for inspection in _inspections(module, node) if rewrite.passes_all_on else ():
        yield warning(module, inspection, "This looks into the arguments, which will change.")
    for decorator in node.decorator_list:
        if last_name(decorator) in _CACHES:
            if change.remove or change.gather:
                reason = "The cache's key is made of the arguments, which will change."
                yield warning(module, decorator, reason, "decorator")
        elif last_name(decorator) not in _TRANSPARENT and not _only_wraps(inference, rewrite, decorator):
            reason = "This decorator may call the function, or change what its callers pass."
            yield warning(module, decorator, reason, "decorator")


def in_docstring(rewrite: DefinitionRewrite, change: Change) -> Iterator[Use]:
    """A note for a docstring that describes a parameter which goes."""
    text = ast.get_docstring(rewrite.node) or ""
    for name in (*change.remove, *change.gathered):
        if re.search(rf"(?m)(?:^\s*|[:@]param .*\b){name}\b ?[:(]|`{name}`", text):
            yield warning(rewrite.module, rewrite.node.body[0], f"This still describes `{name}`.", "string")


def _inspections(module: Module, function: FunctionNode) -> Iterator[ast.AST]:
    """The uses of `*args` and `**kwargs` that do more than pass them on."""
    bindings = module.scopes.scope_of(function).bindings
    for parameter in filter(None, (function.args.vararg, function.args.kwarg)):
        for found in bindings[parameter.arg].occurrences:
            if found.role != "parameter" and not _is_unpacked(module.parent(found.node)):
                yield found.node


def _is_unpacked(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Starred) or (isinstance(node, ast.keyword) and node.arg is None)


def _only_wraps(inference: Inference, rewrite: DefinitionRewrite, decorator: ast.expr) -> bool:
    """Whether the project's own decorator calls the function only with what its wrapper was given."""
    match list(inference.infer(rewrite.module, decorator)):
        case [Function(module, ast.FunctionDef(args=ast.arguments(args=[wrapped])) as node)]:
            uses = module.scopes.scope_of(node).bindings[wrapped.arg].occurrences
            reads = (each.node for each in uses if each.role != "parameter")
            return all(_is_passed_on(module, each, len(rewrite.receiver)) for each in reads)
    return False


def _is_passed_on(module: Module, function: ast.AST, receivers: int) -> bool:
    match module.parent(function):
        case ast.Call(func=callee, args=arguments, keywords=keywords) if callee is function:
            wrapper = module.function_around(function)
            if not isinstance(wrapper, FunctionNode) or any(_inspections(module, wrapper)):
                return False
            given = wrapper.args
            is_open = given.vararg and given.kwarg and len(given.args) <= receivers
            passed = [ast.unparse(each).lstrip("*") for each in (*arguments, *keywords)]
            return bool(is_open) and passed == [each.name for each in parameters_of(wrapper)]
        case ast.Call() as call:
            return last_name(call) in ("wraps", "update_wrapper")
        case ast.Attribute(attr=attribute):
            return attribute in ("__name__", "__qualname__", "__doc__")
    return False


def in_call(project: Snapshot, site: Site, rewrite: DefinitionRewrite, change: Change) -> Iterator[Use]:
    module = site.use.module
    for name, value in site.arguments(rewrite.old):
        if name in change.remove and any(isinstance(part, ast.Subscript) for part in ast.walk(value)):
            reason = "This argument goes, and looking it up may raise an error or add a key."
            yield warning(module, value, reason, "side_effect").doubted(
                reason, "skip", group="dropped lookups"
            )
    if not any(each.kind == "**" for each in rewrite.old):
        return
    for keyword in site.call.keywords:
        for name in change.added:
            if keyword.arg not in (None, name):
                continue
            spelled = place(module, keyword) if keyword.arg else _as_key(project, name)
            if spelled:
                reason = (
                    f"`{name}` ({spelled}) may be passed here for `**`, and the new parameter would take it."
                )
                yield warning(module, keyword.value, reason, "keyword")


def _as_key(project: Snapshot, name: str) -> str | None:
    """A place that spells the name as a string or a keyword, from where it may reach a `**`."""
    for module in project.code_spelling(name):
        for node in module.nodes_spelling(name):
            if (isinstance(node, ast.keyword) and node.arg == name) or string_value(node) == name:
                return place(module, node)
    return None
