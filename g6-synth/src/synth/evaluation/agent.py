"""The agent loop: a model's turns, and the tool calls that each asks for."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from g6.core import Refusal
from g6.core.llm import LLMCaller, LLMReply, LLMRequest, ToolCall, Usage
from g6.core.llm import codes as llm_codes
from synth.evaluation.trajectory import Instruction, Step, Thought, ToolResult, arguments_of
from synth.services.filesystem.server import FilesystemServer

SYSTEM_PROMPT = (
    "You carry out the user's task with the tools provided. Call them as often as you need. "
    "When the task is done, reply without calling a tool."
)
_BAD_ARGUMENTS = "Error: the arguments must be one valid JSON object."


@dataclass(frozen=True)
class AgentLimits:
    """MCPMark's limits on one attempt, and how replies are sampled."""

    turns: int = 100
    seconds: float = 3600
    temperature: float | None = None
    max_tokens: int | None = None


@dataclass
class Episode:
    """What happened in one attempt."""

    steps: list[Step]
    tools: list[dict[str, Any]] = field(default_factory=list)
    turns: int = 0
    usage: Usage = field(default_factory=Usage)
    stopped_by: str | None = None
    """The limit that the model ran into. The attempt is still scored."""
    outage: str | None = None
    """The failure of the provider, the server or the verifier. The attempt is not scored."""


class _OutOfTime(Exception):
    pass


def play(
    model: LLMCaller,
    prompt: str,
    server: FilesystemServer,
    limits: AgentLimits,
    check_cancelled: Callable[[], None],
) -> Episode:
    """Let `model` work through `server` until it stops calling tools or meets a limit."""
    deadline = time.monotonic() + limits.seconds

    def check_in_time() -> None:
        check_cancelled()
        if time.monotonic() > deadline:
            raise _OutOfTime

    episode = Episode([Instruction(prompt)], server.tools)
    try:
        _converse(episode, model, prompt, server, limits, check_in_time)
    except _OutOfTime:
        episode.stopped_by = f"Execution timed out after {limits.seconds:g} seconds"
        if not episode.turns:
            episode.outage = f"The provider timed out: no reply at all in {limits.seconds:g} seconds."
    except Refusal as refusal:
        check_cancelled()
        if refusal.code == llm_codes.CONTEXT_FULL:
            episode.stopped_by = refusal.message
        else:
            episode.outage = refusal.message
    return episode


def _converse(
    episode: Episode,
    model: LLMCaller,
    prompt: str,
    server: FilesystemServer,
    limits: AgentLimits,
    check_in_time: Callable[[], None],
) -> None:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": prompt},
    ]
    while episode.turns < limits.turns:
        check_in_time()
        request = LLMRequest(
            tuple(messages),
            tools=episode.tools,
            temperature=limits.temperature,
            max_tokens=limits.max_tokens,
            check_cancelled=check_in_time,
        )
        reply = model.complete(request)
        episode.turns += 1
        episode.usage += reply.usage
        episode.steps += _spoken(reply)
        if not reply.tool_calls:
            episode.stopped_by = "The reply was cut off at its token limit" if reply.truncated else None
            return
        messages.append(replace(reply, tool_calls=tuple(map(_resendable, reply.tool_calls))).as_message())
        for call in reply.tool_calls:
            check_in_time()
            arguments = arguments_of(call)
            shown = _BAD_ARGUMENTS if arguments is None else server.call(call.name, arguments)
            episode.steps.append(ToolResult(call.id, shown))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": shown})
    episode.stopped_by = f"Max turns ({limits.turns}) exceeded"


def _spoken(reply: LLMReply) -> list[Step]:
    reasoning = reply.provider_fields.get("reasoning_content")
    text = f"<think>\n{reasoning}\n</think>\n{reply.text}" if reasoning else reply.text
    return [Thought(text), *reply.tool_calls] if text else [*reply.tool_calls]


def _resendable(call: ToolCall) -> ToolCall:
    """Providers reject a history with broken arguments, which would turn the model's slip into an outage."""
    return call if arguments_of(call) else replace(call, arguments="{}")
