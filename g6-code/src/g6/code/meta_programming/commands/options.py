"""The arguments and options that the refactoring commands share, and what they become in an op's call."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from g6.code.meta_programming.commands.testing import testing
from g6.core.terminal import json_option

_Command = TypeVar("_Command", bound=Callable[..., Any])
_CHOICES = ("rename", "skip")
NO_PAGING = 1_000_000
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


file_argument = click.argument("file", type=click.Path(path_type=Path))
project_option = click.option(
    "--project", type=FOLDER, default=".", show_default=True, help="The project's folder."
)
position = _together(
    click.option(
        "--line", type=click.IntRange(min=1), help="A line that binds the name, where several scopes do."
    ),
    click.option(
        "--column", type=click.IntRange(min=0), help="Its column, from 0, if the line has it twice."
    ),
)
following = _together(
    click.option(
        "--strings",
        "rename_strings",
        is_flag=True,
        help="Also change dotted strings that name it, such as mock.patch targets.",
    ),
    click.option("--docs", is_flag=True, help="Also change its mentions in docs, docstrings and comments."),
    click.option(
        "--also",
        multiple=True,
        metavar="PATH[:LINE[:COLUMN]]",
        help="Also change this text that was left alone.",
    ),
    click.option(
        "--keep-old",
        type=click.Choice(["alias", "deprecated", "exports"]),
        help="Leave the old name working.",
    ),
)
writing = _together(
    click.option("--write", is_flag=True, help="Write the edit; `g6 undo` takes it back."),
    testing,
    json_option,
)
previewing = _together(
    click.option(
        "--uncertain", type=click.Choice(_CHOICES), help="What to do with uses that may or may not be it."
    ),
    click.option(
        "--choose", multiple=True, metavar="ID=rename|skip", help="Decide one such use, group or file."
    ),
    writing,
)


def in_project(project: Path, file: Path) -> dict[str, Any]:
    """FILE may be typed from the current folder or from the project's."""
    from_here = file.exists() and (
        file.resolve().is_relative_to(project.resolve()) or not (project / file).exists()
    )
    return {"root": project, "path": str(file.absolute() if from_here else file), "limit": NO_PAGING}


def arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were set, under the names that the op has for them."""
    args = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in given.items()
        if value or (value == 0 and value is not False)
    }
    decisions = {"*": args.pop("uncertain")} if "uncertain" in args else {}
    for choice in args.pop("choose", ()):
        use, _, decision = choice.rpartition("=")
        if not use or decision not in _CHOICES:
            raise click.BadParameter(f"{choice!r} is not ID=rename or ID=skip.", param_hint="--choose")
        decisions[use] = decision
    return args | {"uncertain": decisions} if decisions else args
