"""Rewrites one call for a new signature. An argument keeps its text, and if it can, its keyword or place."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, takewhile

from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.refactor.signature.change import Change, Parameter
from g6.code.meta_programming.refactor.signature.sites import Site
from g6.code.meta_programming.semantics.effects import Effect, Effects, conflict
from g6.code.meta_programming.syntax.comma_lists import Item, argument_items, arguments_of
from g6.code.meta_programming.syntax.text_edits import Splicer, TextEdit


class NotRewritable(Exception):
    """Why a call has to be changed by hand."""


@dataclass(frozen=True)
class _Argument:
    value: str
    node: ast.expr | None = None
    keyword: str | None = None
    was: int | None = None
    written: str = ""
    """Its whole old text, with any keyword."""

    def passed_as(self, keyword: str | None) -> "_Argument":
        return self if keyword == self.keyword else replace(self, keyword=keyword, written="")


class CallRewrite:
    """`old` and `new` are without `self`. `values` has what this call passes for the added parameters."""

    def __init__(
        self,
        site: Site,
        change: Change,
        old: Sequence[Parameter],
        new: Sequence[Parameter],
        values: Mapping[str, str],
    ) -> None:
        self.site, self.change, self.old, self.new, self.values = site, change, old, new, values
        self.source = site.use.module.source

    def edit(self, splicer: Splicer, effects: Effects) -> TextEdit | None:
        """None if the call stays as it is. Raises `NotRewritable`, or refuses to disturb a side effect."""
        given = self._arguments(splicer)
        fixed, own = given[: self.site.skipped], given[self.site.skipped :]
        if len(fixed) < self.site.skipped or any(
            isinstance(each.node, ast.Starred) or each.keyword for each in fixed
        ):
            raise NotRewritable("Its object is not passed plainly.")
        bound, extra = self._bound(own)
        self._refuse_dropping(bound, effects)
        arguments, evaluated = self._arranged(bound, extra)
        self._refuse_reordering(evaluated, effects)
        items = [Item(self._text(each), each.was) for each in (*fixed, *arguments)]
        if items == [Item(each.written, each.was) for each in given]:
            return None
        self._require_room()
        return arguments_of(self.source, self.site.call).replaced_by(items)

    def suits_later_calls(self) -> bool:
        """For a `partial`: whether what it leaves open keeps its places and its names."""
        given = [name for name, _ in self.site.arguments(self.old)]
        by_place = given[: len(self.site.call.args) - self.site.skipped]

        def open_places(parameters: Sequence[Parameter]) -> list[str]:
            rest = (each.name for each in parameters if each.takes_position and each.name not in by_place)
            return list(takewhile(lambda name: name not in given and name not in self.values, rest))

        was, now = open_places(self.old), open_places(self.new)
        kept = [each.name for each in self.new if each.name in by_place]
        stays_placed = kept == [each.name for each in self.new if each.takes_position][: len(kept)]
        is_supplied = all(each.default or each.name in self.values for each in self.change.add)
        return (
            is_supplied and stays_placed and now[: len(was)] == was and {*self.change.remove} <= {*by_place}
        )

    def _require_room(self) -> None:
        module, span = self.site.use.module, self.source.span(self.site.call)
        if module.host is not module and "\n" in self.source.segment(self.site.call):
            raise NotRewritable("It is on several lines of a doctest.")
        if any(
            each.labelled and span.start in range(*each.expression) for each in self.source.lexemes.fields
        ):
            raise NotRewritable("Its f-string prints it as it is written.")

    def _arguments(self, splicer: Splicer) -> list[_Argument]:
        call = self.site.call
        nodes: list[ast.expr | ast.keyword] = sorted(
            [*call.args, *call.keywords], key=lambda node: self.source.span(node).start
        )
        arguments = []
        for node, (text, was) in zip(nodes, argument_items(self.source, call, splicer), strict=True):
            if isinstance(node, ast.keyword):
                value = text.partition("=")[2].strip() if node.arg else text
                arguments.append(_Argument(value, node.value, node.arg or "**", was, text))
            else:
                is_bare = isinstance(node, ast.NamedExpr) and not text.startswith("(")
                arguments.append(_Argument(f"({text})" if is_bare else text, node, None, was, text))
        return arguments

    def _bound(self, arguments: Sequence[_Argument]) -> tuple[dict[str, _Argument], list[_Argument]]:
        """The arguments by parameter, and those that go to `*` and `**` or come from them."""
        places = [each.name for each in self.old if each.takes_position]
        by_keyword = {each.name for each in self.old if each.kind in ("either", "keyword_only")}
        kinds = {each.kind for each in self.old}
        bound: dict[str, _Argument] = {}
        extra: list[_Argument] = []
        for argument in arguments:
            if isinstance(argument.node, ast.Starred):
                new_places = [each.name for each in self.new if each.takes_position]
                if new_places[len(bound) :][: len(places)] != places:
                    raise NotRewritable("It unpacks arguments with `*`, whose places would change.")
                extra.append(argument)
            elif argument.keyword == "**":
                if self.change.remove or self.change.gather:
                    raise NotRewritable(
                        "It unpacks keywords with `**`, which may name a parameter that goes."
                    )
                extra.append(argument)
            elif argument.keyword is None and places and not extra:
                bound[places.pop(0)] = argument
            elif argument.keyword in by_keyword and argument.keyword not in bound:
                bound[argument.keyword] = argument
            elif argument.keyword in self.values or (
                ("**" if argument.keyword else "*") not in kinds and not extra
            ):
                raise NotRewritable(
                    "Its arguments don't fit the signature as it is, or already name the new one."
                )
            else:
                extra.append(argument)
        return bound, extra

    def _arranged(
        self, bound: dict[str, _Argument], extra: list[_Argument]
    ) -> tuple[list[_Argument], list[_Argument]]:
        """The new arguments, and the old ones in the order in which they would now be evaluated."""
        passed = bound | {name: _Argument(value, keyword=name) for name, value in self.values.items()}
        inside = sorted(
            (bound[name] for name in self.change.gathered if name in bound), key=lambda each: each.was or 0
        )
        if self.change.gather:
            passed[self.change.gather.parameter] = self._gathered(bound)
        unplaced = [each for each in extra if each.keyword is None]
        placed, keywords, has_gap = [], [], False
        for index, parameter in enumerate(self.new):
            argument = passed.get(parameter.name)
            if argument is None:
                has_gap |= parameter.takes_position
                continue
            later = (passed.get(each.name) for each in self.new[index + 1 :] if each.takes_position)
            wants_place = argument.keyword is None or any(each and each.keyword is None for each in later)
            must_have_place = parameter.kind == "positional_only" or (
                bool(unplaced) and argument.was is not None and argument.keyword is None
            )
            if parameter.takes_position and not has_gap and (wants_place or must_have_place):
                placed.append(argument.passed_as(None))
            elif must_have_place:
                raise NotRewritable(f"`{parameter.name}` could no longer be passed by position.")
            else:
                keywords.append(argument.passed_as(parameter.name))
        has_open_place = len(placed) < sum(each.takes_position for each in self.new)
        if has_open_place and unplaced and not isinstance(unplaced[0].node, ast.Starred):
            raise NotRewritable("Its extra arguments would fill other parameters.")
        keywords += [each for each in extra if each.keyword]
        # New keywords go after the old ones, but before `**`.
        stars = min((each.was or 0 for each in keywords if each.keyword == "**"), default=1 << 30)
        keywords.sort(key=lambda each: stars - 0.5 if each.was is None else each.was)
        arguments = [*placed, *unplaced, *keywords]
        parts = (inside if inside and each.was == inside[0].was else [each] for each in arguments)
        return arguments, [each for part in parts for each in part if each.node]

    def _gathered(self, bound: Mapping[str, _Argument]) -> _Argument:
        assert self.change.gather is not None
        if self.site.is_partial:
            raise NotRewritable("A `partial` gives only some of the fields.")
        fields = [each for each in self.old if each.name in self.change.gathered]
        given = sorted(
            ((each.name, bound[each.name]) for each in fields if each.name in bound),
            key=lambda pair: pair[1].was or 0,
        )
        texts, is_placed = [], True
        for index, (name, argument) in enumerate(given):
            is_placed = is_placed and argument.keyword is None and fields[index].name == name
            texts.append(argument.value if is_placed else f"{name}={argument.value}")
        return _Argument(
            f"{self.change.gather.holder}({', '.join(texts)})", was=given[0][1].was if given else None
        )

    def _text(self, argument: _Argument) -> str:
        return argument.written or (
            f"{argument.keyword}={argument.value}" if argument.keyword else argument.value
        )

    def _refuse_dropping(self, bound: Mapping[str, _Argument], effects: Effects) -> None:
        for argument in (bound[name] for name in self.change.remove if name in bound):
            if argument.node and effects.of(self.site.use.module, argument.node) >= Effect.MAY_ACT:
                message = (
                    f"The call at {self.site.use.id} passes `{argument.value}`, which may have a side "
                    "effect that would be lost."
                )
                raise refusal("side_effect", message, "Assign it to a name before the call first.")

    def _refuse_reordering(self, evaluated: Sequence[_Argument], effects: Effects) -> None:
        module = self.site.use.module
        for first, second in combinations(evaluated, 2):
            if not (first.node and second.node and (first.was or 0) > (second.was or 0)):
                continue
            if conflict(effects.of(module, first.node), effects.of(module, second.node)) or _assigns(
                first.node, second.node
            ):
                message = (
                    f"The call at {self.site.use.id} would evaluate `{first.value}` before "
                    f"`{second.value}`, and one may have a side effect."
                )
                raise refusal("side_effect", message, "Assign them to names before the call first.")


def _assigns(*nodes: ast.expr) -> bool:
    return any(isinstance(part, ast.NamedExpr) for node in nodes for part in ast.walk(node))
