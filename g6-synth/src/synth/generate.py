"""`python -m synth.generate`, which is also `g6 synth generate`."""

from pathlib import Path
from typing import Any

import click

from g6.core import Result
from g6.core.terminal import finish, json_option, print_table, printable, progress_call, run_command
from synth.block import SynthBlock, generate_tasks

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _split_types(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.lower().replace(",", " ").split()


@click.command("generate")
@click.option("--n", type=click.IntRange(min=1), default=13, show_default=True, help="How many tasks.")
@click.option("--seed", default=0, show_default=True, help="Offline, the same seed gives the same bytes.")
@click.option(
    "--types",
    metavar="KEY,KEY",
    callback=_split_types,
    help="Generators to take in turn.  [default: every filesystem one but composed]",
)
@click.option(
    "--difficulty",
    type=click.Choice(["easy", "standard", "hard", "expert"], case_sensitive=False),
    default="standard",
    show_default=True,
    help="Size, depth and traps. `expert` needs --types composed.",
)
@click.option("--out", type=_FOLDER, default=".", help="Gets tasks/ and test_environments/.  [default: here]")
@click.option("--solutions", type=_FOLDER, help="Keep each solved environment in this folder.")
@click.option("--no-llm", is_flag=True, help="Use offline content, and call no model.")
@click.option("--model", help="A LiteLLM model for names and prose.  [default: G6_MODEL, or DeepSeek]")
@click.option("--jobs", type=click.IntRange(min=1), default=1, show_default=True, help="How many processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Generate on this Dask cluster.")
@click.option(
    "--shard-size", type=click.IntRange(min=1), help="Write shards/*.tar.gz of this many tasks each."
)
@click.option("--list", "list_only", is_flag=True, help="List the generators, and write nothing.")
@json_option
def command(no_llm: bool, list_only: bool, as_json: bool, **order: Any) -> None:
    """Write MCPMark tasks whose verifiers have been checked against wrong answers."""
    if list_only:
        finish(SynthBlock().invoke("list_generators"), as_json, _show_generators)
    with progress_call("Generating") as call:
        summary = generate_tasks(**order, use_llm=not no_llm, call=call)
    for warning in summary.warnings:
        click.secho(printable(f"Warning: {warning}"), fg="yellow", err=True)
    finish(Result("qualified-draft", summary.card(), summary.model_dump()), as_json, _show_summary)


def _show_generators(reply: dict[str, Any]) -> None:
    columns = ["key", "service", "category", "strategy", "summary"]
    print_table(columns, [[generator[column] for column in columns] for generator in reply["generators"]])


def _show_summary(reply: dict[str, Any]) -> None:
    print_table(["generator", "tasks"], reply["generators"].items())
    if reply["discards"]:
        print_table(["discarded", "reason"], [(count, reason) for reason, count in reply["discards"].items()])
    click.echo(printable(reply["warning_card"]["message"]))


if __name__ == "__main__":
    run_command(command)
