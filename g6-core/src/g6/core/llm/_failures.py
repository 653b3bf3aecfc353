"""Whose failure a failed call is, the provider's or the model's, and how long to wait before the next."""

import math
import random
import re
from typing import Any

from g6.core import Refusal
from g6.core.kernel.deadline import Overdue
from g6.core.llm import codes
from g6.core.llm._protocol import ProviderFailure

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30.0
# Providers have no common code for these, and LiteLLM knows only some of their wordings.
_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window|limit)"  # OpenAI, Anthropic, llama.cpp, SGLang
    r"|maximum (prompt|model) length"  # xAI, vLLM
    r"|(prompt|input)( \([^)]*\))? is too long"  # Anthropic, Bedrock, vLLM
    r"|max_tokens must be at least 1, got -"  # vLLM, which sets it to the room that is left
    r"|range of input length should be"  # Qwen
    r"|exceeded model token limit"  # Kimi
    r"|reduce the length of the messages",  # Groq
    re.IGNORECASE,
)
_MALFORMED_CALL = re.compile(
    r"tool_use_failed"  # Groq
    r"|malformed_(function_call|tool_use)|unexpected_tool_call|too_many_tool_calls"  # Gemini, Bedrock
    r"|error parsing tool call",  # Ollama
    re.IGNORECASE,
)
# LiteLLM reports each of these as `stop`, as if the model had chosen to end its turn.
_BROKEN_OFF = {
    "abort",
    "error",
    "insufficient_system_resource",
    "malformed_response",
    "missing_thought_signature",
    "network_error",
}
_RETRY_DELAY = re.compile(r"""retryDelay\W+([\d.]+)s""")


class Unfinished(Exception):
    """A reply with the status 200, whose finish reason says that it failed."""


def require_finished(choice: Any) -> None:
    fields = getattr(choice, "provider_specific_fields", None) or {}
    reason = str(fields.get("native_finish_reason") or choice.finish_reason)
    if reason.lower() in _BROKEN_OFF or _MALFORMED_CALL.search(reason):
        raise Unfinished(f"the reply ended with `{reason}`")


def refusal_for(error: Exception, message: str, litellm: Any, *, tools_offered: bool) -> Refusal:
    """A plain `Refusal` if the model is at fault, and otherwise a `ProviderFailure`."""
    status = getattr(error, "status_code", None) or 500
    said = _everything_said(error)
    if tools_offered and _MALFORMED_CALL.search(said):
        return Refusal(codes.MALFORMED_CALL, message, next="Ask again, or use a stronger model.")
    too_long = status in (400, 413, 422) and _CONTEXT_FULL.search(said)
    if too_long or isinstance(error, litellm.ContextWindowExceededError):
        return Refusal(codes.CONTEXT_FULL, message, next="Send less text, or use a larger model.")
    if isinstance(error, Overdue | litellm.Timeout):
        return ProviderFailure(codes.TIMEOUT, message, next="Try again, or raise G6_MODEL_TIMEOUT.")
    if status in (401, 402, 403):
        return ProviderFailure(codes.DENIED, message, next="Check the provider's key and account.")
    if 400 <= status < 500 and status not in (408, 409, 429):
        return ProviderFailure(codes.REJECTED, message, next="Check the model's name and G6_API_BASE.")
    return ProviderFailure(codes.UNAVAILABLE, message, next="Try again later, or check G6_API_BASE.")


def pause_after(error: Exception, attempt: int) -> float:
    """The seconds that the provider asks for, in a header or (Gemini) in the body, or else a backoff."""
    headers = getattr(error, "litellm_response_headers", None) or {}
    for text in (headers.get("retry-after", ""), *_RETRY_DELAY.findall(_everything_said(error))):
        if (seconds := parse_seconds(text)) is not None:
            return seconds
    backoff: float = _FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(1, 1.5)
    return min(backoff, _LONGEST_BACKOFF_SECONDS)


def parse_seconds(text: str) -> float | None:
    try:
        seconds = float(text)
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None


def _everything_said(error: BaseException | None) -> str:
    """LiteLLM's message may leave out the provider's code, which is then in its body or its cause's."""
    if error is None:
        return ""
    return f"{error} {getattr(error, 'body', None) or ''} {_everything_said(error.__context__)}"
