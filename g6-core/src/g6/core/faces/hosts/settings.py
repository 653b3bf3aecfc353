"""Each host's settings file, and the entry that starts G6 from it."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import click

from g6.core.kernel.policy import Policy

SERVER_NAME = "g6"
# By convention, the endings of the settings that name a file or folder.
_PATH_SETTINGS = ("_CONFIG", "_HOME", "_SERVERS")


class Host(NamedTuple):
    title: str
    file: Path
    """A relative path starts from the project's folder."""
    section: str = "mcpServers"
    names_transport: bool = True
    reads_toml: bool = False

    def entry(self, server: dict[str, Any]) -> dict[str, Any]:
        return {"type": "stdio", **server} if self.names_transport else server

    def settings(self, server: dict[str, Any]) -> dict[str, Any]:
        return {self.section: {SERVER_NAME: self.entry(server)}}


HOSTS = {
    "claude-code": Host("Claude Code", Path(".mcp.json")),
    "claude-desktop": Host(
        "Claude Desktop",
        Path(click.get_app_dir("Claude")).with_name("Claude") / "claude_desktop_config.json",
        names_transport=False,
    ),
    "codex": Host("Codex", Path(".codex/config.toml"), "mcp_servers", names_transport=False, reads_toml=True),
    "cursor": Host("Cursor", Path(".cursor/mcp.json")),
    "gemini-cli": Host("Gemini CLI", Path(".gemini/settings.json"), names_transport=False),
    "vscode": Host("VS Code", Path(".vscode/mcp.json"), "servers"),
}


def server_settings(roots: Iterable[Path], expose_ops: bool, allow: Iterable[str]) -> dict[str, Any]:
    """A host passes on no variables and starts anywhere, so all is spelled out, with absolute paths."""
    from g6.core.kernel.keys import holds_secret

    # -P keeps the host's working folder, which may be anyone's project, off the import path.
    args = ["-P", "-m", "g6.core.cli", "mcp"]
    for root in roots:
        args += ["--root", str(root.resolve())]
    if expose_ops:
        args.append("--expose-ops")
    env = {
        name: str(Path(value).expanduser().resolve()) if name.endswith(_PATH_SETTINGS) else value
        for name, value in sorted(os.environ.items())
        if name.startswith("G6_") and value and not holds_secret(name, value)
    }
    env["G6_MCP_SENSITIVE"] = ",".join(sorted(Policy.mcp().allowed.union(allow)))
    return {"command": sys.executable, "args": args, "env": env}
