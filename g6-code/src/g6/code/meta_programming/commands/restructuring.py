"""The commands that move, change, delete and inline definitions, list the unused, and run several steps."""

from pathlib import Path
from typing import Any

import click

from g6.code.meta_programming.commands import display, options
from g6.code.meta_programming.commands.running import invoke, preview_or_write
from g6.core.files import read_json
from g6.core.terminal import finish, json_option


@click.command("move-symbols")
@options.file_argument
@click.argument("names", nargs=-1, required=True)
@click.option(
    "--to", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The module that gets them."
)
@click.option("--into-class", metavar="CLASS", help="Make them static methods of this class there.")
@click.option("--export", is_flag=True, help="List them in the new module's `__all__`.")
@click.option("--with-helpers", is_flag=True, help="Also move what they need of FILE.")
@click.option("--local-imports", is_flag=True, help="Break an import cycle by importing inside functions.")
@options.project_option
@options.following
@options.previewing
def move_symbols(
    file: Path, names: tuple[str, ...], to: Path, project: Path, write: bool, as_json: bool, **given: Any
) -> None:
    """Move NAMES, defined in FILE, to another module. `Class.method` makes a function; `'*'` moves all."""
    is_from_here = file.exists() and to.resolve().is_relative_to(project.resolve())
    args = {
        "names": list(names),
        "to": str(to.absolute() if is_from_here else to),
        **options.arguments(given),
    }
    preview_or_write("move_symbols", options.in_project(project, file) | args, write, as_json)


@click.command()
@options.file_argument
@click.argument("name")
@click.option(
    "--add", multiple=True, metavar="'NAME[: TYPE][ = DEFAULT]'", help="A new parameter. Repeatable."
)
@click.option(
    "--value", multiple=True, metavar="'NAME[@PATTERN]=SOURCE'", help="What existing calls pass for it."
)
@click.option("--remove", multiple=True, metavar="NAME", help="A parameter that the body does not read.")
@click.option("--order", default="", metavar="A,B,...", help="These parameters take one another's places.")
@click.option("--keyword-only", multiple=True, metavar="NAME", help="A parameter that goes after `*`.")
@click.option(
    "--gather", metavar="CLASS[:A,B,...]", help="Gather these parameters, or all, into a dataclass."
)
@click.option(
    "--import", "imports", multiple=True, metavar="STATEMENT", help="An import that the new source needs."
)
@options.position
@options.project_option
@options.previewing
def signature(
    file: Path,
    name: str,
    add: tuple[str, ...],
    value: tuple[str, ...],
    order: str,
    gather: str | None,
    project: Path,
    write: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Change the parameters of NAME, defined in FILE, with its overrides and every call."""
    holder, _, fields = (gather or "").partition(":")
    args = {"name": name, "add": _additions(add, value), "order": _words(order), **options.arguments(given)}
    args |= {"gather": {"name": holder, "fields": _words(fields)}} if gather else {}
    preview_or_write("change_signature", options.in_project(project, file) | args, write, as_json)


@click.command()
@options.file_argument
@click.argument("names", nargs=-1, required=True)
@options.project_option
@options.previewing
def delete(
    file: Path, names: tuple[str, ...], project: Path, write: bool, as_json: bool, **given: Any
) -> None:
    """Delete NAMES, defined in FILE, unless something still uses them."""
    args = {"names": list(names), **options.arguments(given)}
    preview_or_write("delete_symbols", options.in_project(project, file) | args, write, as_json)


@click.command()
@options.file_argument
@click.argument("name")
@options.position
@options.project_option
@options.previewing
def inline(file: Path, project: Path, write: bool, as_json: bool, **given: Any) -> None:
    """Put the value or the body of NAME, defined in FILE, where it is used."""
    preview_or_write("inline", options.in_project(project, file) | options.arguments(given), write, as_json)


@click.command()
@click.argument("path", required=False, type=click.Path(path_type=Path))
@options.project_option
@json_option
def unused(path: Path | None, project: Path, as_json: bool) -> None:
    """List the definitions that nothing uses: all, or those of the file or folder PATH."""
    finish(invoke("unused", options.in_project(project, path or project)), as_json, display.show_unused)


@click.command()
@click.argument("steps", type=click.Path(path_type=Path))
@options.project_option
@options.previewing
def refactor(steps: Path, project: Path, write: bool, as_json: bool, **given: Any) -> None:
    """Make one edit of the refactorings in STEPS, a JSON list of {"op": ..., "args": {...}}."""
    args = {
        "root": project,
        "steps": read_json(steps),
        "limit": options.NO_PAGING,
        **options.arguments(given),
    }
    preview_or_write("refactor", args, write, as_json)


def _additions(declarations: tuple[str, ...], values: tuple[str, ...]) -> list[dict[str, Any]]:
    import ast

    added: dict[str, dict[str, Any]] = {}
    for text in declarations:
        source = f"def f({text}): pass"
        try:
            (function,) = ast.parse(source).body
            assert isinstance(function, ast.FunctionDef)
            (parameter,) = function.args.args
        except (SyntaxError, ValueError, AssertionError):
            raise click.BadParameter(
                f"{text!r} is not one parameter as Python writes it.", param_hint="--add"
            ) from None
        parts = {"annotation": parameter.annotation, "default": next(iter(function.args.defaults), None)}
        added[parameter.arg] = {"name": parameter.arg} | {
            role: ast.get_source_segment(source, node) for role, node in parts.items() if node
        }
    for text in values:
        target, has_value, source = text.partition("=")
        name, _, pattern = target.strip().partition("@")
        if not has_value or name not in added:
            raise click.BadParameter(
                f"{text!r} does not start with an added parameter and `=`.", param_hint="--value"
            )
        added[name].setdefault("value", {})[pattern or "*"] = source.strip() or None
    return list(added.values())


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()
