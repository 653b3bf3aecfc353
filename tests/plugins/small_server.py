"""A real MCP server for the bridge's tests. It serves stdio, or the transport and port it is given."""

import os
import sys

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context

server = MCPServer("small")


@server.tool(structured_output=False)
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def die() -> str:
    os._exit(1)


@server.tool()
async def linger(ctx: Context) -> str:
    await ctx.report_progress(1, 2, "half")
    await anyio.sleep(60)
    return "done"


@server.tool(structured_output=False)
def header(name: str, ctx: Context) -> str:
    return ctx.headers.get(name, "unset")


@server.tool()
async def grow(ctx: Context) -> str:
    server.add_tool(variable, name="grown")
    await ctx.notify_tools_changed()
    return "done"


if sys.argv[1:]:
    server.run(sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
else:
    server.run()
