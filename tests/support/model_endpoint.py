"""A scripted model behind a loopback OpenAI-style chat endpoint."""

import json
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field

from support.loopback import loopback_server, send

API_KEY = "sk-scripted-0123456789abcdef"


@dataclass(frozen=True)
class Say:
    """A model's message. `tool_calls` holds (name, arguments) pairs; text arguments are sent as they are."""

    text: str | None = None
    tool_calls: tuple | list = ()
    finish_reason: str | None = None
    delay: float = 0
    message_fields: dict = field(default_factory=dict)
    call_fields: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Fail:
    """A provider's error. It asks for an immediate retry unless `retry_after` says otherwise, or is None."""

    status: int
    message: str = "scripted failure"
    retry_after: float | None = 0
    error_fields: dict = field(default_factory=dict)


@dataclass
class Endpoint:
    url: str = ""
    requests: list = field(default_factory=list)
    """The JSON body of each request, in order of arrival."""
    keys: list = field(default_factory=list)
    """The bearer token of each request."""
    model: str = "openai/scripted"

    @property
    def env(self):
        """The settings that point G6 here, as variables or as the lines of a `.env` file."""
        return {"G6_MODEL": self.model, "G6_API_BASE": self.url, "OPENAI_API_KEY": API_KEY}


@contextmanager
def model_endpoint(*replies, then=None):
    """Serve `replies` in order, and after them `then` for every request (default: HTTP 400).

    A reply is text, a dict (sent as JSON text), `Say`, `Fail`, or a function from the request's
    body to one of those. Each reply reports 10 input and 5 output tokens."""
    script = deque(replies)
    endpoint = Endpoint()
    lock = threading.Lock()
    closed = threading.Event()

    def respond(handler):
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        with lock:
            endpoint.requests.append(request)
            endpoint.keys.append(handler.headers.get("Authorization", "").removeprefix("Bearer "))
            number = len(endpoint.requests)
            reply = script.popleft() if script else then
        if callable(reply):
            reply = reply(request)
        if reply is None:
            reply = Fail(400, "the script has no reply left")
        headers = {"Content-Type": "application/json"}
        if isinstance(reply, Fail):
            body = json.dumps({"error": {"message": reply.message, "type": "scripted", **reply.error_fields}})
            if reply.retry_after is not None:
                headers["Retry-After"] = str(reply.retry_after)
            send(handler, body.encode(), reply.status, headers)
            return
        if not isinstance(reply, Say):
            reply = Say(reply if isinstance(reply, str) else json.dumps(reply))
        closed.wait(reply.delay)
        completion = _completion(reply, request["model"], number)
        if request.get("stream"):
            send(handler, _as_one_event(completion).encode(), 200, {"Content-Type": "text/event-stream"})
        else:
            send(handler, json.dumps(completion).encode(), 200, headers)

    with loopback_server(respond) as port:
        endpoint.url = f"http://127.0.0.1:{port}/v1"
        try:
            yield endpoint
        finally:
            closed.set()


def _as_one_event(completion):
    (choice,) = completion["choices"]
    choice["delta"] = choice.pop("message")
    for index, call in enumerate(choice["delta"].get("tool_calls", ())):
        call["index"] = index
    return f"data: {json.dumps(completion | {'object': 'chat.completion.chunk'})}\n\ndata: [DONE]\n\n"


def _completion(reply, model, number):
    message = {"role": "assistant", "content": reply.text, **reply.message_fields}
    if reply.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{number}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)},
                **reply.call_fields,
            }
            for index, (name, args) in enumerate(reply.tool_calls)
        ]
    finish_reason = reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")
    return {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }
