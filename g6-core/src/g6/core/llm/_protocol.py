"""What a model caller takes and gives. Messages and tools are in OpenAI's chat format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from g6.core import Refusal
from g6.core.kernel.deadline import never_cancelled


class ProviderFailure(Refusal):
    """The model gave no answer, through no fault of its own: settings, key, network or provider."""


@dataclass(frozen=True)
class Usage:
    """Tokens spent. `sum(usages, Usage())` adds them up."""

    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.reasoning_tokens + other.reasoning_tokens,
        )


@dataclass(frozen=True)
class ToolCall:
    """A call that the model asks for. `arguments` is its own text, which may not be valid JSON."""

    id: str
    name: str
    arguments: str
    provider_fields: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The signature of the thought behind the call, which some providers want back."""


@dataclass(frozen=True)
class LLMRequest:
    messages: Sequence[Mapping[str, Any]]
    schema: Mapping[str, Any] | None = None
    """JSON Schema of the wanted reply, for providers that can enforce one."""
    tools: Sequence[Mapping[str, Any]] = ()
    temperature: float | None = None
    max_tokens: int | None = None
    check_cancelled: Callable[[], None] = never_cancelled
    """Called often while waiting; whatever it raises ends the call."""
    on_retry: Callable[[float], None] = lambda seconds: None
    """Told the seconds that a provider's failure costs: the failed try, and the pause about to begin."""


@dataclass(frozen=True)
class LLMReply:
    text: str
    model: str = ""
    usage: Usage = Usage()
    truncated: bool = False
    tool_calls: tuple[ToolCall, ...] = ()
    provider_fields: Mapping[str, Any] = field(default_factory=dict)
    """The model's thoughts and their signatures, which some providers want back in the next request."""
    filtered: bool = False
    """A content filter, or the model's own refusal, ended the reply."""

    def as_message(self) -> dict[str, Any]:
        """The reply as the next message of the conversation."""
        message: dict[str, Any] = {"role": "assistant", "content": self.text, **self.provider_fields}
        if self.tool_calls:
            message["tool_calls"] = [
                {
                    "id": each.id,
                    "type": "function",
                    "function": {"name": each.name, "arguments": each.arguments},
                    **each.provider_fields,
                }
                for each in self.tool_calls
            ]
        return message


class LLMCaller(Protocol):
    def complete(self, request: LLMRequest) -> LLMReply:
        """Return the model's next message, or raise `Refusal`."""
