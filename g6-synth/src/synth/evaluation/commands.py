"""The commands that take written tasks to scores. Engines are imported on use."""

from pathlib import Path

import click

from g6.core.terminal import json_option, progress_call
from synth.evaluation.conclusion import conclude
from synth.evaluation.options import (
    FOLDER,
    dir_option,
    finite,
    results_argument,
    selected_tasks,
    tasks_option,
)

_POSITIVE = click.IntRange(min=1)


_jobs_option = click.option(
    "--jobs", default=4, type=_POSITIVE, show_default=True, help="Attempts at a time."
)
_server_option = click.option(
    "--server",
    help="The filesystem server: a version of its npm package, or the folder of an installed copy.",
)


def _experiment(root: Path, name: str) -> Path:
    if Path(name).name != name or not name or name.startswith("."):
        raise click.BadParameter("it must be a plain folder name.", param_hint="--exp-name")
    return root / "results" / name


@click.command()
@dir_option
@tasks_option
@click.option("--exp-name", default="gold", show_default=True, help="The folder to fill under results/.")
@click.option(
    "--worked", is_flag=True, help="Explore, reason aloud, sometimes slip, and read the result back."
)
@_jobs_option
@_server_option
@json_option
def solve(
    root: Path,
    select: tuple[str, ...],
    exp_name: str,
    worked: bool,
    jobs: int,
    server: str | None,
    as_json: bool,
) -> None:
    """Save gold trajectories: each task's solution, performed through the real server."""
    from synth.evaluation.solve import solve_tasks

    experiment = _experiment(root, exp_name)
    with progress_call("Solving") as call:
        solving = solve_tasks(
            selected_tasks(root, select), experiment, jobs=jobs, server=server, call=call, worked=worked
        )
    conclude(solving, as_json)


@click.command()
@click.option("--model", help="A LiteLLM name.  [default: G6_MODEL, or DeepSeek]")
@click.option("--k", default=1, type=_POSITIVE, show_default=True, help="Attempts at each task.")
@dir_option
@tasks_option
@click.option(
    "--exp-name", default="synth", show_default=True, help="The folder to fill or resume under results/."
)
@_jobs_option
@click.option("--max-turns", default=100, type=_POSITIVE, show_default=True, help="Model replies an attempt.")
@click.option(
    "--timeout",
    default=3600,
    type=click.FloatRange(0, 1e9, min_open=True),
    callback=finite,
    show_default=True,
    help="Seconds an attempt.",
)
@click.option("--api-base", help="The URL of the provider, or of your own OpenAI-style server.")
@click.option(
    "--temperature", type=click.FloatRange(min=0), callback=finite, help="[default: the provider's]"
)
@click.option("--max-tokens", type=_POSITIVE, help="Tokens a reply.  [default: the provider's]")
@click.option(
    "--reasoning-effort",
    default="default",
    type=click.Choice(["default", "minimal", "low", "medium", "high"]),
)
@_server_option
@json_option
def run(
    model: str | None,
    k: int,
    root: Path,
    select: tuple[str, ...],
    exp_name: str,
    jobs: int,
    max_turns: int,
    timeout: float,
    api_base: str | None,
    temperature: float | None,
    max_tokens: int | None,
    reasoning_effort: str,
    server: str | None,
    as_json: bool,
) -> None:
    """Run a model as an agent on the tasks, and score it. The same command again resumes."""
    from synth.evaluation.agent import AgentLimits
    from synth.evaluation.report import print_scores
    from synth.evaluation.runner import model_player, run_model

    experiment = _experiment(root, exp_name)
    tasks = selected_tasks(root, select)
    limits = AgentLimits(max_turns, timeout, temperature, max_tokens)
    player = model_player(model, root, api_base=api_base, reasoning_effort=reasoning_effort, limits=limits)
    with progress_call("Running") as call:
        outcome = run_model(player, tasks, experiment, k=k, jobs=jobs, server=server, call=call)
    if not as_json and outcome.passed + outcome.failed:
        print_scores(outcome.scores)
    outcome.require_complete()
    conclude(outcome, as_json)


@click.command()
@results_argument
@click.option("--k", type=_POSITIVE, help="The k of pass@k and pass^k.  [default: the attempts made]")
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write.  [default: report.html in the first of RESULTS]",
)
@click.option(
    "--trajectories",
    default=200,
    type=click.IntRange(min=0),
    show_default=True,
    help="How many the page holds.",
)
@json_option
def report(
    results: tuple[Path, ...], k: int | None, page: Path | None, trajectories: int, as_json: bool
) -> None:
    """Give pass@1, pass@k and pass^k for the attempts under RESULTS (default: results)."""
    from synth.evaluation.report import print_scores, write_report
    from synth.evaluation.results import find_attempts

    folders = results or (Path("results"),)
    beside = folders[0].parent if folders[0].is_file() else folders[0]
    written = write_report(
        find_attempts(folders), page or beside / "report.html", k=k, trajectories=trajectories
    )
    if not as_json:
        print_scores(written.models)
    conclude(written, as_json)


@click.command()
@click.argument("select", nargs=-1, metavar="[TASK]...")
@click.option("--solved", type=FOLDER, help="A solved copy of the one task's environment.")
@click.option(
    "--solutions", type=FOLDER, help="A folder of solved copies, each named as its task's category."
)
@click.option(
    "--environment", type=FOLDER, help="The one task's untouched files, if not in test_environments/."
)
@dir_option
@json_option
def audit(
    select: tuple[str, ...],
    solved: Path | None,
    solutions: Path | None,
    environment: Path | None,
    root: Path,
    as_json: bool,
) -> None:
    """Try wrong answers on each TASK's verifier, and list those that it lets through.

    TASK is a task's folder, a category or part of a name (default: all).
    A generated task needs no solved copy.
    """
    from dataclasses import replace

    from synth.evaluation.audit import audit_tasks, print_audit

    tasks = selected_tasks(root, select)
    if (solved or environment) and len(tasks) > 1:
        raise click.UsageError(f"--solved and --environment are for one task, and {len(tasks)} are selected.")
    if solved and solutions:
        raise click.UsageError("Give --solved or --solutions, not both.")
    if environment:
        tasks = [replace(tasks[0], environment=environment)]
    copies = {task: solutions / task.category_id if solutions else solved for task in tasks}
    with progress_call("Auditing") as call:
        audited = audit_tasks(copies, call)
    if not as_json:
        print_audit(audited)
    audited.require_sound()
    conclude(audited, as_json)


COMMANDS = [solve, run, report, audit]
