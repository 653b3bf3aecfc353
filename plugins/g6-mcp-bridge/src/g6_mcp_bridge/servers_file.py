"""The `mcpServers` file, as MCP hosts write it. Every `g6` command reads it, so this stays light."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from g6.core import Refusal
from g6.core.codes import CONFIG_INVALID, FILE_UNREADABLE
from g6.core.files import parse_json, read_bytes
from g6.core.keys import g6_home

_SIZE_LIMIT = 10_000_000
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[]}}])", re.DOTALL)


class Entry(NamedTuple):
    """One server's settings, unchecked so that a bad entry spoils no other."""

    settings: Any
    file: Path


def configured_servers() -> dict[str, Entry]:
    """Each enabled server's entry, by component name."""
    chosen = os.environ.get("G6_MCP_SERVERS")
    path = Path(chosen).expanduser() if chosen else g6_home() / "mcp-servers.json"
    if not chosen and not path.exists():
        return {}
    data = read_bytes(path, _SIZE_LIMIT)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise Refusal(FILE_UNREADABLE, f"{path} is not UTF-8 text: {error.reason}.") from None
    match parse_json(_as_plain_json(text), str(path), FILE_UNREADABLE):
        # The last two are VS Code's `mcp.json` and `settings.json`.
        case {"mcpServers": dict(servers)} | {"servers": dict(servers)} | {"mcp": {"servers": dict(servers)}}:
            pass
        case _:
            raise Refusal(CONFIG_INVALID, f"{path} has no `mcpServers` object.")
    entries = {}
    for name, entry in servers.items():
        component = re.sub(r"[^A-Za-z0-9_-]", "_", name) or "_"
        if component in entries:
            raise Refusal(CONFIG_INVALID, f"{path} has two servers that would be named `{component}`.")
        if not (isinstance(entry, dict) and entry.get("disabled") is True):
            entries[component] = Entry(entry, path.absolute())
    return entries


def _as_plain_json(text: str) -> str:
    """Blanks the comments and trailing commas that editors allow, so that errors keep their positions."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
    return text
