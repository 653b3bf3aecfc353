"""A trajectory as plain steps, and MCPMark's `messages.json` form of it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from g6.core import Refusal
from g6.core.files import read_json
from g6.core.llm import ToolCall
from synth.evaluation.codes import DAMAGED_RESULT

MAX_TRAJECTORY_BYTES = 500_000_000
_PLACEHOLDER_ID = "__fake_id__"


@dataclass(frozen=True)
class Instruction:
    text: str


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    raw: str
    """What the agent was shown: the whole MCP result as JSON, or `Error: ...`."""

    @property
    def text(self) -> str:
        match _decoded(self.raw):
            case {"content": list(blocks)}:
                return _text_of(blocks)
        return self.raw

    @property
    def failed(self) -> bool:
        match _decoded(self.raw):
            case {"isError": True}:
                return True
        return self.raw.startswith("Error:")


Step = Instruction | Thought | ToolCall | ToolResult


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """A call's arguments, or None when they are not a JSON object that can be sent on."""
    arguments = _decoded(call.arguments.strip() or "{}")
    try:
        json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):  # Python parses NaN and lone surrogates; servers don't.
        return None
    return arguments if isinstance(arguments, dict) else None


def encode_trajectory(steps: Iterable[Step]) -> bytes:
    """The content of a `messages.json`."""
    return json.dumps([_message(step) for step in steps], indent=2).encode()


def read_trajectory(path: Path) -> list[Step]:
    """Read a `messages.json`, whether it holds MCPMark's items or raw chat messages."""
    messages = read_json(path, limit=MAX_TRAJECTORY_BYTES)
    if not isinstance(messages, list):
        raise Refusal(DAMAGED_RESULT, f"{path} is not a trajectory: it should hold a JSON list of messages.")
    steps: list[Step] = []
    for number, message in enumerate(messages, start=1):
        try:
            steps.extend(_steps(message))
        except ValueError as error:
            raise Refusal(DAMAGED_RESULT, f"Message {number} of {path} is damaged: {error}.") from None
    return steps


def _message(step: Step) -> dict[str, Any]:
    match step:
        case Instruction(text):
            return {"content": text, "role": "user"}
        case Thought(text):
            return {
                "id": _PLACEHOLDER_ID,
                "content": [{"annotations": [], "text": text, "type": "output_text"}],
                "role": "assistant",
                "status": "completed",
                "type": "message",
            }
        case ToolCall(call_id, name, arguments):
            return {
                "arguments": arguments,
                "call_id": call_id,
                "name": name,
                "type": "function_call",
                "id": _PLACEHOLDER_ID,
            }
        case ToolResult(call_id, raw):
            output = json.dumps({"type": "text", "text": raw, "annotations": None, "meta": None})
            return {"call_id": call_id, "output": output, "type": "function_call_output"}


def _steps(message: object) -> Iterator[Step]:
    match message:
        case {"type": "function_call", "name": str(name), **rest}:
            yield _call(rest.get("call_id"), name, rest.get("arguments"))
        case {"type": "function_call_output", "output": output, **rest}:
            yield ToolResult(str(rest.get("call_id", "")), _unwrapped(output))
        case {"type": "reasoning", **rest}:
            yield from _speech(Thought, rest.get("summary"))
        case {"role": "system" | "developer"}:
            return
        case {"role": "tool" | "function", **rest}:
            yield ToolResult(str(rest.get("tool_call_id", "")), _text_of(rest.get("content")))
        case {"role": "user", "content": content}:
            yield from _speech(Instruction, content)
        case {"role": "assistant", **rest}:
            yield from _speech(Thought, rest.get("content"))
            yield from _chat_calls(rest.get("tool_calls") or [])
        case _:
            raise ValueError("it is not a chat message, a tool call or a tool result")


def _speech(speaker: type[Instruction] | type[Thought], content: object) -> Iterator[Step]:
    """Steps for a message's content, whose blocks may be Anthropic's calls and results."""
    for block in content if isinstance(content, list) else [content]:
        match block:
            case {"type": "tool_use", "name": str(name), **rest}:
                yield _call(rest.get("id"), name, rest.get("input"))
            case {"type": "tool_result", **rest}:
                yield ToolResult(str(rest.get("tool_use_id", "")), _text_of(rest.get("content")))
            case _ if text := _block_text(block):
                yield speaker(text)


def _chat_calls(calls: object) -> Iterator[ToolCall]:
    for call in calls if isinstance(calls, list) else [calls]:
        match call:
            case {"function": {"name": str(name), **function}, **rest}:
                yield _call(rest.get("id"), name, function.get("arguments"))
            case _:
                raise ValueError("one of its tool calls names no function")


def _call(call_id: object, name: str, arguments: object) -> ToolCall:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return ToolCall(str(call_id or ""), name, text)


def _unwrapped(output: object) -> str:
    match _decoded(output) if isinstance(output, str) else output:
        case {"type": "text", "text": str(text)}:
            return text
    return _text_of(output)


def _text_of(content: object) -> str:
    blocks = content if isinstance(content, list) else [content]
    return "\n".join(_block_text(block) for block in blocks)


def _block_text(block: object) -> str:
    match block:
        case None:
            return ""
        case str(text) | {"text": str(text)}:
            return text
        case {"thinking": str(thinking)}:
            return f"<think>\n{thinking}\n</think>"
        case {"type": str(kind)}:
            return f"[{kind}]"
    return json.dumps(block)


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
