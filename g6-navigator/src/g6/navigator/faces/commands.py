"""`g6 plan`, `g6 card` and `g6 authority`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, NoReturn

import click

from g6 import navigator
from g6.core import EFFECTS, Call, Policy, Result
from g6.core.planning import sendable
from g6.core.terminal import finish, json_option, printable, progress_call, root_option
from g6.navigator.faces.display import (
    Reply,
    ending_of,
    print_card,
    print_classes,
    print_report,
    print_run,
    print_signature,
)
from g6.navigator.limits import ScriptLimits


def _plan_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        root_option,
        click.option(
            "--max-effect", type=click.Choice(EFFECTS), help="The worst side effect a step may have."
        ),
        click.option("--allow", multiple=True, help="A sensitive COMPONENT or COMPONENT.OP that may run."),
        click.option(
            "--rollback", is_flag=True, help="On failure, undo what has run. A check lists what it can't."
        ),
        click.option("--script", "is_script", is_flag=True, help="FILE is Python, whatever its name."),
        click.argument("file", type=click.Path(allow_dash=True, path_type=Path)),
    ):
        command = option(command)
    return command


@click.group()
def plan() -> None:
    """Check or run a plan of op calls."""


@plan.command()
@_plan_options
def check(
    file: Path, is_script: bool, rollback: bool, roots: tuple[Path, ...], as_json: bool, **settings: Any
) -> None:
    """List every problem of the plan in FILE (.py, JSON or YAML; - is standard input). Runs nothing."""
    from g6.navigator.steps.files import read_plan, read_source

    settings["call"] = Call(Policy.owner(roots))
    if is_script or file.suffix.lower() == ".py":
        report = navigator.check_script(read_source(file), **settings)
    else:
        steps, outputs = read_plan(file)
        report = navigator.check_plan(steps, outputs=outputs, **settings)
    _conclude(report.as_result(), as_json, partial(print_report, rollback=rollback))


@plan.command()
@_plan_options
@click.option("--journal", type=click.Path(path_type=Path), help="Record the run here, or resume from it.")
@click.option(
    "--on-unknown",
    type=click.Choice(["stop", "retry", "skip"]),
    default="stop",
    show_default=True,
    help="On resuming, what to do about a step that acts and was never seen to end.",
)
@click.option(
    "--max-seconds",
    default=ScriptLimits.seconds,
    type=float,
    show_default=True,
    help="Of a script's own work.",
)
@click.option(
    "--max-megabytes", default=ScriptLimits.megabytes, show_default=True, help="Of a script's memory."
)
@click.option("--max-calls", default=ScriptLimits.calls, show_default=True, help="That a script may make.")
def run(
    file: Path,
    is_script: bool,
    roots: tuple[Path, ...],
    as_json: bool,
    max_seconds: float,
    max_megabytes: int,
    max_calls: int,
    **settings: Any,
) -> None:
    """Check the plan in FILE and, only if all of it passes, run it. --json shows the whole reply."""
    from g6.navigator.running.runner import registry_executor
    from g6.navigator.steps.files import read_plan, read_source

    result: navigator.PlanResult
    with progress_call("Checking", Policy.owner(roots)) as call:
        if is_script or file.suffix.lower() == ".py":
            limits = ScriptLimits(max_seconds, max_megabytes, max_calls)
            result = navigator.run_script(read_source(file), call=call, limits=limits, **settings)
        else:
            steps, outputs = read_plan(file)
            result = navigator.run_plan(
                steps, registry_executor(call), call=call, outputs=outputs, **settings
            )
    _conclude(result.as_result(), as_json, print_run)


@click.command()
@click.argument("component")
@click.argument("op")
@click.option("--signature", is_flag=True, help="Show it as a script sees it: a typed Python function.")
@json_option
def card(component: str, op: str, signature: bool, as_json: bool) -> None:
    """Show one op's purpose, parameters, side effect, class and an example."""
    from g6.navigator.faces.tools import card_result

    finish(card_result(component, op, signature), as_json, print_signature if signature else print_card)


@click.group()
def authority() -> None:
    """Show, measure or grant the classes that let ops into plans."""


@authority.command()
@click.argument("names", nargs=-1)
@json_option
def show(names: tuple[str, ...], as_json: bool) -> None:
    """Show the class in force for each op, or for each COMPONENT or COMPONENT.OP in NAMES."""
    from g6.navigator.faces.classes import show_classes

    _conclude(show_classes(names), as_json, print_classes)


@authority.command()
@click.argument("names", nargs=-1)
@click.option(
    "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a new reading here instead."
)
@json_option
def measure(names: tuple[str, ...], output: Path | None, as_json: bool) -> None:
    """Run each op's declared cases, offline, and put the classes they earn in your reading.

    NAMES, each a COMPONENT or COMPONENT.OP, narrow what is measured.
    """
    from g6.navigator.faces.classes import measure_classes

    with progress_call("Measuring") as call:
        result = measure_classes(names, output, call)
    _conclude(result, as_json, print_classes)


@authority.command()
@click.argument("name")
@click.argument("granted", metavar="CLASS", type=click.Choice(["A0", "A1", "A2"]))
@json_option
def grant(name: str, granted: Literal["A0", "A1", "A2"], as_json: bool) -> None:
    """Give NAME, a COMPONENT or COMPONENT.OP, a class on your own word. A0 keeps it out of plans."""
    from g6.navigator.faces.classes import grant_class

    _conclude(grant_class(name, granted), as_json, print_classes)


def _conclude(result: Result, as_json: bool, render: Callable[[Reply], None]) -> NoReturn:
    """Unlike `finish`, shows the details of a refusal, and never blames a step's fault on the command."""
    reply = result.to_dict()
    if as_json:
        click.echo(json.dumps(sendable(reply), indent=2))
    else:
        render(reply)
        click.secho(printable(ending_of(result)), fg=None if result.ok else "red", err=not result.ok)
    sys.exit(0 if result.ok else 1)
