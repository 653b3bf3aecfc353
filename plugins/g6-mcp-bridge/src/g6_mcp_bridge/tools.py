"""An MCP tool in G6's terms: its annotations as an effect, and its result as a reply."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic.alias_generators import to_camel

from g6.core import Effect, ParamContract, Refusal, Result, WarningCard
from g6_mcp_bridge.codes import REPLY_MISFITS, TOOL_ANSWERED, TOOL_FAILED

# A plan's journal leaves a step open, and so never repeats it unasked, when its refusal says this.
MAY_HAVE_ACTED = {"outcome_unknown": True}

_UNSTRUCTURED_REPLY = {
    "type": "object",
    "properties": {
        "text": {"type": "string", "description": "The tool's text blocks, joined by newlines."},
        "content": {
            "type": "array",
            "items": {"type": "object"},
            "description": "Its other blocks, as sent.",
        },
        "structured": {"description": "Its structured content, or null."},
    },
    "required": ["text", "content", "structured"],
    "additionalProperties": False,
}


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    with suppress(ValidationError):
        return validate(value)
    return None


_OR_NONE = WrapValidator(_none_if_invalid)


class _Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class Hints(_Wire):
    read_only_hint: bool | None = None
    destructive_hint: bool | None = None
    open_world_hint: bool | None = None


class Tool(_Wire):
    """A listed tool. Unlike the SDK's model it is quick to import, and a malformed part counts as absent."""

    name: str
    title: Annotated[str | None, _OR_NONE] = None
    description: Annotated[str | None, _OR_NONE] = None
    input_schema: Annotated[dict[str, Any] | None, _OR_NONE] = None
    output_schema: Annotated[dict[str, Any] | None, _OR_NONE] = None
    annotations: Annotated[Hints | None, _OR_NONE] = None


def read_tools(listed: Iterable[Any]) -> dict[str, Tool]:
    """The tools by name, leaving out any entry that has none."""
    named = (entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("name"), str))
    return {entry["name"]: Tool.model_validate(entry) for entry in named}


def effect_of(tool: Tool) -> Effect | None:
    """Where a tool leaves a hint out, the protocol's default holds, which is the worse one."""
    hints = tool.annotations
    if hints is None or (hints.read_only_hint is None and hints.destructive_hint is None):
        return None
    if hints.read_only_hint:
        return "read" if hints.open_world_hint is False else "external"
    if hints.destructive_hint is not False:
        return "irreversible"
    return "local_write" if hints.open_world_hint is False else "external"


def _without_data(block: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    for name, value in block.items():
        if name in ("data", "blob"):
            kept[f"{name}_characters"] = len(value)
        else:
            kept[name] = _without_data(value) if name == "resource" else value
    return kept


class Replies:
    """Turns one tool's results into replies."""

    def __init__(self, tool: Tool) -> None:
        self._name = tool.name
        self._is_flat = (tool.output_schema or {}).get("type") == "object"
        self._contract = ParamContract.from_schema("", tool.name, tool.output_schema or {})

    @property
    def schema(self) -> dict[str, Any]:
        """If the tool promises an object, its fields are the reply's."""
        return self._contract.schema if self._is_flat else _UNSTRUCTURED_REPLY

    def brief(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Without empty parts, and with the size of an image or other binary block in place of its data."""
        if self._is_flat:
            return fields
        blocks = [_without_data(block) for block in fields.get("content", ())]
        return {
            name: value for name, value in (fields | {"content": blocks}).items() if value not in (None, [])
        }

    def read(self, answer: dict[str, Any]) -> Result:
        """`answer` is a tool's result as it is on the wire. Raises `Refusal`."""
        blocks, structured = answer.get("content", []), answer.get("structuredContent")
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        if answer.get("isError"):
            raise Refusal(TOOL_FAILED, text or f"`{self._name}` failed and did not say why.")
        card = WarningCard(TOOL_ANSWERED, TOOL_ANSWERED.meaning)
        others = [block for block in blocks if block["type"] != "text"]
        whole = {"text": text, "content": others, "structured": structured}
        if not self._is_flat:
            return Result("qualified-draft", card, whole)
        # A key too many misleads no one who reads the promised ones.
        if misfits := [
            str(problem) for problem in self._contract.problems(structured) if problem.kind != "unknown"
        ]:
            message = f"`{self._name}` ran, but its reply does not fit its own output schema. {misfits[0]}"
            raise Refusal(
                REPLY_MISFITS, message, "Its reply is in `text` and `structured`.", whole | MAY_HAVE_ACTED
            )
        return Result("qualified-draft", card, structured or {})
