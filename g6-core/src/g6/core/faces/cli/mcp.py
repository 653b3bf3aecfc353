"""`g6 mcp` and `g6 mcp config`."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from g6.core.faces.hosts import HOSTS, server_settings
from g6.core.faces.terminal import json_option, root_option
from g6.core.kernel.extras import require
from g6.core.kernel.policy import Policy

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
    require("mcp.server.mcpserver", package="mcp>=2.4,<3")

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
@json_option
@click.pass_context
def config(
    context: click.Context,
    host: str | None,
    roots: tuple[Path, ...],
    expose_ops: bool,
    allow: tuple[str, ...],
    as_json: bool,
) -> None:
    """Print the settings that make a host start this server, with your G6_* variables.

    With HOST, standard output is just that host's JSON; without, every host is shown.
    """
    server_flags = context.parent.params if context.parent else {}
    server = server_settings(
        [*server_flags["roots"], *roots], expose_ops or server_flags["expose_ops"], allow
    )
    if as_json and not host:
        click.echo(json.dumps({name: HOSTS[name].settings(server) for name in HOSTS}, indent=2))
        return
    for name in [host] if host else HOSTS:
        click.secho(f"# {HOSTS[name].title}: {HOSTS[name].location}", bold=True, err=bool(host))
        click.echo(json.dumps(HOSTS[name].settings(server), indent=2))
