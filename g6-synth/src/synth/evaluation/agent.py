"""The agent loop: a model's turns, and the tool calls that each asks for."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from g6.core import Refusal
from g6.core.llm import LLMCaller, LLMReply, LLMRequest, ToolCall, Usage
from g6.core.llm import codes as llm_codes
from synth.evaluation.environment import BAD_CALL, Environment
from synth.evaluation.trajectory import Instruction, Step, Thought, ToolResult, arguments_of

SYSTEM_PROMPT = (
    "You carry out the user's task with the tools provided. Call them as often as you need. "
    "When the task is done, reply without calling a tool."
)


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


class _Clock:
    """The model's time. What a provider's failures cost is given back."""

    def __init__(self, seconds: float, check_cancelled: Callable[[], None]) -> None:
        self._deadline = time.monotonic() + seconds
        self._check_cancelled = check_cancelled

    def check(self) -> None:
        self._check_cancelled()
        if time.monotonic() > self._deadline:
            raise _OutOfTime

    def give_back(self, seconds: float) -> None:
        self._deadline += seconds


def play(
    model: LLMCaller,
    prompt: str,
    environment: Environment,
    limits: AgentLimits,
    check_cancelled: Callable[[], None],
) -> Episode:
    """Let `model` work in `environment` until it stops calling tools or meets a limit."""
    episode = Episode([Instruction(prompt)], environment.tools)
    try:
        _converse(episode, model, prompt, environment, limits, _Clock(limits.seconds, check_cancelled))
    except _OutOfTime:
        episode.stopped_by = f"Execution timed out after {limits.seconds:g} seconds"
        if not episode.turns:
            episode.outage = f"The provider timed out: no reply at all in {limits.seconds:g} seconds."
    except Refusal as refusal:
        check_cancelled()
        if _is_the_models_failure(refusal, episode, limits):
            episode.stopped_by = refusal.message
        else:
            episode.outage = refusal.message
    return episode


def _is_the_models_failure(refusal: Refusal, episode: Episode, limits: AgentLimits) -> bool:
    if refusal.code == llm_codes.CONTEXT_FULL:
        # A token limit that leaves no room for the first prompt is a wrong setting.
        return episode.turns > 0 or limits.max_tokens is None
    return refusal.code == llm_codes.MALFORMED_CALL


def _converse(
    episode: Episode,
    model: LLMCaller,
    prompt: str,
    environment: Environment,
    limits: AgentLimits,
    clock: _Clock,
) -> None:
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": prompt},
    ]
    while episode.turns < limits.turns:
        clock.check()
        request = LLMRequest(
            tuple(messages),
            tools=episode.tools,
            temperature=limits.temperature,
            max_tokens=limits.max_tokens,
            check_cancelled=clock.check,
            on_retry=clock.give_back,
        )
        reply = model.complete(request)
        episode.turns += 1
        episode.usage += reply.usage
        episode.steps += _spoken(reply)
        if not reply.tool_calls:
            episode.stopped_by = _cut_short_by(reply)
            return
        messages.append(replace(reply, tool_calls=tuple(map(_resendable, reply.tool_calls))).as_message())
        for call in reply.tool_calls:
            clock.check()
            arguments = arguments_of(call)
            shown = BAD_CALL if arguments is None else environment.call(call.name, arguments)
            episode.steps.append(ToolResult(call.id, shown))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": shown})
    episode.stopped_by = f"Max turns ({limits.turns}) exceeded"


def _cut_short_by(reply: LLMReply) -> str | None:
    if reply.filtered:
        return "The reply was ended by a content filter, or refused by the model (content_filter)"
    return "The reply was cut off at its token limit" if reply.truncated else None


def _spoken(reply: LLMReply) -> list[Step]:
    reasoning = reply.provider_fields.get("reasoning_content")
    text = f"<think>\n{reasoning}\n</think>\n{reply.text}" if reasoning else reply.text
    return [Thought(text), *reply.tool_calls] if text else [*reply.tool_calls]


def _resendable(call: ToolCall) -> ToolCall:
    """Providers reject a history with broken arguments, which would turn the model's slip into an outage."""
    return call if arguments_of(call) else replace(call, arguments="{}")
