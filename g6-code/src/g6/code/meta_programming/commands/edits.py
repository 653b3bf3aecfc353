"""The commands that take back, write again and list edits."""

from pathlib import Path
from typing import Any

import click

from g6.code.meta_programming.commands.running import invoke
from g6.core.terminal import finish, json_option, print_table, printable

_id_argument = click.argument("edit_id", required=False)
_project_option = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Consider the edits of files in this folder, not those made from or under the current one.",
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Only say what would be written.")


@click.command()
@_id_argument
@_project_option
@_dry_run_option
@click.option("--force", is_flag=True, help="Go on although code written since may use the name.")
@json_option
def undo(edit_id: str | None, project: Path | None, dry_run: bool, force: bool, as_json: bool) -> None:
    """Take back the latest edit made from or under this folder, or the one with EDIT_ID."""
    args = {"edit_id": edit_id, "dry_run": dry_run, "force": force, **_place(project, bool(edit_id))}
    finish(invoke("undo_edit", args), as_json, _show_written)


@click.command()
@_id_argument
@_project_option
@_dry_run_option
@json_option
def redo(edit_id: str | None, project: Path | None, dry_run: bool, as_json: bool) -> None:
    """Write again the edit last undone here, or the one with EDIT_ID."""
    args = {"edit_id": edit_id, "dry_run": dry_run, **_place(project, bool(edit_id))}
    finish(invoke("redo_edit", args), as_json, _show_written)


@click.command()
@_project_option
@click.option("--all", "anywhere", is_flag=True, help="List the edits of every folder.")
@json_option
def edits(project: Path | None, anywhere: bool, as_json: bool) -> None:
    """List the edits made from or under this folder, newest first."""
    finish(invoke("list_edits", _place(project, anywhere)), as_json, _show_edits)


def _place(project: Path | None, anywhere: bool) -> dict[str, Path | None]:
    return {"root": project} if project or anywhere else {"made_in": Path.cwd()}


def _show_written(reply: dict[str, Any]) -> None:
    click.echo(printable(reply.get("would") or reply["warning_card"]["message"]))
    for file in reply["files"]:
        click.echo(printable(f"  {file['action']} {reply['root']}/{file['path']}"))


def _show_edits(reply: dict[str, Any]) -> None:
    columns = ["edit_id", "state", "time", "summary", "root"]
    if reply["edits"]:
        print_table(columns, [[edit[column] or "" for column in columns] for edit in reply["edits"]])
    else:
        click.echo("No edits.")
