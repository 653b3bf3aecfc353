"""A project-wide search or rename from start to end."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from g6.code.meta_programming.checks.imports import IMPORT_CHECK, check_imports
from g6.code.meta_programming.checks.rename import RENAME_CHECKS
from g6.code.meta_programming.codes import RENAME_REFUSED
from g6.code.meta_programming.ops.project_codes import UNCERTAIN_USES
from g6.code.meta_programming.ops.project_params import (
    Choice,
    ReferencesParams,
    RenameSymbolParams,
    SymbolParams,
)
from g6.code.meta_programming.ops.project_replies import Listing, ProjectEdit, References
from g6.code.meta_programming.refactor.choices import choices_for, use_id
from g6.code.meta_programming.refactor.listing import (
    Page,
    in_order,
    listing_fields,
    other_spellings,
    place_of,
)
from g6.code.meta_programming.refactor.preview import Rewrite, edit_counts, preview_fields
from g6.code.meta_programming.refactor.rename.rewriting import rewrite_python, rewrite_text
from g6.code.meta_programming.semantics.clashes import invalid_name
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.search.target import search
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import collector_paused, normalize, within_limits
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.project import Project
from g6.core import Call, Refusal


class _Search:
    """The uses of a symbol, parted into the certain and the uncertain."""

    def __init__(self, params: SymbolParams, name: str, call: Call) -> None:
        self.word = normalize(name).rpartition(".")[2]
        _require_name(self.word)
        self.page = Page(params.offset, params.limit)
        self.project = Project.open(params.root, call)
        module = self.project.require_module(params.path)
        self.findings = search(Inference(self.project), module, normalize(name), params.line, params.column)
        self.certain = [use for use in self.findings.uses if not use.doubt]
        settled = {(use.module.path, use.span) for use in self.certain}
        self.uncertain = [
            use
            for use in self.findings.uses
            if use.doubt and (use.form == "warning" or (use.module.path, use.span) not in settled)
        ]

    def listing(
        self, counts: Mapping[str, int], choices: Mapping[str, Choice | None], unchanged: Iterable[Use] = ()
    ) -> dict[str, Any]:
        accounted: dict[str, set[Span]] = defaultdict(set)
        for use in self.findings.uses:
            if use.form != "warning":
                accounted[use.module.path].add(use.span)
        left_alone = [
            *unchanged,
            *self.findings.remarks,
            *other_spellings(self.project, self.word, accounted),
        ]
        # Those still to be decided come first, so that the first page always shows some.
        uncertain = sorted(in_order(self.uncertain), key=lambda use: choices.get(use_id(use)) is not None)
        fields = listing_fields(
            self.page, counts, uncertain, choices, left_alone, self.project.unparsed(self.word)
        )
        return {"symbol": self.findings.symbol, **fields}


def list_references(params: ReferencesParams, call: Call) -> References:
    with within_limits("The project's code"), collector_paused():
        found = _Search(params, params.name, call)
        uses = in_order(found.certain)
        counts = {"references": len(uses), "files": len({use.module.path for use in uses})}
        return References(references=list(map(place_of, found.page.of(uses))), **found.listing(counts, {}))


def preview_rename(params: RenameSymbolParams, call: Call) -> ProjectEdit:
    _require_name(params.new)
    with within_limits("The project's code"), collector_paused():
        found = _Search(params, params.old, call)
        old, new, project = found.word, params.new, found.project
        _refuse_unsafe(found, normalize(new))
        choices = _require_choices(found, params.uncertain)
        left_strings = [
            use for use in found.certain if use.kind == "dotted_string" and not params.rename_strings
        ]
        changed = [use for use in found.certain if use.kind != "dotted_string" or params.rename_strings]
        editable = [use for use in found.uncertain if use.form != "warning"]
        changed += [use for use in editable if choices[use_id(use)] == "rename"]
        skipped = [replace(use, kind="skipped") for use in editable if choices[use_id(use)] == "skip"]
        rewrites = _rewrite(project, changed, old, new)
        edited = {rewrite.module.path: rewrite.edited for rewrite in rewrites}
        check_imports(project, project.paths_spelling(old), edited, words=(old, normalize(new)))
        files = [rewrite.file_edit() for rewrite in rewrites]
        return ProjectEdit(
            checks=[*RENAME_CHECKS, IMPORT_CHECK],
            **found.listing(edit_counts(rewrites, files), choices, left_strings + skipped),
            **preview_fields(params.root, f"Rename `{old}` to `{new}`", rewrites, files, found.page),
        )


def _require_name(name: str) -> None:
    if problem := invalid_name(name):
        raise Refusal(RENAME_REFUSED, problem, "Give a plain name.", {"reason": "invalid_name"})


def _refuse_unsafe(found: _Search, new: str) -> None:
    if new == found.word:
        message = f"`{new}` already has that name."
        raise Refusal(RENAME_REFUSED, message, "Give a different `new`.", {"reason": "same_name"})
    if obstacles := found.findings.obstacles:
        raise Refusal(RENAME_REFUSED, obstacles[0], "Nothing was changed.", {"reason": "name_is_fixed"})
    for find_clash in found.findings.clash_finders:
        if clash := find_clash(new):
            advice = "Choose another name, or first rename the one in the way."
            raise Refusal(RENAME_REFUSED, clash, advice, {"reason": "clash"})


def _require_choices(found: _Search, given: Choice | Mapping[str, Choice] | None) -> dict[str, Choice | None]:
    choices = choices_for(found.uncertain, given)
    undecided = [use for use in in_order(found.uncertain) if choices[use_id(use)] is None]
    if undecided:
        counts = {"undecided": len(undecided), "references": len(in_order(found.certain))}
        listing = found.listing({"undecided": len(undecided)}, choices)
        listing["counts"] |= counts
        raise Refusal(
            UNCERTAIN_USES,
            f"Uses of `{found.word}` that are uncertain: {len(undecided)}, first {use_id(undecided[0])}. "
            f"{undecided[0].doubt}",
            next='Read `uncertain`, then pass `uncertain="rename"`, `uncertain="skip"`, or a choice for each '
            f'id, such as {{"{use_id(undecided[0])}": "rename", "*": "skip"}}.',
            fields=Listing(**listing),
        )
    return choices


def _rewrite(project: Project, uses: list[Use], old: str, new: str) -> list[Rewrite]:
    by_file: dict[Module, list[Use]] = defaultdict(list)
    for use in uses:
        by_file[use.module.host].append(use)
    rewrites = []
    for done, module in enumerate(sorted(by_file, key=lambda module: module.path)):
        project.call.progress(done, len(by_file), f"Checking {module.path}")
        rewrite = rewrite_python if project.is_python(module.path) else rewrite_text
        rewrites.append(rewrite(module, by_file[module], old, new))
    return rewrites
