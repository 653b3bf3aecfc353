"""Near misses for a name that is not known."""

import difflib
from collections.abc import Iterable

_LONGEST_NAME = 200


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, leading space included; empty when nothing is close."""
    typed = word[:_LONGEST_NAME].casefold()
    by_folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(typed, by_folded, n=1)
    if not close and len(typed) > 2:
        close = [choice for choice in by_folded if typed in choice or choice in typed.split("_")]
    return f" Did you mean `{by_folded[close[0]]}`?" if close else ""
