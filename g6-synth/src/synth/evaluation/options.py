"""The options that several commands share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from g6.core.terminal import printable

if TYPE_CHECKING:
    from synth.service import Task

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


def selected_tasks(root: Path, select: tuple[str, ...]) -> "list[Task]":
    """The tasks that `--dir` and `--tasks` choose, with a warning for those that can't be used."""
    from synth.evaluation.tasks import find_tasks, left_out_notices

    tasks = find_tasks(root, select)
    for notice in () if select else left_out_notices(root):
        click.secho(printable(f"Warning: {notice}"), fg="yellow", err=True)
    return tasks
