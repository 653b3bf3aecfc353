"""What the caller knows to be right: worked examples and properties."""

import ast
import json
import math
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from g6.code.adapt_library_synthesizer.harness.scenarios import invocation_of
from g6.code.adapt_library_synthesizer.harness.values import TAG, decode, encode
from g6.core import Params

Identifier = Annotated[str, Field(pattern=r"^[^\W\d]\w*$", max_length=200)]
Source = Annotated[str, Field(max_length=200_000)]


def _as_data(value: Any) -> Any:
    """JSON stays as it is, once its tagged values prove sound. Other Python values are tagged."""
    try:
        return _walked(value)
    except (TypeError, LookupError, OverflowError) as error:
        raise ValueError(f"A value tagged `{TAG}` is malformed ({type(error).__name__}: {error})") from None
    except ImportError:
        raise ValueError("An array needs NumPy: pip install numpy") from None
    except RecursionError:
        raise ValueError("It is nested too deeply") from None


def _walked(value: Any) -> Any:
    if type(value) is list:
        return list(map(_walked, value))
    if type(value) is dict and TAG in value:
        decode(value, None)
        return value if "base64" in value else {key: _walked(item) for key, item in value.items()}
    if type(value) is dict and all(type(key) is str for key in value):
        return {key: _walked(item) for key, item in value.items()}
    if type(value) is int and value.bit_length() > 10_000:
        json.dumps(value)  # Python writes at most 4,300 digits.
    return encode(value)


Value = Annotated[JsonValue, BeforeValidator(_as_data)]
Pair = Annotated[list[Value], Field(min_length=2, max_length=2)]


def _ends_with_assert(run: str) -> bool:
    """Such an example states its own answer, and its value is None."""
    try:
        return "assert" in run and any(map(_is_assertion, ast.parse(run).body[-1:]))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # The backend says what is wrong with it.


def _is_assertion(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name.startswith("assert_")  # Such as `np.testing.assert_allclose`.
    return isinstance(statement, ast.Assert)


class Tolerance(Params):
    """A number matches when it is within either bound of the expected one."""

    rel: float = Field(0, ge=0, allow_inf_nan=False, description="A fraction of the expected number.")
    abs: float = Field(0, ge=0, allow_inf_nan=False, description="An absolute difference.")


class Distribution(Params):
    """What a random result must be distributed as. With no `probabilities` or `cdf`, the reference's."""

    probabilities: list[Pair] = Field([], description="Every outcome with its chance: [[0, 0.5], [1, 0.5]].")
    cdf: list[Pair] = Field([], description="Pairs of a number and the chance of a result at most that.")
    samples: int = Field(2000, ge=100, le=1_000_000, description="How many results to draw.")
    false_alarm: float = Field(1e-6, gt=0, le=0.1, description="The most chance that right code fails.")

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        if self.probabilities and self.cdf:
            raise ValueError("Give `probabilities` or `cdf`, not both")
        chances: list[Any] = [chance for _, chance in self.probabilities + self.cdf]
        if not all(type(chance) in (int, float) and 0 <= chance <= 1 for chance in chances):
            raise ValueError("The second of each pair is a chance, from 0 to 1")
        if self.probabilities and not math.isclose(sum(chances), 1, abs_tol=0.005):
            raise ValueError(f"The `probabilities` add up to {sum(chances):g}, not 1")
        if not all(type(limit) in (int, float) for limit, _ in self.cdf):
            raise ValueError("The first of each pair in `cdf` is a finite number")
        return self


class Example(Params):
    """A call, or statements to run, and the right result. With a reference, the result may be left out.

    Values are JSON, never expressions. What JSON lacks is tagged: {"$g6": "array", "value": [[1.5]],
    "dtype": "float32"}; likewise "float" ("nan", "inf"), "complex" ([re, im]), "bytes" (hex) and "set".
    """

    function: Identifier | None = Field(None, description="The function to call. Give this or `run`.")
    run: Source | None = Field(
        None,
        description="Python statements that see the module's names. The last expression is the result; "
        "ending with an `assert` needs none.",
    )
    args: list[Value] = Field([], description="Positional arguments.")
    kwargs: dict[str, Value] = Field({}, description="Keyword arguments; for `run`, its variables.")
    continues: bool = Field(False, description="Whether `run` sees the variables of the example before it.")
    expected: Value = Field(None, description="The value it must return. Give this or `raises`.")
    raises: str | None = Field(
        None, pattern=r"^[^\W\d][\w.]*$", description="The name of the exception it must raise, or of a base."
    )
    prints: str | None = Field(None, description="What `run` must show at a Python prompt, as in a doctest.")
    distribution: Distribution | None = Field(
        None, description="For a random result, in place of `expected`."
    )
    tolerance: Tolerance | None = Field(
        None,
        description="Slack for numbers. Without it plain numbers must be equal; arrays get their dtype's.",
    )
    name: str | None = Field(None, max_length=200, description="A label for messages, such as its source.")
    paper_quote: str | None = Field(None, max_length=10_000, description="Words that the paper must contain.")
    paper_text: str | None = Field(None, description="The paper, if not the call's own `paper_text`.")

    @field_validator("function", mode="before")
    @classmethod
    def _is_no_method(cls, name: Any) -> Any:
        if isinstance(name, str) and "." in name:
            raise ValueError("It must be a plain name. To call a method, use `run`: `Counter().add(1)`")
        return name

    @model_validator(mode="after")
    def _is_one_call_with_one_answer(self) -> Self:
        if (self.function is None) == (self.run is None):
            raise ValueError("An example needs `function` or `run`, and not both")
        if self.run is not None and self.args:
            raise ValueError("An example with `run` can't have `args`; `kwargs` are its variables")
        if self.run is None and (self.continues or self.prints is not None):
            raise ValueError("`continues` and `prints` go with `run`")
        others = [name for name in ("raises", "prints", "distribution") if getattr(self, name) is not None]
        if len(others) > 1:
            raise ValueError(f"An example can't have both `{others[0]}` and `{others[1]}`")
        if others and (self.expected is not None or (self.tolerance and others != ["prints"])):
            raise ValueError(f"An example with `{others[0]}` can't have `expected` or `tolerance`")
        return self

    def invocation(self) -> dict[str, Any]:
        """The call without its answer."""
        return invocation_of(self.as_data())

    def answer(self) -> dict[str, Any]:
        """One of `raises`, `prints`, `distribution` and `expected`, with any `tolerance`."""
        if self.raises:
            return {"raises": self.raises.rpartition(".")[2]}
        if self.distribution:
            return {"distribution": {name: value for name, value in self.distribution if value}}
        tolerance = {"tolerance": self.tolerance.model_dump()} if self.tolerance else {}
        if self.prints is not None:
            return {"prints": self.prints} | tolerance
        has_value = "expected" in self.model_fields_set or _ends_with_assert(self.run or "")
        return ({"expected": self.expected} if has_value else {}) | tolerance

    def as_data(self) -> dict[str, Any]:
        """The call, its answer and any name: a valid example in itself."""
        call: dict[str, Any] = {"function": self.function, "args": self.args}
        if self.run is not None:
            call = {"run": self.run, "continues": self.continues}
        return call | {"kwargs": self.kwargs} | self.answer() | ({"name": self.name} if self.name else {})


class Property(Params):
    """A rule for all inputs, in Python. It sees the module's names, `math`, `np`, `torch` and `jnp`, and for
    strategies `st`, `arrays(shape, dtype, low, high)` and `tensors(...)`."""

    name: str = Field(min_length=1, max_length=200, description="A label for messages.")
    given: dict[Identifier, str] = Field(
        description='A Hypothesis strategy for each variable, which may use earlier ones: {"n": '
        '"st.integers(1, 5)", "x": "arrays((n, 3))"}.',
    )
    holds: str | None = Field(
        None,
        description="An expression that must be True: `total(xs) == total(xs[::-1])`. "
        "Without it, the last expression of `run` must be as on the reference.",
    )
    assume: str = Field("True", description="An expression; inputs that make it false are skipped.")
    setup: Source = Field("", description="Statements run once, such as imports and helper functions.")
    run: Source = Field("", description="Statements run for each input, before `holds`.")
    tolerance: Tolerance | None = Field(None, description="Slack in comparing with the reference.")
    max_examples: int = Field(200, ge=1, le=10_000, description="How many inputs; as many more aim at edges.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.holds is None and not self.run.strip():
            raise ValueError("A property needs `holds` or, to compare with a reference, `run`")
        return self


class Growth(Params):
    """What to time, at each size."""

    run: Source = Field(description="Statements that see the size as `n`. The last expression is timed.")
    sizes: list[Annotated[int, Field(gt=0)]] = Field([64, 128, 256, 512], min_length=2, max_length=20)
