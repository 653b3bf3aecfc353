"""How a move, a change of signature, a deletion or an inlining refuses."""

from collections.abc import Iterable, Sequence
from typing import Any

from g6.code.meta_programming.codes import REFACTORING_REFUSED
from g6.code.meta_programming.semantics.search.uses import Use
from g6.core import Refusal

_MOST_LISTED = 200
_LONGEST_LINE = 160


def refusal(reason: str, message: str, advice: str = "Nothing was changed.", **fields: Any) -> Refusal:
    return Refusal(REFACTORING_REFUSED, message, advice, {"reason": reason, **fields})


def quoted(names: Iterable[str]) -> str:
    """As in "`a`, `b`"."""
    return ", ".join(f"`{name}`" for name in names)


class StillUsed(Refusal):
    """Lists the first uses; `counts` has how many there are."""

    def __init__(self, names: Iterable[str], uses: Sequence[Use]) -> None:
        listed = []
        for use in uses[:_MOST_LISTED]:
            line, column = use.module.host.source.position(use.span.start)
            text = use.module.host.source.line(line).strip()[:_LONGEST_LINE]
            listed.append({"path": use.module.path, "line": line, "column": column, "text": text})
        super().__init__(
            REFACTORING_REFUSED,
            f"Uses of {quoted(names)} that remain: {len(uses)}, at {', '.join(use.id for use in uses[:5])}.",
            "Remove them first, or delete their definitions too.",
            {"reason": "still_used", "uses": listed, "counts": {"uses": len(uses)}},
        )
