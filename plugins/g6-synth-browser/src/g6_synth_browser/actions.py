"""A solution as what a visitor does. Links, fields and buttons are named as the page shows them."""

from typing import Annotated, Literal

import pydantic
from pydantic import BaseModel


class Follow(BaseModel):
    kind: Literal["follow"] = "follow"
    link: str


class Revisit(BaseModel):
    """Go straight to a path that an earlier page linked to."""

    kind: Literal["revisit"] = "revisit"
    path: str


class PageThrough(BaseModel):
    """Follow `Next` to the last page."""

    kind: Literal["page_through"] = "page_through"


class Submit(BaseModel):
    kind: Literal["submit"] = "submit"
    button: str
    values: dict[str, str] = {}
    """By label. A checkbox takes `yes` or `no`."""


Action = Annotated[Follow | Revisit | PageThrough | Submit, pydantic.Field(discriminator="kind")]


class Solution(BaseModel):
    """What `solution.json` holds. The actions start from the home page."""

    format: Literal[1] = 1
    actions: list[Action]
    answer: dict[str, str] = {}

    @property
    def last_words(self) -> str:
        return answer_block(self.answer) if self.answer else "I have made the changes on the site."


def answer_block(answer: dict[str, str]) -> str:
    return "\n".join(["<answer>", *(f"{label}|{value}" for label, value in answer.items()), "</answer>"])
