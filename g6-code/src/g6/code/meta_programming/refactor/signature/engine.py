"""Proposes a change of signature."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.checks.signatures import (
    SAME_ARGUMENTS,
    CheckedCall,
    Expectation,
    check_signature,
)
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.import_order import ImportOrders
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.calls import CallRewrite, NotRewritable
from g6.code.meta_programming.refactor.signature.change import Change, require_valid
from g6.code.meta_programming.refactor.signature.definitions import DefinitionRewrite
from g6.code.meta_programming.refactor.signature.sites import Site, find_sites
from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.semantics.exports import has_name
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.references import Target
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Scope, analyze_scopes, is_builtin
from g6.code.meta_programming.syntax.source import parse_source
from g6.code.meta_programming.syntax.statements import insertion, own_lines
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module, last_name
from g6.code.meta_programming.workspace.snapshot import Snapshot

_TRANSPARENT = frozenset(
    {
        "staticmethod",
        "classmethod",
        "abstractmethod",
        "overload",
        "override",
        "final",
        "cache",
        "lru_cache",
        "contextmanager",
        "asynccontextmanager",
    }
)


def propose_signature(project: Snapshot, target: Target, change: Change) -> Proposal:
    """Refuses to remove a parameter that is read, or to drop or reorder an argument with a side effect."""
    job = _SignatureChange(Inference(project), target, change)
    certain, doubted = job.sorted_uses()
    return Proposal(
        subject=job.sites.symbol,
        summary=f"Change the signature of `{target.name}`",
        word=Target(target.path, target.name.removesuffix(".__init__")).word,
        certain=certain,
        doubted=doubted,
        notes=[],
        make_changes=lambda accepted: job.changes([*certain, *accepted]),
    )


class _SignatureChange:
    def __init__(self, inference: Inference, target: Target, change: Change) -> None:
        self.inference, self.effects = inference, Effects(inference)
        self.sites = find_sites(inference, target)
        first = DefinitionRewrite(self.sites.definitions[0], change, None)
        if change.gather and not change.gather.fields:
            fields = [
                each.name
                for each in first.old
                if each.kind not in ("*", "**") and each.name not in change.remove
            ]
            change = first.change = replace(change, gather=replace(change.gather, fields=fields))
        self.change = change
        self.offered = {
            alias.asname or alias.name.partition(".")[0]: (statement, alias)
            for statement in change.imports
            for alias in statement.names
        }
        self.importing: dict[Module, set[str]] = defaultdict(
            set, {each.module: set(self.offered) for each in self.sites.definitions}
        )
        require_valid(change, first.old, first.where)
        if self.sites.obstacles and not change.suits_old_calls:
            raise refusal(
                "outside_caller", self.sites.obstacles[0], "Add only parameters that have defaults."
            )
        self.first = first
        self.rewrites = {
            each: DefinitionRewrite(each, change, first) for each in self.sites.definitions[1:]
        } | {first.definition: first}
        forwarded = {node for site in self.sites.calls for node in self._removed_arguments(site)}
        for rewrite in self.rewrites.values():
            rewrite.refuse_unfit(forwarded)
            for text in (text for each in change.add for text in (each.default, each.annotation) if text):
                self._require_visible(
                    text, rewrite.module, rewrite.scope.parent or rewrite.scope, rewrite.where
                )

    def sorted_uses(self) -> tuple[list[Use], list[Use]]:
        certain = [
            Use(each.module, each.module.identifier(each.node), "definition", each.node)
            for each in self.rewrites
        ]
        doubted = list(self._doubts_in_definitions())
        if not self.change.touches_calls:
            return certain + [site.use for site in self.sites.calls if not site.use.doubt], doubted
        doubted += (
            use for use in self.sites.unseen if not (use.kind == "partial" and self.change.suits_old_calls)
        )
        for site in self.sites.calls:
            try:
                edit = self._rewritten(site, Splicer(site.use.module.source.text))
                if (
                    edit
                    and site.use.module.host is not site.use.module
                    and "\n" in site.use.module.source.segment(site.call)
                ):
                    raise NotRewritable("It is on several lines of a doctest.")
                (doubted if site.use.doubt and edit else certain).append(site.use)
            except NotRewritable as reason:
                doubted.append(
                    replace(site.use, form="warning").doubted(f"This call must be changed by hand. {reason}")
                )
        return certain, doubted

    def changes(self, uses: Sequence[Use]) -> Changes:
        project, chosen = self.inference.project, set(uses)
        sites = [site for site in self.sites.calls if site.use in chosen and self.change.touches_calls]
        draft, splicers = Draft(project), _Splicers()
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
            by_file[module.host.path] += (
                TextEdit(*module.locate(Span(start, end)), text) for start, end, text in splicer.edits
            )
        for path, edits in by_file.items():
            draft.edit(path, edits)
        if self.change.gather:
            self._add_dataclass(
                Imports(draft, [self.first.module]), [path for path in by_file if project.is_python(path)]
            )
        self._add_imports(Imports(draft, [self.first.module]))
        words = [self.first.node.name]
        changes, after = draft.finished(
            [SAME_MEANING, SAME_ARGUMENTS],
            [*words, *([self.change.gather.holder] if self.change.gather else [])],
        )
        if (self.change.gather or self.offered) and (
            failure := ImportOrders(project, after, {}).first_failure(set(map(stem_of, draft.paths)))
        ):
            raise refusal("cycle", f"The new imports would make a cycle fail: {failure}.")
        check_signature(Comparison(project, after, draft.paths, words), self._expectation(rewritten))
        return changes

    def _rewritten(self, site: Site, splicer: Splicer) -> TextEdit | None:
        rewrite = self.rewrites[site.definition]
        if self._caller(site) and self._caller(site).passes_all_on:  # type: ignore[union-attr]
            return None
        return CallRewrite(site, self.change, rewrite.old, rewrite.new, self._values(site)).edit(
            splicer, self.effects
        )

    def _caller(self, site: Site) -> DefinitionRewrite | None:
        """The definition that the call is in, if that is one of ours: an override, or a recursion."""
        around = site.use.module.function_around(site.call)
        return next((each for each in self.rewrites.values() if each.node is around), None)

    def _values(self, site: Site) -> dict[str, str]:
        module, values = site.use.module, {}
        for addition in self.change.add:
            if self._caller(site):
                values[addition.name] = addition.name
            elif (value := addition.value_in(module.path)) is not None:
                found = next(filter(None, map(module.scopes.occurrence_of, ast.walk(site.call.func))), None)
                self._require_visible(
                    value,
                    module,
                    found.scope if found else module.scopes.module,
                    f"the call at {site.use.id}",
                )
                values[addition.name] = value
            elif addition.default is None and not site.is_partial:
                message = f"`{addition.name}` has no default, and no `value` for the call at {site.use.id}."
                raise refusal("missing_value", message, "Give it a `default` or a `value`.")
        return values

    def _removed_arguments(self, site: Site) -> Iterator[ast.expr]:
        places = [each.name for each in self.rewrites[site.definition].old if each.takes_position]
        given = [
            *zip(places, site.call.args[site.skipped :], strict=False),
            *((each.arg, each.value) for each in site.call.keywords),
        ]
        return (value for name, value in given if name in self.change.remove and not site.use.doubt)

    def _require_visible(self, text: str, module: Module, scope: Scope, where: str) -> None:
        for found in analyze_scopes(parse_source(text)).occurrences:
            is_missing = found.binding is None and not (is_builtin(found.name) or scope.lookup(found.name))
            if is_missing and found.name in self.offered:
                self.importing[module.host].add(found.name)
            elif is_missing and not has_name(self.inference.project, module, found.name):
                raise refusal(
                    "not_bound",
                    f"`{found.name}`, in `{text}`, means nothing at {where}.",
                    "Give its import in `imports`.",
                )

    def _doubts_in_definitions(self) -> Iterator[Use]:
        for rewrite in self.rewrites.values():
            module = rewrite.module
            for found in rewrite.scope.occurrences:
                if (
                    found.name in ("locals", "vars")
                    and found.binding is None
                    and not getattr(module.parent(found.node), "args", True)
                ):
                    yield warning(
                        module, found.node, "This gives the parameters by their names, which will change."
                    )
            if not self.change.suits_old_calls or self.change.touches_calls:
                for decorator in (
                    each for each in rewrite.node.decorator_list if last_name(each) not in _TRANSPARENT
                ):
                    yield warning(
                        module,
                        decorator,
                        "This decorator may call the function, or change what its callers pass.",
                        "decorator",
                    )

    def _add_imports(self, imports: Imports) -> None:
        for module, names in self.importing.items():
            for name in sorted(names):
                wanted = Import.of(imports.draft.layout, module.path, *self.offered[name])
                if not module.scopes.named(name) or all(
                    each.statement or not each.binds for each in module.scopes.named(name)
                ):
                    imports.add(module.path, [wanted])
                else:
                    raise refusal("clash", f"`{name}` means something else in {module.path}.")

    def _add_dataclass(self, imports: Imports, paths: Sequence[str]) -> None:
        assert self.change.gather is not None
        draft, home, holder = imports.draft, self.first.module, self.change.gather.holder
        for path in paths:
            for found in draft.original(path).scopes.named(holder):
                raise refusal(
                    "clash",
                    f"`{holder}` means something else at {path}:{found.line}.",
                    "Choose another name.",
                )
        fields = [each for each in self.first.old if each.name in self.change.gathered]
        for other in self.rewrites.values():
            if [
                each.default and ast.dump(each.default)
                for each in other.old
                if each.name in self.change.gathered
            ] != [each.default and ast.dump(each.default) for each in fields]:
                raise refusal(
                    "overridden", f"{other.where} has other defaults, and one dataclass can't hold both."
                )
        for default in filter(None, (each.default for each in fields)):
            names = filter(None, map(home.scopes.occurrence_of, ast.walk(default)))
            if (
                any(each.binding and each.binding.scope.kind != "module" for each in names)
                or self.effects.of(home, default) is Effect.ACTS
            ):
                raise refusal(
                    "class_context",
                    f"The default `{ast.unparse(default)}` can't be evaluated outside its place.",
                )
        top = next(child for child, parent in home.ancestry(self.first.node) if parent is home.source.tree)
        source = draft.module(home.path).source
        statement = source.tree.body[home.source.tree.body.index(top)]  # type: ignore[arg-type]
        draft.edit(
            home.path,
            [
                insertion(
                    source,
                    own_lines(source, statement).start,
                    self.first.dataclass_text("dataclass", "Any"),
                    2,
                )
            ],
        )
        is_untyped = any(each.node and not each.node.annotation for each in fields)
        imports.add(
            home.path,
            [
                Import("dataclasses", "dataclass", is_outside=True),
                *([Import("typing", "Any", is_outside=True)] if is_untyped else []),
            ],
        )
        for path in (path for path in paths if path != home.path):
            imports.add(path, [Import(stem_of(home.path), holder)])

    def _expectation(self, sites: Sequence[Site]) -> Expectation:
        gather = self.change.gather
        return Expectation(
            definitions={
                each.node: each.definition.has_receiver
                for each in self.rewrites.values()
                if not each.passes_all_on
            },
            calls={
                site.call: CheckedCall(
                    (
                        self.first
                        if self.rewrites[site.definition].passes_all_on
                        else self.rewrites[site.definition]
                    ).node,
                    site.skipped,
                    self._values(site),
                )
                for site in sites
                if site.use.module.host is site.use.module
            },
            added={each.name for each in self.change.add},
            removed=set(self.change.remove),
            gathering=(gather.holder, gather.parameter, tuple(gather.fields)) if gather else None,
            doctests={
                site.use.module.host.path for site in sites if site.use.module.host is not site.use.module
            },
        )


class _Splicers(dict[Module, Splicer]):
    def __missing__(self, module: Module) -> Splicer:
        return self.setdefault(module, Splicer(module.source.text))
