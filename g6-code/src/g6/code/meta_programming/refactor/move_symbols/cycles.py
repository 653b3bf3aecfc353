"""Refuses a move that makes an import cycle fail, or on request breaks the cycle with local imports."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from g6.code.meta_programming.refactor.editing.imports import Import, Imports, by_statement, without_aliases
from g6.code.meta_programming.refactor.import_order import ImportOrders
from g6.code.meta_programming.refactor.move_symbols.plan import Plan
from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.exports import lists_in_all
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses
from g6.code.meta_programming.syntax.scopes import Binding, Occurrence
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.statements import (
    indentation,
    insertion,
    is_text,
    own_lines,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module


def settle_cycles(plan: Plan, imports: Imports, inference: Inference, may_import_locally: bool) -> None:
    draft = imports.draft
    # The new module's users go first, so that the moved code changes only if it must.
    for stage in ("users", "target", "none") if may_import_locally else ("none",):
        orders = ImportOrders(plan.project, draft.snapshot(), {plan.new_home: plan.old_home})
        failure = orders.first_failure({stem_of(path) for path in draft.paths if path.endswith(".py")})
        if failure is None:
            return
        on_cycle = orders.after.on_cycles_with({plan.new_home})
        for path in draft.paths:
            if stem_of(path) in on_cycle and stage == ("target" if path == plan.target else "users"):
                names = plan.reads if path == plan.target else plan.names
                _import_locally(imports, inference, path, list(names), on_cycle)
    helpers = [name for name in plan.with_helpers().names if name not in plan.names] if plan.helpers else []
    advice = f"Move {quoted(helpers)} too, with `with_helpers`" if helpers else "Choose another module"
    advice += "." if may_import_locally else ", or pass `local_imports` to import inside the functions."
    raise refusal(
        "cycle", f"The move would make an import cycle fail: {failure}.", advice, must_come_along=helpers
    )


def _import_locally(
    imports: Imports, inference: Inference, path: str, names: list[str], on_cycle: set[str]
) -> None:
    module, original = imports.draft.module(path), imports.draft.original(path)
    reached = (
        {each.name for each in accesses(inference, original, names)}
        if path in inference.project.blobs
        else set()
    )
    going: dict[ast.stmt, list[ast.alias]] = defaultdict(list)
    wanted: dict[FunctionNode, list[Import]] = defaultdict(list)
    for_types: list[Import] = []
    for name in names:
        binding = module.scopes.module.bindings.get(name)
        match binding.definitions if binding else []:
            case [found] if found.statement in module.source.tree.body and isinstance(found.node, ast.alias):
                assert binding is not None
                assert found.statement is not None
                made = Import.of(imports.draft.layout, path, found.statement, found.node)
                functions = list(_users(module, binding))
                is_passed_on = lists_in_all(module, name) or (
                    name in reached and _was_imported(original, name)
                )
                if made.module in on_cycle and None not in functions and not is_passed_on:
                    going[found.statement].append(found.node)
                    for_types += [made] if any(map(_is_only_a_hint, binding.occurrences)) else []
                    for function in filter(None, dict.fromkeys(functions)):
                        wanted[function].append(made)
    added = [_first_in(imports, module, function, made) for function, made in wanted.items()]
    imports.draft.edit(path, [*without_aliases(module, going), *added])
    imports.add(path, for_types, typing_only=True)


def _is_only_a_hint(found: Occurrence) -> bool:
    return (found.deferred or found.quote is not None) and found.scope.kind != "class"


def _was_imported(module: Module, name: str) -> bool:
    binding = module.global_named(name)
    return binding is not None and binding.definitions[0].role == "import"


def _users(module: Module, binding: Binding) -> Iterator[FunctionNode | None]:
    """The outermost function around each use, or None where there is none that can hold an import."""
    for found in binding.occurrences:
        if not found.binds and not _is_only_a_hint(found):
            functions = [
                scope.node for scope in found.scope.outward() if isinstance(scope.node, FunctionNode)
            ]
            has_room = functions and stands_alone(module.source, functions[-1].body[0])
            yield functions[-1] if has_room and not runs_on_import(found) and found.role == "load" else None


def _first_in(imports: Imports, module: Module, function: FunctionNode, wanted: list[Import]) -> TextEdit:
    source, first = module.source, function.body[0]
    indent = indentation(source, first)
    text = "".join(
        f"{indent}{imports.text(module, group, indent=indent)}\n" for group in by_statement(wanted)
    )
    offset = own_lines(source, first).end if is_text(first) else own_lines(source, first).start
    return insertion(source, offset, text, blank_lines=0)
