"""What spells a renamed name, or may reach it, and was not changed."""

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from g6.code.meta_programming.refactor.rename.lookups import find_lookups
from g6.code.meta_programming.replies import LeftAlone
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span, is_inside
from g6.code.meta_programming.syntax.scopes import Binding, Scopes
from g6.code.meta_programming.syntax.scopes.spans import identifier_span
from g6.code.meta_programming.syntax.source import Source

MAX_PER_KIND = 100
_EXCERPT = 60

_WHY = {
    "attribute": "An attribute is reached through an object, not through a scope.",
    "keyword_argument": "A keyword names the callee's parameter.",
    "string": "A string is data; if code looks the name up by it, change it too.",
    "comment": "Comments are never edited.",
    "other_binding": "Another variable has the same spelling.",
    "imported_name": "This name belongs to another module.",
    "other_modules": "Only this module was read; `rename_symbol` (`--project DIR`) follows uses in others.",
    "dunder_all": "`__all__` still lists the old name, so a star import of this module will fail.",
    "dynamic_lookup": "Names are read or set here by their spelling at run time, which may need the old one.",
    "exposure": "A decorator or base class may read the name, and this may depend on it.",
    "star_import": "A star import may also bind the old or the new name.",
    "fstring_label": "An f-string field with `=` prints its own text, so its output now has the new name.",
}
_WARNING_KINDS = ("fstring_label", "dunder_all", "dynamic_lookup", "exposure", "star_import")


def find_left_alone(scopes: Scopes, binding: Binding, old: str, exposed: list[Use]) -> list[LeftAlone]:
    source = scopes.source
    places = sorted(
        {
            *_spellings(scopes, binding, old),
            *_hazards(scopes, binding),
            *((use.span.start, "exposure") for use in exposed),
        }
    )
    counts: Counter[str] = Counter()
    entries = []
    for offset, kind in places:
        counts[kind] += 1
        if counts[kind] <= MAX_PER_KIND:
            entries.append(_entry(source, offset, kind))
    for kind, count in counts.items():
        if count > MAX_PER_KIND:
            entries.append(LeftAlone(kind=kind, why=f"{count - MAX_PER_KIND} more of these are not listed."))
    if binding.scope is scopes.module or binding.definitions[0].role == "parameter":
        entries.append(LeftAlone(kind="other_modules", why=_WHY["other_modules"]))
    return entries


def warnings_among(entries: list[LeftAlone]) -> list[str]:
    risky = [entry for entry in entries if entry.kind in _WARNING_KINDS and entry.line]
    return list(dict.fromkeys(f"Line {entry.line}: {entry.why}" for entry in risky))


def _entry(source: Source, offset: int, kind: str) -> LeftAlone:
    line, column = source.position(offset)
    nearby = source.text[offset - min(column, _EXCERPT) : offset + _EXCERPT]
    text = re.split(r"[\r\n]", nearby)[0].strip()
    return LeftAlone(kind=kind, line=line, column=column, text=text, why=_WHY[kind])


def _spellings(scopes: Scopes, binding: Binding, old: str) -> Iterator[tuple[int, str]]:
    source = scopes.source
    matches = re.finditer(rf"{re.escape(old)}(?!\w)", source.text)
    unexplained = {match.start() for match in matches if _starts_word(source.text, match.start())}
    seen: set[Binding | None] = {binding}
    for found in scopes.named(old):
        unexplained.discard(found.span.start)
        # One entry stands for all the uses of another variable.
        if found.binding not in seen:
            seen.add(found.binding)
            yield found.span.start, "other_binding"
    in_code = dict(_spelled_in_code(source, old, unexplained))
    exports = _export_lists(source) if binding.scope is scopes.module else []
    for offset in unexplained:
        if offset in in_code:
            yield offset, in_code[offset]
        elif is_inside(source.lexemes.comments, offset):
            yield offset, "comment"
        elif is_inside(source.lexemes.strings, offset):
            yield offset, "dunder_all" if is_inside(exports, offset) else "string"


def _starts_word(text: str, offset: int) -> bool:
    before = text[max(offset - 2, 0) : offset]
    return before in (r"\n", r"\t") or re.search(r"\w\Z", before) is None


def _spelled_in_code(source: Source, old: str, offsets: set[int]) -> Iterator[tuple[int, str]]:
    for node in source.nodes_on(sorted({source.position(offset)[0] for offset in offsets})):
        if isinstance(node, ast.Attribute) and node.attr == old:
            yield identifier_span(source, node).start, "attribute"
        elif isinstance(node, ast.MatchClass) and old in node.kwd_attrs:
            yield identifier_span(source, node, node.kwd_attrs.index(old)).start, "attribute"
        elif isinstance(node, ast.keyword) and node.arg == old:
            yield source.span(node).start, "keyword_argument"
        elif isinstance(node, ast.alias) and node.name == old:
            yield source.span(node).start, "imported_name"


def _export_lists(source: Source) -> list[Span]:
    nodes = source.nodes_on(source.lines_spelling("__all__"))
    spans = [
        source.span(node)
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
    ]
    return [span for span in spans if source.text.startswith("__all__", span.start)]


def _hazards(scopes: Scopes, binding: Binding) -> Iterator[tuple[int, str]]:
    source = scopes.source
    renamed = sorted(found.span for found in binding.occurrences)
    for expression, labelled, _ in source.lexemes.fields:
        first = bisect_right(renamed, (expression.start,))
        if labelled and first < len(renamed) and renamed[first].start < expression.end:
            yield renamed[first].start, "fstring_label"
    if binding.scope is scopes.module:
        yield from ((source.span(statement).start, "star_import") for statement in scopes.star_imports)
    for lookup in find_lookups(scopes, binding):
        yield lookup.builtin.span.start, "dynamic_lookup"
