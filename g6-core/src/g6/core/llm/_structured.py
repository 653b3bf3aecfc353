"""Getting a validated object from any caller."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from g6.core import Code, Refusal
from g6.core.llm import codes
from g6.core.llm._protocol import LLMCaller, LLMRequest, Usage

Shape = TypeVar("Shape", bound=BaseModel)

# Some chat templates write the opening tag themselves, so a reply has only the closing one.
_THOUGHTS = re.compile(r"\s*<think>.*?(?:</think>|\Z)|.*?^</think>", re.DOTALL | re.MULTILINE)
# Best first. Prose has braces of its own, in sets and LaTeX, but seldom one before a quoted key.
_OBJECT_STARTS = (
    re.compile(r"\A\s*(\{)"),
    re.compile(r'```(?:json)?\s*(\{)\s*"', re.IGNORECASE),
    re.compile(r'(\{)\s*"'),
    re.compile(r"(\{)"),
)
_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    value: Shape
    model: str
    usage: Usage
    """Over all attempts."""


def ask_for(
    caller: LLMCaller,
    request: LLMRequest,
    shape: type[Shape],
    *,
    attempts: int = 2,
    malformed: Code = codes.BAD_REPLY,
) -> Answer[Shape]:
    """Ask until a reply holds JSON that fits `shape`, telling the model what was wrong with the last.

    Many providers don't enforce a schema, so the prompt itself should say which JSON is wanted."""
    request = replace(request, schema=shape.model_json_schema())
    usage = Usage()
    code, problem = malformed, "the model was not asked"
    for _ in range(attempts):
        reply = caller.complete(request)
        usage += reply.usage
        if reply.truncated:
            code, problem = codes.TRUNCATED, "it was cut off at the token limit"
        else:
            try:
                return Answer(shape.model_validate(_json_object(reply.text)), reply.model, usage)
            except RecursionError:
                code, problem = malformed, "it is nested too deeply"
            except ValueError as error:
                code, problem = malformed, _describe(error)
        correction = f"That reply is unusable: {problem}. Send the whole JSON object again, and nothing else."
        retry = [
            {"role": "assistant", "content": reply.text or "(empty)"},
            {"role": "user", "content": correction},
        ]
        request = replace(request, messages=[*request.messages, *retry])
    raise Refusal(
        code,
        f"The model gave no usable reply in {attempts} attempt(s). In the last, {problem}.",
        next="Try again, or use a stronger model.",
    )


def _json_object(text: str) -> Any:
    """The JSON object in `text`, which models wrap in thoughts, prose and code fences."""
    if thoughts := _THOUGHTS.match(text):
        text = text[thoughts.end() :]
    for pattern in _OBJECT_STARTS:
        if found := pattern.search(text):
            # Not strict, since models leave raw line breaks in strings of code.
            return json.JSONDecoder(strict=False).raw_decode(text, found.start(1))[0]
    raise ValueError("it holds no JSON object")


def _describe(error: Exception) -> str:
    if isinstance(error, ValidationError):
        problems = error.errors()[:_PROBLEMS_SHOWN]
        return "; ".join(f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in problems)
    if isinstance(error, json.JSONDecodeError):
        return f"its JSON is invalid ({error})"
    return str(error)
