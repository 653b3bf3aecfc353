"""Follows a rename into comments, docstrings and pages, and into any other text that the caller picks."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.prose import ONLY_TEXT, check_only_text
from g6.code.meta_programming.refactor.proposal import Changes, Proposal, Rewrite
from g6.code.meta_programming.semantics.references import role_of
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.semantics.spellings import other_spellings
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Refusal, codes
from g6.core.suggest import did_you_mean

_HISTORY = re.compile(
    r"(?:^|/)(?:change(?:s|log)|history|news|releases?|release[-_]?notes|whats[-_]?new)(?:[-_./]|$)",
    re.IGNORECASE,
)
_TEXT_KINDS = ("comment", "string", "text_file", "dotted_string")
# A word that is no ordinary English: `get_size`, `HTTPServer`, `utf8`.
_DISTINCTIVE = re.compile(r"_|\d|[a-z][A-Z]|[A-Z]{2}[a-z]")
_DIRECTIVE = re.compile(r"^\s*(?:\.\. [\w:]+::|:::|:members:|:exclude-members:|>>>)|\b(?:import|from)\s")


def is_history(path: str) -> bool:
    """A changelog says what things were called at the time."""
    return _HISTORY.search(path) is not None


def with_mentions(
    project: Snapshot, proposal: Proposal, new: str, in_docs: bool, also: Collection[str]
) -> Proposal:
    """`also` has places that the reply listed as left alone, as `path:line:column`, `path:line` or a path."""
    if not in_docs and not also:
        return proposal
    spellings = list(
        other_spellings(project, proposal.word, [*proposal.certain, *proposal.doubted, *proposal.notes])
    )
    listed = [use for use in (*proposal.notes, *spellings) if use.is_editable and use.kind in _TEXT_KINDS]
    judge = _Mentions(proposal, spellings)
    chosen = picked(listed, also) + [use for use in listed if in_docs and judge.is_about_it(use)]

    def make_changes(accepted: Sequence[Use]) -> Changes:
        return _with_text(project, proposal.make_changes(accepted), chosen, new)

    notes = [use for use in proposal.notes if use not in chosen]
    return replace(proposal, certain=[*proposal.certain, *chosen], notes=notes, make_changes=make_changes)


def picked(listed: Sequence[Use], also: Collection[str]) -> list[Use]:
    keys = {use: {use.id, use.id.rpartition(":")[0], use.module.path} for use in listed}
    known = {key for options in keys.values() for key in options}
    for stranger in sorted(set(also) - known):
        message = (
            f"`also` names `{stranger}`, which is not text that was left "
            f"alone.{did_you_mean(stranger, known)}"
        )
        raise Refusal(codes.INPUT_VALIDATION, message, "Code that means another symbol can't be picked.")
    return [use for use in listed if not keys[use].isdisjoint(also)]


class _Mentions:
    def __init__(self, proposal: Proposal, spellings: Sequence[Use]) -> None:
        self.word = proposal.word
        self.namesakes = {use.module for use in spellings if use.kind == "other_symbol"}
        self.users = {use.module for use in proposal.certain}
        self.owners = {stem_of(module.path).rpartition("/")[2] for module in self.users}
        self.is_member = False
        self.functions: list[tuple[Module, FunctionNode]] = []
        for use in (use for use in proposal.certain if use.node and role_of(use) in ("definition", "write")):
            found = use.module.scopes.occurrence_of(use.node) if use.node else None
            scope = found.binding.scope if found and found.binding else None
            if scope and isinstance(scope.node, FunctionNode):
                self.functions.append((use.module, scope.node))
            elif use.node and (cls := use.module.class_around(use.node)):
                self.owners.add(cls.name)
                self.is_member = True

    def is_about_it(self, use: Use) -> bool:
        module, source = use.module, use.module.source
        if is_history(module.path) or not _is_prose(use):
            return False
        if use.kind == "dotted_string":
            return True
        line, column = source.position(use.span.start)
        before, after = source.line(line)[:column], source.line(line)[column + len(self.word) :]
        looks_like_code = bool(
            _DISTINCTIVE.search(self.word)
            or before.count("`") % 2
            or before.endswith("`")
            or after.startswith("(")
            or _DIRECTIVE.search(before)
        )
        if self.functions:
            return self._is_about_variable(use, line, before, after, looks_like_code)
        if before.endswith(".") and (qualifier := re.search(r"(\w+)\.$", before)):
            return qualifier[1] in self.owners or (
                self.is_member and not self.namesakes and after.startswith("(")
            )
        is_only_one = not self.namesakes or (module in self.users and module not in self.namesakes)
        return is_only_one and (looks_like_code or (_is_in_code_block(use) and after[:1] in ".,)\r\n"))

    def _is_about_variable(self, use: Use, line: int, before: str, after: str, looks_like_code: bool) -> bool:
        """A parameter or a local is only known inside its function, and as a keyword of a call of that."""
        if any(
            re.search(rf"\b{node.name}\([^)]*$", before) and re.match(r"\s*=(?!=)", after)
            for _, node in self.functions
        ):
            return True
        is_inside = any(
            module is use.module and node.lineno <= line <= (node.end_lineno or 0)
            for module, node in self.functions
        )
        is_field = re.search(r"[:@](?:param|type|arg|key)\w* (?:\S+ )?$", before) or (
            not before.strip() and re.match(r" ?[:(]", after)
        )
        return is_inside and not before.endswith(".") and bool(looks_like_code or is_field)


def _is_prose(use: Use) -> bool:
    module = use.module
    if use.kind == "comment" or module.path.endswith(PROSE_SUFFIXES):
        return True
    strings = (
        node
        for node in module.source.nodes_on([module.source.position(use.span.start)[0]])
        if isinstance(node, ast.Expr)
    )
    return any(
        isinstance(node.value, ast.Constant) and use.span.start in range(*module.source.span(node))
        for node in strings
    )


def _is_in_code_block(use: Use) -> bool:
    above = use.module.source.text[: use.span.start]
    return len(re.findall(r"(?m)^\s*```", above)) % 2 == 1


def _with_text(project: Snapshot, changes: Changes, uses: Iterable[Use], new: str) -> Changes:
    added: dict[Module, set[TextEdit]] = defaultdict(set)
    for use in uses:
        added[use.module].add(TextEdit(*use.span, use.respell(new) if use.respell else new))
    rewrites = {rewrite.module: rewrite for rewrite in changes.rewrites}
    for module, edits in added.items():
        done = rewrites.get(module, Rewrite(module, [], module.source))
        free = [
            edit
            for edit in edits
            if not any(start < edit.end and edit.start < end for start, end, _ in done.edits)
        ]
        every = sorted([*done.edits, *free])
        if project.is_python(module.path):
            edited = module.source.edited(apply_edits(module.source.text, every))
            check_only_text(done.edited, edited)
            rewrites[module] = Rewrite(module, every, edited)
        else:
            rewrites[module] = Rewrite.of_text(module, every)
    ordered = sorted(rewrites.values(), key=lambda rewrite: rewrite.module.path)
    return replace(changes, rewrites=ordered, checks=[*changes.checks, ONLY_TEXT])
