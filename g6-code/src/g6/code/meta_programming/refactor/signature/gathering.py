"""The dataclass that takes a function's gathered parameters."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from g6.code.meta_programming.refactor.editing.imports import Import, Imports
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import Gathering, Parameter
from g6.code.meta_programming.refactor.signature.definitions import DefinitionRewrite
from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.syntax.statements import indent_unit, insertion, own_lines
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module

_UNKNOWN_TYPE = "Any"


def add_dataclass(
    imports: Imports,
    gathering: Gathering,
    rewrites: Sequence[DefinitionRewrite],
    effects: Effects,
    users: Iterable[str],
) -> None:
    """Writes it above the first definition, and imports it into each of `users`."""
    draft, first = imports.draft, rewrites[0]
    home, holder, fields = first.module, gathering.holder, _fields(first, gathering)
    for other in rewrites[1:]:
        if _defaults(_fields(other, gathering)) != _defaults(fields):
            raise refusal(
                "overridden", f"{other.where} has other defaults, and one dataclass can't hold both."
            )
    _refuse_unfit_defaults(home, fields, effects)
    types = [_type_of(home, each, gathering) for each in fields]
    top = [child for child, _ in home.ancestry(first.node)][-1]
    source = draft.module(home.path).source
    statement = next(
        new for old, new in zip(home.source.tree.body, source.tree.body, strict=True) if old is top
    )
    text = "\n".join(["@dataclass", f"class {holder}:", *_field_lines(home, fields, types)])
    draft.edit(home.path, [insertion(source, own_lines(source, statement).start, text, 2)])
    imports.add(home.path, [Import("dataclasses", "dataclass", is_outside=True)])
    imports.add(home.path, [Import("typing", _UNKNOWN_TYPE, is_outside=True)] if None in types else [])
    for path in users:
        for found in draft.original(path).scopes.named(holder):
            raise refusal(
                "clash", f"`{holder}` means something else at {path}:{found.line}.", "Choose another name."
            )
        imports.add(path, [] if path == home.path else [Import(stem_of(home.path), holder)])


def _fields(rewrite: DefinitionRewrite, gathering: Gathering) -> list[Parameter]:
    return [each for each in rewrite.old if each.name in gathering.fields]


def _defaults(fields: Sequence[Parameter]) -> list[str | None]:
    return [ast.dump(each.default) if each.default else None for each in fields]


def _refuse_unfit_defaults(home: Module, fields: Sequence[Parameter], effects: Effects) -> None:
    for index, field in enumerate(fields):
        if field.default is None:
            if any(earlier.has_default for earlier in fields[:index]):
                message = f"`{field.name}` has no default, and would follow a field that has."
                raise refusal("invalid_signature", message, "Reorder them first.")
        elif isinstance(field.default, ast.List | ast.Dict | ast.Set):
            raise refusal(
                "mutable_default", f"A dataclass can't have the default of `{field.name}`, which calls share."
            )
        elif (
            not _means_the_same(home, field.default, [each.name for each in fields[:index]])
            or effects.of(home, field.default) is Effect.ACTS
        ):
            raise refusal(
                "class_context", f"The default of `{field.name}` can't be evaluated outside its place."
            )


def _type_of(home: Module, field: Parameter, gathering: Gathering) -> str | None:
    annotation = field.node.annotation if field.node else None
    return (
        ast.unparse(annotation)
        if annotation and _means_the_same(home, annotation, gathering.fields)
        else None
    )


def _means_the_same(home: Module, node: ast.expr, fields: Sequence[str]) -> bool:
    """In the dataclass, the names around the function are out of reach, and a field hides its namesake."""
    names = filter(None, map(home.scopes.occurrence_of, ast.walk(node)))
    return not any(
        each.name in fields or (each.binding and each.binding.scope.kind != "module") for each in names
    )


def _field_lines(home: Module, fields: Sequence[Parameter], types: Sequence[str | None]) -> Iterator[str]:
    for field, annotation in zip(fields, types, strict=True):
        line = f"{indent_unit(home.source)}{field.name}: {annotation or _UNKNOWN_TYPE}"
        default = home.source.segment(field.default) if field.default else ""
        yield f"{line} = ({default})" if "\n" in default else f"{line} = {default}" if default else line
