"""A model's chat template, and the check that it keeps every call and result of a row."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from g6.core import Refusal, require
from g6.core.files import read_json, read_text
from g6.core.llm import ToolCall
from synth.evaluation.codes import TEMPLATE_LOSES, TEMPLATE_UNUSABLE
from synth.evaluation.trajectory import Step, ToolResult, arguments_of
from synth.exporting.chat import ChatStyle, Message, chat_messages

_REMEDIES = {
    "Add --one-call-a-turn.": {"one_call_a_turn": True},
    "Add --arguments-as-text.": {"arguments_as_text": True},
    "Leave out --arguments-as-text.": {"arguments_as_text": False},
    "Add --one-call-a-turn and --arguments-as-text.": {"one_call_a_turn": True, "arguments_as_text": True},
    "Add --one-call-a-turn, without --arguments-as-text.": {
        "one_call_a_turn": True,
        "arguments_as_text": False,
    },
}


class ChatTemplate:
    """`source` is a Jinja file, a `tokenizer_config.json`, or a model's folder or Hub name.

    Only a model brings a vocabulary, so only then are lengths counted in tokens."""

    def __init__(self, source: str) -> None:
        os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
        transformers = require("transformers")
        self.source = source
        self.unit = "characters" if Path(source).is_file() else "tokens"
        try:
            if self.unit == "tokens":
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            else:
                self._tokenizer = _without_vocabulary(Path(source))
        except (OSError, ValueError) as error:
            raise self._unusable(f"is no file, and can't be loaded as a model: {_brief(error)}") from None
        if not self._tokenizer.chat_template:
            raise self._unusable("has no chat template")

    def length(self, messages: Sequence[Message], tools: object) -> int:
        try:
            text = self._render(messages, tools)
        except Exception as error:  # A template is a program, and may raise anything.
            raise Refusal(TEMPLATE_LOSES, f"The template {self.source} fails: {_brief(error)}.") from None
        if self.unit == "characters":
            return len(text)
        return len(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def require_whole(self, steps: Sequence[Step], tools: object, style: ChatStyle, row: str) -> None:
        """Refuse, naming the options that would help, unless the template keeps all of `steps`' calls."""
        if loss := self._loss(steps, tools, style):
            helping = (
                advice
                for advice, changes in _REMEDIES.items()
                if not self._loss(steps, tools, replace(style, **changes))
            )
            advice = next(helping, "No option of `export` helps: choose another template.")
            raise Refusal(TEMPLATE_LOSES, f"On {row}, the template {self.source} {loss}.", next=advice)

    def _loss(self, steps: Sequence[Step], tools: object, style: ChatStyle) -> str | None:
        """Formats differ too much to parse, so each part is given a mark to look for in the text."""
        try:
            text = self._render(chat_messages(list(map(_marked, steps, range(len(steps)))), style), tools)
        except Exception as error:
            return f"fails: {_brief(error)}"
        calls = [number for number, step in enumerate(steps) if isinstance(step, ToolCall)]
        results = [number for number, step in enumerate(steps) if isinstance(step, ToolResult)]
        if lost := [n for n in calls if _mark("tool", n) not in text or _mark("value", n) not in text]:
            return f"drops {len(lost)} of {len(calls)} tool calls"
        if any(f'\\"{_mark("value", number)}' in text for number in calls):
            return "writes the arguments as one quoted string"
        if lost := [number for number in results if _mark("result", number) not in text]:
            return f"drops {len(lost)} of {len(results)} tool results"
        return None

    def _render(self, messages: Sequence[Message], tools: object) -> str:
        return str(self._tokenizer.apply_chat_template(list(messages), tools=tools, tokenize=False))

    def _unusable(self, problem: str) -> Refusal:
        advice = "Name a Jinja file, a tokenizer_config.json, or a chat model's folder or Hub name."
        return Refusal(TEMPLATE_UNUSABLE, f"{self.source} {problem}.", next=advice)


def _without_vocabulary(path: Path) -> Any:
    tokenizers, transformers = require("tokenizers"), require("transformers")
    template: object = read_text(path)
    if path.suffix.lower() == ".json":
        config = read_json(path)
        template = config.get("chat_template") if isinstance(config, dict) else None
    empty = tokenizers.Tokenizer(tokenizers.models.BPE())
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=empty, chat_template=template, bos_token="<s>", eos_token="</s>"
    )


def _marked(step: Step, number: int) -> Step:
    if isinstance(step, ToolCall):
        arguments = {**(arguments_of(step) or {}), "mark": _mark("value", number)}
        return ToolCall(step.id, step.name + _mark("tool", number), json.dumps(arguments))
    return replace(step, raw=_mark("result", number)) if isinstance(step, ToolResult) else step


def _mark(part: str, number: int) -> str:
    return f"G6{part}{number}mark"


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:300].rstrip(".")
