"""Proposes making a method a function of its module. `self` becomes an ordinary first parameter."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.moved_symbols import check_freed
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.import_order import IMPORT_ORDER, ImportOrders
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects, evaluated
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import ClassObject
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use, place
from g6.code.meta_programming.syntax.comma_lists import Item, argument_items, arguments_of
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.syntax.statements import (
    indentation,
    insertion,
    own_lines,
    reindented,
    removals,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names
from g6.code.meta_programming.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class _Method:
    inference: Inference
    home: Module
    cls: ast.ClassDef
    node: FunctionNode

    @property
    def is_static(self) -> bool:
        return "staticmethod" in decorator_names(self.node)


def propose_freeing(project: Snapshot, path: str, qualified: str) -> Proposal:
    """Refuses a method that is overridden, or that needs its class to mean what it does."""
    method = _find(Inference(project), project.require_module(path), qualified)
    findings = find_references(method.inference, Target(method.home.path, qualified, method.node.lineno))
    if findings.obstacles:
        raise refusal("found_by_name", findings.obstacles[0])
    certain = []
    doubted = [use if _is_call(use) else replace(use, form="warning") for use in findings.uncertain()]
    for use in (use for use in findings.certain() if use.node is not method.node):
        if role_of(use) in ("definition", "write"):
            message = f"`{method.node.name}` is also defined at {use.id}, and a function can't be overridden."
            raise refusal("overridden", message)
        if (
            isinstance(use.node, ast.Attribute)
            and use.module.host is use.module
            and (_is_call(use) or not _is_bound(method, use))
        ):
            certain.append(use)
        else:
            doubted.append(replace(use, form="warning").doubted("This use must be changed by hand."))
    return Proposal(
        subject=findings.symbol,
        summary=f"Make `{qualified}` a function",
        word=method.node.name,
        certain=certain,
        doubted=doubted,
        notes=findings.remarks,
        make_changes=lambda accepted: _changes(method, [*certain, *accepted]),
        definitions=findings.certain(),
    )


def _find(inference: Inference, home: Module, qualified: str) -> _Method:
    holder, _, name = qualified.partition(".")
    classes = [
        each for each in home.source.tree.body if isinstance(each, ast.ClassDef) and each.name == holder
    ]
    found = [
        each
        for cls in classes[-1:]
        for each in cls.body
        if isinstance(each, FunctionNode) and each.name == name
    ]
    if len(found) != 1 or not stands_alone(home.source, found[0]):
        raise refusal("not_bound", f"{home.path} has no top-level class `{holder}` with one method `{name}`.")
    node = found[0]
    if decorator_names(node) - {"staticmethod"} or name.startswith("__"):
        raise refusal(
            "class_context", f"`{qualified}` is decorated or has a special name, so it needs its class."
        )
    for part in ast.walk(node):
        spelled = getattr(part, "id", None) or getattr(part, "attr", "")
        if mangle(spelled, holder) != spelled or getattr(part, "id", None) in ("super", "__class__"):
            raise refusal("class_context", f"`{qualified}` uses `{spelled}`, which needs its class.")
    for found_name in filter(None, map(home.scopes.occurrence_of, evaluated(node))):
        if found_name.node is not node and found_name.binding and found_name.binding.scope.kind == "class":
            raise refusal(
                "class_context", f"A default of `{qualified}` reads the class's `{found_name.name}`."
            )
    return _Method(inference, home, classes[-1], node)


def _is_call(use: Use) -> bool:
    return role_of(use) == "call" and isinstance(use.node, ast.Attribute) and use.module.host is use.module


def _is_bound(method: _Method, use: Use) -> bool:
    assert isinstance(use.node, ast.Attribute)
    owners = method.inference.infer(use.module, use.node.value)
    return not method.is_static and not (owners and all(isinstance(owner, ClassObject) for owner in owners))


def _changes(method: _Method, uses: Sequence[Use]) -> Changes:
    project, home, name = method.inference.project, method.home, method.node.name
    draft = Draft(project)
    by_file: dict[Module, list[Use]] = defaultdict(list, {home: []})
    for use in uses:
        by_file[use.module].append(use)
    for module, own in by_file.items():
        for other in module.scopes.named(name):
            if other.binding is None or other.binding.scope.kind != "class":
                raise refusal(
                    "clash",
                    f"`{name}` means something else at {place(module, other.node)}.",
                    "Rename one of the two first.",
                )
        draft.edit(module.path, _call_edits(method, module, own))
        if module is not home:
            Imports(draft, [home]).add(module.path, [Import(stem_of(home.path), name)])
    _unwrap(method, draft)
    changes, after = draft.finished([SAME_MEANING, IMPORT_ORDER], [name])
    if failure := ImportOrders(project, after, {}).first_failure({stem_of(path) for path in draft.paths}):
        raise refusal("cycle", f"Importing the function would make a cycle fail: {failure}.")
    nodes = {use.node for use in uses if use.node}
    bound = {use.node for use in uses if use.node and _is_bound(method, use)}
    check_freed(
        Comparison(project, after, draft.paths, [name]), home.path, method.cls.name, name, nodes, bound
    )
    return changes


def _call_edits(method: _Method, module: Module, uses: Sequence[Use]) -> list[TextEdit]:
    source, splicer, effects = module.source, Splicer(module.source.text), Effects(method.inference)
    nodes = [(module.parent(use.node) if _is_bound(method, use) else use.node, use) for use in uses]
    for node, use in sorted(nodes, key=lambda pair: len(source.segment(pair[0] or source.tree))):
        assert isinstance(use.node, ast.Attribute)
        if isinstance(node, ast.Call):
            arguments = arguments_of(source, node)
            owner = splicer.text(source.span(use.node.value))
            owner = (
                f"({owner})"
                if isinstance(use.node.value, ast.NamedExpr | ast.Yield) or "\n" in owner
                else owner
            )
            listed = arguments.replaced_by([Item(owner), *argument_items(source, node, splicer)])
            splicer.add(TextEdit(source.span(node).start, listed.end, f"{method.node.name}({listed.text}"))
        elif effects.of(module, use.node.value) >= Effect.MAY_ACT:
            raise refusal(
                "side_effect",
                f"The object at {use.id} would no longer be evaluated.",
                "Assign it to a name first.",
            )
        else:
            splicer.add(TextEdit(*source.span(use.node), method.node.name))
    return splicer.edits


def _unwrap(method: _Method, draft: Draft) -> None:
    """The function goes above its class, whose own body or hooks may call it."""
    source = draft.module(method.home.path).source
    cls = [
        each for each in source.tree.body if isinstance(each, ast.ClassDef) and each.name == method.cls.name
    ][-1]
    node = cls.body[method.cls.body.index(method.node)]
    assert isinstance(node, FunctionNode)
    start, end = own_lines(source, node)
    text = source.text[start:end]
    for decorator in node.decorator_list:
        text = text.replace(source.line(decorator.lineno), "", 1)
    function = insertion(
        source, own_lines(source, cls).start, reindented(text, indentation(source, node), ""), blank_lines=2
    )
    draft.edit(method.home.path, [function, *removals(source, cls.body, [node])])
