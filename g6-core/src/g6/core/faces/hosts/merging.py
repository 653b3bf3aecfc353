"""Puts G6's entry into a host's settings file, and keeps the rest as it was written."""

import codecs
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit

from g6.core.faces.hosts import jsonc
from g6.core.faces.hosts.settings import SERVER_NAME, Host
from g6.core.kernel import codes
from g6.core.kernel.files import read_bytes, read_text, write_atomically
from g6.core.kernel.results import Refusal

_MOST_BYTES = 16_000_000


def settings_text(host: Host, server: dict[str, Any]) -> str:
    """A settings file that holds G6's entry alone."""
    if host.reads_toml:
        return _set_in_toml("", host.section, host.entry(server))
    return json.dumps(host.settings(server), indent=2) + "\n"


def merge_entry(host: Host, server: dict[str, Any], file: Path) -> None:
    """Adds G6's entry to `file`, or updates it. Raises `Refusal`, and then the file is unchanged."""
    exists = file.exists()
    text = read_text(file, _MOST_BYTES) if exists else ""
    parse: Callable[[str], Any] = tomllib.loads if host.reads_toml else jsonc.loads
    try:
        before = _table(parse(text), "the file")
        servers = _table(before.get(host.section, {}), f"`{host.section}`")
        entry = _updated(_table(servers.get(SERVER_NAME, {}), f"`{SERVER_NAME}`"), host.entry(server))
        if host.reads_toml:
            merged = _set_in_toml(text, host.section, entry)
        else:
            merged = jsonc.with_value(text, (host.section, SERVER_NAME), entry)
        if "\r\n" in text:
            merged = merged.replace("\r\n", "\n").replace("\n", "\r\n")
        if parse(merged) != before | {host.section: servers | {SERVER_NAME: entry}}:
            raise ValueError("adding the entry would change another setting")
    except (ValueError, RecursionError) as error:
        advice = "Mend the file, or leave out `--write` and paste the entry."
        raise Refusal(codes.CONFIG_INVALID, f"{file} was left as it is: {error}.", advice) from error
    bom = codecs.BOM_UTF8 if exists and read_bytes(file).startswith(codecs.BOM_UTF8) else b""
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, bom + merged.encode())


def _updated(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Keeps what the person added to the entry, such as a time-out or a key, but no other way to connect."""
    kept = {name: value for name, value in old.items() if name not in (*new, "type", "url", "httpUrl")}
    return new | kept | {"env": _table(old.get("env", {}), "`env`") | new["env"]}


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} does not hold named settings")
    return value


def _set_in_toml(text: str, section: str, entry: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    servers = document.setdefault(section, tomlkit.table(is_super_table=True))
    if SERVER_NAME not in servers:
        servers[SERVER_NAME] = entry
    written = servers[SERVER_NAME]
    for name in written.keys() - entry.keys():
        del written[name]
    written.update({name: value for name, value in entry.items() if written.get(name) != value})
    return tomlkit.dumps(document)
