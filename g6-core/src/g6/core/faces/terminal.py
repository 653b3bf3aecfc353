"""What every `g6` command shares: options, rendering, progress and exit statuses."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from g6.core.faces.wire import sendable
from g6.core.kernel import codes
from g6.core.kernel.calls import Call
from g6.core.kernel.policy import Policy
from g6.core.kernel.results import G6Error, Refusal, Result

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the reply as JSON.")
root_option = click.option(
    "--root",
    "roots",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Declare a folder as a root, beside those in G6_CODE_CONFIG. Repeatable.",
)


def printable(text: str) -> str:
    """The text with every character that could drive a terminal written as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. On a terminal the last one wraps; in a pipe each row is one line."""
    table = [list(headers), *([" ".join(printable(str(cell)).split()) for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in table) for column in range(len(headers) - 1)]
    for number, row in enumerate(table):
        lead = "".join(cell.ljust(width + 2) for cell, width in zip(row, widths, strict=False))
        click.secho(_wrapped(lead, row[-1]).rstrip(), bold=number == 0)


def _wrapped(lead: str, text: str) -> str:
    import shutil

    width = shutil.get_terminal_size().columns
    if not text or not sys.stdout.isatty() or width < len(lead) + 20:
        return lead + text
    return click.wrap_text(text, width, initial_indent=lead, subsequent_indent=" " * len(lead))


def print_diff(diff: str) -> None:
    """Coloured on a terminal; exact in a pipe, so that `patch` can apply it."""
    if not sys.stdout.isatty():
        click.echo(diff.encode(errors="backslashreplace"), nl=False)
        return
    for line in printable(diff).splitlines():
        click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))


def finish(result: Result, as_json: bool, render: Callable[[dict[str, Any]], None] | None = None) -> NoReturn:
    """Prints a draft through `render`, or a refusal's card, and exits with 0, 1 or 2."""
    if as_json:
        click.echo(json.dumps(sendable(result.to_dict()), indent=2))
    elif not result.ok:
        click.secho(printable(f"{result.code}: {result.card.message}"), fg="red", err=True)
        if result.card.next:
            click.echo(printable(result.card.next), err=True)
    elif render:
        render(result.to_dict())
    sys.exit(0 if result.ok else 2 if result.code in codes.WRONG_CALL else 1)


@contextmanager
def progress_call(label: str, policy: Policy | None = None) -> Iterator[Call]:
    """A `Call` whose progress is drawn on standard error, when that is a terminal."""
    policy = policy or Policy.owner()
    if not sys.stderr.isatty():
        yield Call(policy)
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)

        def draw(done: float, total: float | None, message: str) -> None:
            bar.update(task, completed=done, total=total, description=printable(message or label))

        yield Call(policy, draw)


def run_command(command: click.Command) -> NoReturn:
    """Runs a command as the program, showing a refusal or a system error without a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        command.main()
    except (G6Error, OSError) as error:
        refusal = error if isinstance(error, G6Error) else Refusal(codes.FILE_SYSTEM_ERROR, f"{error}.")
        finish(Result.refused(refusal), as_json="--json" in sys.argv)
