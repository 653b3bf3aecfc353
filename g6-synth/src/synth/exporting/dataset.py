"""Rows as `train.jsonl` and `test.jsonl`, with their lengths."""

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low
from textwrap import shorten
from typing import IO, Any

from g6.core import Output, WarningCard
from g6.core.files import staged_directory
from synth.evaluation.codes import EXPORTED


class Lengths(Output):
    unit: str
    shortest: int
    median: int
    longest: int

    def __str__(self) -> str:
        return f"{self.shortest:,} to {self.longest:,} {self.unit} (median {self.median:,})"


class Export(Output):
    folder: str
    train: int
    test: int
    left_out: dict[str, int]
    held_out: list[str]
    """With `--hold-out`, the values that only test rows have."""
    rows_are: str
    lengths: Lengths
    checked_with: str | None = None
    """The chat template that was seen to keep every call and result."""

    def card(self) -> WarningCard:
        message = (
            f"Wrote {self.train} training and {self.test} test {self.rows_are} to {self.folder}. "
            f"Rows have {self.lengths}."
        )
        if self.held_out:
            message += f" Held out: {shorten(', '.join(self.held_out), 300)}."
        if self.checked_with:
            message += f" {self.checked_with} keeps every call and result."
        if self.left_out:
            message += f" Left out: {', '.join(f'{count} {why}' for why, count in self.left_out.items())}."
        advice = "Let the trainer take the longest row: TRL's SFT cuts at 1,024 tokens by default."
        return WarningCard(EXPORTED, message, next=advice if self.rows_are == "trajectories" else None)


@dataclass(frozen=True)
class Row:
    split: str
    fields: Mapping[str, Any]
    length: int


def write_dataset(rows: Iterable[Row], folder: Path, unit: str, **summary: Any) -> Export:
    """Write all of `rows` or none. An empty split gets no file, as `datasets` can't load one."""
    files: dict[str, IO[bytes]] = {}
    lengths: dict[str, list[int]] = {"train": [], "test": []}
    with staged_directory(folder) as staging, ExitStack() as stack:
        for row in rows:
            if row.split not in files:
                files[row.split] = stack.enter_context((staging / f"{row.split}.jsonl").open("wb"))
            files[row.split].write(
                json.dumps(row.fields, ensure_ascii=False).encode(errors="replace") + b"\n"
            )
            lengths[row.split].append(row.length)
    every = lengths["train"] + lengths["test"]
    return Export(
        folder=str(folder),
        train=len(lengths["train"]),
        test=len(lengths["test"]),
        lengths=Lengths(unit=unit, shortest=min(every), median=median_low(every), longest=max(every)),
        **summary,
    )


def characters_in(*parts: object) -> int:
    """A row's length when no template says how it will be written."""
    return len(json.dumps(parts, ensure_ascii=False))
