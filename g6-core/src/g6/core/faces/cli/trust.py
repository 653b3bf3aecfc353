"""`g6 trust`: one lasting decision about a component's ops."""

from collections.abc import Iterable
from typing import Any, NoReturn

import click

from g6.core.faces.terminal import finish, json_option, print_table, printable
from g6.core.kernel import codes
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.files import write_atomically
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Refusal, Result
from g6.core.kernel.suggest import did_you_mean
from g6.core.kernel.trust import Trust


@click.group()
def trust() -> None:
    """Let plans and MCP clients use a server's tools, until one changes or you revoke it."""


@trust.command()
@click.argument("names", nargs=-1, required=True)
@click.option("--read-only", is_flag=True, help="Trust only the tools that say they change nothing.")
@json_option
def add(names: tuple[str, ...], read_only: bool, as_json: bool) -> None:
    """Trust each COMPONENT or COMPONENT.OP in NAMES as it is now, in place of what was trusted of it."""
    stored = Trust.load()
    for name in names:
        component, dot, op = name.partition(".")
        found = get_registry().component(component)
        named = [found.op(op)] if dot else list(found.ops.values())
        ops = [each for each in named if not each.acts] if read_only else named
        if not ops:
            kind = "op that says it only reads" if read_only else "ops"
            advice = f"Name the ones you mean, as `{component}.OP`; `g6 describe {component}` lists them."
            raise Refusal(codes.UNKNOWN_OP, f"`{name}` has no {kind}, so nothing was trusted.", advice)
        if not dot:
            stored.fingerprints.pop(component, None)
        stored.add(component, ops)
    _save(stored)
    _show(stored, {name.partition(".")[0] for name in names}, as_json)


@trust.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List what is trusted, and what has lapsed. This starts the servers concerned."""
    stored = Trust.load()
    _show(stored, stored.fingerprints, as_json)


@trust.command()
@click.argument("names", nargs=-1, required=True)
@json_option
def revoke(names: tuple[str, ...], as_json: bool) -> None:
    """End the trust in each COMPONENT or COMPONENT.OP in NAMES, at once, even for a running server."""
    stored = Trust.load()
    trusted = [(component, op) for component, ops in stored.fingerprints.items() for op in ops]
    by_name: dict[str, list[tuple[str, str]]] = {}
    for pair in trusted:
        for name in (pair[0], ".".join(pair)):
            by_name.setdefault(name, []).append(pair)
    for name in names:
        if name not in by_name:
            message = f"`{name}` is not trusted, so nothing was revoked.{did_you_mean(name, by_name)}"
            raise Refusal(codes.UNKNOWN_COMPONENT, message)
    revoked = sorted({pair for name in names for pair in by_name[name]})
    for component, op in revoked:
        del stored.fingerprints[component][op]
    _save(stored)
    _finish([_row(component, op, None, "revoked") for component, op in revoked], as_json)


def _save(stored: Trust) -> None:
    Trust.file().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(Trust.file(), stored.to_json())


def _show(stored: Trust, components: Iterable[str], as_json: bool) -> NoReturn:
    rows = []
    for component in sorted(components):
        names = sorted(stored.fingerprints[component])
        try:
            ops = get_registry().component(component).ops
        except Refusal:
            rows += [_row(component, name, None, "not known: the component is unavailable") for name in names]
            continue
        for name in names:
            if op := ops.get(name):
                state = "trusted" if stored.covers(component, op) else "lapsed: it has changed"
                rows.append(_row(component, name, op.effect, state))
            else:
                rows.append(_row(component, name, None, "lapsed: it is gone"))
    _finish(rows, as_json)


def _row(component: str, op: str, effect: str | None, state: str) -> dict[str, Any]:
    return {"component": component, "op": op, "effect": effect, "state": state}


def _finish(rows: list[dict[str, Any]], as_json: bool) -> NoReturn:
    def render(reply: dict[str, Any]) -> None:
        if rows:
            cells = [(f"{row['component']}.{row['op']}", row["effect"] or "-", row["state"]) for row in rows]
            print_table(["op", "effect", "state"], cells)
        click.echo(printable(reply["warning_card"]["message"]))

    message = f"Trust is kept in {Trust.file()}." if rows else "Nothing is trusted."
    finish(Result("qualified-draft", WarningCard(codes.TRUST_READ, message), {"ops": rows}), as_json, render)
