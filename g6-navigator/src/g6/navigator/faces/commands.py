"""`g6 plan`, `g6 card` and `g6 authority`."""

import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NoReturn

import click

from g6 import navigator
from g6.core import EFFECTS, Call, Effect, Policy, Result
from g6.core.faces.wire import sendable
from g6.core.terminal import finish, json_option, print_table, printable, progress_call, root_option

Reply = dict[str, Any]


def _plan_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        root_option,
        click.option(
            "--max-effect", type=click.Choice(EFFECTS), help="The worst side effect a step may have."
        ),
        click.option("--allow", multiple=True, help="A sensitive COMPONENT or COMPONENT.OP that may run."),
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
    file: Path, allow: tuple[str, ...], max_effect: Effect | None, roots: tuple[Path, ...], as_json: bool
) -> None:
    """List every problem of the plan in FILE (JSON or YAML; - is standard input). Runs nothing."""
    from g6.navigator.steps.files import read_plan

    call = Call(Policy.owner(roots))
    report = navigator.check_plan(read_plan(file), max_effect=max_effect, allow=allow, call=call)
    _conclude(report.as_result(), as_json, _print_report)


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
def run(
    file: Path,
    allow: tuple[str, ...],
    max_effect: Effect | None,
    roots: tuple[Path, ...],
    as_json: bool,
    journal: Path | None,
    on_unknown: Literal["stop", "retry", "skip"],
) -> None:
    """Check the plan in FILE and, only if all of it passes, run it. --json shows each step's reply."""
    from g6.navigator.faces.tools import registry_executor
    from g6.navigator.steps.files import read_plan

    steps = read_plan(file)
    with progress_call("Checking", Policy.owner(roots)) as call:
        result = navigator.run_plan(
            steps,
            registry_executor(call),
            max_effect=max_effect,
            allow=allow,
            call=call,
            journal=journal,
            on_unknown=on_unknown,
        )
    _conclude(result.as_result(), as_json, _print_runs)


@click.command()
@click.argument("component")
@click.argument("op")
@json_option
def card(component: str, op: str, as_json: bool) -> None:
    """Show one op's purpose, parameters, side effect, class and an example."""
    from g6.navigator.faces.tools import card_result

    finish(card_result(component, op), as_json, _print_card)


@click.group()
def authority() -> None:
    """Show, measure or grant the classes that let ops into plans."""


@authority.command()
@click.argument("names", nargs=-1)
@json_option
def show(names: tuple[str, ...], as_json: bool) -> None:
    """Show the class in force for each op, or for each COMPONENT or COMPONENT.OP in NAMES."""
    from g6.navigator.faces.classes import show_classes

    _conclude(show_classes(names), as_json, _print_classes)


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
    _conclude(result, as_json, _print_classes)


@authority.command()
@click.argument("name")
@click.argument("granted", metavar="CLASS", type=click.Choice(["A0", "A1", "A2"]))
@json_option
def grant(name: str, granted: Literal["A0", "A1", "A2"], as_json: bool) -> None:
    """Give NAME, a COMPONENT or COMPONENT.OP, a class on your own word. A0 keeps it out of plans."""
    from g6.navigator.faces.classes import grant_class

    _conclude(grant_class(name, granted), as_json, _print_classes)


def _conclude(result: Result, as_json: bool, render: Callable[[Reply], None]) -> NoReturn:
    """Unlike `finish`, shows the details of a refusal, and never blames a step's fault on the command."""
    reply = result.to_dict()
    if as_json:
        click.echo(json.dumps(sendable(reply), indent=2))
    else:
        render(reply)
        click.secho(printable(_ending(result)), fg=None if result.ok else "red", err=not result.ok)
    sys.exit(0 if result.ok else 1)


def _ending(result: Result) -> str:
    from g6.navigator.report import refused_for

    if result.ok:
        return result.card.message
    if listed := _findings_on_steps(result.fields.get("report", result.fields), "issues"):
        return refused_for(len(listed))
    return "\n".join(filter(None, [f"{result.code}: {result.card.message}", result.card.next]))


def _findings_on_steps(report: Mapping[str, Any], kind: str) -> list[Reply]:
    return [found for found in report.get(kind, ()) if found["step"] is not None]


def _print_report(report: Reply) -> None:
    if report["valid"]:
        rows = [
            (
                step["step"],
                _name(step),
                step["authority"],
                "dry run" if step["dry_run"] else _cell(step["effect"]),
            )
            for step in report["steps"]
        ]
        print_table(["step", "op", "class", "effect"], rows)
    if findings := _findings_on_steps(report, "issues") + report["unproved"]:
        rows = [(found["step"], found["code"], _cell(found["field"]), found["message"]) for found in findings]
        print_table(["step", "code", "field", "problem"], rows)


def _print_runs(result: Reply) -> None:
    if not result["report"]["valid"]:
        _print_report(result["report"])
        return
    rows = []
    for step in result["runs"]:
        said = step["error"] or _message_of(step["result"])
        rows.append((step["step"], _name(step), step["status"] + " (journal)" * step["resumed"], said))
    print_table(["step", "op", "status", "reply"], rows)


def _message_of(reply: object) -> str:
    # A journal that a Python caller wrote holds whatever their executor returned.
    card = reply.get("warning_card") if isinstance(reply, dict) else None
    return str(card.get("message") or "") if isinstance(card, dict) else ""


def _print_card(card: Reply) -> None:
    click.secho(printable(f"{_name(card)}: {card['purpose']}"), bold=True)
    traits = f"side effect {card['side_effect'] or 'undeclared'}, cost {card['cost']}, {card['maturity']}"
    click.echo(f"class {card['authority']}, {traits}{', sensitive' * card['sensitive']}")
    rows = [
        (name, group, line)
        for group in ("required", "optional")
        for name, line in (card[group] or {}).items()
    ]
    print_table(["parameter", "", "takes"], rows)
    if card["example"] is not None:
        click.echo(f"example: {json.dumps(card['example'], default=str)}")
    if "omitted" in card:
        click.echo(f"Left out: {', '.join(card['omitted'])}. `g6 describe` has the rest.")


def _print_classes(reply: Reply) -> None:
    if rows := [(_name(op), op["authority"], op["evidence"]) for op in reply["ops"]]:
        print_table(["op", "class", "rests on"], rows)
    else:
        click.echo("No ops are installed.")


def _name(entry: Reply) -> str:
    return f"{entry['component']}.{entry['op']}"


def _cell(value: object) -> str:
    return "-" if value is None else str(value)
