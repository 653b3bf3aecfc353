"""The evidence that checks give."""

from typing import Literal

from pydantic import Field, JsonValue

from g6.core import Output


class ExampleFailure(Output):
    index: int = Field(description="The example's place in `examples`, from 0.")
    name: str | None
    function: str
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
    line: int
    original: str
    mutated: str


class Strength(Output):
    """How well the examples tell the implementation from slightly different ones."""

    mutants: int = Field(description="How many were tried, of `possible_mutants`.")
    possible_mutants: int
    caught: int = Field(description="Those that failed an example, crashed or did not finish.")
    survivors: list[Mutant] = Field(description="Each needs an example, unless it changes no behaviour.")
    lines_not_run: list[int] = Field(description="Statements that no example reaches.")


class Score(Output):
    total: int
    passed: int
    failed: int
    not_run: int


class CheckStatus(Output):
    name: str
    status: Literal["passed", "failed", "not_run"]
    message: str
