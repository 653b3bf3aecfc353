"""The official filesystem MCP server: its command, and a process that follows any folder."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from g6.core import Refusal
from synth.codes import SERVER_FAILED
from synth.service import ServerCommand, node_program, npm_package
from synth.service.connection import REPLY_SECONDS, Connection, require_client

PACKAGE = "@modelcontextprotocol/server-filesystem"
DEFAULT_VERSION = "2026.8.31"
_SETTING = "G6_FILESYSTEM_SERVER"
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_POLL_SECONDS = 0.002


def server_program(server: str | Path | None) -> list[str]:
    """What starts `server`: a version, which is installed once, or the package's folder."""
    node = node_program()
    choice = str(server or os.environ.get(_SETTING) or DEFAULT_VERSION)
    advice = "Check the network, or install the package yourself and pass its folder as --server."
    package = (
        npm_package(PACKAGE, choice, "filesystem", advice) if _VERSION.fullmatch(choice) else Path(choice)
    )
    script = package if package.is_file() else package / "dist" / "index.js"
    if not script.is_file():
        raise Refusal(
            SERVER_FAILED,
            f"`{choice}` is neither a version, such as {DEFAULT_VERSION}, nor a folder with dist/index.js.",
            next=f"Correct --server or {_SETTING}.",
        )
    return [node, str(script.resolve())]


def server_command(program: list[str], root: Path) -> ServerCommand:
    # Older servers resolve relative paths from where they start. As under MCPMark, that is not `root`.
    return ServerCommand([*program, str(root)], {"TZ": "UTC"})


class FilesystemServer:
    """One server process, for one thread. Starting it is slow and `open` is quick, so keep it.

    `server` is a version of the npm package, or the folder of an installed copy.
    """

    def __init__(self, server: str | Path | None = None) -> None:
        self._program = server_program(server)
        require_client()
        self._connection: Connection | None = None

    def open(self, root: Path) -> None:
        """Give the tools `root`, and nothing else, to work in."""
        root = root.resolve()
        # Older servers don't decode a root's URI, so a path that needs escaping takes a new process.
        if self._connection and root.as_uri() == f"file://{root}":
            with suppress(Refusal):  # If it has died, a new one serves as well.
                _aim(self._connection, root)
                return
        self.close()
        self._connection = Connection("filesystem", server_command(self._program, root), root)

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

    def _connected(self) -> Connection:
        if self._connection is None:
            raise Refusal(SERVER_FAILED, "The server has no folder yet.", next="Call `open(root)` first.")
        return self._connection


def _aim(connection: Connection, root: Path) -> None:
    connection.offer_root(root)
    deadline = time.monotonic() + REPLY_SECONDS
    while _allowed_folders(connection) != [str(root)]:
        if time.monotonic() > deadline:
            raise Refusal(SERVER_FAILED, f"The filesystem server did not take up {root}.")
        time.sleep(_POLL_SECONDS)


def _allowed_folders(connection: Connection) -> list[str]:
    listing: str = json.loads(connection.call("list_allowed_directories", {}))["content"][0]["text"]
    return listing.splitlines()[1:]
