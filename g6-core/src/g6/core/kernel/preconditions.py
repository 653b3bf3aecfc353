"""Cheap checks that run before an op, and that a plan can run before its first step."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from g6.core.kernel.calls import Call
from g6.core.kernel.parameters import ModelParameters
from g6.core.kernel.results import Refusal
from g6.core.kernel.traits import traits_of

Precondition = Callable[..., object]
"""Raises `Refusal`. It gets what its parameters name: the op's fields, `call`, or the block as `self`."""


@dataclass(frozen=True)
class Unmet:
    fields: tuple[str, ...]
    """The arguments that the check read."""
    refusal: Refusal


@dataclass(frozen=True)
class Readiness:
    unmet: list[Unmet] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)
    """Preconditions that need an argument which is unknown or invalid."""


@lru_cache(maxsize=1024)
def names_needed(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def enforce(check: Precondition, values: Mapping[str, Any]) -> None:
    check(**{name: values[name] for name in names_needed(check)})


def check_early(
    parameters: ModelParameters,
    preconditions: Iterable[Precondition],
    args: Mapping[str, Any],
    unknown: Collection[str],
    call: Call,
    block: object,
    keyed: Collection[str] = (),
) -> Readiness:
    """Runs every check whose arguments are known, and goes on past those that fail."""
    readiness = Readiness()
    values: dict[str, Any] = {"call": call, "self": block}
    for name in parameters.model.model_fields:
        if name in unknown and name not in keyed:
            continue
        try:
            values[name] = call.policy.confine_all(parameters.parse_field(name, args))
        except Refusal as refusal:
            readiness.unmet.append(Unmet((name,), refusal))
        except ValueError:
            continue  # The contract reports an invalid argument.
    for check in preconditions:
        needed = names_needed(check)
        to_come = {name for name in needed if name in unknown}
        if not all(name in values for name in needed) or not to_come.issubset(traits_of(check).by_keys):
            readiness.not_run.append(check.__name__)
            continue
        try:
            enforce(check, values)
        except Refusal as refusal:
            fields = tuple(name for name in needed if name in parameters.model.model_fields)
            readiness.unmet.append(Unmet(fields, refusal))
        else:
            if to_come:
                readiness.not_run.append(check.__name__)
    return readiness
