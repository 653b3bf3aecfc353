"""The `g6` command: core's own subcommands, and whatever the plugins add."""

from functools import cached_property

import click

from g6.core.faces.cli import authoring, catalog, doctor, history, mcp, trust
from g6.core.faces.terminal import run_command
from g6.core.kernel import plugins
from g6.core.kernel.suggest import did_you_mean


class _PluginGroup(click.Group):
    """Loads the plugins only for a command that isn't core's, so `g6 mcp` owns its stdout first."""

    @cached_property
    def added(self) -> dict[str, click.Command]:
        return plugins.collect("g6_commands", key=_command_name, taken=self.commands)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *self.added])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self.commands.get(cmd_name) or self.added.get(cmd_name)
        if command is None and not ctx.resilient_parsing and not cmd_name.startswith("-"):
            hint = did_you_mean(cmd_name, self.list_commands(ctx))
            ctx.fail(
                f"No such command {cmd_name!r}.{hint} Plugins add commands; `g6 doctor` shows which loaded."
            )
        return command


def _command_name(command: object) -> str:
    if not isinstance(command, click.Command) or not command.name:
        raise TypeError(f"{command!r} is not a named click command")
    return command.name


@click.group(
    cls=_PluginGroup,
    commands=[*catalog.COMMANDS, *authoring.COMMANDS, doctor.doctor, history.history, mcp.mcp, trust.trust],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="g6-core", prog_name="g6")
def g6() -> None:
    """Checked tools for AI agents and the people who run them.

    Exit status: 0 for a draft, 1 for a refusal, 2 for a wrong call.
    """


def main() -> None:
    run_command(g6)
