"""`g6 synth export`. Engines are imported on use."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from g6.core import Output, Refusal
from g6.core.terminal import json_option, progress_call
from synth.evaluation.codes import NO_TASKS
from synth.evaluation.conclusion import conclude
from synth.evaluation.options import dir_option, finite, results_argument, selected_tasks, tasks_option

if TYPE_CHECKING:
    from synth.service import Task

_FORMATS_OF_OPTION = {
    "results": ("trajectories",),
    "source": ("trajectories",),
    "include_failed": ("trajectories",),
    "arguments_as_text": ("trajectories",),
    "one_call_a_turn": ("trajectories",),
    "plain_results": ("trajectories",),
    "workdir": ("trajectories",),
    "template": ("trajectories",),
    "root": ("prompts", "harbor"),
    "select": ("prompts", "harbor"),
    "test_fraction": ("trajectories", "prompts"),
    "hold_out": ("trajectories", "prompts"),
    "results_to_select_by": ("prompts", "harbor"),
    "seed": ("trajectories", "prompts"),
}


def _plain_path(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"(/[\w.-]+)+/?", value, re.ASCII):
        raise click.BadParameter(
            "it must be an absolute path of letters, digits and `._-`, such as /workspace."
        )
    return value and value.rstrip("/")


def _refuse_unused_options(context: click.Context, form: str) -> None:
    for option in context.command.params:
        name = str(option.name)
        given = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if given and context.params[name] != () and form not in _FORMATS_OF_OPTION.get(name, (form,)):
            formats = " or ".join(_FORMATS_OF_OPTION[name])
            raise click.UsageError(f"{option.get_error_hint(context)} is for --format {formats}.")


def _tasks(root: Path, select: tuple[str, ...], results: Path | None) -> "list[Task]":
    from synth.evaluation.selecting import sometimes_passed

    tasks = selected_tasks(root, select)
    if results and not (tasks := sometimes_passed(tasks, results)):
        raise Refusal(NO_TASKS, f"The model in {results} passes each of these tasks always or never.")
    return tasks


@click.command()
@results_argument
@click.option(
    "--format",
    "form",
    default="trajectories",
    type=click.Choice(["trajectories", "prompts", "harbor"]),
    show_default=True,
    help="Attempts as chats, or the tasks themselves: their prompts alone, or as Harbor tasks.",
)
@click.option(
    "--out",
    default="dataset",
    type=click.Path(path_type=Path),
    show_default=True,
    help="A new or empty folder.",
)
@click.option(
    "--test-fraction",
    default=0.1,
    type=click.FloatRange(0, 1, max_open=True),
    callback=finite,
    show_default=True,
    help="The share of environments, or of what --hold-out names, that is held out.",
)
@click.option(
    "--hold-out",
    default="environment",
    show_default=True,
    help="Or generator, part, chain, world or difficulty, perhaps with values: world=lab,mail.",
)
@click.option("--seed", default=0, show_default=True, help="Chooses the split.")
@click.option("--source", default="all", type=click.Choice(["all", "scripted", "model"]), show_default=True)
@click.option("--include-failed", is_flag=True, help="Also export failed attempts, with a reward of 0.")
@click.option(
    "--arguments-as-text", is_flag=True, help="Keep tool arguments as JSON text, as OpenAI's format does."
)
@click.option("--one-call-a-turn", is_flag=True, help="Give each of a turn's calls a turn of its own.")
@click.option("--plain-results", is_flag=True, help="Keep a result's text, without the MCP reply around it.")
@click.option("--workdir", callback=_plain_path, help="Write this path for each attempt's temporary folder.")
@click.option(
    "--template",
    help="Refuse unless this chat template keeps every call: a Jinja file, or a model's folder or Hub name.",
)
@dir_option
@tasks_option
@click.option(
    "--sometimes-passed",
    "results_to_select_by",
    type=click.Path(path_type=Path),
    help="Only the tasks that the model in this results folder has both passed and failed.",
)
@json_option
def export(
    results: tuple[Path, ...],
    form: str,
    out: Path,
    test_fraction: float,
    hold_out: str,
    seed: int,
    source: str,
    include_failed: bool,
    arguments_as_text: bool,
    one_call_a_turn: bool,
    plain_results: bool,
    workdir: str | None,
    template: str | None,
    root: Path,
    select: tuple[str, ...],
    results_to_select_by: Path | None,
    as_json: bool,
) -> None:
    """Write training data: by default, the passing trajectories under RESULTS (default: results)."""
    from synth.evaluation.results import find_attempts
    from synth.exporting.chat import ChatStyle
    from synth.exporting.harbor import export_harbor
    from synth.exporting.holdout import Holdout
    from synth.exporting.prompts import export_prompts
    from synth.exporting.splits import Splitter
    from synth.exporting.templates import ChatTemplate
    from synth.exporting.trajectories import Selection, export_attempts

    _refuse_unused_options(click.get_current_context(), form)
    splitter = Splitter(test_fraction, seed, Holdout.parse(hold_out))
    exported: Output
    with progress_call("Exporting") as call:
        if form == "harbor":
            exported = export_harbor(_tasks(root, select, results_to_select_by), out, call)
        elif form == "prompts":
            exported = export_prompts(_tasks(root, select, results_to_select_by), out, splitter)
        else:
            exported = export_attempts(
                find_attempts(results or (Path("results"),)),
                out,
                selection=Selection(source, include_failed),
                splitter=splitter,
                style=ChatStyle(arguments_as_text, one_call_a_turn, plain_results),
                workdir=workdir,
                template=ChatTemplate(template) if template else None,
                call=call,
            )
    conclude(exported, as_json)
