"""The entry point of `meta_programming` and its commands."""

from typing import TYPE_CHECKING

from g6.core import Component, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def g6_components() -> list[Component]:
    from g6.code.meta_programming import MetaProgrammingBlock

    return [MetaProgrammingBlock()]


@hookimpl
def g6_commands() -> "list[click.Command]":
    from g6.code.meta_programming.commands import COMMANDS

    return COMMANDS
