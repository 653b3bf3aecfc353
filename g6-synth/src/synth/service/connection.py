"""A running MCP server, behind a blocking front."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g6.core import Refusal, require
from synth.codes import CLIENT_MISSING, SERVER_FAILED
from synth.service.scratch import Scratch

if TYPE_CHECKING:
    from mcp import types

REPLY_SECONDS = 60
# Many servers that start at once share the processors.
_START_SECONDS = 300
_CLIENT = "mcp>=2,<3"


@dataclass(frozen=True)
class ServerCommand:
    """How to start an MCP server that talks on its standard streams."""

    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Variables to add to the few, such as PATH, that an MCP client passes on."""
    cwd: Path | None = None
    """Where to start it; by default, in an empty folder."""

    def list_tools(self, service: str) -> list[dict[str, Any]]:
        """Starts the server only to read its tools' schemas. `service` names it in a refusal."""
        with closing(Connection(service, self)) as connection:
            return connection.tools


def require_client() -> None:
    require("mcp", package=_CLIENT, code=CLIENT_MISSING)
    if not (version := metadata.version("mcp")).startswith("2."):
        raise Refusal(
            CLIENT_MISSING,
            f"This needs `{_CLIENT}`, and version {version} is installed.",
            next=f'Install it in G6\'s environment: pip install "{_CLIENT}"',
        )


class Connection:
    """The SDK's client, whose event loop runs in a thread of its own. `root` is offered as MCP's one root."""

    def __init__(self, service: str, command: ServerCommand, root: Path | None = None) -> None:
        require_client()
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client

        self._service = service
        self._root = root
        self._resources = ExitStack()
        home = Scratch()
        self._resources.callback(home.close)
        self._log = home.path / "log"
        log = self._resources.enter_context(self._log.open("w"))
        self._portal = self._resources.enter_context(start_blocking_portal())
        program, *arguments = command.argv
        process = StdioServerParameters(
            command=program, args=arguments, cwd=command.cwd or home.path, env=dict(command.env)
        )
        client = Client(
            stdio_client(process, errlog=log),
            mode="legacy",
            list_roots_callback=self._roots if root else None,
            read_timeout_seconds=_START_SECONDS,
        )
        with self._failure_as_refusal():
            self._client = self._resources.enter_context(self._portal.wrap_async_context_manager(client))
            self.tools = [_chat_schema(tool) for tool in self._portal.call(self._client.list_tools).tools]

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        from mcp import types
        from mcp.shared.exceptions import MCPError

        params = types.CallToolRequestParams(name=name, arguments=dict(arguments))
        with self._failure_as_refusal():
            try:
                # Not `call_tool`, which raises where a result breaks its schema: MCPMark shows that result.
                result = self._request(types.CallToolRequest(params=params), types.CallToolResult)
            except MCPError as error:
                if error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT):
                    raise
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

    def answers(self) -> bool:
        from mcp import types

        try:
            with self._failure_as_refusal():
                self._request(types.PingRequest(), types.EmptyResult)
        except Refusal:
            return False
        return True

    def offer_root(self, root: Path) -> None:
        """The server takes it up in its own time, and sends no acknowledgement."""
        from mcp.types import RootsListChangedNotification

        self._root = root
        with self._failure_as_refusal():
            self._portal.call(self._client.session.send_notification, RootsListChangedNotification())

    def close(self) -> None:
        self._resources.close()

    def _request(self, request: Any, result_type: Any) -> Any:
        return self._portal.call(self._client.session.send_request, request, result_type, REPLY_SECONDS)

    async def _roots(self, context: object) -> "types.ListRootsResult":
        from mcp.types import ListRootsResult

        return ListRootsResult.model_validate({"roots": [{"uri": self._root and self._root.as_uri()}]})

    @contextmanager
    def _failure_as_refusal(self) -> Iterator[None]:
        """The SDK reports a dead server by many types, some in groups, so all are caught."""
        try:
            yield
        except Exception as error:
            cause = _logged_error(self._log) or _first_cause(error)
            self.close()
            raise Refusal(SERVER_FAILED, f"The {self._service} server failed: {cause}.") from error


def _logged_error(log: Path) -> str | None:
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    return next((line[:300] for line in reversed(lines) if "Error" in line), None)


def _first_cause(error: BaseException) -> str:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)


def _chat_schema(tool: "types.Tool") -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
    return {"type": "function", "function": function}
