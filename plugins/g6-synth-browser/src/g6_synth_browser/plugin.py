"""The entry point."""

import click

from g6.core import hookimpl


@hookimpl
def g6_task_services() -> list[object]:
    from g6_synth_browser.service import Browser

    return [Browser()]


@hookimpl
def g6_task_generators() -> list[type]:
    from g6_synth_browser.generators import GENERATORS

    return list(GENERATORS)


@hookimpl
def g6_commands() -> list[click.Command]:
    from g6_synth_browser.command import sites

    return [sites]
