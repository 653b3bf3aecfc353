"""Choosing the examples that the model never sees."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Sequence

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.code.adapt_library_synthesizer.oracle.judging import sessions
from g6.core import Refusal

# `.step`, `AdamW(` and `lr=`
_INTERFACE = re.compile(r"\.[^\W\d]\w*|\b[^\W\d]\w*(?:\(|=(?![= ]))")


def introductions(examples: Sequence[Example]) -> set[int]:
    """The examples that first show a function, method, attribute, keyword or exception.

    A model could not guess those names."""
    first: dict[object, int] = {}
    for index, example in enumerate(examples):
        names = _INTERFACE.findall(example.run or "")
        for name in (
            (example.function, example.raises),
            *names,
            *((example.function, key) for key in example.kwargs),
        ):
            first.setdefault(name, index)
    return set(first.values())


def held_back_indexes(examples: Sequence[Example], count: int | None) -> list[int]:
    """`count` distinct calls (by default up to a third), the same ones every time, and no introduction.

    Repeats of one call go together, or one would give the other away. So do examples that share variables."""
    by_call: dict[str, list[int]] = defaultdict(list)
    for session in sessions(examples):
        calls = "".join(json.dumps(examples[index].invocation(), sort_keys=True) for index in session)
        by_call[hashlib.sha256(calls.encode()).hexdigest()] += session
    visible = introductions(examples)
    candidates = sorted(digest for digest, indexes in by_call.items() if visible.isdisjoint(indexes))
    if count is None:
        count = len(by_call) // 3
    elif count > len(candidates):
        raise Refusal(
            codes.NO_ORACLE,
            f"Only {len(candidates)} example(s) can be held back, not {count}: "
            "the model must see one for each name that it must define.",
            "Add examples, or lower `hold_back`.",
        )
    return sorted(index for digest in candidates[:count] for index in by_call[digest])
