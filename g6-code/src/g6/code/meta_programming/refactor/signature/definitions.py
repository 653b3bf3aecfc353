"""Rewrites one definition's parameters, and its body where they are gathered into a dataclass."""

import ast
import json
from collections.abc import Collection, Iterator

from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import (
    Change,
    Gathering,
    Parameter,
    changed,
    parameters_of,
)
from g6.code.meta_programming.refactor.signature.sites import Definition
from g6.code.meta_programming.refactor.signature.values import unset_names
from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.comma_lists import CommaList, Item, bracketed_after
from g6.code.meta_programming.syntax.scopes import Binding, Scope
from g6.code.meta_programming.syntax.statements import (
    has_lazy_annotations,
    indentation,
    insertion,
    is_text,
    own_lines,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.modules import decorator_names


class DefinitionRewrite:
    """`old` and `new` are without `self`, under the names that the first definition gives them."""

    def __init__(self, definition: Definition, change: Change, first: "DefinitionRewrite | None") -> None:
        self.definition, self.change = definition, change
        self.module, self.node = definition.module, definition.node
        self.where = f"`{self.node.name}` ({place(self.module, self.node)})"
        every = parameters_of(self.node)
        has_self = definition.has_receiver and bool(every) and every[0].takes_position
        self.receiver, self.old = every[:has_self], every[has_self:]
        self.passes_all_on = first is not None and {each.kind for each in self.old} == {"*", "**"}
        """As `def method(self, *args, **kwargs)` does, which fits any signature."""
        self._optional = [each.name for each in (first.old if first else ()) if each.has_default]
        if self.passes_all_on and first:
            self.old = first.old

    @property
    def new(self) -> list[Parameter]:
        return changed(self.old, self.change, self.where, self._optional)

    @property
    def scope(self) -> Scope:
        return self.module.scopes.scope_of(self.node)

    def refuse_unfit(self, forwarded: Collection[ast.AST], effects: Effects) -> None:
        """`forwarded` are the arguments that go with the parameter, as in `super().method(unused)`."""
        change = self.change
        known = {*(each.name for each in self.old), *change.added}
        if "overload" in decorator_names(self.node):
            known.update(change.remove)
        for name in (*change.remove, *change.gathered, *change.order, *change.keyword_only):
            if name not in known:
                message = f"{self.where} shares the signature, but has no `{name}`."
                raise refusal("overridden", message, "Give them the same parameters first.")
        for parameter in (each for each in self.old if each.name in change.remove):
            binding = self.scope.bindings.get(parameter.name)
            for found in binding.occurrences if binding else ():
                if found.role != "parameter" and found.node not in forwarded:
                    message = f"{self.where} uses `{found.name}` on line {found.line}."
                    raise refusal("parameter_is_read", message, "Remove that use first.")
            if parameter.default and effects.of(self.module, parameter.default) is Effect.ACTS:
                raise refusal(
                    "side_effect", f"The default of `{parameter.name}` in {self.where} has a side effect."
                )
        for name in (name for name in change.added if name not in change.gathered):
            for found in self.module.scopes.named(name):
                if self.scope in found.scope.outward() and found.scope.lookup(name) is self.scope.lookup(
                    name
                ):
                    message = f"{self.where} already uses `{name}` on line {found.line}."
                    raise refusal("clash", message, "Choose another name.")

    def edits(self) -> Iterator[TextEdit]:
        if self.passes_all_on:
            return
        source = self.module.source
        lambdas = [source.span(each) for each in ast.walk(self.node.args) if isinstance(each, ast.Lambda)]
        listed = CommaList(source, bracketed_after(source, self.module.identifier(self.node).end), lambdas)
        marks = {item.text: item for item in listed.items if item.text in ("*", "/")}
        names = [each.name for each in (*self.receiver, *self.old)]
        written = dict(zip(names, (item for item in listed.items if item.text not in marks), strict=True))
        new, items = [*self.receiver, *self.new], []
        kinds = [each.kind for each in new]
        for index, parameter in enumerate(new):
            if parameter.kind == "keyword_only" and {"*", "keyword_only"}.isdisjoint(kinds[:index]):
                items.append(marks.get("*", Item("*")))
            items.append(written[parameter.name] if parameter.node else Item(self._declared(parameter.name)))
            if parameter.kind == "positional_only" and parameter.kind not in kinds[index + 1 :]:
                items.append(marks.get("/", Item("/")))
        yield listed.replaced_by(items)

    def body_edits(self) -> Iterator[TextEdit]:
        """A gathered parameter is read from the dataclass, or copied out if the body needs a variable."""
        gathering, copied = self.change.gather, []
        if gathering is None or self.passes_all_on:
            return
        for name in gathering.fields:
            binding = self.scope.bindings[name]
            if self.is_copied(binding, gathering):
                copied.append(name)
            else:
                yield from (
                    TextEdit(*found.span, f"{gathering.parameter}.{name}")
                    for found in binding.occurrences
                    if not found.binds
                )
        if copied:
            source, first = self.module.source, self.node.body[0]
            if not stands_alone(source, first):
                raise refusal(
                    "layout",
                    f"The body of {self.where} is on the line of its `def`.",
                    "Give it lines of its own first.",
                )
            copied.sort(key=lambda name: name == gathering.parameter)
            text = "".join(
                f"{indentation(source, first)}{name} = {gathering.parameter}.{name}\n" for name in copied
            )
            yield insertion(source, own_lines(source, first)[is_text(first)], text, blank_lines=0)

    def is_copied(self, binding: Binding, gathering: Gathering) -> bool:
        """A type checker narrows a variable, and `f"{x=}"` prints its name."""
        labelled = [each.expression for each in self.module.source.lexemes.fields if each.labelled]
        return gathering.parameter in gathering.fields or any(
            found.role not in ("load", "parameter")
            or found.scope is not self.scope
            or any(start <= found.span.start < end for start, end in labelled)
            for found in binding.occurrences
        )

    def _declared(self, name: str) -> str:
        if self.change.gather and name == self.change.gather.parameter:
            return f"{name}: {self.change.gather.holder}"
        addition = next(each for each in self.change.add if each.name == name)
        default = "..." if self.module.path.endswith(".pyi") and addition.default else addition.default
        if addition.annotation:
            return f"{name}: {self._annotation(addition.annotation)}" + (f" = {default}" if default else "")
        return f"{name}={default}" if default else name

    def _annotation(self, text: str) -> str:
        """In quotes if it names what is not there yet, such as the method's own class."""
        is_evaluated = not has_lazy_annotations(self.module.source) and not self.module.path.endswith(".pyi")
        if is_evaluated and unset_names(text, self.module, self.scope.parent or self.scope, self.node):
            return json.dumps(text, ensure_ascii=False)
        return text
