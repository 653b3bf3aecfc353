"""One server as a block. It is started when its ops are first needed, never by a listing."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g6.core import Block, Call, Op, Refusal, Result, require
from g6.core.codes import COMPONENT_UNLOADABLE
from g6_mcp_bridge.codes import NO_ANSWER, TOOL_FAILED
from g6_mcp_bridge.remembered import recall, remember
from g6_mcp_bridge.servers_file import Entry
from g6_mcp_bridge.tools import MAY_HAVE_ACTED, Replies, Tool, effect_of

if TYPE_CHECKING:
    from g6_mcp_bridge.connection import Connection


class ServerBlock(Block):
    def __init__(self, name: str, entry: Entry) -> None:
        summary = f"The tools of the MCP server `{name}`. Describe it to list them."
        super().__init__(name, summary, ops=[], guide=Path(__file__).with_name("guide.md"))
        self._entry = entry
        self._lock = threading.RLock()
        self._connection: Connection | None = None
        self._tools: dict[str, Tool] | None = None

    @property
    def known_ops(self) -> Mapping[str, Op]:
        return self._remembered_ops if self._tools is None else self._ops

    @property
    def ops(self) -> Mapping[str, Op]:
        self._connected()
        return self._ops

    @cached_property
    def _remembered_ops(self) -> dict[str, Op]:
        return {name: self._as_op(tool) for name, tool in recall(self._entry).items()}

    def _connected(self) -> Connection:
        """A session whose list of tools is current, and is the one in `_ops`."""
        with self._lock:
            if self._connection and self._connection.is_stale:
                try:
                    self._adopt(self._connection.list_tools())
                except ConnectionError:
                    self._drop(self._connection)
            if self._connection is None:
                self._connection = self._connect()
            return self._connection

    def _connect(self) -> Connection:
        require("mcp.server.mcpserver", package="mcp>=2.4,<3")
        from g6_mcp_bridge.connection import connect
        from g6_mcp_bridge.settings import read_server

        try:
            connection, tools = connect(read_server(self._entry))
        except (ValueError, ConnectionError) as error:
            message = f"The MCP server `{self.name}` is not available: {error}."
            raise Refusal(COMPONENT_UNLOADABLE, message, "Check its `mcpServers` entry.") from None
        self._adopt(tools)
        return connection

    def _adopt(self, tools: dict[str, Tool]) -> None:
        if tools != self._tools:
            self._ops = {name: self._as_op(tool) for name, tool in tools.items()}
            self._tools = tools
            remember(self._entry, tools)

    def _as_op(self, tool: Tool) -> Op:
        replies = Replies(tool)
        op = Op.from_schema(
            tool.name,
            tool.input_schema or {},
            partial(self._call, tool, replies),
            purpose=" ".join((tool.description or tool.title or "").split()),
            output_schema=replies.schema,
            effect=effect_of(tool),
            # G6 can't tell which arguments are paths, so its roots confine no tool, not even one that reads.
            sensitive=True,
        )
        read_only = bool(tool.annotations and tool.annotations.read_only_hint)
        return replace(op, read_only=read_only, brief=replies.brief)

    def _call(self, tool: Tool, replies: Replies, args: dict[str, Any], call: Call) -> Result:
        # A server that has forgotten a session ran nothing, so the call is safe to send in a new one.
        answer = self._send(tool, args, call) or self._send(tool, args, call)
        if answer is None:
            raise Refusal(
                TOOL_FAILED, f"`{self.name}` ends each session at once, so `{tool.name}` did not run."
            )
        return replies.read(answer)

    def _send(self, tool: Tool, args: dict[str, Any], call: Call) -> dict[str, Any] | None:
        """The tool's result, or None if the session had expired."""
        from mcp import MCPError, SessionNotFoundError
        from mcp.types import CONNECTION_CLOSED, REQUEST_TIMEOUT

        connection = self._connected()
        if (self._tools or {}).get(tool.name) != tool:
            message = f"`{self.name}.{tool.name}` has just changed, so it did not run."
            raise Refusal(TOOL_FAILED, message, "Describe it again.")
        try:
            return connection.call_tool(tool.name, args, call)
        except Refusal as cancelled:
            raise Refusal(cancelled.code, cancelled.message, fields=MAY_HAVE_ACTED) from None
        except SessionNotFoundError:
            self._drop(connection)
            return None
        except Exception as error:
            cause = f"`{self.name}.{tool.name}`: {connection.explain(error)}."
            code = error.code if isinstance(error, MCPError) else None
            if code not in (None, CONNECTION_CLOSED, REQUEST_TIMEOUT):
                raise Refusal(TOOL_FAILED, cause) from None
            if code == CONNECTION_CLOSED:
                self._drop(connection)
            raise Refusal(
                NO_ANSWER, cause, "See whether it took effect before you retry.", MAY_HAVE_ACTED
            ) from None

    def _drop(self, connection: Connection) -> None:
        """The next call starts the server afresh."""
        with self._lock:
            if self._connection is connection:
                self._connection = None
                connection.close()
