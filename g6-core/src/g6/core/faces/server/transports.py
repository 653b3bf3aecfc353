"""Serves over stdio, or over streamable HTTP on loopback."""

import secrets
import socket
import sys

import uvicorn
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from g6.core.faces.server.app import build_server
from g6.core.faces.server.tools import Toolbox

# The SDK's 4 MiB is below what ops accept, and JSON escapes can make text several times longer.
_MOST_REQUEST_BYTES = 64 * 2**20


async def serve_stdio(toolbox: Toolbox) -> None:
    server = build_server(toolbox)
    async with stdio_server() as (requests, replies):
        # A plugin's buffered `print` would otherwise reach the client when the process exits.
        sys.stdout = sys.stderr
        await server.run(requests, replies, server.create_initialization_options())


async def serve_http(toolbox: Toolbox, listener: socket.socket, token: str) -> None:
    app = build_server(toolbox).streamable_http_app(max_request_body_size=_MOST_REQUEST_BYTES)

    async def with_token_only(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _bears(token, Headers(scope=scope)):
            await app(scope, receive, send)
        else:
            challenge = {"WWW-Authenticate": "Bearer"}
            await PlainTextResponse("A bearer token is needed.", 401, challenge)(scope, receive, send)

    config = uvicorn.Config(with_token_only, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    await uvicorn.Server(config).serve([listener])


def _bears(token: str, headers: Headers) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())
