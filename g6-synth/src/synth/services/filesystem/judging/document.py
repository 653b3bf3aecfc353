"""The check of a JSON file, whose spacing and order of keys are free."""

import json
from collections.abc import Callable
from typing import Any

from synth.services.filesystem.judging.judge import Rejected

__all__ = ["json_is"]


def json_is(wanted: object) -> Callable[[str], None]:
    """The file holds this value, with the same types: neither `true` nor `1.0` is `1`."""
    canonical = json.dumps(wanted, sort_keys=True)

    def check(text: str) -> None:
        try:
            found = json.dumps(json.loads(text, object_pairs_hook=each_key_once), sort_keys=True)
        except (ValueError, RecursionError) as error:
            raise Rejected(f"it is not valid JSON: {error}") from None
        if found != canonical:
            raise Rejected(f"it holds {found:.400}, not {canonical:.400}")

    return check


def each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("an object repeats a key")
    return dict(pairs)
