"""`--test` and its options, which every command that makes an edit has."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])
_KEY = "g6.test"


def _keep(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value not in (None, False, ()) or type(value) is float:
        context.meta.setdefault(_KEY, {})[option.name] = value


_OPTIONS: dict[str, dict[str, Any]] = {
    "--test": {"is_flag": True, "help": "Let the project's tests settle doubts and vouch for the edit."},
    "--tests": {"multiple": True, "metavar": "PATH[::NAME]", "help": "With --test, use only these tests."},
    "--all-tests": {
        "is_flag": True,
        "help": "With --test, also rerun those that the edit should not affect.",
    },
    "--python": {"metavar": "PATH", "help": "With --test, the environment or interpreter to use."},
    "--test-command": {"metavar": "COMMAND", "help": "With --test, what runs the tests."},
    "--test-timeout": {"type": float, "metavar": "SECONDS", "help": "With --test, the time for all runs."},
    "--no-sandbox": {"is_flag": True, "help": "With --test, let the tests use the network and your files."},
}


def testing(command: _Command) -> _Command:
    """The command's function gets no argument for these: `as_tested` reads them."""
    for name, settings in reversed(_OPTIONS.items()):
        command = click.option(name, expose_value=False, callback=_keep, **settings)(command)
    return command


def as_tested(op: str, args: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The call to make: with `--test`, `test_edit`. An edit of one file is tested from this folder."""
    given = click.get_current_context().meta.get(_KEY, {})
    if not given:
        return op, args
    if "test" not in given:
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} needs --test.")
    root = args.get("root", Path())
    options = {
        "root": root,
        "tests": [_from_here(node_id, root) for node_id in given.get("tests", ())],
        "all_tests": given.get("all_tests"),
        "python": _from_here(given["python"], root) if "python" in given else None,
        "command": given.get("test_command"),
        "timeout_seconds": given.get("test_timeout"),
        "sandbox": "no_sandbox" not in given,
    }
    return "test_edit", {"op": op, "args": args} | {
        name: value for name, value in options.items() if value is not None
    }


def _from_here(typed: str, root: Path) -> str:
    """A path may be typed from the project's folder or from the current one."""
    path = typed.partition("::")[0]
    return str(Path.cwd() / typed) if Path(path).exists() and not (root / path).exists() else typed
