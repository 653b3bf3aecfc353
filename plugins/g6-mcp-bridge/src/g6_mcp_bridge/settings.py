"""One entry of the `mcpServers` file."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from g6_mcp_bridge.servers_file import Entry

_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>\w+|/)(?::-(?P<default>[^}]*))?\}")
# Gemini CLI also fills in `$NAME`. Elsewhere that is plain text, as in a password or a shell command.
_BARE_VARIABLE = re.compile(r"\$(\w+)")
_EDITOR_VALUE = re.compile(r"\$\{(?:input|config|command|workspaceFolder):[\w. -]+\}")


class Server(BaseModel):
    """How to reach one server. Hosts add keys of their own, which are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = Field(None, validation_alias=AliasChoices("httpUrl", "url", "serverUrl"))
    headers: dict[str, str] = {}
    type: str | None = None
    include_tools: list[str] | None = Field(None, alias="includeTools")
    exclude_tools: list[str] = Field([], alias="excludeTools")

    def offers(self, tool: str) -> bool:
        return tool not in self.exclude_tools and (self.include_tools is None or tool in self.include_tools)

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        return self


def read_server(entry: Entry) -> Server:
    """The entry with its `${VARIABLE}`s filled in. Raises `ValueError`, which never quotes a value."""
    if isinstance(entry.settings, dict) and entry.settings.get("envFile"):
        raise ValueError("`envFile` is not read; name the variables in `env`")
    try:
        return Server.model_validate(
            _expanded(entry.settings, _variables(entry.file), entry.file.parent.name == ".gemini")
        )
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its entry"
        raise ValueError(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def _variables(file: Path) -> dict[str, str]:
    """The environment, over the names that VS Code and Cursor define."""
    # A project's file is `.vscode/mcp.json`, `.cursor/mcp.json` or `.mcp.json`.
    workspace = file.parent.parent if file.parent.name in (".vscode", ".cursor") else file.parent
    editors = {
        "workspaceFolder": str(workspace),
        "workspaceFolderBasename": workspace.name,
        "userHome": str(Path.home()),
        "pathSeparator": os.sep,
        "/": os.sep,
    }
    return editors | dict(os.environ)


def _expanded(value: Any, variables: Mapping[str, str], takes_bare_names: bool) -> Any:
    def filled(use: re.Match[str]) -> str:
        text = variables.get(use["name"], use["default"])
        if text is None:
            raise ValueError(f"the variable {use['name']} is not set")
        return text

    if isinstance(value, dict):
        return {key: _expanded(item, variables, takes_bare_names) for key, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, variables, takes_bare_names) for item in value]
    if not isinstance(value, str):
        return value
    if use := _EDITOR_VALUE.search(value):
        raise ValueError(f"only VS Code can fill in {use[0]}; use an environment variable, as ${{NAME}}")
    if takes_bare_names:
        value = _BARE_VARIABLE.sub(lambda use: f"${{{use[1]}}}" if use[1] in variables else use[0], value)
    return _VARIABLE.sub(filled, value)
