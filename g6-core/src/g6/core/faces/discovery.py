"""Finds the op for a need that is put in the caller's own words."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from pydantic import Field

from g6.core.kernel.blocks import Component
from g6.core.kernel.models import Output
from g6.core.kernel.registry import get_registry

_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an and any are as at be by can do does for from how i in into is it its me my need of on or our "
        "please s so some that the them then this to want we what when where which with you your",
    )
)
# These say too little about a job to pick an op alone: "write a poem" is not `write_files`.
_VAGUE_WORDS = (
    "add apply build change check code create data delete edit file find fix folder generate get list make "
    "module move new open project python read remove run save search send set show start text update write"
)
_ENDING = re.compile(r"(?<=\w{3})(ations?|ions?|ings?|ers?|ies|ied|es|ed|ly|[ey]|(?<!s)s)$")


class Match(Output):
    component: str
    op: str | None = Field(description="None when the component has no ops to invoke.")
    purpose: str
    score: float


def find(query: str, limit: int = 5) -> list[Match]:
    """The ops that fit the job in `query`, best first; none if it shares only a stray word with each."""
    entries = [entry for component in get_registry().components.values() for entry in _entries(component)]
    wanted = _stems(query)
    holders = Counter(stem for _, weights in entries for stem in wanted & weights.keys())
    rarity = {stem: math.log(1 + len(entries) / count) for stem, count in holders.items()}
    scored = [
        match.model_copy(update={"score": round(sum(rarity[stem] * weights[stem] for stem in shared), 3)})
        for match, weights in entries
        if (shared := wanted & weights.keys()) and _fits(match, shared, wanted)
    ]
    return sorted(scored, key=lambda match: -match.score)[:limit]


def _fits(match: Match, shared: set[str], wanted: set[str]) -> bool:
    specific = shared - _stems(_VAGUE_WORDS)
    is_named = bool(specific & _stems(match.op or match.component))
    return is_named or (bool(specific) and len(shared) > 1) or len(shared) >= len(wanted) * 2 / 3


def _entries(component: Component) -> Iterator[tuple[Match, dict[str, float]]]:
    about = f"{component.name} {component.summary} {component.keywords}"
    if not component.known_ops:
        match = Match(component=component.name, op=None, purpose=component.summary, score=0)
        yield match, _weights((about, 2), (component.name, 3))
    for op in component.known_ops.values():
        match = Match(component=component.name, op=op.name, purpose=op.purpose, score=0)
        # Each word of a long name says less: "rename" means `rename` before `rename_module`.
        in_name = 2 + 1 / max(1, len(_stems(op.name)))
        yield (
            match,
            _weights((about, 0.6), (op.purpose, 1.6), (f"{op.keywords} {op.job}", 2), (op.name, in_name)),
        )


def _weights(*texts: tuple[str, float]) -> dict[str, float]:
    """Each stem at the weight of the last text that holds it."""
    return {stem: weight for text, weight in texts for stem in _stems(text)}


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _FILLER
    return {re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word)) for word in words}
