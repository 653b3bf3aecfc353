"""A rename within one module: the project's rename on one file, refusing what that would have to follow."""

import ast
from dataclasses import dataclass

from g6.code.meta_programming.checks.spelling import Renaming
from g6.code.meta_programming.refactor.proposal import Changes
from g6.code.meta_programming.refactor.rename.left_alone import find_left_alone
from g6.code.meta_programming.refactor.rename.lookups import DYNAMIC_LOOKUPS
from g6.code.meta_programming.refactor.rename.refusals import choose_binding, refuse_following, refuse_unsafe
from g6.code.meta_programming.refactor.rename.symbol import renamed
from g6.code.meta_programming.replies import LeftAlone
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.references import Target, find_references, require_name
from g6.code.meta_programming.semantics.search.uses import Use, occurrence_use
from g6.code.meta_programming.syntax.scopes import Binding, analyze_scopes, is_builtin
from g6.code.meta_programming.syntax.source import Source, normalize
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class BindingRename:
    changes: Changes
    left_alone: list[LeftAlone]


def rename_binding(project: Snapshot, target: Target, new: str) -> BindingRename:
    """`project` holds only the target's file."""
    require_name(target.name)
    require_name(new)
    module, old = project.require_module(target.path), target.word
    scopes = analyze_scopes(module.source, _lines_that_matter(module.source, old, normalize(new)))
    binding = choose_binding(scopes, old, target.line, target.column)
    refuse_unsafe(scopes, binding, new)
    uses = [occurrence_use(module, found) for found in binding.occurrences]
    exposed = _exposed_uses(project, module, binding, uses) if _may_be_exposed(binding) else []
    result = BindingRename(renamed(project, uses, old, new), find_left_alone(scopes, binding, old, exposed))
    scopes.release()
    return result


def _lines_that_matter(source: Source, old: str, new: str) -> list[int] | None:
    if is_builtin(old) or is_builtin(new):
        return None  # Any call may decide whether a read gets the builtin.
    return source.lines_spelling(*Renaming(old, new).stems, *DYNAMIC_LOOKUPS, "import")


def _may_be_exposed(binding: Binding) -> bool:
    """Whether a decorator, a base class or a test runner gets hold of it, or of its function."""
    first = binding.definitions[0]
    node = binding.scope.node if first.role == "parameter" else first.node
    if isinstance(node, ast.ClassDef):
        return bool(node.decorator_list or node.bases or node.keywords)
    return isinstance(node, FunctionNode) and bool(node.decorator_list or node.name.startswith("test"))


def _exposed_uses(project: Snapshot, module: Module, binding: Binding, own: list[Use]) -> list[Use]:
    """The doubts about who reads the name. Refuses if some place outside the binding surely does."""
    line, column = module.source.position(binding.definitions[0].span.start)
    findings = find_references(
        Inference(project), Target(module.path, binding.definitions[0].spelled, line, column)
    )
    refuse_following(findings, own)
    return [use for use in findings.uncertain() if use.kind == "exposure" or use.respell]
