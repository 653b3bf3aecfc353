"""`g6 mcp` and `g6 mcp config`."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from g6.core.faces.cli.doctor import misspelt_allowances
from g6.core.faces.hosts.settings import HOSTS, Host, server_settings
from g6.core.faces.terminal import json_option, printable, root_option
from g6.core.kernel.extras import require
from g6.core.kernel.policy import Policy

_SDK = "mcp.server.mcpserver", "mcp>=2.4,<3"
_expose_option: Callable[[Any], Any] = click.option(
    "--expose-ops", is_flag=True, help="Also list each allowed op as a tool of its own, `component__op`."
)


@click.group(invoke_without_command=True)
@root_option
@_expose_option
@click.option(
    "--http", is_flag=True, help="Serve streamable HTTP on loopback; the token is G6_MCP_TOKEN or new."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8766, show_default=True, help="0 picks a free one."
)
@click.pass_context
def mcp(context: click.Context, roots: tuple[Path, ...], expose_ops: bool, http: bool, port: int) -> None:
    """Serve the installed components over MCP, on stdio by default."""
    if context.invoked_subcommand:
        return
    policy = Policy.mcp(roots)
    _ = policy.roots  # A broken G6_CODE_CONFIG should stop the person now, not an agent later.
    require(*_SDK)

    import asyncio
    import secrets
    import socket

    from g6.core.faces.server.tools import Toolbox
    from g6.core.faces.server.transports import serve_http, serve_stdio

    toolbox = Toolbox(policy, expose_ops)
    if not http:
        asyncio.run(serve_stdio(toolbox))
        return
    with socket.create_server(("127.0.0.1", port)) as listener:
        click.echo(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}/mcp", err=True)
        token = os.environ.get("G6_MCP_TOKEN")
        if not token:
            token = secrets.token_urlsafe()
            click.echo(f"Bearer token: {token}", err=True)
        asyncio.run(serve_http(toolbox, listener, token))


@mcp.command()
@click.argument("host", type=click.Choice(list(HOSTS), case_sensitive=False), required=False)
@root_option
@_expose_option
@click.option("--allow", multiple=True, metavar="COMPONENT[.OP]", help="Add to G6_MCP_SENSITIVE. Repeatable.")
@click.option("--write", is_flag=True, help="Merge the entry into the host's file, and keep the rest.")
@click.option(
    "--file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --write: another file than the usual.",
)
@json_option
@click.pass_context
def config(
    context: click.Context,
    host: str | None,
    roots: tuple[Path, ...],
    expose_ops: bool,
    allow: tuple[str, ...],
    write: bool,
    file: Path | None,
    as_json: bool,
) -> None:
    """Print or write the settings that make a host start this server, with your G6_* variables.

    With HOST, standard output is just that host's settings; without, every host is shown.
    With --write and no --root, a file in the project makes the current folder the root.
    """
    from g6.core.faces.hosts.merging import merge_entry, settings_text

    if (write and not host) or (file and not write):
        raise click.UsageError("--write needs a HOST, and --file needs --write.")
    server_flags = context.parent.params if context.parent else {}
    folders = [*server_flags["roots"], *roots]
    if host and write and not folders and not file and not HOSTS[host].file.is_absolute():
        folders = [Path()]
    server = server_settings(folders, expose_ops or server_flags["expose_ops"], allow)
    # Only a warning, as the plugin may be installed next.
    for problem in (
        misspelt_allowances(name.strip() for names in allow for name in names.split(",")) if allow else ()
    ):
        click.secho(printable(f"--allow: {problem}"), fg="yellow", err=True)
    if host and write:
        require(*_SDK)
        target = (file or HOSTS[host].file).absolute()
        merge_entry(HOSTS[host], server, target)
        if not as_json:
            _say_what_was_granted(HOSTS[host], target, folders, server["env"]["G6_MCP_SENSITIVE"])
            return
    if as_json:
        settings = {name: each.settings(server) for name, each in HOSTS.items()}
        click.echo(json.dumps(settings[host] if host else settings, indent=2))
        return
    for name in [host] if host else HOSTS:
        click.secho(f"# {HOSTS[name].title}: {HOSTS[name].file}", bold=True, err=bool(host))
        click.echo(settings_text(HOSTS[name], server), nl=False)


def _say_what_was_granted(host: Host, file: Path, roots: list[Path], allowed: str) -> None:
    folders = ", ".join(str(root.resolve()) for root in roots) or "none; add one with `--root DIR`"
    lines = [
        f"Added G6 to {file}. Restart {host.title}, and trust the server if it asks.",
        f"Folders that the agent may name: {folders}",
        f"Sensitive ops that it may run: {allowed or 'none; add one with `--allow COMPONENT[.OP]`'}",
    ]
    click.echo(printable("\n".join(lines)))
