"""The caller for any model that LiteLLM names."""

import logging
import os
import re
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from g6.core import Refusal, require
from g6.core.kernel.deadline import Overdue, pause, run_within
from g6.core.kernel.keys import Settings, load_settings, settings_file
from g6.core.llm import codes
from g6.core.llm._failures import parse_seconds, pause_after, refusal_for, require_finished
from g6.core.llm._protocol import LLMReply, LLMRequest, ProviderFailure, ToolCall, Usage

_DEFAULT_TIMEOUT_SECONDS = 180.0
_LONGEST_PAUSE_SECONDS = 600.0
_LONGEST_DETAIL = 400
_FORMAT_COMPLAINT = re.compile(r"response_format|json_schema|json_object|json mode", re.IGNORECASE)
# Without these, importing LiteLLM downloads tables, and some versions load any `.env` they find.
_OFFLINE_IMPORT = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
}
_AWS_OPTIONS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token", "aws_region_name")
_PROVIDER_FIELDS = (
    "reasoning_content",
    "thinking_blocks",
    "reasoning_items",
    "reasoning_details",
    "extra_content",
)
_import_lock = threading.Lock()


class LiteLLMCaller:
    """Calls `model` (default: the `G6_MODEL` setting). One instance can serve many threads.

    `timeout` (default: the `G6_MODEL_TIMEOUT` setting, or 180) is the seconds allowed to each of
    `attempts`. `options` go to `litellm.completion` as they are. Constructing one is cheap:
    LiteLLM is imported by the first `check` or `complete`."""

    def __init__(
        self,
        model: str | None = None,
        *,
        settings: Settings | None = None,
        api_base: str | None = None,
        timeout: float | None = None,
        attempts: int = 3,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._settings = settings or load_settings()
        chosen = model or self._settings.get("G6_MODEL")
        if not chosen:
            raise _not_configured("No model is set.", "G6_MODEL (a LiteLLM name) and the provider's key")
        self.model = chosen
        self._api_base = api_base or _own_api_base(chosen, self._settings)
        self._timeout = timeout or _timeout_setting(self._settings)
        self._attempts = attempts
        self._options = dict(options or {})

    def check(self, **sampling: Any) -> None:
        """Raise `ProviderFailure` if LiteLLM, the provider's name or its key is missing. No network.

        `complete` leaves out a parameter that the model does not take. Name those that must reach it,
        such as `temperature=0.2`, and this refuses instead. A value of None is not checked."""
        litellm = _load_litellm()
        self._connection(litellm)
        wanted = {name: value for name, value in sampling.items() if value is not None}
        model, provider = litellm.get_llm_provider(self.model)[:2]
        sent = partial(litellm.get_optional_params, model, custom_llm_provider=provider, drop_params=True)
        for name, value in wanted.items():
            if sent(**wanted) == sent(**{other: wanted[other] for other in wanted if other != name}):
                raise ProviderFailure(
                    codes.NOT_CONFIGURED,
                    f"`{self.model}` does not take {name}={value}, so it would not be sent.",
                    next="Leave that setting out, or choose another model.",
                )

    def complete(self, request: LLMRequest) -> LLMReply:
        litellm = _load_litellm()
        arguments = {**self._connection(litellm), **_request_arguments(request), **self._options}
        formats = _response_formats(request)
        attempt = 1
        while True:
            started = time.monotonic()
            send = partial(litellm.completion, **arguments, **formats[0])
            response = self._attempt(send, request)
            if isinstance(response, LLMReply):
                return response
            detail = " ".join(self._settings.redact(str(response)).split())[:_LONGEST_DETAIL]
            message = f"Calling `{self.model}` failed: {detail}"
            refusal = refusal_for(response, message, litellm, tools_offered=bool(request.tools))
            if refusal.code == codes.REJECTED and formats[1:] and _FORMAT_COMPLAINT.search(str(response)):
                del formats[0]
                continue
            # The provider's own exception may quote the key, so it is not chained.
            if refusal.code not in (codes.UNAVAILABLE, codes.TIMEOUT) or attempt >= self._attempts:
                raise refusal
            seconds = pause_after(response, attempt)
            if seconds > _LONGEST_PAUSE_SECONDS:
                advice = f"Try again in {seconds:g} s, as the provider asks."
                raise ProviderFailure(refusal.code, message, next=advice)
            request.on_retry(time.monotonic() - started + seconds)
            pause(seconds, request.check_cancelled)
            attempt += 1

    def _connection(self, litellm: Any) -> dict[str, Any]:
        """Where to call and with which key. Keys are passed as arguments, never by the environment."""
        try:
            provider = litellm.get_llm_provider(self.model)[1].upper()
        except litellm.BadRequestError:
            raise _not_configured(
                f"LiteLLM can't tell which provider serves `{self.model}`.",
                "G6_MODEL, as provider/model (openai/NAME for any OpenAI-style server),",
            ) from None
        settings = self._settings
        missing = litellm.validate_environment(self.model)["missing_keys"]
        missing_keys = [name for name in missing if name.endswith("_API_KEY")]
        api_key = settings.get(f"{provider}_API_KEY", *missing_keys)
        api_base = self._api_base or settings.get(f"{provider}_API_BASE", f"{provider}_BASE_URL")
        if missing_keys and not api_key:
            if not api_base:
                raise _not_configured(f"`{self.model}` needs a key.", missing_keys[-1])
            api_key = "none"  # Local servers need no key, but the client insists on one.
        found = {
            "api_key": api_key,
            "api_base": api_base,
            "api_version": settings.get(f"{provider}_API_VERSION"),
        }
        if provider in ("BEDROCK", "SAGEMAKER"):
            found |= {option: settings.get(option.upper()) for option in _AWS_OPTIONS}
        fixed = {"model": self.model, "timeout": self._timeout, "max_retries": 0, "drop_params": True}
        return fixed | {name: value for name, value in found.items() if value}

    def _attempt(self, send: Callable[[], Any], request: LLMRequest) -> LLMReply | Exception:
        """The reply or the failure. Only cancellation is raised."""

        def exchange() -> LLMReply | Exception:
            try:
                return _reply(send(), self.model)
            except Exception as error:  # LiteLLM's errors have no common base.
                return error

        try:
            return run_within(self._timeout, exchange, request.check_cancelled)
        except Overdue as error:
            return error


def _load_litellm() -> Any:
    with _import_lock:
        for name, value in _OFFLINE_IMPORT.items():
            os.environ.setdefault(name, value)
        try:
            litellm: Any = require("litellm", package="litellm", code=codes.NOT_INSTALLED)
        except Refusal as missing:
            raise ProviderFailure(missing.code, missing.message, next=missing.next) from None
        if not litellm.suppress_debug_info:
            # It prints to standard output, which carries JSON and MCP, and its logs quote requests.
            litellm.suppress_debug_info = True
            litellm.disable_hf_tokenizer_download = True
            logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
            warnings.filterwarnings("ignore", message="Pydantic serializer warnings")
        return litellm


def _not_configured(problem: str, what_to_set: str) -> ProviderFailure:
    return ProviderFailure(codes.NOT_CONFIGURED, problem, next=f"Set {what_to_set} in {settings_file()}.")


def _own_api_base(model: str, settings: Settings) -> str | None:
    """`G6_API_BASE` belongs to `G6_MODEL`'s provider: another provider's key must not be sent there."""
    providers = {name.split("/")[0] for name in (model, settings.get("G6_MODEL") or "") if "/" in name}
    return settings.get("G6_API_BASE") if len(providers) < 2 else None


def _timeout_setting(settings: Settings) -> float:
    text = settings.get("G6_MODEL_TIMEOUT")
    seconds = _DEFAULT_TIMEOUT_SECONDS if text is None else parse_seconds(text)
    if not seconds:
        raise _not_configured(f"G6_MODEL_TIMEOUT is `{text}`.", "it to a positive number of seconds")
    return seconds


def _request_arguments(request: LLMRequest) -> dict[str, Any]:
    arguments = {
        "messages": [dict(message) for message in request.messages],
        "tools": list(request.tools) or None,
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
    }
    return {name: value for name, value in arguments.items() if value is not None}


def _response_formats(request: LLMRequest) -> list[dict[str, Any]]:
    """Ways to ask for JSON, strictest first. A provider that rejects one is offered the next."""
    if request.schema is None:
        return [{}]
    schema = {"name": "reply", "schema": dict(request.schema)}
    return [
        {"response_format": {"type": "json_schema", "json_schema": schema}},
        {"response_format": {"type": "json_object"}},
        {},
    ]


def _reply(response: Any, model: str) -> LLMReply:
    choice = response.choices[0]
    require_finished(choice)
    usage = response.usage
    return LLMReply(
        text=choice.message.content or "",
        model=model,
        usage=Usage(
            usage.prompt_tokens or 0,
            usage.completion_tokens or 0,
            getattr(usage.completion_tokens_details, "reasoning_tokens", None) or 0,
        ),
        truncated=choice.finish_reason == "length",
        tool_calls=tuple(
            ToolCall(each.id, each.function.name or "", each.function.arguments or "", _provider_fields(each))
            for each in choice.message.tool_calls or ()
        ),
        provider_fields=_provider_fields(choice.message),
        filtered=choice.finish_reason == "content_filter",
    )


def _provider_fields(part: Any) -> dict[str, Any]:
    """LiteLLM keeps the fields that it knows on a message or call itself, and the rest in a mapping."""
    unknown = part.get("provider_specific_fields") or {}
    return {name: value for name in _PROVIDER_FIELDS if (value := part.get(name) or unknown.get(name))}
