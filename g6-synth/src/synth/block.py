"""The `synth` block, and the Python call behind it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from g6.core import Block, BlockInput, Call, Case, Output, Params, Refusal, codes, op
from synth.order import GenerateParams, Order, Summary


def generate_tasks(
    out: str | Path,
    *,
    n: int = 13,
    seed: int = 0,
    types: Sequence[str] | None = None,
    difficulty: Literal["easy", "standard", "hard", "expert"] = "standard",
    use_llm: bool = False,
    model: str | None = None,
    solutions: str | Path | None = None,
    jobs: int = 1,
    shard_size: int | None = None,
    scheduler: str | None = None,
    call: Call | None = None,
) -> Summary:
    """Writes `n` self-checked tasks under `out`, or raises `Refusal`; those already written stay whole.

    `model` is used only with `use_llm`.
    """
    from synth.production.run import produce

    try:
        order = Order(
            out=Path(out),
            n=n,
            seed=seed,
            types=None if types is None else list(types),
            difficulty=difficulty,
            use_llm=use_llm,
            model=model,
            solutions=None if solutions is None else Path(solutions),
            jobs=jobs,
            shard_size=shard_size,
            scheduler=scheduler,
        )
    except ValidationError as error:
        problems = "; ".join(f"`{problem['loc'][0]}`: {problem['msg']}" for problem in error.errors())
        raise Refusal(codes.INPUT_VALIDATION, f"{problems}.") from error
    return produce(order, call or Call())


class ListParams(Params):
    service: str | None = Field(None, description="Only the generators for this MCP service.")


class GeneratorCard(Output):
    key: str
    service: str
    category: str
    strategy: str
    summary: str


class Generators(Output):
    generators: list[GeneratorCard]


def _summaries_by_service(fields: dict[str, Any]) -> dict[str, Any]:
    services: dict[str, dict[str, str]] = {}
    for card in fields.get("generators", ()):
        services.setdefault(card["service"], {})[card["key"]] = card["summary"]
    return {**fields, "generators": services} if services else fields


@op(
    effect="read",
    maturity="stable",
    brief=_summaries_by_service,
    keywords="types kinds available installed",
    example={"service": "filesystem"},
    cases=[
        Case({}),
        Case({"service": "no_such_service"}, expect={"generators": []}),
        Case({"service": 1}, refuses=codes.INPUT_VALIDATION),
    ],
)
def list_generators(params: ListParams) -> Generators:
    """List the installed task generators."""
    from synth.generators import REGISTRY

    cards = [
        GeneratorCard(
            key=key,
            service=each.service,
            category=each.category,
            strategy=each.strategy,
            summary=each.summary(),
        )
        for key, each in REGISTRY.items()
        if params.service in (None, each.service)
    ]
    return Generators(generators=cards)


def types_are_installed(types: list[str] | None) -> None:
    from synth.production.run import chosen_generators

    chosen_generators(types)


def _without_task_folders(fields: dict[str, Any]) -> dict[str, Any]:
    first = ("warnings", "discards", "out", "written", "generators", "wrong_rejected", "valid_accepted")
    return {name: fields[name] for name in first if name in fields}


def _checks_run(fields: Mapping[str, Any]) -> list[str]:
    return ["self_check"] if fields.get("written") else []


@op(
    effect="external",
    sensitive=True,
    cost="medium",
    maturity="stable",
    job="generate benchmark tasks",
    brief=_without_task_folders,
    checks_run=_checks_run,
    keywords="make create produce benchmark tasks synthetic training data reinforcement learning reward",
    example={"out": "benchmark", "n": 2, "seed": 1},
    cases=[
        Case(
            {"out": "set", "n": 1, "types": ["music_report"]},
            expect={
                "tasks": ["tasks/filesystem/standard/synth_music_report_01/music_report"],
                "discards": {},
            },
        ),
        Case(
            {"out": "set", "n": 2, "types": ["duplicate_finder"], "difficulty": "easy"},
            expect={"written": 2, "generators": {"duplicate_finder": 2}},
        ),
        Case({"out": "set", "types": ["no_such_type"]}, refuses=codes.INPUT_VALIDATION),
    ],
    preconditions=[types_are_installed],
)
def generate(params: GenerateParams, call: Call) -> Summary:
    """Generate MCPMark benchmark tasks whose verifiers are checked against wrong answers."""
    return generate_tasks(**dict(params), call=call)


class SynthBlock(Block):
    def __init__(self) -> None:
        super().__init__(
            "synth",
            "Generates MCPMark benchmark tasks with self-checked verifiers.",
            ops=[list_generators, generate],
            guide=Path(__file__).with_name("guide.md"),
        )


class SynthInput(BlockInput):
    """`SynthInput(op="generate", out="benchmark", n=13)`"""
