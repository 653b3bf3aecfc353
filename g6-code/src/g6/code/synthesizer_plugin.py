"""The entry point of the paper-to-module synthesizer."""

from pathlib import Path
from typing import TYPE_CHECKING

from g6.core import Block, hookimpl

if TYPE_CHECKING:
    import click

    from g6.code.adapt_library_synthesizer import Backend
    from g6.core.scaffold import PluginTemplate


@hookimpl
def g6_components() -> list[Block]:
    from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock
    from g6.code.adapt_library_synthesizer.pipeline.configured_caller import ConfiguredCaller

    return [AdaptLibrarySynthesizerBlock(caller=ConfiguredCaller())]


@hookimpl
def g6_backends() -> list["Backend"]:
    from g6.code.adapt_library_synthesizer.python_module.backend import PythonModule

    return [PythonModule()]


@hookimpl
def g6_commands() -> list["click.Command"]:
    from g6.code.adapt_library_synthesizer.cli.commands import paper

    return [paper]


@hookimpl
def g6_plugin_templates() -> list["PluginTemplate"]:
    from g6.core.scaffold import PluginTemplate

    folder = Path(__file__).with_name("adapt_library_synthesizer") / "plugin_template"
    return [PluginTemplate("backend", folder, requires="g6-code")]
