"""`g6 doctor`: what is installed, and what is wrong with it."""

import platform
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import click

from g6.core.faces.catalog import plugin_tools
from g6.core.faces.terminal import finish, json_option, print_table, printable
from g6.core.kernel import codes, plugins
from g6.core.kernel.blocks import Block
from g6.core.kernel.cards import WarningCard
from g6.core.kernel.policy import Policy
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Refusal, Result
from g6.core.kernel.suggest import did_you_mean


@click.command()
@json_option
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Check the plugins, the settings and the sandbox."""
    from g6.core.sandbox import available_isolation

    cast(click.Group, context.find_root().command).list_commands(context)
    problems = _plugin_problems() + _setting_problems() + _dotenv_problems()
    report = {
        "python": platform.python_version(),
        "isolation": available_isolation().model_dump(),
        "plugins": [{"name": entry.name, "module": entry.value} for entry in plugins.installed()],
        "problems": problems,
    }
    if not as_json:
        _show(report)
    if problems:
        finish(
            Result.refused(Refusal(codes.PLUGIN_PROBLEMS, f"Problems: {len(problems)}.", fields=report)),
            as_json,
        )
    finish(Result("qualified-draft", WarningCard(codes.LISTED, "No problem was found."), report), as_json)


def _plugin_problems() -> list[str]:
    plugin_tools()
    # These two hooks' items belong to members, which check their names when they use them.
    for hook in ("g6_backends", "g6_task_generators"):
        plugins.collect(hook, key=lambda item: str(id(item)))
    problems = []
    for block in get_registry().components.values():
        for name in block.known_ops:
            try:
                contract = cast(Block, block).contract(name)
                _ = contract and (contract.sha256, contract.output_schema)
            except Exception as error:
                problems.append(f"{block.name}.{name}: its schemas can't be made: {error}")
    return [f"{failure.plugin}: {failure.message}" for failure in plugins.failures()] + problems


def misspelt_allowances(names: Iterable[str]) -> list[str]:
    components = get_registry().components
    known = {*components, *plugin_tools()}
    known |= {f"{name}.{op}" for name, component in components.items() for op in component.known_ops}
    not_yet_listed = {name for name, component in components.items() if not component.known_ops}
    return [
        f"`{name}` is not installed.{did_you_mean(name, known)}"
        for name in sorted(set(names) - known)
        if name.partition(".")[0] not in not_yet_listed
    ]


def _setting_problems() -> list[str]:
    policy = Policy.mcp()
    problems = [f"G6_MCP_SENSITIVE: {problem}" for problem in misspelt_allowances(policy.allowed)]
    try:
        return problems + [
            f"G6_CODE_CONFIG: {root} is not a folder." for root in policy.roots if not root.is_dir()
        ]
    except Refusal as refusal:
        return [*problems, refusal.message]


def _dotenv_problems() -> list[str]:
    from g6.core.kernel.keys import load_settings

    try:
        load_settings(Path(".mcp_env"))
    except Refusal as refusal:
        return [f"{refusal.message} {refusal.next or ''}".strip()]
    return []


def _show(report: dict[str, Any]) -> None:
    isolation = report["isolation"]
    click.echo(f"Python {report['python']}")
    click.echo(f"Sandbox isolation: {isolation['level']} ({', '.join(isolation['mechanisms'])})")
    for gap in isolation["gaps"]:
        click.echo(f"  {gap}")
    click.echo()
    print_table(["PLUGIN", "MODULE"], [(plugin["name"], plugin["module"]) for plugin in report["plugins"]])
    click.echo()
    click.echo(printable("\n".join(report["problems"]) or "No problem was found."))
