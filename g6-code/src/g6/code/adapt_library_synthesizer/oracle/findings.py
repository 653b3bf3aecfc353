"""The evidence that checks give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, JsonValue

from g6.code.adapt_library_synthesizer import codes
from g6.core import Output
from g6.core.sandbox import Isolation


class ExampleFailure(Output):
    index: int = Field(description="The example's place in `examples`, from 0.")
    name: str | None
    function: str = Field(description="Empty for an example with `run`.")
    run: str | None = None
    args: list[JsonValue]
    kwargs: dict[str, JsonValue]
    expected: JsonValue
    raises: str | None
    actual: JsonValue = Field(description="What was returned; null if nothing was, or if it is very long.")
    problem: str


class Counterexample(Output):
    property: str
    values: dict[str, str] = Field(description="Each variable's value, as Python text.")
    shrunk: bool = Field(description="False when the search for smaller values did not finish.")
    problem: str

    def describe(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self.values.items())
        return f"Property `{self.property}` fails{f' for {values}' if values else ''}: {self.problem}."


class Mutant(Output):
    file: str
    line: int
    original: str
    mutated: str


class Strength(Output):
    """How well the checks tell the implementation from slightly different ones."""

    mutants: int = Field(description="How many were tried, of `possible_mutants`.")
    possible_mutants: int
    caught: int = Field(description="Those that failed a check, crashed or did not finish.")
    survivors: list[Mutant] = Field(description="Each needs an example, unless it changes no behaviour.")
    lines_not_run: list[int] = Field(description="Statements of the main file that no check reaches.")
    other_lines_not_run: dict[str, list[int]] = Field({}, description="The same, for its other files.")


class Timings(Output):
    seconds: list[float] = Field(description="Processor time at each size.")
    exponent: float = Field(description="Time grew as the size to this power: a fit over all the sizes.")


class GrowthReport(Output):
    sizes: list[int]
    implementation: Timings
    reference: Timings | None


class Score(Output):
    total: int
    passed: int
    failed: int
    not_run: int


class CheckStatus(Output):
    name: str
    status: Literal["passed", "failed", "not_run"]
    message: str


@dataclass(frozen=True)
class CheckResult:
    """The outcome of one check, with its evidence."""

    name: str
    passed: bool
    message: str
    code: str = codes.CHECK_FAILED
    """The refusal's code, if the check failed."""
    passed_examples: Sequence[int] = ()
    failures: Sequence[ExampleFailure] = ()
    counterexamples: Sequence[Counterexample] = ()
    strength: Strength | None = None
    isolation: Isolation | None = None
    largest_error: float | None = None
    growth: GrowthReport | None = None
    ran: bool = True
    """False if it had nothing to run on, which the message then says."""
