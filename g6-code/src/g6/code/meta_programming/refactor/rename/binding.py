"""A rename from start to end: choose the binding, refuse what is unsafe, edit, check, report."""

from g6.code.meta_programming.checks.rename import RENAME_CHECKS, check_rename
from g6.code.meta_programming.checks.spelling import Renaming
from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.ops.module import load_module
from g6.code.meta_programming.ops.rename import Renamed, RenameParams
from g6.code.meta_programming.refactor.rename.left_alone import find_left_alone, warnings_among
from g6.code.meta_programming.refactor.rename.lookups import DYNAMIC_LOOKUPS
from g6.code.meta_programming.refactor.rename.refusals import choose_binding, refuse_unsafe
from g6.code.meta_programming.refactor.rename.respelling import respell_occurrence
from g6.code.meta_programming.semantics.clashes import invalid_name
from g6.code.meta_programming.syntax.scopes import analyze_scopes, is_builtin
from g6.code.meta_programming.syntax.source import Source, fewer_collections, normalize
from g6.code.meta_programming.syntax.text_edits import describe_edits
from g6.core import Refusal


@fewer_collections()
def rename_binding(params: RenameParams) -> Renamed:
    old, new = normalize(params.old), params.new
    if problem := invalid_name(params.old) or invalid_name(new):
        raise Refusal(RENAME_REFUSED, problem, "Give a plain name.", {"reason": "invalid_name"})
    module = load_module(params)
    scopes = analyze_scopes(module.source, _lines_that_matter(module.source, old, normalize(new)))
    binding = choose_binding(scopes, old, params.line, params.column)
    refuse_unsafe(scopes, binding, new)
    respellings = [respell_occurrence(found, new) for found in binding.occurrences]
    edited = check_rename(module.source, respellings, old, new).text
    left_alone = find_left_alone(scopes, binding, old)
    scopes.release()
    return Renamed(
        edited=edited,
        changes=describe_edits(module.source, {respelling.edit for respelling in respellings}),
        checks=RENAME_CHECKS,
        left_alone=left_alone,
        warnings=warnings_among(left_alone),
        **module.preview(edited, f"Rename `{old}` to `{new}`"),
    )


def _lines_that_matter(source: Source, old: str, new: str) -> list[int] | None:
    if is_builtin(old) or is_builtin(new):
        return None  # Any call may decide whether a read gets the builtin.
    return source.lines_spelling(*Renaming(old, new).stems, *DYNAMIC_LOOKUPS, "import")
