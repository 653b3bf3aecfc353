"""Choosing the examples that the model never sees."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.core import Refusal


def held_back_indexes(examples: Sequence[Example], count: int | None) -> list[int]:
    """`count` distinct calls (by default up to a third), the same ones every time.

    The first example of each function, and of each exception that it raises, stays visible: the model
    could not guess those names. Repeats of one call go together, or one would give the other away."""
    by_call: dict[str, list[int]] = defaultdict(list)
    introductions: dict[tuple[str, str | None], str] = {}
    for index, example in enumerate(examples):
        digest = hashlib.sha256(json.dumps(example.invocation(), sort_keys=True).encode()).hexdigest()
        by_call[digest].append(index)
        introductions.setdefault((example.function, example.raises), digest)
    candidates = sorted(by_call.keys() - introductions.values())
    if count is None:
        count = len(by_call) // 3
    elif count > len(candidates):
        raise Refusal(
            codes.NO_ORACLE,
            f"Only {len(candidates)} example(s) can be held back, not {count}: "
            "the model must see one for each function and for each exception.",
            "Add examples, or lower `hold_back`.",
        )
    return sorted(index for digest in candidates[:count] for index in by_call[digest])
