"""Proposes deleting functions, classes, constants and methods that nothing uses."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison, defined_by
from g6.code.meta_programming.checks.moved_symbols import check_deleted
from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Imports
from g6.code.meta_programming.refactor.editing.removing import (
    code_paths_spelling,
    drop_imports_of,
    is_in_prose,
    is_mention,
    read_by_python,
    reads_of_alias,
    relied_on,
    remove_mentions,
)
from g6.code.meta_programming.refactor.proposal import Changes, Proposal
from g6.code.meta_programming.refactor.refusing import StillUsed, quoted, refusal
from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.references import Target, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use, in_order, place, warning
from g6.code.meta_programming.syntax.statements import block_of, removals
from g6.code.meta_programming.workspace.modules import FunctionNode, Module, decorator_names
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_deletion(project: Snapshot, path: str, names: Sequence[str]) -> Proposal:
    """`names` are globals, or members as `Class.name`. Refuses while anything that stays uses one."""
    inference, home = Inference(project), project.require_module(path)
    names = [name for name in dict.fromkeys(names) if name.rpartition(".")[0] not in names]
    statements = _statements(home, names)
    extents = [range(*_extent(home, each)) for each in statements]
    doubted = [*_lost_effects(inference, home, statements), *read_by_python(home, names)]
    remaining: list[Use] = []
    mentions: list[Use] = []
    notes: list[Use] = []
    definitions: list[Use] = []
    for name, word in ((name, name.rpartition(".")[2]) for name in names):
        line = next(each for each in statements if word in defined_by(each)).lineno
        findings = find_references(inference, Target(home.path, name, line))
        if findings.obstacles:
            raise refusal("found_by_name", findings.obstacles[0])
        notes += findings.remarks
        definitions += findings.certain()
        for use in (*findings.certain(), *findings.uncertain()):
            goes_too = use.module.host is home and any(use.span.start in each for each in extents)
            is_override = name != word and isinstance(use.node, FunctionNode) and role_of(use) == "definition"
            if use.is_editable and (goes_too or is_override):
                continue
            if is_in_prose(use):
                notes.append(use)
            elif use.doubt:
                doubted.append(replace(use, form="warning"))
            elif is_mention(use) and not reads_of_alias(use):
                mentions.append(use)
            else:
                remaining.append(use)
    if remaining:
        raise StillUsed(names, in_order(remaining))
    return Proposal(
        subject=f"{quoted(names)} ({home.path})",
        summary=f"Delete {quoted(names)}",
        word=names[0].rpartition(".")[2],
        certain=mentions,
        doubted=[*doubted, *relied_on(mentions)],
        notes=notes,
        make_changes=lambda _: _changes(inference, home, names, statements, mentions),
        also_read=code_paths_spelling(project, [name.rpartition(".")[2] for name in names]),
        definitions=definitions,
    )


def _statements(home: Module, names: Sequence[str]) -> list[ast.stmt]:
    top = TopLevel(home)
    statements = [top.body[index] for index in top.defining([name for name in names if "." not in name])]
    for holder, _, member in (name.partition(".") for name in names if "." in name):
        classes = (each for each in top.body if isinstance(each, ast.ClassDef) and each.name == holder)
        found = [each for cls in classes for each in cls.body if member in defined_by(each)]
        if not found or any(defined_by(each) != {member} for each in found):
            raise refusal(
                "not_bound",
                f"No top-level class `{holder}` in {home.path} defines `{member}` in a statement of its own.",
            )
        statements += found
    return statements


def _extent(home: Module, statement: ast.stmt) -> tuple[int, int]:
    first = [*getattr(statement, "decorator_list", ()), statement][0]
    return home.source.span(first).start, home.source.span(statement).end


def _lost_effects(inference: Inference, home: Module, statements: Sequence[ast.stmt]) -> Iterator[Use]:
    effects = Effects(inference)
    for statement in statements:
        effect, holder = effects.of(home, statement), home.parent(statement)
        if effect is Effect.ACTS:
            message = f"The statement at {place(home, statement)} has an effect when its module is imported."
            raise refusal("side_effect", message)
        if effect is Effect.MAY_ACT:
            reason = "A library or a base class may register this on import, which may be how it is used."
            yield warning(home, statement, reason, "side_effect")
        if isinstance(holder, ast.ClassDef):
            yield from _needed_by_class(inference, Class(home, holder), statement)


def _needed_by_class(inference: Inference, cls: Class, member: ast.stmt) -> Iterator[Use]:
    classes = inference.classes
    if not isinstance(member, FunctionNode) and (classes.has_fields(cls) or classes.is_enum(cls)):
        reason = "This is a field or a member, which callers may give by position or value."
        yield warning(cls.module, member, reason, "field")
    inherited = (each for base in classes.ancestry(cls).order[1:] for each in base.node.body)
    if any(_is_abstract(each) and defined_by(each) == defined_by(member) for each in inherited):
        reason = "This implements an abstract method, so the class could no longer be made."
        yield warning(cls.module, member, reason, "abstract")


def _is_abstract(statement: ast.stmt) -> bool:
    return isinstance(statement, FunctionNode) and "abstractmethod" in decorator_names(statement)


def _changes(
    inference: Inference,
    home: Module,
    names: Sequence[str],
    statements: Sequence[ast.stmt],
    mentions: Sequence[Use],
) -> Changes:
    project, words = inference.project, [name.rpartition(".")[2] for name in names]
    draft = Draft(project)
    imports = Imports(draft)
    by_holder: dict[ast.AST, list[ast.stmt]] = defaultdict(list)
    for statement in statements:
        by_holder[home.parent(statement) or home.source.tree].append(statement)
    edits = (removals(home.source, block_of(holder, going[0]), going) for holder, going in by_holder.items())
    draft.edit(home.path, chain.from_iterable(edits))
    remove_mentions(imports, mentions, words)
    drop_imports_of(imports, inference, home, statements)
    changes, after = draft.finished([SAME_MEANING], words)
    compared = {*draft.paths, *filter(project.module, code_paths_spelling(project, words))}
    deleted = [name.rpartition(".")[::2] for name in names]
    check_deleted(Comparison(project, after, compared, words), home.path, deleted)
    return replace(changes, new_names=tuple(words))
