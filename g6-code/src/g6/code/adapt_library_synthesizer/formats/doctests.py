"""Examples typed at a Python prompt."""

import ast
import doctest
import re
from pathlib import Path
from typing import Any

from g6.code.adapt_library_synthesizer.formats.python_source import parsed
from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE

_FENCE = re.compile(r"^[ \t]*(```|~~~).*$", re.MULTILINE)


def examples_in(text: str, path: Path, first_line: int = 1) -> list[dict[str, Any]]:
    """One example for each prompt that shows something, with the silent prompts before it."""
    try:
        prompts = doctest.DocTestParser().get_examples(_FENCE.sub("", text), path.name)
    except ValueError as error:
        raise Refusal(FILE_UNREADABLE, f"{path} is not valid doctest text: {error}.") from None
    prompts = [prompt for prompt in prompts if not prompt.options.get(doctest.SKIP)]
    examples: list[dict[str, Any]] = []
    silent = ""
    for prompt, following in zip(prompts, [*prompts[1:], None], strict=False):
        # What is expected to raise stands alone, or the lines before it could raise in its place.
        if not prompt.want and following and not following.exc_msg:
            silent += prompt.source
            continue
        answer = {"prints": prompt.want}
        if prompt.exc_msg:
            answer = {"raises": prompt.exc_msg.partition(":")[0].strip()}
        name = f"line {first_line + prompt.lineno}"
        examples.append({"run": silent + prompt.source, "continues": bool(examples), "name": name, **answer})
        silent = ""
    return examples


def examples_in_docstrings(source: str, path: Path) -> list[dict[str, Any]]:
    """As in doctest, each docstring starts afresh."""
    docstrings = [
        (node.body[0].lineno, text)
        for node in ast.walk(parsed(source, path))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        and (text := ast.get_docstring(node, clean=False))
    ]
    return [example for line, text in sorted(docstrings) for example in examples_in(text, path, line)]
