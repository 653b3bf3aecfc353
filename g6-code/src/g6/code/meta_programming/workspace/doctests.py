"""Interactive examples in docstrings and prose, read as modules of their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import NotPython, parse_source
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES
from g6.code.meta_programming.workspace.modules import Module

_EXAMPLE = re.compile(
    r"""(?P<code>^[ \t]*>>>\ .* (?:\n[ \t]*\.\.\.(?:\ .*|\r?$))*)
        (?P<output>(?:\n[ \t]*(?!>>>|```)\S.*)*)""",
    re.MULTILINE | re.VERBOSE,
)
_PROMPTED_LINE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) ?([^\r\n]*)", re.MULTILINE)


@dataclass(eq=False, repr=False)
class Doctest(Module):
    """The examples of one docstring or page, without their prompts. They see their host's globals."""

    holder: Module
    line_offsets: list[int]
    """Where each line of `source` starts in the host's text."""
    expected_output: list[Span]

    @property
    def host(self) -> Module:
        return self.holder

    def locate(self, span: Span) -> Span:
        (first, start), (last, end) = map(self.source.position, span)
        return Span(self.line_offsets[first - 1] + start, self.line_offsets[last - 1] + end)


def doctests_spelling(host: Module, word: str) -> Iterator[Doctest]:
    text = host.source.text
    if ">>>" not in text:
        return
    for start, end in _pages(host):
        page = text[start:end]
        examples = list(_EXAMPLE.finditer(page)) if word in page else []
        if not any(word in example[0] for example in examples):
            continue
        lines: list[re.Match[str]] = []
        for example in examples:
            prompted = list(_PROMPTED_LINE.finditer(page, *example.span("code")))
            if _parses(_code(prompted)):
                lines += prompted
        offsets = [start + line.start(1) for line in lines]
        outputs = [Span(start + found.start("output"), start + found.end("output")) for found in examples]
        if _parses(_code(lines)):
            yield Doctest(host.path, host.file, parse_source(_code(lines), host.path), host, offsets, outputs)


def _pages(host: Module) -> list[Span]:
    text = host.source.text
    if host.path.endswith(PROSE_SUFFIXES):
        return [Span(0, len(text))]
    if not host.source.tree.body:
        return []
    strings = host.source.lexemes.strings
    return [Span(start + 3, end - 3) for start, end in strings if text.startswith(('"""', "'''"), start)]


def _code(lines: list[re.Match[str]]) -> str:
    return "".join(f"{line[1]}\n" for line in lines)


def _parses(code: str) -> bool:
    try:
        parse_source(code)
    except NotPython:
        return False
    return True
