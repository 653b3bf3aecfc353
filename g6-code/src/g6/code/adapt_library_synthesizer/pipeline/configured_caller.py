"""The caller that the registry's block is given: whichever model the person has set when it is used."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from g6.core.llm import LLMReply, LLMRequest


class ConfiguredCaller:
    def __init__(self, model: str | None = None) -> None:
        self._model = model

    def check(self) -> None:
        """Refuse if no model is set or LiteLLM is missing, without the seconds that importing it takes."""
        from g6.core.llm import LiteLLMCaller

        caller = LiteLLMCaller(self._model)
        if find_spec("litellm") is None:
            caller.check()

    def complete(self, request: "LLMRequest") -> "LLMReply":
        from g6.core.llm import LiteLLMCaller

        return LiteLLMCaller(self._model).complete(request)
