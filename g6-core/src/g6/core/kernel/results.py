"""What every call gives back, and how an op refuses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel

from g6.core.kernel.cards import WarningCard
from g6.core.kernel.codes import WRONG_CALL
from g6.core.kernel.models import Output

CompletionState = Literal["qualified-draft", "blocked-escalated"]
RESERVED_KEYS = frozenset({"completion_state", "warning_card"})


class G6Error(Exception):
    """An error with a stable `code`. `fields` are the parts of the reply that explain it."""

    def __init__(
        self,
        code: str,
        message: str,
        next: str | None = None,
        fields: Mapping[str, Any] | BaseModel | None = None,
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.next = next
        self.fields = reply_fields(fields or {})

    def __str__(self) -> str:
        return " ".join(filter(None, [f"{self.code}:", self.message, self.next]))


class Refusal(G6Error):
    """Raised inside an op to refuse; the core turns it into a `blocked-escalated` reply."""


@dataclass(frozen=True)
class Result:
    """The answer to one call: a draft with what was checked, or a refusal."""

    completion_state: CompletionState
    card: WarningCard
    fields: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, output: Output) -> Self:
        return cls("qualified-draft", output.card(), reply_fields(output))

    @classmethod
    def refused(cls, error: G6Error) -> Self:
        return cls("blocked-escalated", WarningCard(error.code, error.message, error.next), error.fields)

    @property
    def ok(self) -> bool:
        return self.completion_state == "qualified-draft"

    @property
    def code(self) -> str:
        return self.card.code

    def to_dict(self) -> dict[str, Any]:
        """The flat, JSON-ready reply, with the verdict first."""
        verdict = {"completion_state": self.completion_state, "warning_card": self.card.to_dict()}
        return {**verdict, **self.fields, **verdict}

    def unwrap(self) -> dict[str, Any]:
        """The reply, a refusal included. Raises `G6Error` only when the call itself was wrong."""
        if self.code in WRONG_CALL:
            self.raise_for_refusal()
        return self.to_dict()

    def raise_for_refusal(self) -> Self:
        if not self.ok:
            raise Refusal(self.code, self.card.message, self.card.next, self.fields)
        return self


def reply_fields(value: Mapping[str, Any] | BaseModel) -> dict[str, Any]:
    return value.model_dump(mode="json", by_alias=True) if isinstance(value, BaseModel) else dict(value)
