"""Testing that a property holds, in the process of the code under test."""

import builtins
import copy
from collections.abc import Callable, Collection, Mapping
from types import FunctionType
from typing import Any

import hypothesis

from .driver import Driver, evaluate
from .scenarios import UNUSED
from .search import Search, Trial, Unusable, blame
from .seeding import reseed
from .strategies import NAMES


def property_outcome(search: Search, rule: Mapping[str, Any], functions: Collection[str]) -> dict[str, Any]:
    """`functions` are those that the examples call."""
    driver = search.driver

    def prepare() -> tuple[dict[str, Any], Trial]:
        # Statements may mean to update their inputs in place, so they get the module's names as they are.
        provided = dict(vars(driver.module)) if rule["run"] else _guarded_names(driver, functions)
        scope = rule_scope(driver, rule, provided)
        for name in functions:
            if scope.get(name) not in (provided.get(name), getattr(driver.module, name)):
                raise Unusable(f"`setup` replaces `{name}`, which is what it should test")
        if rule["run"] and not driver.is_used_by(
            "\n".join([rule["setup"], rule["run"], rule["holds"].strip()])
        ):
            raise Unusable(UNUSED)
        return scope, lambda variables, seed: _problem(driver, rule, scope | variables, seed)

    return search.outcome(rule, prepare)


def rule_scope(driver: Driver, rule: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    """`names`, with the strategies and what the rule's `setup` defines."""
    expressions = [text.strip() for text in (*rule["given"].values(), rule["assume"], rule["holds"] or "")]
    scope = driver.scope("\n".join([rule["setup"], rule["run"], *expressions]), NAMES | dict(names))
    scope["st"] = NAMES["st"]
    reseed(driver.settings["seed"])
    evaluate(rule["setup"], scope)
    return scope


def _guarded_names(driver: Driver, functions: Collection[str]) -> dict[str, Any]:
    """The module can't replace a built-in that a property relies on, unless an example calls it."""
    return {
        name: _on_copies(value) if isinstance(value, FunctionType) or name in functions else value
        for name, value in vars(driver.module).items()
        if name in functions or not (name.startswith("_") or name == "math" or hasattr(builtins, name))
    }


def _on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
    """Otherwise a `sort` that emptied its argument would satisfy `sort(xs) == sorted(xs)`."""
    return lambda *args, **kwargs: function(*copy.deepcopy(args), **copy.deepcopy(kwargs))


def _problem(driver: Driver, rule: Mapping[str, Any], scope: dict[str, Any], seed: int) -> str | None:
    holds = rule["holds"].strip()
    assumed = False
    reseed(seed)
    try:
        assumed = hypothesis.assume(evaluate(rule["assume"].strip(), scope))
        evaluate(rule["run"], scope)
        outcome = evaluate(holds, scope)
    except (
        MemoryError,
        KeyboardInterrupt,
        hypothesis.errors.HypothesisException,
        hypothesis.errors.StopTest,
    ):
        raise
    except BaseException as error:
        if not driver.place_of(error) and (isinstance(error, NameError) or not assumed):
            raise Unusable(error) from None
        return blame(driver, error)
    # Anything but one boolean, a generator above all, could be true by accident.
    is_array_of_one = "bool" in str(getattr(outcome, "dtype", "")) and not outcome.shape
    if not (isinstance(outcome, bool) or is_array_of_one):
        raise Unusable(f"`holds` gave a value of type {type(outcome).__name__}, not True or False")
    return None if outcome else f"`{holds}` is false"
