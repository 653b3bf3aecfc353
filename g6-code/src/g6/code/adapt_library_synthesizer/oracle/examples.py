"""What the caller knows to be right: worked examples and properties."""

import json
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from g6.core import Params

Identifier = Annotated[str, Field(pattern=r"^[^\W\d]\w*$", max_length=200)]


def _finite(value: JsonValue) -> JsonValue:
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise ValueError("NaN, Infinity and integers of over 4,300 digits are not JSON values") from None
    return value


Value = Annotated[JsonValue, AfterValidator(_finite)]


class Tolerance(Params):
    """A number matches when it is within either bound of the expected one."""

    rel: float = Field(0, ge=0, allow_inf_nan=False, description="A fraction of the expected number.")
    abs: float = Field(0, ge=0, allow_inf_nan=False, description="An absolute difference.")


class Example(Params):
    """One call and its right result. Values are JSON, never expressions."""

    function: Identifier = Field(description="The function to call.")
    args: list[Value] = Field([], description="Positional arguments.")
    kwargs: dict[str, Value] = Field({}, description="Keyword arguments.")
    expected: Value = Field(None, description="The value it must return. Give this or `raises`.")
    raises: str | None = Field(
        None, pattern=r"^[^\W\d][\w.]*$", description="The name of the exception it must raise, or of a base."
    )
    tolerance: Tolerance | None = Field(None, description="Slack for numbers. Without it they must be equal.")
    name: str | None = Field(None, max_length=200, description="A label for messages, such as its source.")
    paper_quote: str | None = Field(None, max_length=10_000, description="Words that the paper must contain.")
    paper_text: str | None = Field(None, description="The paper, if not the call's own `paper_text`.")

    @model_validator(mode="after")
    def _has_one_answer(self) -> Self:
        if self.raises is None and "expected" not in self.model_fields_set:
            raise ValueError("An example needs `expected` or `raises`")
        if self.raises and (self.expected is not None or self.tolerance):
            raise ValueError("An example with `raises` can't have `expected` or `tolerance`")
        return self

    def invocation(self) -> dict[str, Any]:
        """The call without its answer."""
        return {"function": self.function, "args": self.args, "kwargs": self.kwargs}

    def answer(self) -> dict[str, Any]:
        """`{"raises": name}`, or `{"expected": value}` with any `tolerance`."""
        if self.raises:
            return {"raises": self.raises.rpartition(".")[2]}
        tolerance = {"tolerance": self.tolerance.model_dump()} if self.tolerance else {}
        return {"expected": self.expected, **tolerance}


class Property(Params):
    """A rule for all inputs, in Python. It sees the module's functions, `math`, and `st`."""

    name: str = Field(min_length=1, max_length=200, description="A label for messages.")
    given: dict[Identifier, str] = Field(
        min_length=1,
        description='A Hypothesis strategy for each variable: {"xs": "st.lists(st.integers())"}.',
    )
    holds: str = Field(description="An expression that must be True: `total(xs) == total(xs[::-1])`.")
    assume: str = Field("True", description="An expression; inputs that make it false are skipped.")
    setup: str = Field("", description="Statements run first, such as imports or a slow reference function.")
    max_examples: int = Field(200, ge=1, le=10_000, description="How many inputs to try.")
