"""The real filesystem MCP server, kept running and pointed at one environment after another."""

import json
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from g6.core import Refusal, require
from synth.evaluation.codes import CLIENT_MISSING, SERVER_FAILED
from synth.evaluation.trajectory import ToolResult
from synth.services.filesystem.server_package import server_command

if TYPE_CHECKING:
    from mcp import types

_REPLY_SECONDS = 60
_POLL_SECONDS = 0.002


class FilesystemServer:
    """One server process, for one thread. Starting it is slow and `open` is quick, so keep it.

    `server` is a version of the npm package, or the folder of an installed copy.
    """

    def __init__(self, server: str | Path | None = None) -> None:
        self._command = server_command(server)
        require("mcp", package="mcp>=2.4", code=CLIENT_MISSING)
        self._connection: _Connection | None = None

    def open(self, root: Path) -> None:
        """Give the tools `root`, and nothing else, to work in."""
        root = root.resolve()
        # Older servers don't decode a root's URI, so a path that needs escaping takes a new process.
        if self._connection and root.as_uri() == f"file://{root}":
            with suppress(Refusal):  # If it has died, a new one serves as well.
                self._connection.aim(root)
                return
        self.close()
        self._connection = _Connection(self._command, root)

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools' schemas, in OpenAI's chat format."""
        return self._connected().tools

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Run a tool, and return the text that MCPMark shows a model: the whole result, errors included."""
        return self._connected().call(name, arguments)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connected(self) -> "_Connection":
        if self._connection is None:
            raise Refusal(SERVER_FAILED, "The server has no folder yet.", next="Call `open(root)` first.")
        return self._connection


class _Connection:
    """A blocking front on the SDK's client, whose event loop runs in a thread of its own."""

    def __init__(self, command: list[str], root: Path) -> None:
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client

        self._root = root
        self._resources = ExitStack()
        # Older servers resolve relative paths here. As under MCPMark, it is outside the environment.
        home = self._resources.enter_context(tempfile.TemporaryDirectory(prefix="g6-server-"))
        self._log = Path(home, "log")
        log = self._resources.enter_context(self._log.open("w"))
        self._portal = self._resources.enter_context(start_blocking_portal())
        process = StdioServerParameters(
            command=command[0], args=[*command[1:], str(root)], cwd=home, env={"TZ": "UTC"}
        )
        client = Client(
            stdio_client(process, errlog=log),
            mode="legacy",
            list_roots_callback=self._roots,
            read_timeout_seconds=_REPLY_SECONDS,
            validate_tool_results=False,
        )
        with self._failure_as_refusal():
            self._client = self._resources.enter_context(self._portal.wrap_async_context_manager(client))
            self.tools = [_chat_schema(tool) for tool in self._portal.call(self._client.list_tools).tools]

    def aim(self, root: Path) -> None:
        from mcp.types import RootsListChangedNotification

        self._root = root
        with self._failure_as_refusal():
            self._portal.call(self._client.session.send_notification, RootsListChangedNotification())
            # The server takes up new roots in its own time, and sends no acknowledgement.
            deadline = time.monotonic() + _REPLY_SECONDS
            while self._allowed_folders() != [str(root)]:
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it did not take up {root}")
                time.sleep(_POLL_SECONDS)

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

        with self._failure_as_refusal():
            try:
                result = self._portal.call(partial(self._client.call_tool, name, dict(arguments)))
            except (ConnectionClosedError, RequestTimeoutError):
                raise
            except MCPError as error:
                return f"Error: {error}"
        blocks = [block.model_dump(mode="json", by_alias=True, exclude_none=True) for block in result.content]
        return json.dumps(
            {
                "meta": result.meta,
                "content": [
                    block | {"annotations": block.get("annotations"), "meta": None} for block in blocks
                ],
                "structuredContent": result.structured_content,
                "isError": result.is_error,
            }
        )

    def close(self) -> None:
        self._resources.close()

    def _allowed_folders(self) -> list[str]:
        return ToolResult("", self.call("list_allowed_directories", {})).text.splitlines()[1:]

    async def _roots(self, context: object) -> "types.ListRootsResult":
        from mcp.types import ListRootsResult

        return ListRootsResult.model_validate({"roots": [{"uri": self._root.as_uri()}]})

    @contextmanager
    def _failure_as_refusal(self) -> Iterator[None]:
        """The SDK reports a dead server by many types, some in groups, so all are caught."""
        try:
            yield
        except Refusal:
            raise
        except Exception as error:
            cause = _logged_error(self._log) or _first_cause(error)
            self.close()
            raise Refusal(SERVER_FAILED, f"The filesystem server failed: {cause}.") from error


def _logged_error(log: Path) -> str | None:
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return next((line[:300] for line in reversed(lines) if "Error" in line), None)


def _first_cause(error: BaseException) -> str:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)


def _chat_schema(tool: "types.Tool") -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
    return {"type": "function", "function": function}
