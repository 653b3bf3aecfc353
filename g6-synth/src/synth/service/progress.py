"""The measure behind partial rewards, for any state that can be described as `Facts`."""

from collections import Counter
from collections.abc import Hashable, Mapping

Facts = Mapping[Hashable, Counter[Hashable]]
"""For each thing, such as a file or a table, its parts, such as lines or rows."""


def share_done(initial: Facts, solved: Facts, found: Facts) -> float:
    """How far `found` is on the way from `initial` to `solved`, from 0 to 1.

    Each thing that the solution changes is worth the same, and earns the share of its changes that are
    made, less one for each wrong part that it has gained. So listing every candidate earns no more than
    listing the right ones, and a wrong part never earns. Each stray thing costs what one is worth.
    Harm to anything that the solution leaves alone gives 0, as it could make a wrong answer look right.
    """
    nothing: Counter[Hashable] = Counter()
    earned, goals = 0.0, 0
    for thing in {*initial, *solved, *found}:
        before, wanted, now = (facts.get(thing, nothing) for facts in (initial, solved, found))
        if before != wanted:
            goals += 1
            earned += _share_of_changes(before, wanted, now)
        elif now != wanted:
            if before:
                return 0.0
            earned -= 1
    # Rounded, so that the order of the sum doesn't show.
    return round(max(earned, 0) / goals, 9) if goals else 0.0


def _share_of_changes(before: Counter[Hashable], wanted: Counter[Hashable], now: Counter[Hashable]) -> float:
    to_add, to_remove = wanted - before, before - wanted
    added, removed = now - before, before - now
    wrong = (added - to_add).total() + (removed - to_remove).total()
    new, gone = (added & to_add).total(), (removed & to_remove).total()
    if to_add:
        # Where parts are to be replaced, removing the old ones earns only as the new ones arrive.
        gone = min(gone, to_remove.total() * new // to_add.total())
    return max(new + gone - wrong, 0) / (to_add + to_remove).total()
