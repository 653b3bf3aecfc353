"""Who may settle a doubt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.semantics.doubts import Choice
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Call, Refusal, codes
from g6.core.suggest import did_you_mean

Settler = Callable[[Sequence[Use]], Mapping[str, Choice]]
"""Given all doubted uses, the choices that it can make, by the uses' ids."""


@dataclass(frozen=True, kw_only=True)
class SettlingCall(Call):
    """A call that brings a settler of its own, for the doubts that the caller leaves open."""

    settle: Callable[[Snapshot, Proposal, Sequence[Use]], Mapping[str, Choice]]


def by_caller(given: Choice | Mapping[str, Choice] | None) -> Settler:
    """The caller's `uncertain`: one choice for all, or several, of which the most specific key wins."""
    by_key = {"*": given} if isinstance(given, str) else given or {}

    def settle(uses: Sequence[Use]) -> dict[str, Choice]:
        keys = {use.id: _keys(use) for use in uses}
        known = {"*", *(key for options in keys.values() for key in options)}
        if strangers := sorted(by_key.keys() - known):
            raise Refusal(
                codes.INPUT_VALIDATION,
                f"`uncertain` names `{strangers[0]}`, which is not an uncertain use."
                f"{did_you_mean(strangers[0], known)}",
                next="If the files have changed, call again without `uncertain` for the current ids.",
            )
        return {id_: by_key[key] for id_, options in keys.items() for key in options if key in by_key}

    return settle


def _keys(use: Use) -> list[str]:
    """From the least specific to the most."""
    group = [use.doubt.group] if use.doubt and use.doubt.group else []
    return ["*", use.module.path, *group, use.id.rpartition(":")[0], use.id]
