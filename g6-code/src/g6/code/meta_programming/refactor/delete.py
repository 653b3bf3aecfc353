"""Proposes deleting functions, classes, constants and methods that nothing uses."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from g6.code.meta_programming.checks.meanings import SAME_MEANING, Comparison, defined_by
from g6.code.meta_programming.checks.moved_symbols import check_deleted
from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.imports import Imports
from g6.code.meta_programming.refactor.editing.removing import (
    drop_imports_of,
    is_mention,
    offered_outside,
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
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.modules import FunctionNode, Module
from g6.code.meta_programming.workspace.snapshot import Snapshot


def propose_deletion(project: Snapshot, path: str, names: Sequence[str]) -> Proposal:
    """`names` are globals, or members as `Class.name`. Refuses while anything that stays uses one."""
    inference, home = Inference(project), project.require_module(path)
    names = [name for name in dict.fromkeys(names) if name.rpartition(".")[0] not in names]
    statements = _statements(home, names)
    inside = {node for statement in statements for node in ast.walk(statement)}
    remaining, mentions, notes, doubted = [], [], [], list(_lost_effects(inference, home, statements))
    for name in names:
        line = next(each for each in statements if name.rpartition(".")[2] in defined_by(each)).lineno
        findings = find_references(inference, Target(home.path, name, line))
        if findings.obstacles:
            raise refusal("found_by_name", findings.obstacles[0])
        notes += findings.remarks
        for use in (*findings.certain(), *findings.uncertain()):
            is_inside = (
                use.module.host is home
                and use.is_editable
                and any(use.span.start in range(*_extent(home, each)) for each in statements)
            )
            if is_inside or (
                "." in name
                and role_of(use) == "definition"
                and isinstance(use.node, FunctionNode)
                and use.node not in inside
            ):
                continue
            if use.module.host is use.module and use.module.path.endswith(PROSE_SUFFIXES):
                notes.append(use)
            elif use.doubt:
                doubted.append(replace(use, form="warning"))
            elif is_mention(use) and not _has_used_alias(use):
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
        doubted=[*doubted, *offered_outside(mentions)],
        notes=notes,
        make_changes=lambda _: _changes(inference, home, names, statements, mentions),
        also_read=sorted(
            {
                each
                for name in names
                for each in project.paths_spelling(name.rpartition(".")[2])
                if project.is_python(each)
            }
        ),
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


def _has_used_alias(use: Use) -> bool:
    found = (
        use.module.scopes.occurrence_of(use.node)
        if isinstance(use.node, ast.alias) and use.node.asname
        else None
    )
    return bool(found and found.binding and any(not each.binds for each in found.binding.occurrences))


def _lost_effects(inference: Inference, home: Module, statements: Sequence[ast.stmt]) -> Iterator[Use]:
    effects = Effects(inference)
    for statement in statements:
        effect, holder = effects.of(home, statement), home.parent(statement)
        if effect is Effect.ACTS:
            message = (
                f"The statement at {place(home, statement)} has an effect when its module is imported, "
                "such as registering it."
            )
            raise refusal("side_effect", message)
        if effect is Effect.MAY_ACT:
            yield warning(
                home,
                statement,
                "This runs a library's code on import, which may be how it is used.",
                "side_effect",
            )
        if isinstance(holder, ast.ClassDef):
            cls = Class(home, holder)
            above = inference.classes.ancestry(cls).order[1:]
            if not isinstance(statement, FunctionNode) and (
                inference.classes.has_fields(cls) or inference.classes.is_enum(cls)
            ):
                yield warning(
                    home,
                    statement,
                    "This is a field or a member, which callers may give by position or value.",
                    "field",
                )
            elif (
                getattr(statement, "decorator_list", None) and "abstractmethod" not in ast.unparse(statement)
            ) or not above:
                continue
            elif any(
                "abstractmethod" in ast.unparse(each)
                for base in above
                for each in base.node.body
                if defined_by(each) == defined_by(statement)
            ):
                yield warning(
                    home,
                    statement,
                    "This implements an abstract method, so the class could no longer be made.",
                    "abstract",
                )


def _changes(
    inference: Inference,
    home: Module,
    names: Sequence[str],
    statements: Sequence[ast.stmt],
    mentions: Sequence[Use],
) -> Changes:
    draft, words = Draft(inference.project), [name.rpartition(".")[2] for name in names]
    imports = Imports(draft)
    by_holder: dict[ast.AST, list[ast.stmt]] = defaultdict(list)
    for statement in statements:
        by_holder[home.parent(statement) or home.source.tree].append(statement)
    draft.edit(
        home.path,
        (
            edit
            for holder, going in by_holder.items()
            for edit in removals(home.source, block_of(holder, going[0]), going)
        ),
    )
    remove_mentions(imports, mentions, words)
    drop_imports_of(imports, inference, home, statements)
    changes, after = draft.finished([SAME_MEANING], words)
    spelling = {
        path
        for word in words
        for path in inference.project.paths_spelling(word)
        if inference.project.is_python(path) and inference.project.module(path)
    }
    check_deleted(
        Comparison(inference.project, after, {*draft.paths, *spelling}, words),
        home.path,
        [name.rpartition(".")[::2] for name in names],
    )
    return replace(changes, new_names=tuple(words))
