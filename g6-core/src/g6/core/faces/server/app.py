"""The MCP server: each call runs in a thread, with progress and cancellation passed through."""

import asyncio
import json
from contextlib import suppress
from importlib import metadata
from typing import Any

import anyio
import mcp.types
from mcp.server import Server

from g6.core.faces.server.tools import Toolbox
from g6.core.faces.wire import sendable
from g6.core.kernel import ledger
from g6.core.kernel.blocks import crashed
from g6.core.kernel.calls import Call
from g6.core.kernel.results import Result

# Enough that slow ops can't take every thread from the quick ones.
_MOST_CONCURRENT_CALLS = 256


class _LedgerWriter:
    """Writes quick calls' rows after their replies have gone: a host may kill the server at any time."""

    def __init__(self) -> None:
        self._is_due = False

    def write_soon(self, loop: asyncio.AbstractEventLoop) -> None:
        if not self._is_due:
            self._is_due = True
            loop.call_later(0.05, self._write)

    def _write(self) -> None:
        self._is_due = False
        ledger.flush()


def build_server(toolbox: Toolbox) -> Server[Any]:
    threads = anyio.CapacityLimiter(_MOST_CONCURRENT_CALLS)

    ledger_writer = _LedgerWriter()

    async def list_tools(context: Any, params: object) -> mcp.types.ListToolsResult:
        return mcp.types.ListToolsResult(tools=await anyio.to_thread.run_sync(toolbox.listing))

    async def call_tool(context: Any, params: mcp.types.CallToolRequestParams) -> mcp.types.CallToolResult:
        loop = asyncio.get_running_loop()

        def report(done: float, total: float | None, message: str) -> None:
            sending = context.session.report_progress(done, total, sendable(message) or None)
            # A client that has gone away must not fail the op.
            with suppress(Exception):
                asyncio.run_coroutine_threadsafe(sending, loop).result()

        call = Call(toolbox.policy, report)
        try:
            return await anyio.to_thread.run_sync(
                _reply, toolbox, params, call, abandon_on_cancel=True, limiter=threads
            )
        except anyio.get_cancelled_exc_class():
            call.cancel.set()
            raise
        finally:
            ledger_writer.write_soon(loop)

    return Server(
        "g6",
        version=metadata.version("g6-core"),
        instructions=sendable(toolbox.introduction.instructions),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _reply(toolbox: Toolbox, params: mcp.types.CallToolRequestParams, call: Call) -> mcp.types.CallToolResult:
    try:
        return _on_the_wire(toolbox.call(params.name, params.arguments or {}, call))
    except BaseException as error:  # Even a KeyboardInterrupt that an op raises would end the server.
        return _on_the_wire(crashed(error))


def _on_the_wire(result: Result) -> mcp.types.CallToolResult:
    reply = sendable(result.to_dict())
    text = mcp.types.TextContent(type="text", text=json.dumps(reply, ensure_ascii=False))
    return mcp.types.CallToolResult(content=[text], structured_content=reply, is_error=not result.ok)
