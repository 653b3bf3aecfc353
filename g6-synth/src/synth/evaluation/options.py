"""The options that several commands share."""

import math
from pathlib import Path

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    # NaN passes any range.
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("it must be a finite number.")
    return value


dir_option = click.option(
    "--dir",
    "root",
    default=".",
    type=FOLDER,
    help="The folder that holds tasks/ and results/.  [default: .]",
)
tasks_option = click.option(
    "--tasks",
    "select",
    multiple=True,
    help="A category, category/task, service, part of a name or task's folder. Repeatable.  [default: all]",
)
results_argument = click.argument("results", nargs=-1, type=click.Path(path_type=Path))
