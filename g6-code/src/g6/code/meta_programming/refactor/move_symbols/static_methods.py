"""Turns the text of top-level functions into static methods of a class in the same module."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from g6.code.meta_programming.refactor.editing.definitions import TopLevel
from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.move_symbols.carrying import place_for
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import mangle
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import (
    first_line,
    indent_unit,
    indentation,
    insertion,
    own_lines,
    reindented,
    removals,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.modules import FunctionNode, Module


@dataclass(frozen=True)
class Enclosing:
    """Functions of `home` that go into its class `holder`."""

    inference: Inference
    home: Module
    names: Sequence[str]
    holder: str
    keeps_names: bool


def refuse_unfit(job: Enclosing) -> None:
    """Refuses what is no function, what a class would change the meaning of, and a name that is taken."""
    top = TopLevel(job.home)
    for function in (top.body[index] for index in top.defining(job.names)):
        where = place(job.home, function)
        if not isinstance(function, FunctionNode):
            raise refusal("not_a_function", f"Only functions can become static methods, and {where} is none.")
        if name := next(_changed_by_a_class(function, job.holder), None):
            raise refusal("class_context", f"`{name}` in {where} would mean something else inside a class.")
    if binding := job.home.global_named(job.holder):
        node = binding.definitions[-1].node
        if not (
            isinstance(node, ast.ClassDef)
            and node in top.body
            and stands_alone(job.home.source, node.body[-1])
        ):
            raise refusal(
                "clash", f"`{job.holder}` at {place(job.home, node)} is not a class that can take methods."
            )
        _refuse_taken(job, Class(job.home, node))


def enclose(job: Enclosing, draft: Draft) -> None:
    path = job.home.path
    top = TopLevel(draft.module(path))
    indexes = top.defining(job.names)
    functions = [top.body[index] for index in indexes]
    needed = {found.name for found in top.occurrences(indexes) if runs_on_import(found) and not found.binds}
    existing = _class_in(top, job.holder)
    above = top.occurrences(range(top.body.index(existing) + 1) if existing else ())
    if job.holder in needed or any(
        each.name == job.holder and runs_on_import(each) and not each.binds for each in above
    ):
        raise refusal("order_of_effects", f"A function is used on import before `{job.holder}` would exist.")
    source = top.module.source
    indent = indentation(source, existing.body[0]) if existing else indent_unit(source)
    methods = "\n".join(_as_static_method(source, each, indent) for each in functions)
    draft.edit(path, removals(source, top.body, functions))
    draft.edit(path, [_placed(TopLevel(draft.module(path)), job.holder, methods, needed)])
    if job.keeps_names:
        add_aliases(draft, path, job.holder, job.names)


def add_aliases(draft: Draft, path: str, holder: str, names: Sequence[str]) -> None:
    """Writes `name = Holder.name` after the class, or after the run of imports that brings it."""
    top = TopLevel(draft.module(path))
    index = max(index for index in range(len(top.body)) if holder in top.bound_by(index))
    is_defined_here = isinstance(top.body[index], ast.ClassDef)
    imports = takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), top.body[index:])
    last = [top.body[index], *imports][-1]
    text, source = "".join(f"{name} = {holder}.{name}\n" for name in names), top.module.source
    draft.edit(path, [insertion(source, own_lines(source, last).end, text, 2 if is_defined_here else 1)])


def _changed_by_a_class(function: FunctionNode, holder: str) -> Iterator[str]:
    """Private names, which a class mangles, and the two that it gives a meaning to."""
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in ("super", "__class__"):
            yield node.id
        spelled = (getattr(node, field, None) for field in ("id", "attr", "arg", "name"))
        yield from (name for name in spelled if isinstance(name, str) and mangle(name, holder) != name)


def _refuse_taken(job: Enclosing, holder: Class) -> None:
    project, classes = job.inference.project, job.inference.classes
    below = [
        Class(module, node)
        for name in project.classes.names_below(job.holder)
        for module in project.code_spelling(name)
        for node in module.find(ast.ClassDef, name)
        if node.name == name
    ]
    for name in job.names:
        if any(classes.binds(cls, name) or classes.stores(cls, name) for cls in (holder, *below)):
            raise refusal("clash", f"`{job.holder}` or a class related to it already has a `{name}`.")


def _class_in(top: TopLevel, name: str) -> ast.ClassDef | None:
    return next((each for each in top.body if isinstance(each, ast.ClassDef) and each.name == name), None)


def _as_static_method(source: Source, function: ast.stmt, indent: str) -> str:
    start, end = own_lines(source, function)
    header = source.offset(first_line(source, function), 0)
    return reindented(
        f"{source.text[start:header]}@staticmethod\n{source.text[header:end].rstrip()}\n", "", indent
    )


def _placed(top: TopLevel, holder: str, methods: str, needed: set[str]) -> TextEdit:
    """At the end of the class, or in a new one. `needed` is what their defaults and decorators read."""
    source, existing = top.module.source, _class_in(top, holder)
    if existing is None:
        return insertion(
            source, place_for(top, [holder], needed), f"class {holder}:\n{methods}", blank_lines=2
        )
    if any(top.bound_by(later) & needed for later in range(top.body.index(existing), len(top.body))):
        raise refusal("order_of_effects", f"A function's default or decorator is defined after `{holder}`.")
    return insertion(source, own_lines(source, existing).end, methods, blank_lines=1)
