"""The settings with which MCP hosts start `g6 mcp`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from g6.core.kernel.policy import Policy

# By convention, the endings of the settings that name a file or folder.
_PATH_SETTINGS = ("_CONFIG", "_HOME", "_SERVERS")


class Host(NamedTuple):
    title: str
    location: str
    section: str = "mcpServers"
    names_transport: bool = True

    def settings(self, server: dict[str, Any]) -> dict[str, Any]:
        return {self.section: {"g6": {"type": "stdio", **server} if self.names_transport else server}}


HOSTS = {
    "claude-code": Host("Claude Code", ".mcp.json in the project"),
    "claude-desktop": Host(
        "Claude Desktop",
        "claude_desktop_config.json (Settings, Developer, Edit Config)",
        names_transport=False,
    ),
    "cursor": Host("Cursor", ".cursor/mcp.json in the project or in your home folder"),
    "vscode": Host("VS Code", ".vscode/mcp.json in the project", section="servers"),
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
