"""The authority rule: an op that only reads needs class A1, and any other needs A2."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import overload

from g6.core import Effect
from g6.navigator.catalog import Catalog, Contracts, Target
from g6.navigator.clearance.reading import Reading, reading_in_force, shipped_reading
from g6.navigator.codes import ACTS_BELOW_A2, NOT_CLEARED

Authority = Callable[[str, str], str | None] | Mapping[tuple[str, str], str]

_CLASS = re.compile("A[0-9]")


@dataclass(frozen=True)
class Finding:
    """Why the rule refuses an op: the class it has, the effect it was judged on, and the class it needs."""

    code: str
    authority: str
    effect: Effect | None
    needs: str
    message: str


def judge(
    component: str, op: str, authority: Authority | str | None = None, contracts: Contracts | None = None
) -> Finding | None:
    """None when the rule admits the op. One that doesn't exist is judged as one with no contract.

    `authority` is a reading, or the class to judge the op at."""
    if isinstance(authority, str):
        authority = {(component, op): authority}
    target = Catalog(contracts).find(component, op) or Target(component, op, None, None)
    return finding_for(target, class_of(target, reading_in_force() if authority is None else authority))


@overload
def shipped_authority() -> Reading: ...
@overload
def shipped_authority(component: str, op: str) -> str: ...
def shipped_authority(component: str | None = None, op: str = "") -> Reading | str:
    """The reading that ships with G6, or the class it gives one op."""
    return shipped_reading() if component is None else shipped_reading()(component, op)


def class_of(target: Target, authority: Authority) -> str:
    """A reading that fails, or answers with anything but a class, has not cleared the op."""
    if isinstance(authority, Reading):
        return authority.class_of(target)
    key = (target.component, target.op)
    try:
        answer = authority.get(key) if isinstance(authority, Mapping) else authority(*key)
    except Exception:
        return "A0"
    return answer if isinstance(answer, str) and _CLASS.fullmatch(answer) else "A0"


def finding_for(target: Target, held: str) -> Finding | None:
    needs = "A1" if target.effect == "read" else "A2"
    if held >= needs:
        return None
    remedy = f"`g6 authority grant {target.name} {needs}`"
    if held == "A0":
        code, reason = NOT_CLEARED, "no reading clears its current contract"
        if target.declared and target.declared.cases:
            remedy = f"`g6 authority measure {target.component}`"
    else:
        code = ACTS_BELOW_A2
        reason = f"its side effect is `{target.effect}`" if target.effect else "it declares no side effect"
    verdict = f"`{target.name}` is class {held} and needs {needs}: {reason}."
    message = f"{verdict} The person who runs G6 can use {remedy}."
    return Finding(code, held, target.effect, needs, message)
