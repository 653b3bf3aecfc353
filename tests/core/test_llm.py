import json
import os
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from g6.core import Refusal
from g6.core.keys import Settings
from g6.core.llm import LiteLLMCaller, LLMReply, LLMRequest, ProviderFailure, ScriptedCaller, Usage, ask_for
from support.model_endpoint import API_KEY, Fail, Say, model_endpoint

HELLO = LLMRequest([{"role": "user", "content": "Say hello, as JSON."}])
TOOLS = [{"type": "function", "function": {"name": "add", "parameters": {"type": "object"}}}]


class Greeting(BaseModel):
    text: str


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, noted and skipped."""
    noted = []
    monkeypatch.setattr("g6.core.llm._litellm.pause", lambda seconds, _: noted.append(seconds))
    return noted


def caller_for(endpoint, **options):
    return LiteLLMCaller(settings=Settings(endpoint.env), **options)


def refusal_from(caller):
    with pytest.raises(Refusal) as raised:
        caller.complete(HELLO)
    return raised.value


def test_a_reply_carries_its_text_and_token_use_and_nothing_is_printed(capfd):
    with model_endpoint(Fail(500), "hello") as endpoint:
        reply = caller_for(endpoint).complete(HELLO)
    assert reply == LLMReply("hello", "openai/scripted", Usage(10, 5))
    assert endpoint.keys == [API_KEY, API_KEY]
    assert API_KEY not in os.environ.values()
    assert capfd.readouterr() == ("", "")


def test_tool_calls_come_back_and_can_be_answered():
    with model_endpoint(Say(tool_calls=[("add", {"a": 1}), ("add", "{broken")]), "done") as endpoint:
        caller = caller_for(endpoint)
        reply = caller.complete(LLMRequest(HELLO.messages, tools=TOOLS))
        results = [{"role": "tool", "tool_call_id": call.id, "content": "2"} for call in reply.tool_calls]
        caller.complete(LLMRequest([*HELLO.messages, reply.as_message(), *results], tools=TOOLS))
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [
        ("add", '{"a": 1}'),
        ("add", "{broken"),
    ]
    assert endpoint.requests[0]["tools"] == TOOLS
    assert endpoint.requests[1]["messages"][1]["tool_calls"][0]["id"] == results[0]["tool_call_id"]


@pytest.mark.parametrize(
    ("status", "code", "requests"),
    [
        (429, "G6_E_LLM_UNAVAILABLE", 3),
        (503, "G6_E_LLM_UNAVAILABLE", 3),
        (401, "G6_E_LLM_DENIED", 1),
        (404, "G6_E_LLM_REJECTED", 1),
        (400, "G6_E_LLM_REJECTED", 1),
    ],
)
def test_only_passing_faults_are_retried_and_the_key_is_never_quoted(status, code, requests):
    with model_endpoint(then=Fail(status, f"no luck with {API_KEY}")) as endpoint:
        refusal = refusal_from(caller_for(endpoint))
    assert isinstance(refusal, ProviderFailure)
    assert (refusal.code, len(endpoint.requests)) == (code, requests)
    assert "no luck" in refusal.message
    assert API_KEY not in "".join(traceback.format_exception(refusal))


@pytest.mark.parametrize(
    "complaint",
    [
        "This model's maximum context length is 8 tokens",
        "This model's maximum prompt length is 131072 but the request contains 136973 tokens.",
        "Invalid request: Your request exceeded model token limit: 262144",
        "The decoder prompt (length 21535) is longer than the maximum model length of 16384.",
        "The prompt (total length 25938) is too long to fit into the model (context length 4096).",
        "Input prompt (5000 tokens) is too long and exceeds limit of 4096",
        "request (900 tokens) exceeds the available context size (512 tokens), try increasing it",
        "Please reduce the length of the messages or completion.",
        "max_tokens must be at least 1, got -160.",
        "InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]",
    ],
)
def test_a_full_context_is_not_the_providers_failure(complaint):
    with model_endpoint(Fail(400, complaint)) as endpoint:
        refusal = refusal_from(caller_for(endpoint))
    assert refusal.code == "G6_E_LLM_CONTEXT_FULL"
    assert not isinstance(refusal, ProviderFailure)


def test_a_limit_on_tokens_a_minute_is_not_a_full_context():
    with model_endpoint(Fail(429, "You exceeded model token limit for this minute"), "hello") as endpoint:
        assert caller_for(endpoint).complete(HELLO).text == "hello"


@pytest.mark.parametrize(
    "reply",
    [
        Fail(400, "Failed to call a function.", error_fields={"code": "tool_use_failed"}),
        Fail(500, "Gemini finished with MALFORMED_FUNCTION_CALL and returned no output"),
        Say("", finish_reason="MALFORMED_FUNCTION_CALL"),
        Say("", finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
)
def test_a_malformed_call_is_the_models_failure_and_gets_no_second_try(reply):
    with model_endpoint(reply, "a second chance") as endpoint, pytest.raises(Refusal) as raised:
        caller_for(endpoint).complete(LLMRequest(HELLO.messages, tools=TOOLS))
    assert raised.value.code == "G6_E_LLM_MALFORMED_CALL"
    assert not isinstance(raised.value, ProviderFailure)


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "network_error", "error", "abort"])
def test_a_reply_that_the_provider_broke_off_is_its_failure(reason, pauses):
    with model_endpoint(then=Say("I will", finish_reason=reason)) as endpoint:
        refusal = refusal_from(caller_for(endpoint))
    assert (refusal.code, len(endpoint.requests)) == ("G6_E_LLM_UNAVAILABLE", 3)
    assert reason in refusal.message


@pytest.mark.parametrize(
    ("failure", "seconds"),
    [
        (Fail(429, retry_after=45), 45),
        (Fail(429, retry_after=None, error_fields={"details": [{"retryDelay": "37s"}]}), 37),
    ],
)
def test_the_wait_that_a_provider_asks_for_is_kept(failure, seconds, pauses):
    lost = []
    with model_endpoint(failure, "hello") as endpoint:
        caller_for(endpoint).complete(LLMRequest(HELLO.messages, on_retry=lost.append))
    assert pauses == [seconds]
    assert lost[0] > seconds


def test_a_wait_of_hours_is_reported_at_once():
    with model_endpoint(Fail(429, retry_after=7200), "too soon") as endpoint:
        assert "7200 s" in refusal_from(caller_for(endpoint)).next


def test_signatures_of_thoughts_are_sent_back():
    details = {"reasoning_details": [{"type": "reasoning.encrypted", "data": "a"}]}
    signature = {"extra_content": {"google": {"thought_signature": "b"}}}
    first = Say(tool_calls=[("add", {})], message_fields=details, call_fields=signature)
    with model_endpoint(first, "done") as endpoint:
        caller = caller_for(endpoint)
        reply = caller.complete(LLMRequest(HELLO.messages, tools=TOOLS))
        caller.complete(LLMRequest([*HELLO.messages, reply.as_message()], tools=TOOLS))
    sent = endpoint.requests[1]["messages"][1]
    assert sent.items() >= details.items()
    assert sent["tool_calls"][0].items() >= signature.items()


def test_a_setting_that_would_be_dropped_is_refused_when_it_must_arrive():
    caller = LiteLLMCaller("openai/o3", settings=Settings({"OPENAI_API_KEY": API_KEY}))
    caller.check(temperature=None, max_tokens=5, reasoning_effort="low")
    with pytest.raises(ProviderFailure, match=r"does not take temperature=0\.5"):
        caller.check(temperature=0.5, max_tokens=5)


def test_a_slow_provider_times_out():
    with model_endpoint(then=Say("late", delay=30)) as endpoint:
        assert refusal_from(caller_for(endpoint, timeout=0.3, attempts=1)).code == "G6_E_LLM_TIMEOUT"


@pytest.mark.parametrize("reply", [Say("late", delay=30), Fail(429, retry_after=30)])
def test_cancelling_ends_a_wait(reply):
    checks = iter(range(20))
    with model_endpoint(reply, "too soon") as endpoint, pytest.raises(StopIteration):
        caller_for(endpoint).complete(LLMRequest(HELLO.messages, check_cancelled=lambda: next(checks)))


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "G6_MODEL"),
        ({"G6_MODEL": "no-such-model"}, "provider/model"),
        ({"G6_MODEL": "deepseek/deepseek-chat"}, "DEEPSEEK_API_KEY"),
        ({"G6_MODEL": "openai/x", "G6_MODEL_TIMEOUT": "soon"}, "seconds"),
    ],
)
def test_a_missing_setting_is_named(settings, named, monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    with pytest.raises(ProviderFailure) as raised:
        LiteLLMCaller(settings=Settings(settings)).check()
    assert raised.value.code == "G6_E_LLM_NOT_CONFIGURED"
    assert named in raised.value.next


def test_another_providers_key_is_not_sent_to_the_configured_base():
    with model_endpoint() as own, model_endpoint("hello") as other:
        settings = Settings(own.env, {"DEEPSEEK_API_KEY": "sk-other", "DEEPSEEK_API_BASE": other.url})
        LiteLLMCaller("deepseek/deepseek-chat", settings=settings).complete(HELLO)
    assert (own.keys, other.keys) == ([], ["sk-other"])


def test_a_local_server_needs_no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with model_endpoint("hello") as endpoint:
        caller = LiteLLMCaller("openai/local", settings=Settings({"OPENAI_BASE_URL": endpoint.url}))
        assert caller.complete(HELLO).text == "hello"


def test_a_provider_without_schemas_is_asked_for_plain_json():
    with model_endpoint(Fail(400, "This response_format type is unavailable"), {"text": "hi"}) as endpoint:
        assert ask_for(caller_for(endpoint), HELLO, Greeting).value.text == "hi"
    assert [each["response_format"]["type"] for each in endpoint.requests] == ["json_schema", "json_object"]


def test_a_truncated_reply_is_asked_for_again_and_all_tokens_are_counted():
    with model_endpoint(Say('{"text": "h"}', finish_reason="length"), {"text": "hi"}) as endpoint:
        answer = ask_for(caller_for(endpoint), HELLO, Greeting)
    assert (answer.value.text, answer.usage) == ("hi", Usage(20, 10))
    assert "cut off" in endpoint.requests[1]["messages"][-1]["content"]


@given(
    text=st.text() | st.sampled_from(["```json\n{}\n```", "</think>{", "```{}```"]),
    wrapping=st.sampled_from(
        [
            "@",
            "For {x}:\n```JSON\n@\n```\nDone.",
            "<think>{a}</think>\n@",
            " @ So there.",
            "For $x_{i}$ in {1, 2} or {}, it is @",
            'Perhaps {"text": "a draft"}. No.\n</think>\n\n@',
        ]
    ),
)
def test_json_is_found_inside_fences_prose_and_thoughts(text, wrapping):
    caller = ScriptedCaller(wrapping.replace("@", json.dumps({"text": text})))
    assert ask_for(caller, HELLO, Greeting).value.text == text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "no JSON"),
        ('{"text": "h', "invalid"),
        ('{"text": 1}', "`text`"),
        ('{"a":' * 10**5, "nested too deeply"),
    ],
    ids=["empty", "unfinished", "wrong shape", "too deep"],
)
def test_unusable_replies_are_refused_with_the_cause(reply, cause):
    with pytest.raises(Refusal) as raised:
        ask_for(ScriptedCaller(reply, reply), HELLO, Greeting)
    assert raised.value.code == "G6_E_LLM_BAD_REPLY"
    assert cause in raised.value.message
