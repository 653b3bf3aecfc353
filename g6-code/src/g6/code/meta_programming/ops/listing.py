"""Turns uses into the paged lists of a reply."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from g6.code.meta_programming.edits.history import require_not_half_written
from g6.code.meta_programming.ops.project_params import ReferencesParams
from g6.code.meta_programming.ops.project_replies import (
    Place,
    Reference,
    References,
    Uncertain,
    Unparsed,
    Untouched,
)
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.references import Target, call_site, find_references, role_of
from g6.code.meta_programming.semantics.search.uses import Use, in_order
from g6.code.meta_programming.semantics.spellings import other_spellings
from g6.code.meta_programming.workspace.opening import open_snapshot
from g6.code.meta_programming.workspace.unread import unread_places
from g6.core import Call

_Item = TypeVar("_Item")
_EXCERPT = 60
# In the order of the list: first what can break the program.
_WHY = {
    "dotted_string": "It names the symbol; `rename_strings` changes it too.",
    "kwargs_call": "Keywords that arrive by `**` at run time must use the new name.",
    "skipped": "The caller's choice, or what the tests showed, leaves it.",
    "dynamic_lookup": "Names are looked up by their spelling here, at run time.",
    "exposure": "Code here can read the name at run time, but nothing that G6 found depends on it.",
    "own_location": "It will describe the new module.",
    "annotation": "`from __future__ import annotations` will make text of more annotations.",
    "prose": "It names the old module; `docs` changes it too.",
    "file_location": "It depends on where the file is.",
    "fstring_label": "A field of a t-string, or one with `=`, keeps its own text, now with the new name.",
    "string": "A string is data.",
    "other_symbol": "It is something else with the same spelling, or needs no edit there.",
    "text_file": "The file is not Python.",
    "comment": "Comments are edited only with `docs` or `also`.",
}
_COUNTED_KINDS = ("dotted_string", "kwargs_call")


@dataclass(frozen=True)
class Page:
    offset: int
    limit: int

    def of(self, items: Sequence[_Item]) -> Sequence[_Item]:
        return items[self.offset : self.offset + self.limit]


def place_of(use: Use) -> Place:
    source = use.module.host.source
    line, column = source.position(use.span.start)
    text = source.line(line).rstrip("\r\n")
    end_column = min(column + use.span.end - use.span.start, len(text))
    excerpt = text[max(column - _EXCERPT, 0) : column + _EXCERPT].strip()
    return Place(
        path=use.module.path, line=line, column=column, end_column=end_column, kind=use.kind, text=excerpt
    )


def list_references(params: ReferencesParams, call: Call) -> References:
    require_not_half_written(params.root)
    with open_snapshot(params.root, call) as project:
        inference = Inference(project)
        target = Target(params.path, params.name, params.line, params.column)
        findings = find_references(inference, target)
        uses, page = in_order(findings.certain()), Page(params.offset, params.limit)
        counts = {"references": len(uses), "files": len({use.module.path for use in uses})}
        left_alone = [*findings.remarks, *other_spellings(inference.project, target.word, findings.uses)]
        unparsed = {place.module.path: place.reason for place in unread_places(project, target.word)}
        return References(
            symbol=findings.symbol,
            references=[_reference(inference, use) for use in page.of(uses)],
            **listing_fields(page, counts, findings.uncertain(), {}, left_alone, unparsed),
        )


def _reference(inference: Inference, use: Use) -> Reference:
    site = call_site(inference, use)
    arguments = site and {name: use.module.source.segment(value) for name, value in site.arguments.items()}
    return Reference(**dict(place_of(use)), role=role_of(use), arguments=arguments)


def listing_fields(
    page: Page,
    counts: Mapping[str, int],
    doubted: Iterable[Use],
    choices: Mapping[str, Choice],
    left_alone: Iterable[Use],
    unparsed: Mapping[str, str],
) -> dict[str, Any]:
    """The fields that every reply has. `counts` measures the reply's other lists."""
    # Those still to be decided come first, so that the first page always shows some.
    uncertain = sorted(in_order(doubted), key=lambda use: use.id in choices)
    kinds = list(_WHY)
    untouched = sorted(in_order(left_alone), key=lambda use: kinds.index(use.kind))
    counts = {**counts, "uncertain": len(uncertain), "left_alone": len(untouched), "unparsed": len(unparsed)}
    has_more = max(counts.values()) > page.offset + page.limit
    by_kind = Counter(use.kind for use in untouched if use.kind in _COUNTED_KINDS)
    return {
        "uncertain": [_uncertain(use, choices.get(use.id)) for use in page.of(uncertain)],
        "left_alone": [Untouched(**dict(place_of(use)), why=_WHY[use.kind]) for use in page.of(untouched)],
        "unparsed": [Unparsed(path=path, reason=unparsed[path]) for path in page.of(sorted(unparsed))],
        "counts": counts | dict(by_kind),
        "next_offset": page.offset + page.limit if has_more else None,
    }


def _uncertain(use: Use, choice: Choice | None) -> Uncertain:
    assert use.doubt is not None
    return Uncertain(
        **dict(place_of(use)),
        id=use.id,
        reason=use.doubt.reason,
        cause=use.doubt.cause,
        group=use.doubt.group or use.id,
        editable=use.is_editable,
        suggestion=use.doubt.suggestion,
        choice=choice,
    )
