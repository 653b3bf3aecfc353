"""Each command's arguments, and the op that it calls."""

from pathlib import Path
from typing import Any

import click

from g6.code.meta_programming.ops.commands import display
from g6.code.meta_programming.ops.commands.running import invoke, preview_or_write
from g6.core.terminal import finish, json_option

_CHOICES = ("rename", "skip")
_NO_PAGING = 1_000_000
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

_file_argument = click.argument("file", type=click.Path(path_type=Path))
_line_option = click.option(
    "--line", type=click.IntRange(min=1), help="A line that binds the name, where several scopes do."
)
_column_option = click.option(
    "--column", type=click.IntRange(min=0), help="Its column, from 0, if the line has it twice."
)
_write_option = click.option("--write", is_flag=True, help="Write the edit; `g6 undo` takes it back.")
_strings_option = click.option(
    "--strings", is_flag=True, help="Also change dotted strings that name it, such as mock.patch targets."
)
_uncertain_option = click.option(
    "--uncertain", type=click.Choice(_CHOICES), help="What to do with uses that may or may not be it."
)
_choose_option = click.option(
    "--choose", multiple=True, metavar="ID=rename|skip", help="Decide one such use, group or file."
)
_project_option = click.option(
    "--project", type=_FOLDER, default=".", show_default=True, help="The project's folder."
)


@click.command()
@_file_argument
@click.argument("old")
@click.argument("new")
@_line_option
@_column_option
@click.option("--project", type=_FOLDER, help="Rename across this folder, methods and keywords included.")
@_uncertain_option
@_choose_option
@_strings_option
@_write_option
@json_option
def rename(
    file: Path,
    old: str,
    new: str,
    line: int | None,
    column: int | None,
    project: Path | None,
    uncertain: str | None,
    choose: tuple[str, ...],
    strings: bool,
    write: bool,
    as_json: bool,
) -> None:
    """Rename OLD, as bound in FILE, to NEW, and print the diff."""
    names = {"old": old, "new": new, "line": line, "column": column}
    if project is None:
        if uncertain or choose or strings:
            raise click.UsageError("--uncertain, --choose and --strings need --project.")
        preview_or_write("rename", {"path": file, **names}, write, as_json)
    options = {"uncertain": _decisions(uncertain, choose), "rename_strings": strings}
    preview_or_write("rename_symbol", {**_in_project(project, file), **names, **options}, write, as_json)


@click.command()
@_file_argument
@click.argument("start", type=int)
@click.argument("end", type=int)
@click.argument("name")
@click.option("--allow-await", is_flag=True, help="Let the lines hold `await`.")
@click.option("--allow-return", is_flag=True, help="Let the lines end in `return`.")
@click.option("--as-method", is_flag=True, help="Make a method of the same class.")
@_write_option
@json_option
def extract(file: Path, start: int, end: int, name: str, write: bool, as_json: bool, **options: bool) -> None:
    """Move lines START to END of FILE into a new function NAME, and print the diff."""
    args = {"path": file, "start_line": start, "end_line": end, "name": name, **options}
    preview_or_write("extract_function", args, write, as_json)


@click.command()
@_file_argument
@click.argument("name")
@_line_option
@_column_option
@_project_option
@json_option
def references(
    file: Path, name: str, line: int | None, column: int | None, project: Path, as_json: bool
) -> None:
    """List every use in a project of NAME, as bound in FILE."""
    args = {**_in_project(project, file), "name": name, "line": line, "column": column}
    finish(invoke("references", args), as_json, display.show_references)


@click.command()
@_file_argument
@click.argument("new")
@_project_option
@_uncertain_option
@_choose_option
@_strings_option
@_write_option
@json_option
def move(
    file: Path,
    new: str,
    project: Path,
    uncertain: str | None,
    choose: tuple[str, ...],
    strings: bool,
    write: bool,
    as_json: bool,
) -> None:
    """Move the module or package FILE to NEW, a dotted name or a path, with its imports."""
    args = {**_in_project(project, file), "new": new, "rename_strings": strings}
    preview_or_write("rename_module", args | {"uncertain": _decisions(uncertain, choose)}, write, as_json)


def _in_project(project: Path, file: Path) -> dict[str, Any]:
    """FILE may be typed from the current folder or from the project's."""
    from_here = file.exists() and (
        file.resolve().is_relative_to(project.resolve()) or not (project / file).exists()
    )
    return {"root": project, "path": str(file.absolute() if from_here else file), "limit": _NO_PAGING}


def _decisions(default: str | None, chosen: tuple[str, ...]) -> dict[str, str] | None:
    decisions = {"*": default} if default else {}
    for choice in chosen:
        use, _, decision = choice.rpartition("=")
        if not use or decision not in _CHOICES:
            raise click.BadParameter(f"{choice!r} is not ID=rename or ID=skip.", param_hint="--choose")
        decisions[use] = decision
    return decisions or None
