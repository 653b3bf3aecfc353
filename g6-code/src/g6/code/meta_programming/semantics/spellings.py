"""The places that spell a name and are not its uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.lexing import Span, is_inside
from g6.code.meta_programming.workspace.modules import Module, whole_word
from g6.code.meta_programming.workspace.snapshot import Snapshot


def other_spellings(project: Snapshot, word: str, uses: Iterable[Use]) -> Iterator[Use]:
    """Each place where the word is written, apart from these uses."""
    accounted: dict[str, set[Span]] = defaultdict(set)
    for use in uses:
        if use.is_editable:
            accounted[use.module.path].add(use.span)
    for module in project.modules(project.paths_spelling(word)):
        spans = sorted(accounted.get(module.path, ()))
        for match in whole_word(word).finditer(module.source.text):
            if not is_inside(spans, match.start()):
                yield Use(module, Span(*match.span()), _kind_at(project, module, match.start()))


def _kind_at(project: Snapshot, module: Module, offset: int) -> str:
    if not project.is_python(module.path):
        return "text_file"
    if is_inside(module.source.lexemes.comments, offset):
        return "comment"
    return "string" if is_inside(module.source.lexemes.strings, offset) else "other_symbol"
