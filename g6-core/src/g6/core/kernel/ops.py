"""The one declaration of an op, from which every face is derived."""

import inspect
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MethodType
from typing import Any, Self, get_args, get_type_hints

from pydantic import BaseModel

from g6.core.kernel.calls import Call
from g6.core.kernel.contracts import EFFECTS, Cost, Effect, Maturity
from g6.core.kernel.models import DryRun, Output
from g6.core.kernel.parameters import ModelParameters, Parameters, SchemaParameters
from g6.core.kernel.preconditions import Precondition, Readiness, check_early, names_needed
from g6.core.kernel.results import RESERVED_KEYS, Result
from g6.core.kernel.schemas import Schema
from g6.core.kernel.traits import traits_of

Fields = dict[str, Any]
Inverse = Callable[[Any, Mapping[str, Any], Call], object]
RawHandler = Callable[[dict[str, Any], Call], Mapping[str, Any] | Output | Result]


@dataclass(frozen=True)
class Case:
    """A call with a known answer, run in a scratch root where relative paths start."""

    args: Mapping[str, Any]
    expect: Mapping[str, Any] = field(default_factory=dict)
    """Fields that the reply must have. A nested object need only name the keys that matter."""
    refuses: str | None = None
    """The code, when the right answer is a refusal."""
    files: Mapping[str, str] = field(default_factory=dict)
    """What the scratch root holds beforehand, by relative path."""


@dataclass(frozen=True)
class Op:
    """Made by the `op` decorator, or by `from_schema` and `without_contract`."""

    name: str
    purpose: str
    handler: Callable[..., Any]
    parameters: Parameters | None = None
    outputs: tuple[type[BaseModel], ...] = ()
    given_output_schema: Schema | None = None
    effect: Effect | None = None
    sensitive: bool = False
    cost: Cost = "low"
    maturity: Maturity = "experimental"
    keywords: str = ""
    example: Mapping[str, Any] | None = None
    example_files: Mapping[str, str] = field(default_factory=dict)
    cases: tuple[Case, ...] = ()
    preconditions: tuple[Precondition, ...] = ()
    takes_call: bool = True
    job: str = ""
    job_args: str = ""
    brief: Callable[[Fields], Fields] | None = None
    checks_run: Callable[[Mapping[str, Any]], Iterable[str]] | None = None
    subject: str | None = None
    inverse: Inverse | None = None
    read_only: bool = False
    """Whether it changes nothing although its effect is not `read`, as a web search does."""

    @classmethod
    def from_schema(
        cls,
        name: str,
        schema: Schema,
        run: RawHandler,
        *,
        purpose: str = "",
        output_schema: Schema | None = None,
        effect: Effect | None = None,
        sensitive: bool = False,
    ) -> Self:
        """An op whose arguments a JSON Schema describes; `run(args, call)` returns the reply's fields."""
        parameters = SchemaParameters(schema)
        return cls(
            name,
            purpose,
            run,
            parameters,
            given_output_schema=output_schema,
            effect=effect,
            sensitive=sensitive,
        )

    @classmethod
    def without_contract(
        cls, name: str, run: RawHandler, *, purpose: str = "", sensitive: bool = False
    ) -> Self:
        """An op listed by name alone: `run(args, call)` checks its own arguments."""
        return cls(name, purpose, run, sensitive=sensitive)

    def __get__(self, block: object, owner: type | None = None) -> Self:
        """Binds an op that is declared as a method, as Python binds a function."""
        is_method = block is not None and "self" in names_needed(self.handler)
        return replace(self, handler=MethodType(self.handler, block)) if is_method else self

    @property
    def acts(self) -> bool:
        return self.effect != "read" and not self.read_only

    @property
    def fills(self) -> set[str]:
        """The path parameters that must be new or empty folders."""
        return {name for check in self.preconditions for name in traits_of(check).vacant}

    @cached_property
    def fingerprint(self) -> str:
        """Unlike the contract's digest it covers the wording, which steers an agent too."""
        import hashlib

        schema = self.parameters.schema if self.parameters else None
        covered = [self.purpose, schema, self.given_output_schema, self.effect, self.read_only]
        return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()

    @property
    def block(self) -> object:
        """The block that this op is a method of, or None."""
        return getattr(self.handler, "__self__", None)

    def output_schema(self, dry_run: bool = False) -> Schema | None:
        """The JSON Schema of the reply's own fields, for a real run or a dry one."""
        models = [model for model in self.outputs if issubclass(model, DryRun) == dry_run]
        if len(models) != 1:
            return None if dry_run else self.given_output_schema
        return models[0].model_json_schema(mode="serialization")

    def unmet(
        self, args: Mapping[str, Any], call: Call, unknown: Collection[str] = (), keyed: Collection[str] = ()
    ) -> Readiness:
        """Checks paths and preconditions without running. `unknown` names arguments still to come, and
        `keyed` those of them that are mappings with all their keys, and stand-ins for some values."""
        if not isinstance(self.parameters, ModelParameters):
            return Readiness()
        return check_early(self.parameters, self.preconditions, args, unknown, call, self.block, keyed)


def op(
    *,
    effect: Effect,
    sensitive: bool = False,
    cost: Cost = "low",
    maturity: Maturity = "experimental",
    keywords: str = "",
    example: Mapping[str, Any] | None = None,
    example_files: Mapping[str, str] | None = None,
    cases: Iterable[Case] = (),
    preconditions: Iterable[Precondition] = (),
    job: str = "",
    job_args: str = "",
    brief: Callable[[Fields], Fields] | None = None,
    checks_run: Callable[[Mapping[str, Any]], Iterable[str]] | None = None,
    subject: str | None = None,
    inverse: Inverse | None = None,
) -> Callable[[Callable[..., Any]], Op]:
    """Declares `def name(params: SomeParams, call: Call) -> SomeOutput` as an op; `call` is optional.

    The docstring's first paragraph is the purpose, and `keywords` are more words to be found by.
    `job` says in a few words what a person would ask for; it puts the op in the MCP server's tool list,
    with `job_args` or else its required parameters.
    `brief` turns the fields of a reply or a refusal into those that an agent needs, most needed first.
    For the ledger, `checks_run` names the checks that those fields report, and `subject` is the field
    that holds the id of what the op made.
    `inverse(params, reply, call)` takes a finished call back when a plan rolls back, or raises `Refusal`.
    """
    if effect not in EFFECTS:
        raise TypeError(f"`effect` must be one of {', '.join(EFFECTS)}, not {effect!r}.")

    def declare(function: Callable[..., Any]) -> Op:
        model, outputs = _declared_models(function)
        checks = tuple(preconditions)
        for check in checks:
            if strangers := set(names_needed(check)) - {*model.model_fields, "call", "self"}:
                raise TypeError(f"`{check.__name__}` asks for {sorted(strangers)}, not in {model.__name__}.")
        return Op(
            name=function.__name__,
            purpose=" ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split()),
            handler=function,
            parameters=ModelParameters(model),
            outputs=outputs,
            effect=effect,
            sensitive=sensitive,
            cost=cost,
            maturity=maturity,
            keywords=keywords,
            example=example,
            example_files=example_files or {},
            cases=tuple(cases),
            preconditions=checks,
            takes_call="call" in names_needed(function),
            job=job,
            job_args=job_args,
            brief=brief,
            checks_run=checks_run,
            subject=subject,
            inverse=inverse,
        )

    return declare


def _declared_models(function: Callable[..., Any]) -> tuple[type[BaseModel], tuple[type[BaseModel], ...]]:
    hints = get_type_hints(function)
    first = next((name for name in names_needed(function) if name != "self"), "")
    model, returned = hints.get(first), hints.get("return")
    outputs = tuple(output for output in get_args(returned) or [returned] if output is not Result)
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise TypeError(f"The first parameter of op `{function.__name__}` must be annotated with its Params.")
    models = []
    for output in outputs:
        if not (isinstance(output, type) and issubclass(output, BaseModel)):
            raise TypeError(f"Op `{function.__name__}` must be annotated with the Output that it returns.")
        if reserved := RESERVED_KEYS & output.model_fields.keys():
            raise TypeError(f"{output.__name__} uses the reserved {sorted(reserved)}.")
        models.append(output)
    return model, tuple(models)
