"""What may still depend on where a definition lives."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from g6.code.meta_programming.refactor.editing.definitions import runs_on_import
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import Access
from g6.code.meta_programming.semantics.references import Target, find_references
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.workspace.modules import last_name

_ABOUT_THE_MODULE = frozenset(
    {"__file__", "__name__", "__package__", "__spec__", "__doc__", "__path__", "globals"}
)


def as_use(access: Access, kind: str = "") -> Use:
    return Use(access.module, access.span, kind or access.way, access.node)


def patched_globals(plan: Plan, found: Sequence[Access]) -> Iterator[Use]:
    """`patch("shop.fetch")` reaches the code in `shop`, but not code that has left it."""
    for access in found:
        if access.way in ("write", "lookup") or (access.way == "dotted_string" and not _goes_deeper(access)):
            reason = (
                f"This may replace `{access.name}` in {plan.source.path}, which the moved code will no "
                "longer "
                f"see: it reads the one in {plan.target}."
            )
            yield replace(as_use(access, "patched_global"), form="warning").doubted(
                reason, group=f"patches of {access.name}"
            )


def replaced_names(plan: Plan, access: Access, is_kept: bool) -> Use | None:
    """The doubt about a string or an assignment that names a moved definition through its old module."""
    if access.way == "dotted_string" and access.module.host is access.module:
        reason = "This string names it in its old module."
    elif access.way in ("write", "lookup") and is_kept:
        reason = "This reaches it in its old module, which keeps a copy of the name."
    else:
        return None
    is_read_there = access.name in plan.still_used
    if is_read_there:
        reason += " To replace it for the code that stays there, leave this; for the moved code, change it."
    suggestion: Choice | None = "rename" if not is_kept else "skip" if is_read_there else None
    return as_use(access).doubted(
        reason, suggestion, group="dotted strings" if not is_kept else f"patches of {access.name}"
    )


def own_location(plan: Plan) -> Iterator[tuple[Use, bool]]:
    """Each read of the module's own name or file in the moved code, and whether it holds the edit."""
    source = plan.source
    is_same_folder = plan.target.rpartition("/")[0] == source.path.rpartition("/")[0]
    for name in _ABOUT_THE_MODULE & plan.reads.keys():
        for found in plan.reads[name]:
            parent = source.parent(found.node)
            is_harmless = last_name(parent) == "getLogger" or (
                is_same_folder
                and (name == "__package__" or (name == "__file__" and _only_folder(plan, found.node)))
            )
            reason = f"`{name}` will describe {plan.target}."
            yield warning(source, found.node, reason, "own_location"), not is_harmless
    for found in plan.top.occurrences(plan.staying):
        if found.name == "globals" and found.binding is None and plan.still_used != plan.names:
            yield warning(source, found.node, "`globals()` will no longer have the moved names."), True
    for index in plan.indexes:
        for node in ast.walk(plan.top.body[index]):
            if (
                isinstance(node, ast.Call)
                and last_name(node) in ("eval", "exec")
                and isinstance(node.func, ast.Name)
            ):
                yield (
                    warning(source, node, f"This code may use names that {plan.target} does not have."),
                    len(node.args) < 2,
                )


def lookups_by_name(
    inference: Inference, plan: Plan, names: Collection[str], seen: Sequence[Access]
) -> Iterator[Use]:
    """What would hold a rename of each name that leaves the module, unless it is only about the spelling."""
    known = {(access.module.path, access.span.end) for access in seen}
    for name in names:
        definition = next(
            found
            for found in plan.top.occurrences(plan.indexes)
            if found.name == name and found.binds and runs_on_import(found)
        )
        findings = find_references(
            inference, Target(plan.source.path, name, *plan.source.source.position(definition.span.start))
        )
        for obstacle in findings.obstacles:
            yield warning(plan.source, definition.node, obstacle, "found_by_name")
        for use in findings.uncertain():
            assert use.doubt is not None
            is_about_place = (
                use.doubt.cause != "by_name" or not use.is_editable or "module" in use.doubt.reason
            )
            if is_about_place and (use.module.path, use.span.end) not in known:
                yield replace(use, form="warning")


def _goes_deeper(access: Access) -> bool:
    """`shop.requests.get` replaces something on an object that both modules share."""
    return access.module.host.source.text[access.span.end : access.span.end + 1] == "."


def _only_folder(plan: Plan, node: ast.AST) -> bool:
    for _, parent in plan.source.ancestry(node):
        if last_name(parent) in ("dirname", "parent", "parents", "with_name"):
            return True
        if not isinstance(parent, ast.Call | ast.Attribute):
            break
    return False
