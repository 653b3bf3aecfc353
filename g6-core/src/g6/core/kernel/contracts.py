"""What an op promises to a caller who has not run it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self, get_args

from g6.core.kernel.parameters import FieldProblem, InvalidArguments, Parameters, SchemaParameters
from g6.core.kernel.schemas import Schema, canonical

Effect = Literal["read", "local_write", "external", "irreversible"]
Cost = Literal["low", "medium", "high"]
Maturity = Literal["experimental", "stable"]

EFFECTS: tuple[Effect, ...] = get_args(Effect)
"""Side effects, from least to worst."""

_DIGEST_VERSION = 1


@dataclass(frozen=True)
class ParamContract:
    component: str
    op: str
    parameters: Parameters = field(repr=False)
    make_output_schema: Callable[[], Schema | None] = field(repr=False)
    effect: Effect | None
    """None when the op declares no side effect, so that it must be taken to act."""
    sensitive: bool = False
    cost: Cost = "low"
    example: Mapping[str, Any] | None = None

    @classmethod
    def from_schema(
        cls,
        component: str,
        op: str,
        schema: Schema,
        *,
        output_schema: Schema | None = None,
        effect: Effect | None = None,
        sensitive: bool = False,
    ) -> Self:
        """A contract for a tool that is known only by its JSON Schemas."""
        return cls(component, op, SchemaParameters(schema), lambda: output_schema, effect, sensitive)

    @property
    def schema(self) -> Schema:
        return self.parameters.schema

    @cached_property
    def output_schema(self) -> Schema | None:
        """The fields of a real run's reply, where they are declared."""
        return self.make_output_schema()

    @cached_property
    def sha256(self) -> str:
        """Covers names, types, constraints, defaults, effect and sensitivity, and no wording."""
        import hashlib

        covered = {
            "version": _DIGEST_VERSION,
            "component": self.component,
            "op": self.op,
            "parameters": canonical(self.schema, self.schema),
            "effect": self.effect,
            "sensitive": self.sensitive,
        }
        return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()

    def problems(self, args: object) -> list[FieldProblem]:
        """Everything that the op's own validation would refuse in `args`."""
        try:
            self.parameters.parse(args)
        except InvalidArguments as invalid:
            return list(invalid.problems)
        return []
