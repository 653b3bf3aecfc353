"""A change of signature as the caller asks for it, and the parameters that it gives one function."""

import ast
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Literal

from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.references import require_name
from g6.code.meta_programming.syntax.source import NotPython, only_expression, parse_source
from g6.code.meta_programming.workspace.modules import FunctionNode
from g6.core.suggest import did_you_mean

Kind = Literal["positional_only", "either", "*", "keyword_only", "**"]
_KINDS: tuple[Kind, ...] = ("positional_only", "either", "*", "keyword_only", "**")


@dataclass(frozen=True)
class Addition:
    name: str
    default: str | None = None
    annotation: str | None = None
    values: Mapping[str, str | None] = field(default_factory=dict)
    """What existing calls pass, by the first pattern that their file's path matches."""

    def value_in(self, path: str) -> str | None:
        names = (path, path.rpartition("/")[2])
        matches = (
            value
            for pattern, value in self.values.items()
            if any(fnmatchcase(name, pattern) for name in names)
        )
        return next(matches, None)


@dataclass(frozen=True)
class Gathering:
    """Parameters become the fields of a new dataclass, which one parameter takes."""

    holder: str
    parameter: str
    fields: Sequence[str]


@dataclass(frozen=True)
class Change:
    add: Sequence[Addition] = ()
    remove: Sequence[str] = ()
    order: Sequence[str] = ()
    keyword_only: Sequence[str] = ()
    gather: Gathering | None = None
    imports: Sequence[ast.Import | ast.ImportFrom] = ()
    """The definitions' modules get these, and so does a call's whose value needs one."""

    @property
    def gathered(self) -> Sequence[str]:
        return self.gather.fields if self.gather else ()

    @property
    def added(self) -> list[str]:
        return [*(each.name for each in self.add), *([self.gather.parameter] if self.gather else [])]

    @property
    def suits_old_calls(self) -> bool:
        """Whether every call that worked means the same without an edit."""
        is_additive = not (self.remove or self.order or self.keyword_only or self.gather)
        return is_additive and all(each.default is not None for each in self.add)

    @property
    def touches_calls(self) -> bool:
        return not self.suits_old_calls or any(any(each.values.values()) for each in self.add)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    has_default: bool
    node: ast.arg | None = None
    """None for one that the change adds."""
    default: ast.expr | None = None

    @property
    def takes_position(self) -> bool:
        return self.kind in ("positional_only", "either")


def parameters_of(function: FunctionNode) -> list[Parameter]:
    given = function.args
    placed = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(placed) - len(given.defaults)), *given.defaults]
    rows: list[tuple[ast.arg | None, Kind, ast.expr | None]] = [
        (arg, "positional_only" if arg in given.posonlyargs else "either", default)
        for arg, default in zip(placed, defaults, strict=True)
    ]
    rows += [
        (given.vararg, "*", None),
        *(
            (arg, "keyword_only", default)
            for arg, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
        ),
        (given.kwarg, "**", None),
    ]
    return [Parameter(arg.arg, kind, default is not None, arg, default) for arg, kind, default in rows if arg]


def changed(
    old: Sequence[Parameter], change: Change, where: str, optional: Collection[str] = ()
) -> list[Parameter]:
    """Refuses a signature that Python would not accept.

    `old` is without `self`. A new required parameter also goes before those named `optional`, so that an
    overload which requires them keeps the order of its implementation.
    """
    new = [each for each in old if each.name not in change.remove]
    if change.gather:
        first = next(index for index, each in enumerate(new) if each.name in change.gathered)
        kind: Kind = (
            "either"
            if new[first].kind == "keyword_only" and len(new) == len(change.gathered)
            else new[first].kind
        )
        new = [each for each in new if each.name not in change.gathered]
        new.insert(
            min(first, _first_optional(new, optional)), Parameter(change.gather.parameter, kind, False)
        )
    for addition in change.add:
        # Before `*args`, a new parameter would take the first of what that gets now.
        is_keyword = any(each.kind == "*" for each in new) or addition.name in change.keyword_only
        added = Parameter(
            addition.name, "keyword_only" if is_keyword else "either", addition.default is not None
        )
        new.insert(len(new) if added.has_default or is_keyword else _first_optional(new, optional), added)
    new = [replace(each, kind="keyword_only") if each.name in change.keyword_only else each for each in new]
    slots = [index for index, each in enumerate(new) if each.name in change.order]
    by_name = {each.name: each for each in new}
    for slot, name in zip(slots, (name for name in change.order if name in by_name), strict=True):
        new[slot] = by_name[name]
    new.sort(key=lambda each: _KINDS.index(each.kind))
    if [each.name for each in new if each.name in change.order] != [
        name for name in change.order if name in by_name
    ]:
        raise refusal(
            "invalid_signature",
            f"That order would put a parameter of {where} on the wrong side of `/` or `*`.",
        )
    for late in new[_first_optional(new) :]:
        if late.takes_position and not late.has_default:
            message = f"`{late.name}` has no default, and would follow a parameter of {where} that has."
            raise refusal("invalid_signature", message, "Change the order, or make it keyword-only.")
    return new


def require_valid(change: Change, old: Sequence[Parameter], where: str) -> None:
    names = [each.name for each in old if each.kind not in ("*", "**")]
    added, leaving = change.added, [*change.remove, *change.gathered]
    if not (added or leaving or change.order or change.keyword_only):
        raise refusal(
            "no_change",
            "No change was asked for.",
            "Give `add`, `remove`, `order`, `keyword_only` or `gather`.",
        )
    for name in (*added, *([change.gather.holder] if change.gather else [])):
        require_name(name)
    staying = [name for name in names if name not in leaving]
    for asked, known in ((leaving, names), ([*change.order, *change.keyword_only], [*staying, *added])):
        for name in (name for name in asked if name not in known):
            raise refusal(
                "not_bound", f"{where} has no parameter `{name}` to change.{did_you_mean(name, known)}"
            )
    for listed in (
        [*(each.name for each in old if each.name not in change.gathered), *added],
        leaving,
        change.order,
    ):
        if repeated := sorted({name for name in listed if listed.count(name) > 1}):
            raise refusal("clash", f"{where} would have {quoted(repeated)} twice.")


def as_expression(text: str, role: str) -> str:
    """The caller's source, fit to stand as an argument. Refuses anything but one expression on one line."""
    try:
        source = parse_source(f"({text.strip()}\n)")
        node = only_expression(source)
        only_expression(parse_source(f"[{text.strip()}\n]"))
    except NotPython:
        node = None
    if (
        node is None
        or not text.strip()
        or source.comments
        or len(text.strip().splitlines()) > 1
        or isinstance(node, ast.Starred)
    ):
        raise refusal(
            "invalid_source",
            f"The {role} {text!r} is not one Python expression on one line.",
            "Quote a string twice, as in `\"'text'\"`.",
        )
    is_bare = isinstance(node, ast.Tuple | ast.NamedExpr | ast.GeneratorExp) and source.span(node).start <= (
        isinstance(node, ast.NamedExpr)
    )
    return f"({text.strip()})" if is_bare else text.strip()


def as_import(text: str) -> ast.Import | ast.ImportFrom:
    with suppress(NotPython):
        match parse_source(text.strip()).tree.body:
            case [ast.Import() | ast.ImportFrom(level=0) as statement] if statement.names[0].name != "*":
                return statement
    raise refusal("invalid_source", f"{text!r} is not one absolute import of names.")


def _first_optional(parameters: Sequence[Parameter], also: Collection[str] = ()) -> int:
    required = takewhile(lambda each: each.takes_position and not each.has_default, parameters)
    return len(list(takewhile(lambda each: each.name not in also, required)))
