"""Scores for people: tables in the terminal, and one self-contained HTML page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import click

from g6.core import Output, Refusal, WarningCard
from g6.core.files import write_atomically
from g6.core.terminal import print_table, printable
from synth.evaluation.codes import REPORTED
from synth.evaluation.results import Attempt, grouped
from synth.evaluation.scores import ModelScores, Scores, score_models
from synth.evaluation.timeline import Entry, timeline

_PAGE_LINES, _PAGE_CHARACTERS = 80, 4000


class Report(Output):
    models: list[ModelScores]
    html: str

    def card(self) -> WarningCard:
        return WarningCard(REPORTED, f"Plots and trajectories are in {self.html}.")


@dataclass(frozen=True)
class _Shown:
    attempt: Attempt
    entries: list[Entry]


def write_report(attempts: Sequence[Attempt], page: Path, *, k: int | None, trajectories: int) -> Report:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    models = score_models(attempts, k)
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = templates.get_template("report.html").render(
        models=models, shown=list(_sample(attempts, trajectories)), attempts=len(attempts)
    )
    page.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(page, printable(html).encode())
    return Report(models=models, html=str(page))


def print_scores(models: Sequence[ModelScores]) -> None:
    for model in models:
        click.secho(printable(model.title), bold=True, underline=True)
        headers = ["tasks", "scored", "unscored", *model.columns(model.overall)]
        for heading, rows in model.tables.items():
            print_table([heading, *headers], [_cells(model, row) for row in rows])
            click.echo()
    click.echo("Brackets hold 95% intervals. Unscored attempts (a provider or server failed) are left out.")


def _cells(model: ModelScores, row: Scores) -> list[object]:
    rates = [rate or "n/a" for rate in model.columns(row).values()]
    return [row.name, row.tasks, row.scored, row.unscored, *rates]


def _sample(attempts: Sequence[Attempt], limit: int) -> Iterator[_Shown]:
    """Up to `limit` trajectories, taken in turn from each model, generator and outcome."""
    kinds = grouped(attempts, lambda attempt: f"{attempt.model} {attempt.generator} {attempt.outcome}")
    in_turn = [attempt for round_ in zip_longest(*kinds.values()) for attempt in round_ if attempt]
    for attempt in sorted(in_turn[:limit], key=lambda attempt: (attempt.model, attempt.task, attempt.run)):
        try:
            entries = [entry.shortened(_PAGE_LINES, _PAGE_CHARACTERS) for entry in timeline(attempt.steps())]
        except Refusal as damage:
            entries = [Entry(kind="error", text=printable(damage.message))]
        yield _Shown(attempt, entries)
