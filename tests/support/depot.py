"""A small real block whose ops have every kind of parameter, output and effect that a plan can meet."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from g6.core import BadCombination, Block, Case, Code, DryRun, Op, Output, Params, PathParam, Refusal, op
from g6.core.files import require_vacant

NO_STOCK = Code("G6_E_DEPOT_NO_STOCK", "The depot has none of it.")


class LookParams(Params):
    item: str = Field(description="What to look for.")
    shelf: Literal["top", "bottom"] = "top"


class Crate(Output):
    label: str
    weight: float


class Stock(Output):
    item: str
    count: int
    note: str | None
    crates: list[Crate]
    tags: list[str]
    by_file: dict[str, str]
    state: Literal["fresh", "stale"]
    low: bool


@op(
    effect="read",
    example={"item": "tea"},
    cases=[Case({"item": "tea"}, expect={"count": 3})],
)
def look(params: LookParams) -> Stock:
    """Count an item."""
    if params.item == "nothing":
        raise Refusal(NO_STOCK, "There is none.")
    return Stock(
        item=params.item,
        count=len(params.item),
        note=None,
        crates=[Crate(label="a", weight=1.5)],
        tags=["dry"],
        by_file={"a.txt": "A"},
        state="fresh",
        low=False,
    )


class Address(Params):
    street: str
    floor: int = 0


class QuoteParams(Params):
    item: str = "tea"
    least: int = 0
    most: int = 100
    weight: float = 1
    code: Annotated[str, Field(pattern="^[a-z]{3}$")] = "abc"
    speed: Literal["fast", "slow"] = "slow"
    tags: Annotated[list[str], Field(max_length=3)] = Field(default_factory=list)
    sizes: list[int] = Field(default_factory=list)
    to: Address | None = None
    either: str | list[str] = ""
    extras: dict[str, object] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _ordered(self):
        if self.least > self.most:
            raise ValueError("`least` is above `most`")
        if self.to is not None and "either" in self.model_fields_set:
            raise BadCombination("give `to` or `either`, not both")
        return self


class Quoted(Output):
    asked: dict[str, object]


@op(effect="read", example={})
def quote(params: QuoteParams) -> Quoted:
    """Repeat an order."""
    return Quoted(asked=params.model_dump(exclude_unset=True))


class PackParams(Params):
    destination: PathParam
    text: str = ""
    dry_run: bool = True


class Packed(Output):
    folder: str


@op(
    effect="local_write",
    sensitive=True,
    example={"destination": "box"},
    cases=[
        Case({"destination": "box"}, expect={"dry_run": True}),
        Case({"destination": "box", "dry_run": False}, expect={"completion_state": "qualified-draft"}),
        Case({"destination": "box"}, refuses="G6_E_DESTINATION_NOT_EMPTY", files={"box/old.txt": ""}),
    ],
    preconditions=[require_vacant],
)
def pack(params: PackParams) -> Packed | DryRun:
    """Write a box."""
    if params.dry_run:
        return DryRun(would="Write a box.")
    params.destination.mkdir(parents=True, exist_ok=True)
    (params.destination / "contents.txt").write_text(params.text)
    return Packed(folder=str(params.destination))


class UnpackParams(Params):
    box: PathParam


class Unpacked(Output):
    text: str


def box_exists(box: Path) -> None:
    if not box.is_dir():
        raise Refusal(NO_STOCK, f"{box} is not a box.")


@op(effect="read", preconditions=[box_exists])
def unpack(params: UnpackParams) -> Unpacked:
    """Read a box."""
    return Unpacked(text=(params.box / "contents.txt").read_text())


def depot_block():
    shout = Op.without_contract("shout", lambda args, call: {"heard": args}, purpose="Say anything.")
    return Block("depot", "A depot.", ops=[look, quote, pack, unpack, shout])


def step(op, **args):
    return {"component": "depot", "op": op, "args": args}


def ref(number, path):
    return {"$from": number, "path": path}


def cleared(component, op):
    return "A2"


def findings(issues):
    return [(issue.step, issue.code.removeprefix("G6_E_"), issue.field) for issue in issues]
