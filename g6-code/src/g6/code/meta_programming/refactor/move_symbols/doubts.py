"""What may still depend on where a definition lives."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from g6.code.meta_programming.refactor.editing.module_names import ModuleNames
from g6.code.meta_programming.refactor.move_symbols.carrying import brings_lazy_annotations
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import Access
from g6.code.meta_programming.semantics.references import Target, find_references
from g6.code.meta_programming.semantics.search.expectations import module_patterns
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.statements import has_lazy_annotations
from g6.code.meta_programming.workspace.modules import last_name, whole_word

_ABOUT_THE_MODULE = frozenset(
    {"__file__", "__name__", "__package__", "__spec__", "__doc__", "__path__", "globals"}
)


def as_use(access: Access, kind: str = "") -> Use:
    return Use(access.module, access.span, kind or access.way, access.node)


def patched_globals(plan: Plan, found: Sequence[Access]) -> Iterator[Use]:
    """`patch("shop.fetch")` reaches the code in `shop`, but not code that has left it."""
    for access in found:
        if access.may_replace:
            reason = (
                f"This may replace `{access.name}` in {plan.source.path}, but the moved code will read "
                f"the one in {plan.target}."
            )
            use = replace(as_use(access, "patched_global"), form="warning")
            yield use.doubted(reason, group=f"patches of {access.name}")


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
    is_same_folder = posixpath.dirname(plan.target) == posixpath.dirname(source.path)
    for name in _ABOUT_THE_MODULE & plan.reads.keys():
        for found in plan.reads[name]:
            is_about_folder = name == "__package__" or (name == "__file__" and _only_folder(plan, found.node))
            is_harmless = last_name(source.parent(found.node)) == "getLogger" or (
                is_same_folder and is_about_folder
            )
            yield (
                warning(source, found.node, f"`{name}` will describe {plan.target}.", "own_location"),
                not is_harmless,
            )
    for found in plan.top.occurrences(plan.staying):
        if found.name == "globals" and found.binding is None and plan.still_used != plan.names:
            yield warning(source, found.node, "`globals()` will no longer have the moved names."), True
    for node in (node for index in plan.indexes for node in ast.walk(plan.top.body[index])):
        match node:
            case ast.Call(func=ast.Name(id="eval" | "exec"), args=args):
                reason = f"This code may use names that {plan.target} does not have."
                yield warning(source, node, reason), len(args) < 2


def reads_of_home(inference: Inference, plan: Plan) -> Iterator[Use]:
    """Each `__module__` that is read from a moved function or class, or from one of its objects."""
    moved = {plan.top.body[index] for index in plan.indexes}
    for module in plan.project.modules_naming(set(plan.names), b"__module__"):
        for node in (node for node in module.find(ast.Attribute, "__module__") if node.attr == "__module__"):
            owners = (getattr(each, "cls", each) for each in inference.infer(module, node.value))
            if isinstance(node.ctx, ast.Load) and any(
                getattr(each, "node", None) in moved for each in owners
            ):
                yield warning(module, node, f"This will name the module of {plan.target}.", "own_location")


def expected_homes(plan: Plan) -> Iterator[Use]:
    """A default `repr` names the class's module, and a test may match it."""
    for use, pattern in module_patterns(plan.project, posixpath.basename(plan.old_home)):
        if any(whole_word(name).search(pattern) for name in plan.names):
            yield use


def annotations_as_text(plan: Plan) -> Iterator[tuple[Use, bool]]:
    """Where only one of the modules puts annotations off. It holds the edit if `__annotations__` is read."""
    target = plan.project.module(plan.target) if plan.target in plan.project.blobs else None
    if target is None or not plan.annotations:
        return
    if brings_lazy_annotations(plan):
        reason = (
            f"This needs `from __future__ import annotations`, which makes text of those in {plan.target}."
        )
    elif has_lazy_annotations(target.source) and not has_lazy_annotations(plan.source.source):
        reason = f"{plan.target} has `from __future__ import annotations`, which makes text of this."
    else:
        return
    readers = plan.project.modules_naming(
        {posixpath.basename(plan.new_home), *plan.names}, b"__annotations__"
    )
    yield warning(plan.source, plan.annotations[0], reason, "annotation"), bool(readers)


def in_stubs(plan: Plan) -> Iterator[Use]:
    project = plan.project
    for stub in project.modules(
        path for path in project.layout.files(plan.old_home) if path.endswith(".pyi")
    ):
        for binding in filter(None, map(stub.global_named, plan.names)):
            reason = "This stub declares it here, and must be changed by hand."
            yield warning(stub, binding.definitions[0].node, reason, "stub", "contract")
    for path in (path for path in project.layout.files(plan.new_home) if path.endswith(".pyi")):
        reason = f"A type checker will look for this in {path}, which must be changed by hand."
        yield warning(plan.source, plan.top.body[plan.indexes[0]], reason, "stub", "contract")


def mentions_of_module(plan: Plan) -> Iterator[Use]:
    """The strings and the text that may name the old module, for a move that removes it."""
    project, word = plan.project, posixpath.basename(plan.old_home)
    dotted = ModuleNames(project.layout, []).absolute(plan.source, plan.old_home) or ""
    spelled = re.compile(rf"(?<![\w.])(?:{re.escape(dotted)}|(?:\w+/)*{re.escape(word)}\.py)(?![\w.:])")
    reason = f"This may name {plan.source.path}, which the move empties and removes."
    for module in project.modules(path for path in project.paths_spelling(word) if path != plan.source.path):
        is_code, text = project.is_python(module.path), module.source.text
        spans = (
            [module.extent(node) for node, _ in module.strings_spelling(word)]
            if is_code
            else [(0, len(text))]
        )
        for found in (found for span in spans for found in spelled.finditer(text, *span)):
            if is_code or "." in found[0]:
                yield Use(module, Span(*found.span()), "dotted_string", form="warning").doubted(reason)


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


def _only_folder(plan: Plan, node: ast.AST) -> bool:
    for _, parent in plan.source.ancestry(node):
        if last_name(parent) in ("dirname", "parent", "parents", "with_name"):
            return True
        if not isinstance(parent, ast.Call | ast.Attribute):
            break
    return False
