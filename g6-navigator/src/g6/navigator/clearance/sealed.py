"""Tries a rule that is written in Python with the referenced values sealed.

A rule that fails without looking inside any of them fails whatever they turn out to be.
"""

from collections.abc import Callable, Collection, Iterable
from copy import deepcopy
from functools import partial
from typing import Any, NoReturn

from g6.core import Call, Op, Refusal
from g6.core.kernel.parameters import ModelParameters, Parameters
from g6.core.kernel.preconditions import Unmet, enforce, names_needed
from g6.navigator.schemas.shapes import Location


class _Opened(BaseException):
    """The rule needs the value. Not an `Exception`, so that the rule can't catch it by accident."""


class _Sealed:
    """Raises on every use but `is`. Operators that it doesn't name raise `TypeError` by themselves."""

    def _open(self, *_: object) -> NoReturn:
        raise _Opened

    __getattribute__ = __getitem__ = __iter__ = __len__ = __bool__ = __repr__ = __format__ = _open
    __eq__ = __hash__ = _open


def model_refuses(parameters: Parameters, args: dict[str, Any], slots: Collection[Location]) -> bool:
    """Whether a rule across fields, such as "give one of these two", fails whatever the slots hold."""
    if not isinstance(parameters, ModelParameters):
        return False
    model = parameters.model

    try:
        values = _sealed(_parsed(parameters, model.model_fields, args), slots)
    except ValueError:
        return False

    def validate() -> None:
        instance = model.model_construct(set(args), **values)
        for validator in model.__pydantic_decorators__.model_validators.values():
            if validator.info.mode == "after":
                validator.func(instance)

    return isinstance(_failure(validate), ValueError | AssertionError)


def preconditions_refused(
    op: Op, names: Collection[str], args: dict[str, Any], slots: Collection[Location], call: Call
) -> dict[str, Unmet]:
    """Those of the named preconditions that fail whatever the slots hold, as a bad file name does."""
    parameters = op.parameters
    if not isinstance(parameters, ModelParameters):
        return {}
    refused = {}
    for precondition in (check for check in op.preconditions if check.__name__ in names):
        fields = [name for name in names_needed(precondition) if name in parameters.model.model_fields]
        try:
            values = call.policy.confine_all(_parsed(parameters, fields, args))
        except (ValueError, Refusal):
            continue
        values = _sealed(values, slots) | {"call": call, "self": op.block}
        if isinstance(refusal := _failure(partial(enforce, precondition, values)), Refusal):
            refused[precondition.__name__] = Unmet(tuple(fields), refusal)
    return refused


def _parsed(parameters: ModelParameters, fields: Iterable[str], args: dict[str, Any]) -> dict[str, Any]:
    return {name: parameters.parse_field(name, args) for name in fields}


def _sealed(values: dict[str, Any], slots: Collection[Location]) -> dict[str, Any]:
    values = deepcopy(values)
    for location in slots:
        holder: Any = values
        for depth, key in enumerate(location, start=1):
            if type(holder) is dict and key not in holder:
                break
            # A model that holds a slot is sealed whole.
            if depth == len(location) or type(holder[key]) not in (dict, list):
                holder[key] = _Sealed()
                break
            holder = holder[key]
    return values


def _failure(rule: Callable[[], object]) -> Exception | None:
    try:
        rule()
    except _Opened:
        return None
    except Exception as error:
        # A function in C rejects a sealed value with `TypeError`, which the rule may have wrapped.
        return None if isinstance(error.__context__, TypeError) else error
    return None
