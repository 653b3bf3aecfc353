"""What `synth.trace` prints."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import NoReturn

import click

from g6.core import Output, Refusal, WarningCard
from g6.core.terminal import print_table, printable
from synth.evaluation.codes import DAMAGED_RESULT, REPORTED
from synth.evaluation.conclusion import conclude
from synth.evaluation.results import Attempt, ExecutionResult
from synth.evaluation.timeline import Entry, timeline
from synth.evaluation.trajectory import read_trajectory

_VERDICTS = {"pass": "PASS", "fail": "FAIL", "unscored": "NOT SCORED"}
_COLOURS = {"call": "cyan", "error": "red", "PASS": "green", "FAIL": "red"}
_SHORT_LINES, _SHORT_CHARACTERS = 12, 800


class Listed(Output):
    folder: str
    verdict: str
    model: str = ""
    scripted: bool = False
    turns: int | None = None


class Listing(Output):
    trajectories: list[Listed]

    def card(self) -> WarningCard:
        tally = Counter(row.verdict for row in self.trajectories)
        return WarningCard(
            REPORTED, ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
        )


class Traced(Listed):
    steps: list[Entry]
    execution_result: ExecutionResult | None


def show_timeline(messages: Path, full: bool, as_json: bool) -> NoReturn:
    entries = list(timeline(read_trajectory(messages)))
    attempt = _finished_attempt(messages.parent) if messages.name == "messages.json" else None
    traced = Traced(
        **_listed(messages.parent, attempt).model_dump(),
        steps=entries,
        execution_result=attempt.meta.execution_result if attempt else None,
    )
    conclude(traced, as_json, lambda: _print_timeline(traced, full))


def show_list(folders: Sequence[Path], as_json: bool) -> NoReturn:
    """A damaged file costs its own row, not the list."""
    rows, damage = [], []
    for folder in folders:
        try:
            read_trajectory(folder / "messages.json")
            rows.append(_listed(folder, _finished_attempt(folder)))
        except Refusal as refusal:
            rows.append(Listed(folder=str(folder), verdict="DAMAGED"))
            damage.append(refusal.message)
    if not as_json:
        table = [(row.verdict, row.turns or "", row.model, row.folder) for row in rows]
        print_table(["verdict", "turns", "model", "folder"], table)
    listing = Listing(trajectories=rows)
    if damage:
        raise Refusal(DAMAGED_RESULT, "\n".join(damage), fields=listing)
    conclude(listing, as_json)


def _finished_attempt(folder: Path) -> Attempt | None:
    return Attempt.read(folder) if (folder / "meta.json").exists() else None


def _listed(folder: Path, attempt: Attempt | None) -> Listed:
    if attempt is None:
        return Listed(folder=str(folder), verdict="NO VERDICT")
    return Listed(
        folder=str(folder),
        verdict=_VERDICTS[attempt.outcome],
        model=attempt.model,
        scripted=attempt.scripted,
        turns=attempt.meta.turn_count,
    )


def _print_timeline(traced: Traced, full: bool) -> None:
    player = "gold trajectory: scripted, not a model's" if traced.scripted else traced.model
    click.secho(" ".join(printable(f"{traced.folder} ({player or 'no meta.json'})").split()), bold=True)
    if not traced.steps:
        click.echo("The trajectory is empty.")
    for entry in traced.steps:
        whole = full or entry.kind in ("instruction", "thought")
        shown = entry if whole else entry.shortened(_SHORT_LINES, _SHORT_CHARACTERS)
        click.secho(shown.as_text(), fg=_COLOURS.get(entry.kind))
    click.secho(f"\nVerdict: {traced.verdict}", fg=_COLOURS.get(traced.verdict), bold=True)
    if traced.execution_result:
        click.echo(indent(printable(traced.execution_result.explanation), "   "))
