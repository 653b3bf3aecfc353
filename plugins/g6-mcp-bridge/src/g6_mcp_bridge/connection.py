"""A live session with one server, for callers that are not async."""

import atexit
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from queue import SimpleQueue
from typing import Any, TextIO

import anyio
import httpx2
from anyio.abc import TaskStatus
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client import NotificationFilter
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.types import CallToolResult

from g6.core import Call
from g6_mcp_bridge.settings import Server
from g6_mcp_bridge.tools import Tool, read_tools

# The first start of an `npx` server includes its download.
_START_SECONDS = 60
_CALL_SECONDS = 600
_POLL_SECONDS = 0.05
_MOST_PAGES = 1000
_LOG_CHARS = 500
_SHORTEST_SECRET = 8


def connect(server: Server) -> tuple["Connection", dict[str, Tool]]:
    """Starts or reaches the server and lists its tools. Raises `ConnectionError` with the cause."""
    try:
        connection = Connection(server)
    except ConnectionError as first:
        if server.url is None or server.type is not None:
            raise
        # A bare `url` is streamable HTTP to most hosts, and the older SSE to Gemini CLI and Cursor.
        try:
            connection = Connection(server.model_copy(update={"type": "sse"}))
        except ConnectionError:
            raise first from None
    try:
        return connection, connection.list_tools()
    except ConnectionError:
        connection.close()
        raise


class Connection:
    """Making it raises `ConnectionError` with the cause."""

    def __init__(self, server: Server) -> None:
        self._has_changed = False
        self._is_deaf = False
        self._server = server
        self._listed: list[Any] = []
        self._resources = ExitStack()
        log = self._resources.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
        self._portal = self._resources.enter_context(start_blocking_portal())
        middleware: list[Any] = [self._keep_listing, NotificationFilter(self._notice_change)]
        try:
            session = self._portal.wrap_async_context_manager(_session(server, log, middleware))
            self._client = self._resources.enter_context(session)
            listening, _ = self._portal.start_task(self._listen)
            self._resources.callback(listening.cancel)
        except Exception as error:
            log.seek(0)
            said = self._redacted(log.read()).strip()[-_LOG_CHARS:]
            self.close()
            raise ConnectionError(self.explain(error) + (f". It printed: {said}" if said else "")) from None
        atexit.register(self.close)

    @property
    def is_stale(self) -> bool:
        """Whether the server has said that its tools changed since they were listed, or can no longer say."""
        return self._has_changed or self._is_deaf

    def list_tools(self) -> dict[str, Tool]:
        """Those that the entry does not leave out. Raises `ConnectionError`."""
        self._has_changed, self._listed = False, []
        try:
            self._portal.call(self._ask_for_every_page)
        except Exception as error:
            raise ConnectionError(self.explain(error)) from None
        return {name: tool for name, tool in read_tools(self._listed).items() if self._server.offers(name)}

    def call_tool(self, name: str, args: dict[str, Any], call: Call) -> dict[str, Any]:
        """The result as it is on the wire. Raises what the client raises, or `Refusal` on cancelling."""
        reports: SimpleQueue[tuple[float, float | None, str]] = SimpleQueue()

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            reports.put((progress, total, message or ""))

        answer: Future[CallToolResult] = self._portal.start_task_soon(
            self._client.call_tool, name, args, _CALL_SECONDS, on_progress
        )
        try:
            while True:
                finished = wait([answer], _POLL_SECONDS).done
                while call.on_progress and not reports.empty():
                    call.on_progress(*reports.get())
                if finished:
                    return _on_the_wire(answer.result())
                call.check_cancelled()
        finally:
            answer.cancel()

    def close(self) -> None:
        atexit.unregister(self.close)
        # A server that has died can't be shut down in good order.
        with suppress(Exception):
            self._resources.close()

    def explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        return self._redacted(str(error) or type(error).__name__).rstrip(".")

    def _redacted(self, text: str) -> str:
        server = self._server
        for secret in (server.url or "", *server.env.values(), *server.headers.values()):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[redacted]")
        return text

    async def _ask_for_every_page(self) -> None:
        cursors: list[str | None] = [None]
        with anyio.fail_after(_START_SECONDS):
            while len(cursors) <= _MOST_PAGES:
                cursor = (await self._client.list_tools(cursor=cursors[-1])).next_cursor
                # A server that repeats a cursor would only repeat its pages.
                if not cursor or cursor in cursors:
                    return
                cursors.append(cursor)
        raise ConnectionError(f"its list of tools has more than {_MOST_PAGES} pages")

    async def _keep_listing(self, message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """Keeps the tools as listed. The SDK refuses them all over one bad schema, so it gets an outline."""
        result = await send(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self._listed += result["tools"]
        return result | {"tools": [_outline(tool) for tool in read_tools(result["tools"]).values()]}

    def _notice_change(self, message: Any) -> Any:
        self._has_changed |= message.method == "notifications/tools/list_changed"
        return message

    async def _listen(self, *, task_status: TaskStatus[None]) -> None:
        """From protocol 2026-07-28 on, a server tells of changes only when asked to."""
        tools = self._client.server_capabilities.tools
        async with AsyncExitStack() as stack:
            events = None
            if tools and tools.list_changed:
                with suppress(ListenNotSupportedError, MCPError, SubscriptionLost, TimeoutError):
                    events = await stack.enter_async_context(self._client.listen(tools_list_changed=True))
            task_status.started()
            if events is not None:
                with suppress(SubscriptionLost):
                    async for _ in events:
                        pass  # `_notice_change` has seen it, before any reply that came after it.
                self._is_deaf = True


def _outline(tool: Tool) -> dict[str, Any]:
    """What the SDK needs to call a tool: its parameters' schemas may ask for HTTP headers."""
    properties = (tool.input_schema or {}).get("properties")
    named = properties.items() if isinstance(properties, dict) else ()
    schema = {"type": "object", "properties": {name: part for name, part in named if isinstance(part, dict)}}
    return {"name": tool.name, "inputSchema": schema}


def _on_the_wire(result: CallToolResult) -> dict[str, Any]:
    blocks = [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in result.content]
    return {"content": blocks, "structuredContent": result.structured_content, "isError": result.is_error}


@asynccontextmanager
async def _session(server: Server, log: TextIO, middleware: list[Any]) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if server.url is None:
            # Of G6's environment the child gets only the SDK's short list (PATH, HOME and the like).
            launch = StdioServerParameters(**server.model_dump(include={"command", "args", "env", "cwd"}))
            transport = stdio_client(launch, errlog=log)
        elif server.type == "sse":
            transport = sse_client(server.url, headers=server.headers)
        else:
            timeout = httpx2.Timeout(_START_SECONDS, read=_CALL_SECONDS)
            http = await stack.enter_async_context(
                httpx2.AsyncClient(headers=server.headers, timeout=timeout)
            )
            transport = streamable_http_client(server.url, http_client=http)
        # The bridge checks results itself, to tell a reply that misfits from no reply at all.
        client = Client(
            transport, read_timeout_seconds=_START_SECONDS, middleware=middleware, validate_tool_results=False
        )
        yield await stack.enter_async_context(client)
