"""Runs a chain's verifier pieces."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

__all__ = ["run_piece", "run_pieces"]

Record = dict[str, Any]
Records = list[Record]
Lookups = Mapping[str, Records]
"""The registers' rows, by name."""
PieceCall = Sequence[Any]
"""A piece's name and its arguments."""


def run_piece(call: PieceCall, records: Records, context: object) -> Any:
    # Once inlined, every piece is a global of the one script.
    return globals()[call[0]](records, context, **call[1])


def run_pieces(calls: Iterable[PieceCall], records: Records, lookups: Lookups) -> Records:
    for call in calls:
        records = run_piece(call, records, lookups)
    return records
