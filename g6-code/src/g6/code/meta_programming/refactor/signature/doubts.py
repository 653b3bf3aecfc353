"""What a change of signature may break, apart from the calls that it rewrites."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.refactor.signature.change import Change
from g6.code.meta_programming.refactor.signature.definitions import DefinitionRewrite
from g6.code.meta_programming.refactor.signature.sites import Site
from g6.code.meta_programming.semantics.search.uses import Use, place, warning
from g6.code.meta_programming.workspace.modules import last_name, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot

# These pass a call's arguments on as they are.
_TRANSPARENT = frozenset({"abstractmethod", "asynccontextmanager", "classmethod", "contextmanager"}) | {
    "final",
    "overload",
    "override",
    "staticmethod",
}
_CACHES = ("cache", "lru_cache")


def in_definition(rewrite: DefinitionRewrite, change: Change) -> Iterator[Use]:
    module = rewrite.module
    for found in rewrite.scope.occurrences:
        match module.parent(found.node):
            case ast.Call(func=ast.Name(id="locals" | "vars"), args=[]) if found.binding is None:
                yield warning(
                    module, found.node, "This gives the parameters by their names, which will change."
                )
    for decorator in rewrite.node.decorator_list if change.touches_calls else ():
        if last_name(decorator) in _CACHES:
            if change.remove or change.gather:
                yield warning(
                    module,
                    decorator,
                    "The cache's key is made of the arguments, which will change.",
                    "decorator",
                )
        elif last_name(decorator) not in _TRANSPARENT:
            reason = "This decorator may call the function, or change what its callers pass."
            yield warning(module, decorator, reason, "decorator")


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
            spelled = (
                place(module, keyword)
                if keyword.arg == name
                else None
                if keyword.arg
                else _as_key(project, name)
            )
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
