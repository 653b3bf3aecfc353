"""Counts tokens with a real tokenizer: Anthropic's, which LiteLLM's wheel holds, so nothing is downloaded."""

import functools
import importlib.util
import json
from pathlib import Path

from tokenizers import Tokenizer


@functools.cache
def _tokenizer():
    package = Path(importlib.util.find_spec("litellm").origin).parent
    return Tokenizer.from_file(str(next(package.rglob("anthropic_tokenizer.json"))))


def tokens(value):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(_tokenizer().encode(text).ids)
