"""The `g6` entry point."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from g6.core import Component, Op, hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def g6_components() -> list[Component]:
    summary = "Checks a whole plan of op calls, data flow included, before any step runs."
    keywords = (
        "plan steps script several calls workflow pipeline chain validate resume journal rollback authority"
    )
    return [Component("navigator", summary, guide=Path(__file__).with_name("guide.md"), keywords=keywords)]


@hookimpl
def g6_commands() -> list[click.Command]:
    from g6.navigator.faces.commands import authority, card, plan

    return [plan, card, authority]


@hookimpl
def g6_mcp_tools() -> list[Op]:
    from g6.navigator.faces.tools import g6_card, g6_check_plan, g6_run_plan

    return [g6_check_plan, g6_run_plan, g6_card]
