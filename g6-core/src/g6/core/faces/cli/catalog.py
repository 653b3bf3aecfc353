"""`g6 list`, `find`, `describe` and `invoke`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from g6.core.faces.brief import brief_form
from g6.core.faces.catalog import CATALOG
from g6.core.faces.terminal import finish, json_option, print_table, printable, progress_call, root_option
from g6.core.kernel import codes
from g6.core.kernel.blocks import answer
from g6.core.kernel.files import parse_json, read_bytes
from g6.core.kernel.policy import Policy
from g6.core.kernel.registry import get_registry
from g6.core.kernel.schemas import field_rows
from g6.core.kernel.stdout import stdout_kept_clean

Reply = dict[str, Any]


@click.command("list")
@json_option
def list_components(as_json: bool) -> None:
    """List the installed components and their ops."""
    finish(CATALOG.invoke("g6_list"), as_json, _show_listing)


@click.command()
@click.argument("query", nargs=-1, required=True)
@json_option
def find(query: tuple[str, ...], as_json: bool) -> None:
    """Find the op for a job, described in your own words."""
    finish(CATALOG.invoke("g6_find", {"query": " ".join(query)}), as_json, _show_matches)


@click.command()
@click.argument("component")
@click.argument("op", required=False)
@json_option
def describe(component: str, op: str | None, as_json: bool) -> None:
    """Show a component's guide, or an op's parameters, output and example."""
    result = CATALOG.invoke("g6_describe", {"component": component, "op": op})
    finish(result, as_json, _show_op if op else _show_component)


@click.command()
@click.argument("component")
@click.argument("op")
@click.option("--args", default="{}", metavar="JSON|@FILE|-", help="The op's arguments, as a JSON object.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.option("--brief", is_flag=True, help="Print the op's brief form, as an agent gets it from g6_read.")
@root_option
def invoke(component: str, op: str, args: str, brief: bool, roots: tuple[Path, ...]) -> None:
    """Run one op and print its reply as JSON."""
    with stdout_kept_clean(), progress_call(f"{component}.{op}", Policy.owner(roots)) as call:
        result = answer(lambda: get_registry().invoke(component, op, _arguments(args), call))
    if result.code == codes.DRY_RUN:
        click.secho(f"{result.card.message} {result.card.next or ''}", fg="yellow", err=True)
    finish(brief_form(result, component, op) if brief else result, as_json=True)


COMMANDS = [list_components, find, describe, invoke]


def _arguments(given: str) -> Any:
    if given == "-":
        return parse_json(sys.stdin.buffer.read(), "Standard input", codes.INPUT_VALIDATION)
    if given.startswith("@"):
        return parse_json(read_bytes(Path(given[1:])), given[1:], codes.INPUT_VALIDATION)
    return parse_json(given, "`--args`", codes.INPUT_VALIDATION)


def _show_listing(reply: Reply) -> None:
    rows: list[tuple[str, ...]] = []
    for component in reply["components"]:
        ops = [(component["name"], op["name"], _effect(op), op["purpose"]) for op in component["ops"]]
        rows += ops or [(component["name"], "", "", component["summary"])]
    if rows:
        print_table(["COMPONENT", "OP", "EFFECT", "PURPOSE"], rows)
    else:
        click.echo("No components are installed.")
    for broken in reply["broken_plugins"]:
        click.secho(printable(f"Plugin {broken['plugin']}: {broken['message']}"), fg="yellow", err=True)


def _show_matches(reply: Reply) -> None:
    if not reply["matches"]:
        click.echo("No installed op fits this job. `g6 list` shows everything that is installed.")
        return
    rows = [(match["component"], match["op"] or "", match["purpose"]) for match in reply["matches"]]
    print_table(["COMPONENT", "OP", "PURPOSE"], rows)


def _show_component(reply: Reply) -> None:
    click.echo(printable(reply["guide"]))
    if reply["ops"]:
        print_table(
            ["OP", "EFFECT", "PURPOSE"], [(op["name"], _effect(op), op["purpose"]) for op in reply["ops"]]
        )


def _show_op(reply: Reply) -> None:
    (op,) = reply["ops"]
    click.secho(printable(f"{reply['component']}.{op['name']}: {op['purpose']}"), bold=True)
    click.echo(f"Effect: {_effect(op)}. Cost: {op['cost']}. Maturity: {op['maturity']}.\n")
    if op["parameters"]:
        print_table(["PARAMETER", "TYPE", "DEFAULT", "MEANING"], field_rows(op["parameters"]))
    if op["output"]:
        click.echo()
        print_table(
            ["OUTPUT", "TYPE", "MEANING"], [(r.name, r.type, r.meaning) for r in field_rows(op["output"])]
        )
    if op["example"] is not None:
        click.echo(f"\nExample: {json.dumps(op['example'])}")


def _effect(op: Reply) -> str:
    return (op["side_effect"] or "undeclared") + (", sensitive" if op["sensitive"] else "")
