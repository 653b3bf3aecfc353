"""A trajectory as chat messages, in the style that a model's template needs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from g6.core.llm import ToolCall
from synth.evaluation.agent import SYSTEM_PROMPT
from synth.evaluation.trajectory import Instruction, Step, Thought, ToolResult, arguments_of

Message = dict[str, Any]


@dataclass(frozen=True)
class ChatStyle:
    arguments_as_text: bool = False
    one_call_a_turn: bool = False
    plain_results: bool = False


@dataclass
class _Turn:
    """What the model said at once, and the results that it got."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)


def chat_messages(steps: Sequence[Step], style: ChatStyle) -> list[Message]:
    messages: list[Message] = [{"role": "system", "content": SYSTEM_PROMPT}]
    for part in _turns(steps):
        if isinstance(part, Instruction):
            messages.append({"role": "user", "content": part.text})
            continue
        for turn in _call_by_call(part) if style.one_call_a_turn else [part]:
            messages += _messages(turn, style)
    return messages


def relocated(steps: Sequence[Step], old: str, new: str) -> list[Step]:
    """The steps as if the working folder had been `new`, a path that JSON need not escape."""
    spellings = {old, json.dumps(old)[1:-1], json.dumps(old, ensure_ascii=False)[1:-1]}
    spellings.add(old.replace("/", "\\/"))

    def moved(text: str) -> str:
        for spelling in spellings:
            text = text.replace(spelling, new)
        return text

    def moved_step(step: Step) -> Step:
        if isinstance(step, ToolCall):
            return replace(step, arguments=moved(step.arguments))
        if isinstance(step, ToolResult):
            return replace(step, raw=moved(step.raw))
        return replace(step, text=moved(step.text))

    return [moved_step(step) for step in steps]


def _turns(steps: Sequence[Step]) -> list[Instruction | _Turn]:
    parts: list[Instruction | _Turn] = []
    for step in steps:
        if isinstance(step, Instruction):
            parts.append(step)
            continue
        turn = parts[-1] if parts else None
        if not isinstance(turn, _Turn) or (turn.results and not isinstance(step, ToolResult)):
            parts.append(turn := _Turn())
        if isinstance(step, Thought):
            turn.text += f"\n{step.text}" if turn.text else step.text
        elif isinstance(step, ToolCall):
            turn.calls.append(step)
        else:
            turn.results.append(step)
    return parts


def _call_by_call(turn: _Turn) -> Iterator[_Turn]:
    """A turn's calls were run in order, so each may be followed by its own result."""
    text, waiting = turn.text, list(turn.results)
    for call in turn.calls:
        own = next((index for index, result in enumerate(waiting) if result.call_id == call.id), None)
        yield _Turn(text, [call], [] if own is None else [waiting.pop(own)])
        text = ""
    yield _Turn(text, [], waiting)


def _messages(turn: _Turn, style: ChatStyle) -> Iterator[Message]:
    if turn.calls:
        calls = [_tool_call(call, style) for call in turn.calls]
        yield {"role": "assistant", "content": turn.text, "tool_calls": calls}
    elif turn.text:
        yield {"role": "assistant", "content": turn.text}
    tool_of = {call.id: call.name for call in turn.calls}
    for result in turn.results:
        yield {
            "role": "tool",
            "tool_call_id": result.call_id,
            "name": tool_of.get(result.call_id, ""),
            "content": result.text if style.plain_results else result.raw,
        }


def _tool_call(call: ToolCall, style: ChatStyle) -> dict[str, Any]:
    arguments = call.arguments if style.arguments_as_text else arguments_of(call) or {}
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
