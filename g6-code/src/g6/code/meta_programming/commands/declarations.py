"""The commands that rename, extract, list references and move a module."""

from pathlib import Path
from typing import Any

import click

from g6.code.meta_programming.commands import display, options
from g6.code.meta_programming.commands.running import invoke, preview_or_write
from g6.core.terminal import finish, json_option


@click.command()
@options.file_argument
@click.argument("old")
@click.argument("new")
@options.position
@click.option(
    "--project", type=options.FOLDER, help="Rename across this folder, methods and keywords included."
)
@options.following
@options.previewing
def rename(
    file: Path, old: str, new: str, project: Path | None, write: bool, as_json: bool, **given: Any
) -> None:
    """Rename OLD, as bound in FILE, to NEW, and print the diff."""
    args = {"old": old, "new": new, **options.arguments(given)}
    if project is None:
        if args.keys() - {"old", "new", "line", "column"}:
            raise click.UsageError(
                "--uncertain, --choose, --strings, --docs, --also and --keep-old need --project."
            )
        preview_or_write("rename", {"path": file, **args}, write, as_json)
    preview_or_write("rename_symbol", options.in_project(project, file) | args, write, as_json)


@click.command()
@options.file_argument
@click.argument("start", type=int)
@click.argument("end", type=int)
@click.argument("name")
@click.option("--allow-await", is_flag=True, help="Let the lines hold `await`.")
@click.option("--allow-return", is_flag=True, help="Let the lines end in `return`.")
@click.option(
    "--allow-jumps", is_flag=True, help="Let the lines hold an early `return`, `break` or `continue`."
)
@click.option("--as-method", is_flag=True, help="Make a method of the same class.")
@options.writing
def extract(file: Path, start: int, end: int, name: str, write: bool, as_json: bool, **flags: bool) -> None:
    """Move lines START to END of FILE into a new function NAME, and print the diff."""
    args = {"path": file, "start_line": start, "end_line": end, "name": name, **flags}
    preview_or_write("extract_function", args, write, as_json)


@click.command()
@options.file_argument
@click.argument("name")
@options.position
@options.project_option
@json_option
def references(file: Path, name: str, project: Path, as_json: bool, **position: int | None) -> None:
    """List every use in a project of NAME, as bound in FILE."""
    args = {**options.in_project(project, file), "name": name, **position}
    finish(invoke("references", args), as_json, display.show_references)


@click.command()
@options.file_argument
@click.argument("new")
@options.project_option
@options.following
@options.previewing
def move(file: Path, new: str, project: Path, write: bool, as_json: bool, **given: Any) -> None:
    """Move the module or package FILE to NEW, a dotted name or a path, with its imports."""
    args = {**options.in_project(project, file), "new": new, **options.arguments(given)}
    preview_or_write("rename_module", args, write, as_json)
