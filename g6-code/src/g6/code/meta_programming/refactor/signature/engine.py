"""Proposes a change of signature."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.signatures import (
    SAME_ARGUMENTS,
    CheckedCall,
    Expectation,
    check_signature,
)
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Imports
from g6.code.meta_programming.refactor.import_order import ImportOrders
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature import doubts
from g6.code.meta_programming.refactor.signature.calls import CallRewrite, NotRewritable
from g6.code.meta_programming.refactor.signature.change import Change, require_valid
from g6.code.meta_programming.refactor.signature.constructors import constructor_sites
from g6.code.meta_programming.refactor.signature.definitions import DefinitionRewrite
from g6.code.meta_programming.refactor.signature.gathering import add_dataclass
from g6.code.meta_programming.refactor.signature.sites import Site, Sites, function_sites
from g6.code.meta_programming.refactor.signature.values import NewValues
from g6.code.meta_programming.semantics.effects import Effects
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, decorator_names
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_signature(project: Snapshot, target: Target, change: Change) -> Proposal:
    """Refuses to remove a parameter that is read, or to drop or reorder an argument with a side effect."""
    summary = f"Change the signature of `{target.name}`"
    if target.name.endswith(".__init__"):
        target = Target(target.path, target.name.removesuffix(".__init__"))
    inference = Inference(project)
    job = _SignatureChange(inference, _sites_of(inference, target), change)
    certain, doubted = job.sorted_uses()
    return Proposal(
        subject=job.sites.symbol,
        summary=summary,
        word=target.word,
        certain=certain,
        doubted=doubted,
        notes=[note for each in job.rewrites.values() for note in doubts.in_docstring(each, job.change)],
        make_changes=lambda accepted: job.changes([*certain, *accepted]),
    )


def _sites_of(inference: Inference, target: Target) -> Sites:
    """A class stands for its `__init__`. The named definition comes first, and overloads last."""
    findings, path = find_references(inference, target), inference.project.relative(target.path)
    holder = target.name.rpartition(".")[0].rpartition(".")[2]

    def rank(use: Use) -> tuple[bool, bool]:
        owner = getattr(use.module.parent(use.node), "name", None)
        is_overload = isinstance(use.node, FunctionNode) and "overload" in decorator_names(use.node)
        return is_overload, use.module.path != path or holder not in ("", owner)

    defined = sorted((use for use in findings.certain() if role_of(use) == "definition"), key=rank)
    for use in defined:
        if isinstance(use.node, ast.ClassDef):
            return constructor_sites(inference, Class(use.module, use.node))
    return function_sites(inference, findings, defined)


class _SignatureChange:
    def __init__(self, inference: Inference, sites: Sites, change: Change) -> None:
        self.project, self.effects, self.sites = inference.project, Effects(inference), sites
        self.first = first = DefinitionRewrite(sites.definitions[0], change, None)
        if change.gather and not change.gather.fields:
            names = [each.name for each in first.old if each.kind not in ("*", "**")]
            fields = [name for name in names if name not in change.remove]
            change = first.change = replace(change, gather=replace(change.gather, fields=fields))
        require_valid(change, first.old, first.where)
        if sites.obstacles and not change.suits_old_calls:
            raise refusal("outside_caller", sites.obstacles[0], "Add only parameters that have defaults.")
        self.change, self.values = change, NewValues(self.project, change)
        self.rewrites = {first.definition: first}
        self.rewrites |= {each: DefinitionRewrite(each, change, first) for each in sites.definitions[1:]}
        forwarded = {
            value
            for site in sites.calls
            for name, value in site.arguments(self.rewrites[site.definition].old)
            if name in change.remove and not site.use.doubt
        }
        for rewrite in self.rewrites.values():
            rewrite.refuse_unfit(forwarded, self.effects)
            self.values.declare_in(rewrite.module, rewrite.node, rewrite.where)

    def sorted_uses(self) -> tuple[list[Use], list[Use]]:
        """Those that are certain, and those that hold the edit."""
        change = self.change
        certain = [
            Use(each.module, each.module.identifier(each.node), "definition", each.node)
            for each in self.rewrites
        ]
        doubted = [
            use
            for each in self.rewrites.values()
            for use in doubts.in_definition(self.effects.inference, each, change)
        ]
        for site in self.sites.calls:
            doubted += doubts.in_call(self.project, site, self.rewrites[site.definition], change)
        if not change.touches_calls:
            return certain + [site.use for site in self.sites.calls if not site.use.doubt], doubted
        doubted += self.sites.unseen
        for site in self.sites.calls:
            try:
                edit = self._rewritten(site, Splicer(site.use.module.source.text))
            except NotRewritable as problem:
                doubted.append(
                    replace(site.use, form="warning").doubted(f"This call must be changed by hand. {problem}")
                )
                continue
            (doubted if site.use.doubt and edit else certain).append(site.use)
            if site.is_partial and not self._call(site).suits_later_calls():
                reason = "What this `partial` is later called with is not seen, and may have to change."
                doubted.append(warning(site.use.module, site.call, reason, "partial"))
        return certain, doubted

    def changes(self, uses: Sequence[Use]) -> Changes:
        project, change, chosen = self.project, self.change, set(uses)
        draft = Draft(project)
        rewritten = self._edit(
            draft, [site for site in self.sites.calls if site.use in chosen and change.touches_calls]
        )
        imports, words = Imports(draft, [self.first.module]), [self.first.node.name]
        if change.gather:
            users = filter(project.is_python, draft.paths)
            add_dataclass(imports, change.gather, list(self.rewrites.values()), self.effects, users)
            words.append(change.gather.holder)
        self.values.add_imports(imports)
        changes, after = draft.finished([SAME_MEANING, SAME_ARGUMENTS], words)
        stems = set(map(stem_of, draft.paths))
        if (change.gather or change.imports) and (
            failure := ImportOrders(project, after, {}).first_failure(stems)
        ):
            raise refusal("cycle", f"The new imports would make a cycle fail: {failure}.")
        check_signature(Comparison(project, after, draft.paths, words[:1]), self._expectation(rewritten))
        return changes

    def _edit(self, draft: Draft, sites: Sequence[Site]) -> list[Site]:
        """Rewrites the definitions and the calls, inner ones first. Gives the calls that changed."""
        modules = [*(each.module for each in self.rewrites), *(site.use.module for site in sites)]
        splicers = {module: Splicer(module.source.text) for module in modules}
        for rewrite in self.rewrites.values():
            for edit in (*rewrite.edits(), *rewrite.body_edits()):
                splicers[rewrite.module].add(edit)
        rewritten = []
        for site in sorted(sites, key=lambda site: len(site.use.module.source.segment(site.call))):
            if call_edit := self._rewritten(site, splicers[site.use.module]):
                splicers[site.use.module].add(call_edit)
                rewritten.append(site)
        by_file: dict[str, list[TextEdit]] = defaultdict(list)
        for module, splicer in splicers.items():
            for start, end, text in splicer.edits:
                by_file[module.host.path].append(TextEdit(*module.locate(Span(start, end)), text))
        for path, edits in by_file.items():
            draft.edit(path, edits)
        return rewritten

    def _rewritten(self, site: Site, splicer: Splicer) -> TextEdit | None:
        caller = self._caller(site)
        return None if caller and caller.passes_all_on else self._call(site).edit(splicer, self.effects)

    def _call(self, site: Site) -> CallRewrite:
        rewrite = self.rewrites[site.definition]
        return CallRewrite(site, self.change, rewrite.old, rewrite.new, self._values(site))

    def _caller(self, site: Site) -> DefinitionRewrite | None:
        """The definition that the call is in, if that is one of ours: an override, or a recursion."""
        around = site.use.module.function_around(site.call)
        return next((each for each in self.rewrites.values() if each.node is around), None)

    def _values(self, site: Site) -> dict[str, str]:
        return (
            {each.name: each.name for each in self.change.add} if self._caller(site) else self.values.at(site)
        )

    def _expectation(self, sites: Sequence[Site]) -> Expectation:
        gather = self.change.gather
        changed = [each.definition for each in self.rewrites.values() if not each.passes_all_on]
        calls, doctests = {}, set()
        for site in sites:
            if site.use.module.host is site.use.module:
                function = site.definition if site.definition in changed else self.first.definition
                calls[site.call] = CheckedCall(function.node, site.skipped, self._values(site))
            else:
                doctests.add(site.use.module.host.path)
        return Expectation(
            definitions={each.node: each.has_receiver for each in changed},
            calls=calls,
            added={each.name for each in self.change.add},
            removed=set(self.change.remove),
            gathering=(gather.holder, gather.parameter, tuple(gather.fields)) if gather else None,
            doctests=doctests,
        )
