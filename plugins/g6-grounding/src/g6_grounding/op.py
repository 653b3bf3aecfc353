"""The `check_claim` op."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from g6.core import Code, Output, Params, WarningCard, op

CLAIM_PRESENT = Code("G6_E_CLAIM_PRESENT", "The claim's text occurs in a source. That does not make it true.")
CLAIM_ABSENT = Code("G6_E_CLAIM_ABSENT", "The claim's text occurs in no source. That does not make it false.")

_MAX_SOURCE_CHARS = 5_000_000
_MOST_LISTED = 100
_MOST_LISTED_IN_BRIEF = 5


class CheckClaimParams(Params):
    claim: str = Field(max_length=5000, pattern=r"[^\s\x1c-\x1f]", description="The text to look for.")
    sources: dict[str, str] = Field(min_length=1, description="The texts to look in, by name.")

    @field_validator("sources")
    @classmethod
    def _within_limit(cls, sources: dict[str, str]) -> dict[str, str]:
        if sum(map(len, sources.values())) > _MAX_SOURCE_CHARS:
            raise ValueError(f"The sources hold more than {_MAX_SOURCE_CHARS:,} characters")
        return sources


class Passage(Output):
    source: str
    line: int = Field(description="Where it starts, counted from 1.")
    start: int = Field(description="The offset of its first character.")
    end: int
    text: str = Field(description="The passage as the source has it.")


class ClaimChecked(Output):
    found: bool
    count: int = Field(description="How many times the claim occurs.")
    occurrences: list[Passage] = Field(description=f"The first {_MOST_LISTED} of them.")
    closest: Passage | None = Field(None, description="If not found, the passage that is most like it.")
    similarity: float | None = Field(
        None, description="The share of words those two have in common, in order."
    )

    def card(self) -> WarningCard:
        code = CLAIM_PRESENT if self.found else CLAIM_ABSENT
        return WarningCard(code, code.meaning)


def _first_occurrences(fields: Mapping[str, Any]) -> dict[str, Any]:
    shown = {**fields, "occurrences": fields.get("occurrences", [])[:_MOST_LISTED_IN_BRIEF]}
    return {name: value for name, value in shown.items() if value not in (None, [])}


@op(
    effect="read",
    maturity="stable",
    keywords="quote quotation citation cite evidence source passage appears ground",
    example={"claim": "The sky is blue.", "sources": {"note": "The sky is blue."}},
    brief=_first_occurrences,
)
def check_claim(params: CheckClaimParams) -> ClaimChecked:
    """Say whether and where a claim's text occurs in the sources, and the closest passage if it doesn't."""
    from g6_grounding.words import Words, closest, occurrences

    def passage(name: str, span: tuple[int, int]) -> Passage:
        text, (start, end) = params.sources[name], span
        return Passage(
            source=name, line=text.count("\n", 0, start) + 1, start=start, end=end, text=text[start:end]
        )

    claim = Words.of(params.claim)
    sources = {name: Words.of(text) for name, text in params.sources.items()}
    found = [(name, span) for name, words in sources.items() for span in occurrences(claim, words)]
    if found:
        listed = [passage(name, span) for name, span in found[:_MOST_LISTED]]
        return ClaimChecked(found=True, count=len(found), occurrences=listed)
    near = closest(claim, sources)
    return ClaimChecked(
        found=False,
        count=0,
        occurrences=[],
        closest=passage(near.source, near.span) if near else None,
        similarity=round(near.similarity, 3) if near else None,
    )
