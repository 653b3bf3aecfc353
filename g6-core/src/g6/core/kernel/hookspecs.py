"""Everything a plugin can add to G6. Each hook returns a list."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from g6.core.kernel.blocks import Component
    from g6.core.kernel.ops import Op
    from g6.core.kernel.templates import PluginTemplate

hookspec = pluggy.HookspecMarker("g6")
hookimpl = pluggy.HookimplMarker("g6")


@hookspec
def g6_components() -> Iterable[Component] | None:
    """Blocks, and components with no block, for the registry."""


@hookspec
def g6_backends() -> Iterable[object] | None:
    """Builder and checker pairs, one for each kind of module made from a paper."""


@hookspec
def g6_library_facts() -> Iterable[object] | None:
    """What libraries do with a project's names, for refactorings to follow."""


@hookspec
def g6_task_generators() -> Iterable[type] | None:
    """Classes that generate benchmark tasks."""


@hookspec
def g6_task_parts() -> Iterable[object] | None:
    """The parts and worlds from which benchmark tasks are composed."""


@hookspec
def g6_task_services() -> Iterable[object] | None:
    """The MCP services on which benchmark tasks are checked and run."""


@hookspec
def g6_commands() -> Iterable[click.Command] | None:
    """Subcommands of `g6`."""


@hookspec
def g6_mcp_tools() -> Iterable[Op] | None:
    """Ops that `g6 mcp` lists as tools of their own, each under its op's name."""


@hookspec
def g6_plugin_templates() -> Iterable[PluginTemplate] | None:
    """Starting points for `g6 plugin new --kind`, from whoever defines that kind of plugin."""
