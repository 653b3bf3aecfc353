"""What a precondition can declare about itself, so that the check of a plan need not guess."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

_Check = TypeVar("_Check", bound=Callable[..., object])


@dataclass(frozen=True)
class Traits:
    vacant: tuple[str, ...] = ()
    by_keys: tuple[str, ...] = ()


def precondition(*, vacant: Iterable[str] = (), by_keys: Iterable[str] = ()) -> Callable[[_Check], _Check]:
    """Tells a plan's check more about a precondition, which needs no decorator otherwise.

    `vacant` names the paths that must be new or empty folders, which the op then fills. `by_keys` names
    the mappings that it can refuse for their keys, so that it is tried while some values are still to come.
    """

    def declare(check: _Check) -> _Check:
        vars(check)["traits"] = Traits(tuple(vacant), tuple(by_keys))
        return check

    return declare


def traits_of(check: Callable[..., object]) -> Traits:
    return getattr(check, "traits", Traits())
