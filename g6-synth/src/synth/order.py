"""What a run is asked for, and what it reports."""

from typing import Literal

from pydantic import Field

from g6.core import Output, Params, PathParam, WarningCard
from synth import codes

TASKS_LISTED = 100


class GenerateParams(Params):
    out: PathParam = Field(description="The folder that gets `tasks/` and `test_environments/`.")
    n: int = Field(13, ge=1, le=100_000_000, description="How many tasks to write.")
    seed: int = Field(0, description="With offline content, the same seed gives the same bytes.")
    types: list[str] | None = Field(
        None,
        min_length=1,
        description="Generators to take in turn; by default every filesystem one but composed.",
    )
    difficulty: Literal["easy", "standard", "hard", "expert"] = Field(
        "standard", description="Size, depth and traps. `expert` needs the type `composed`."
    )
    use_llm: bool = Field(False, description="Have the configured model write names and prose.")
    solutions: PathParam | None = Field(None, description="A folder for each task's solved environment.")
    jobs: int = Field(1, ge=1, le=256, description="How many processes to use.")
    shard_size: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="Write `shards/*.tar.gz` of this many tasks each, instead of folders.",
    )


class Order(GenerateParams):
    """With the choices that only the person who runs G6 may make."""

    model: str | None = None
    scheduler: str | None = None


class Summary(Output):
    out: str
    written: int
    tasks: list[str] = Field(description=f"The folders of the first {TASKS_LISTED} tasks, relative to `out`.")
    generators: dict[str, int] = Field(description="How many tasks each generator wrote.")
    wrong_rejected: int = Field(
        description="Wrong answers that the written verifiers were given, and rejected."
    )
    valid_accepted: int = Field(description="Valid answers that they were given, and accepted.")
    discards: dict[str, int] = Field(description="Attempts that were thrown away, by generator and reason.")
    fallbacks: int = Field(description="Tasks that have offline content although a model was asked for.")
    warnings: list[str]

    def card(self) -> WarningCard:
        return WarningCard(
            codes.GENERATED,
            f"Wrote {self.written} task(s) to `{self.out}`. Their verifiers rejected {self.wrong_rejected} "
            f"wrong answers and accepted {self.valid_accepted} valid ones; {sum(self.discards.values())} "
            "attempt(s) were discarded. No model or MCP server was run on them.",
        )
