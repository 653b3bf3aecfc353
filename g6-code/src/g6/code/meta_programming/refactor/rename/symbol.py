"""Proposes a symbol's rename across a project."""

from collections import defaultdict
from collections.abc import Sequence

from g6.code.meta_programming.checks.rename import RENAME_CHECKS
from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.refactor.dotted_strings import sort_dotted_strings
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.rename.rewriting import rewrite_python, rewrite_text
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.references import Target, find_references, require_name
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.syntax.source import normalize
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.progress import report_progress
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Refusal


def propose_rename(
    project: Snapshot, target: Target, new: str, in_strings: bool = False, keeps_exports: bool = False
) -> Proposal:
    """`in_strings` makes dotted strings that name the symbol certain. Refuses a name that can't change."""
    require_name(new)
    findings, old = find_references(Inference(project), target), target.word
    _refuse_unsafe(findings, old, normalize(new))
    certain, doubted, notes = sort_dotted_strings(findings.certain(), in_strings)
    doubted += findings.uncertain()
    if keeps_exports:
        from g6.code.meta_programming.refactor.keeping.exports import behind_exports

        certain, doubted = behind_exports(project, old, certain, doubted)
    return Proposal(
        subject=findings.symbol,
        summary=f"Rename `{old}` to `{new}`",
        word=old,
        certain=certain,
        doubted=doubted,
        notes=notes + findings.remarks,
        make_changes=lambda accepted: renamed(project, [*certain, *accepted], old, new),
    )


def _refuse_unsafe(findings: Findings, old: str, new: str) -> None:
    if new == old:
        message = f"`{new}` already has that name."
        raise Refusal(RENAME_REFUSED, message, "Give a different `new`.", {"reason": "same_name"})
    if findings.obstacles:
        raise Refusal(
            RENAME_REFUSED, findings.obstacles[0], "Nothing was changed.", {"reason": "name_is_fixed"}
        )
    for find_clash in findings.clash_finders:
        if clash := find_clash(new):
            advice = "Choose another name, or first rename the one in the way."
            raise Refusal(RENAME_REFUSED, clash, advice, {"reason": "clash"})


def renamed(project: Snapshot, uses: Sequence[Use], old: str, new: str) -> Changes:
    by_file: dict[Module, list[Use]] = defaultdict(list)
    for use in uses:
        if not use.respell or use.respell(old) != use.respell(new):
            by_file[use.module.host].append(use)
    rewrites = []
    for done, module in enumerate(sorted(by_file, key=lambda module: module.path)):
        report_progress(done, len(by_file), f"Checking {module.path}")
        rewrite = rewrite_python if project.is_python(module.path) else rewrite_text
        rewrites.append(rewrite(module, by_file[module], old, new))
    return Changes(rewrites, RENAME_CHECKS, imported_names=(old, normalize(new)), new_names=(normalize(new),))
