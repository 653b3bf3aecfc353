"""`g6 history`: the ledger of calls on this machine."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from g6.core.faces.terminal import json_option, print_table
from g6.core.kernel import ledger

if TYPE_CHECKING:
    from g6.core.kernel.history import Entry, Record

_LISTED_BY_DEFAULT = 20


@click.command()
@click.argument("op", metavar="[COMPONENT[.OP]]", required=False)
@click.option("--limit", "-n", type=click.IntRange(1), help="Only the newest N calls. A list shows 20.")
@click.option("--summary", is_flag=True, help="Show each op's totals.")
@click.option("--jsonl", is_flag=True, help="Print JSON Lines: one call, or one op's totals, a line.")
@json_option
@click.option("--on/--off", "recording", default=None, help="Start or stop recording on this machine.")
@click.option("--clear", is_flag=True, help="Delete what is recorded.")
def history(
    op: str | None,
    limit: int | None,
    summary: bool,
    jsonl: bool,
    as_json: bool,
    recording: bool | None,
    clear: bool,
) -> None:
    """List the calls made on this machine, and what came of them."""
    from g6.core.kernel.history import entries, records

    if clear or recording is not None:
        if op:
            raise click.UsageError("--on, --off and --clear apply to every op; leave the name out.")
        _manage(recording, clear)
        return
    is_listing = not (summary or jsonl or as_json)
    calls = entries(op)[-(limit or (_LISTED_BY_DEFAULT if is_listing else 0)) :]
    rows = records(calls) if summary else calls
    if jsonl:
        for row in rows:
            click.echo(json.dumps(row.model_dump(mode="json")))
    elif as_json:
        listed = [row.model_dump(mode="json") for row in rows]
        click.echo(json.dumps({"ops" if summary else "calls": listed}, indent=2))
    elif not calls:
        click.echo(f"No call{f' of {op}' if op else ''} is recorded. {_state()}")
    elif summary:
        _show_records(records(calls))
    else:
        _show_calls(calls)


def _manage(recording: bool | None, clear: bool) -> None:
    marker = ledger.folder() / ledger.OFF_MARKER
    if recording:
        marker.unlink(missing_ok=True)
    elif recording is False:
        marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker.touch()
    for segment in ledger.segments(ledger.folder()) if clear else ():
        segment.unlink(missing_ok=True)
    click.echo(f"The ledger is empty. {_state()}" if clear else _state())


def _state() -> str:
    if ledger.is_off_by_setting():
        return f"Recording is off, because of {ledger.OFF_SETTING}."
    if (ledger.folder() / ledger.OFF_MARKER).exists():
        return "Recording is off; `g6 history --on` starts it."
    return f"Recording is on, in {ledger.folder()}."


def _show_calls(calls: list["Entry"]) -> None:
    rows = [
        (
            f"{call.time.astimezone():%Y-%m-%d %H:%M:%S}",
            call.op,
            call.code if call.ok else f"{call.code} (refused)",
            f"{call.seconds:.3f}",
            len(call.checks),
            ", ".join(
                each.code + ("" if each.step is None else f" at step {each.step}") for each in call.outcomes
            ),
        )
        for call in calls
    ]
    print_table(["TIME", "OP", "CODE", "SECONDS", "CHECKS", "LATER"], rows)


def _show_records(totals: list["Record"]) -> None:
    rows = [
        (
            each.op,
            each.calls,
            each.dry_runs,
            f"{each.median_seconds:.3f}",
            _tally(each.refusals),
            _tally(each.outcomes),
        )
        for each in totals
    ]
    print_table(["OP", "CALLS", "DRY RUNS", "MEDIAN SECONDS", "REFUSED", "LATER"], rows)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {code}" for code, count in counts.items())
