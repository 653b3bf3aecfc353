"""Each server's last list of tools, so that listings can show them without starting it."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from g6.core.files import write_atomically
from g6.core.keys import g6_home
from g6_mcp_bridge.servers_file import Entry
from g6_mcp_bridge.tools import Tool, read_tools


def recall(entry: Entry) -> dict[str, Tool]:
    """Empty if the server has not run with this entry, or the file is damaged: it is only a cache."""
    try:
        return read_tools(json.loads(_file(entry).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def remember(entry: Entry, tools: Mapping[str, Tool]) -> None:
    if tools != recall(entry):
        listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
        with suppress(OSError):
            _file(entry).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_file(entry), json.dumps(listed).encode())


def _file(entry: Entry) -> Path:
    identity = json.dumps([str(entry.file), entry.settings], sort_keys=True)
    return g6_home() / "mcp-tools" / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
