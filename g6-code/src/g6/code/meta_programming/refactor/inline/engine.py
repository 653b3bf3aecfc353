"""Proposes inlining a variable, a constant or a function."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.inlined import (
    SAME_EVALUATIONS,
    check_inlined_function,
    check_inlined_value,
)
from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.editing.removing import (
    drop_imports_of,
    is_in_prose,
    is_mention,
    read_by_python,
    reads_of_alias,
    relied_on,
    remove_mentions,
)
from g6.code.meta_programming.refactor.import_order import ImportOrders
from g6.code.meta_programming.refactor.inline.functions import Expansion, Inlinable
from g6.code.meta_programming.refactor.inline.placing import fitted, imports_for
from g6.code.meta_programming.refactor.inline.variables import Assignment, free_names, require_replaceable
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.effects import Effects
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.module_access import accesses
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Findings, Use
from g6.code.meta_programming.syntax.statements import block_of, removals, with_newlines
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_inlining(project: Snapshot, target: Target) -> Proposal:
    """Refuses unless every use can be replaced with the same evaluations in the same order."""
    inference = Inference(project)
    findings = find_references(inference, target)
    if findings.obstacles:
        raise refusal("found_by_name", findings.obstacles[0])
    home, definition = _only_definition(findings)
    reads, mentions, notes = [], [], list(findings.remarks)
    doubted = [replace(use, form="warning") for use in findings.uncertain()]
    for use in findings.certain():
        module = use.module
        if is_in_prose(use):
            notes.append(use)
        elif is_mention(use):
            mentions.append(use)
            reads += _reads_of_alias(use)
        elif role_of(use) in ("read", "call") and _is_plain_code(use):
            reads.append(use)
        elif module is not home or module.statement_of(use.node or definition) is not definition:
            message = f"The use at {use.id} is not an expression that can be replaced."
            raise refusal("not_replaceable", message, "Change it first.")
    job = _Inlining(inference, home, definition, target.word, reads, mentions)
    return Proposal(
        subject=findings.symbol,
        summary=f"Inline `{target.word}`",
        word=target.word,
        certain=findings.certain(),
        doubted=[
            *doubted,
            *job.replaced_globals(),
            *relied_on(mentions),
            *read_by_python(home, [target.word]),
        ],
        notes=notes,
        make_changes=lambda _: job.changes(),
    )


def _only_definition(findings: Findings) -> tuple[Module, ast.stmt]:
    setting = [use for use in findings.certain() if role_of(use) in ("definition", "write")]
    if len(setting) != 1:
        places = ", ".join(use.id for use in setting[:5]) or "no place"
        raise refusal(
            "not_single", f"The {findings.symbol} gets a value at {places}, and must get exactly one."
        )
    module, node = setting[0].module, setting[0].node
    match module.statement_of(node or module.source.tree):
        case ast.FunctionDef() as function if function is node:
            return module, function
        case (
            ast.Assign(targets=[ast.Name() as name])
            | ast.AnnAssign(target=ast.Name() as name, value=ast.expr())
        ):
            statement = module.parent(name)
            if name is node and isinstance(statement, Assignment):
                return module, statement
    raise refusal("not_inlinable", f"The {findings.symbol} is not a plain assignment, nor a plain `def`.")


def _is_plain_code(use: Use) -> bool:
    return (
        isinstance(use.node, ast.expr)
        and use.module.host is use.module
        and not use.module.is_quoted(use.node)
    )


def _reads_of_alias(use: Use) -> list[Use]:
    reads = reads_of_alias(use)
    found = use.module.scopes.occurrence_of(use.node) if reads and use.node else None
    if found and found.binding and len(found.binding.definitions) > 1:
        raise refusal("not_single", f"`{found.name}`, imported at {use.id}, gets other values too.")
    return reads


class _Inlining:
    """Works the edits out at once, so that a refusal comes before any doubt is put to the caller."""

    def __init__(
        self,
        inference: Inference,
        home: Module,
        definition: ast.stmt,
        word: str,
        reads: Sequence[Use],
        mentions: Sequence[Use],
    ) -> None:
        self.inference, self.home, self.definition, self.word = inference, home, definition, word
        self.reads, self.mentions = reads, mentions
        self.splicers = {
            module: Splicer(module.source.text) for module in (home, *(use.module for use in reads))
        }
        self.wanted: dict[Module, list[Import]] = defaultdict(list)
        self.expansions: list[Expansion] = []
        if not reads:
            raise refusal("no_use", f"Nothing uses `{word}`.", "Remove it with `delete_symbols`.")
        if isinstance(definition, ast.FunctionDef):
            self._expand_calls(Inlinable(Effects(inference), home, definition))
        else:
            assert isinstance(definition, Assignment)
            self._copy_value(definition)

    def replaced_globals(self) -> Iterator[Use]:
        """Code that replaces a global which a global's value reads, or a function that leaves its module."""
        home, definition = self.home, self.definition
        is_function = isinstance(definition, ast.FunctionDef)
        if len(self.splicers) == 1 if is_function else home.function_around(definition):
            return
        bindings = filter(None, (found.binding for found in free_names(home, definition)))
        names = sorted({each.name for each in bindings if each.scope.kind == "module"} - {self.word})
        for access in accesses(self.inference, home, names):
            if access.may_replace:
                reason = (
                    f"This may replace `{access.name}`, and the inlined code would then get another value."
                )
                yield Use(access.module, access.span, "patched_global", access.node, "warning").doubted(
                    reason
                )

    def changes(self) -> Changes:
        project, home = self.inference.project, self.home
        draft = Draft(project)
        imports = Imports(draft, [home])
        block = block_of(home.parent(self.definition) or home.source.tree, self.definition)
        # A comment above a local variable is about the code there, which stays.
        is_own_comment = isinstance(self.definition, ast.FunctionDef) or not home.function_around(
            self.definition
        )
        for module, splicer in self.splicers.items():
            draft.edit(
                module.path,
                [*splicer.edits, *(self._removal(block, is_own_comment) if module is home else ())],
            )
        remove_mentions(imports, self.mentions, [self.word])
        for module in self.splicers:
            imports.add(module.path, self.wanted[module])
            gone = [
                use.node for use in self.reads if use.module is module and isinstance(use.node, ast.Attribute)
            ]
            drop_imports_of(
                imports, self.inference, module, [*gone, *([self.definition] if module is home else [])]
            )
        changes, after = draft.finished([SAME_MEANING, SAME_EVALUATIONS], [self.word])
        if any(self.wanted.values()) and (
            failure := ImportOrders(project, after, {}).first_failure(set(map(stem_of, draft.paths)))
        ):
            raise refusal("cycle", f"The imports that it needs would make a cycle fail: {failure}.")
        comparison = Comparison(project, after, draft.paths, [self.word])
        if isinstance(self.definition, ast.FunctionDef):
            check_inlined_function(comparison, home, self.definition, self.expansions)
        else:
            check_inlined_value(comparison, home, self.definition, {use.node for use in self.reads})
        return changes

    def _removal(self, block: list[ast.stmt], with_comments: bool) -> list[TextEdit]:
        source = self.home.source
        edits = list(removals(source, block, [self.definition], with_comments))
        start, end = source.span(self.definition)
        if with_comments or not source.text[end : edits[0].end].lstrip(" \t").startswith("#"):
            return edits
        return [TextEdit(start, source.text.index("#", end), "")]

    def _copy_value(self, statement: Assignment) -> None:
        home, value = self.home, statement.value
        assert value is not None
        require_replaceable(Effects(self.inference), home, statement, self.reads)
        for use in self.reads:
            module, node = use.module, use.node
            assert isinstance(node, ast.expr)
            self.wanted[module] += imports_for(self.inference, home, free_names(home, value), module, node)
            text = with_newlines(fitted(home.source.segment(value), module, node), module.source.newline)
            self.splicers[module].add(TextEdit(*module.source.span(node), text))

    def _expand_calls(self, function: Inlinable) -> None:
        calls = []
        for use in self.reads:
            call = use.module.parent(use.node)
            if not isinstance(call, ast.Call) or call.func is not use.node:
                raise refusal("not_replaceable", f"The function is used as a value at {use.id}.")
            calls.append((use.module, call))
        for module, call in sorted(calls, key=lambda pair: len(pair[0].source.segment(pair[1]))):
            self.wanted[module] += imports_for(self.inference, self.home, function.reads, module, call)
            self.expansions.append(function.expand(module, call, self.splicers[module]))
