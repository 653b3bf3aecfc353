"""What this package adds to G6."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from g6.core import Component, hookimpl

if TYPE_CHECKING:
    from g6.core.scaffold import PluginTemplate


@hookimpl
def g6_components() -> list[Component]:
    from synth.block import SynthBlock

    return [SynthBlock()]


@hookimpl
def g6_commands() -> list[click.Command]:
    from synth.evaluation.commands import COMMANDS
    from synth.exporting.command import export
    from synth.generate import command
    from synth.trace import trace

    commands = [command, *COMMANDS, export, trace]
    return [click.Group("synth", commands, help="Generate benchmark tasks, and run models on them.")]


@hookimpl
def g6_plugin_templates() -> list["PluginTemplate"]:
    from g6.core.scaffold import PluginTemplate

    return [PluginTemplate("generator", Path(__file__).with_name("plugin_template"), requires="g6-synth")]


@hookimpl
def g6_task_services() -> list[object]:
    from synth.services.filesystem.service import Filesystem

    return [Filesystem()]


@hookimpl
def g6_task_generators() -> list[type]:
    from synth.composing.generator import Composed
    from synth.services.filesystem.generators import GENERATORS

    return [*GENERATORS, Composed]


@hookimpl
def g6_task_parts() -> list[object]:
    from synth.composing.parts.builtin import PARTS
    from synth.composing.worlds.builtin import WORLDS

    return [*PARTS, *WORLDS]
