"""Which tools the server lists, and the op behind each."""

import hashlib
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mcp.types

from g6.core.faces.catalog import CATALOG, plugin_tools
from g6.core.faces.introduction import Introduction, introduce
from g6.core.faces.wire import sendable
from g6.core.kernel import codes
from g6.core.kernel.blocks import Block
from g6.core.kernel.calls import Call
from g6.core.kernel.ops import Op
from g6.core.kernel.policy import Policy
from g6.core.kernel.registry import get_registry
from g6.core.kernel.results import Refusal, Result
from g6.core.kernel.suggest import did_you_mean

_log = logging.getLogger(__name__)
_LONGEST_TOOL_NAME = 64


class _Tool(Block):
    """A plugin's tool as a block of one op, so that G6_MCP_SENSITIVE allows it by its name."""

    def _name_in_ledger(self, op: Op) -> str:
        return op.name


@dataclass(frozen=True)
class Toolbox:
    policy: Policy
    expose_ops: bool

    @cached_property
    def introduction(self) -> Introduction:
        return introduce(get_registry().components.values())

    def listing(self) -> list[mcp.types.Tool]:
        tools = []
        for name, (block, op) in self._tools.items():
            if not self.policy.permits(block.name, op):
                continue
            try:
                tools.append(_describe(name, op, self.introduction.tool_notes.get(name, "")))
            except Exception as error:
                _log.warning("The tool %s is left out: %s", name, error)
        return tools

    def call(self, name: str, args: dict[str, Any], call: Call) -> Result:
        if name not in self._tools:
            message = f"There is no tool `{name}`.{did_you_mean(name, self._tools)}"
            return Result.refused(Refusal(codes.UNKNOWN_OP, message))
        block, op = self._tools[name]
        return block.invoke(op.name, args, call)

    @cached_property
    def _tools(self) -> dict[str, tuple[Block, Op]]:
        tools: dict[str, tuple[Block, Op]] = {name: (CATALOG, op) for name, op in CATALOG.ops.items()}
        for name, op in plugin_tools().items():
            tools[name] = (_Tool(name, op.purpose, ops=[op]), op)
        for block, op in _installed_ops() if self.expose_ops else ():
            tools.setdefault(_tool_name(block.name, op.name), (block, op))
        return tools


def _tool_name(component: str, op: str) -> str:
    """A name that every host takes; some drop a whole server over one with a dot or over 64 characters."""
    name = f"{component}__{op}"
    portable = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if portable == name and len(name) <= _LONGEST_TOOL_NAME:
        return name
    # The digest keeps `a.b` apart from `a_b`, and does not change when other tools come and go.
    suffix = "_" + hashlib.sha256(ascii(name).encode()).hexdigest()[:8]
    return portable[: _LONGEST_TOOL_NAME - len(suffix)] + suffix


def _installed_ops() -> Iterator[tuple[Block, Op]]:
    for block in get_registry().components.values():
        if isinstance(block, Block):
            try:
                yield from [(block, op) for op in block.ops.values()]
            except (Exception, SystemExit) as error:
                _log.warning("The ops of %s are left out: %s", block.name, error)


def _describe(name: str, op: Op, note: str) -> mcp.types.Tool:
    schema = op.parameters.schema if op.parameters else {}
    return mcp.types.Tool(
        name=name,
        description=sendable(op.purpose + note),
        input_schema=sendable({"properties": {}, **_lean(schema), "type": "object"}),
        annotations=mcp.types.ToolAnnotations(
            read_only_hint=op.effect == "read",
            destructive_hint=op.effect in ("local_write", "irreversible", None),
            open_world_hint=op.effect in ("external", "irreversible", None),
        ),
    )


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Without the keywords that cost an agent tokens and tell it nothing."""
    lean = {
        keyword: value
        for keyword, value in schema.items()
        if keyword != "title" and (keyword, value) not in (("default", None), ("additionalProperties", True))
    }
    for name, field in schema.get("properties", {}).items():
        if isinstance(field, dict):
            lean["properties"] = lean["properties"] | {name: _lean(field)}
    return lean
