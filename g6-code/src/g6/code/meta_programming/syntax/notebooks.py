"""A Jupyter notebook's code cells as one module, and the way back into its JSON.

Each line of JSON around the code becomes a comment, so that in a notebook saved the usual way, with a line
of code on each line of the file, the module's line numbers are the file's. What only IPython reads, such as
`%time f()`, becomes a comment too, and is put back as it was.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.source import NotPython, parse_source, split_lines

_BETWEEN_CELLS = "# (notebook)\f\n"
_HIDDEN = "#\f "
_HIDDEN_STATEMENT = "pass  #\f "
_CELL_BREAK = re.compile(f"(?:{re.escape(_BETWEEN_CELLS)})+")
_HIDING = re.compile(f"{_HIDDEN_STATEMENT}|{_HIDDEN}")
# `%magic`, `!command`, `files = !ls`, `?name` and `name?`.
_IPYTHON_LINE = re.compile(r"([ \t]*)(?:[%!?]|[\w, ]+=[ \t]*[%!]|[\w.*]+\?\??\s*$)")
# The rest of such a cell is Python.
_PYTHON_CELL_MAGIC = re.compile(r"\s*%%(?:time|timeit|capture|prun|debug)\b")
_SPACE = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Cell(NamedTuple):
    span: Span
    """Of the cell's `source` in the JSON."""
    code: str


@dataclass(frozen=True)
class Notebook:
    document: str
    cells: list[_Cell]

    @classmethod
    def parse(cls, document: str) -> "Notebook":
        """Raises `ValueError` for text that is not a notebook of format 4."""
        sources = _sources(json.loads(document))
        cells = dict(_members(document, document.index("{")))["cells"]
        spans = [
            dict(_members(document, cell.start)).get("source") for _, cell in _members(document, cells.start)
        ]
        return cls(
            document, [_Cell(span, code) for span, code in zip(spans, sources, strict=True) if span and code]
        )

    def module_text(self) -> str:
        pieces, lines, file_line, offset = [], 0, 0, 0
        for cell in self.cells:
            first_string = self.document.index('"', cell.span.start)
            file_line += self.document.count("\n", offset, first_string)
            offset = first_string
            padding = max(file_line - lines, 1)
            code = _as_python(cell.code if cell.code.endswith("\n") else f"{cell.code}\n")
            pieces += [_BETWEEN_CELLS * padding, code]
            lines += padding + len(split_lines(code))
        return "".join(pieces)

    def with_module_text(self, edited: str) -> str:
        """The JSON with only the changed lines written anew. Code above the first cell joins that cell."""
        above, *texts = _CELL_BREAK.split(edited)
        if len(texts) != len(self.cells):
            raise ValueError("the edit would join or split cells")
        pieces, offset = [], 0
        for cell, text in zip(self.cells, texts, strict=True):
            code, above = _HIDING.sub("", above + text), ""
            code = code if cell.code.endswith("\n") else code.removesuffix("\n")
            if code != cell.code:
                pieces += [self.document[offset : cell.span.start], self._written(cell.span, code)]
                offset = cell.span.end
        return "".join([*pieces, self.document[offset:]])

    def _written(self, source: Span, code: str) -> str:
        document, is_ascii = self.document, self.document.isascii() and "\\u" in self.document[slice(*source)]
        if document[source.start] == '"':
            return json.dumps(code, ensure_ascii=is_ascii)
        spans = [span for _, span in _members(document, source.start)]
        as_written = {json.loads(document[start:end]): document[start:end] for start, end in spans}
        opening, closing = document[source.start : spans[0].start], document[spans[-1].end : source.end]
        comma = document[spans[0].end : spans[1].start] if len(spans) > 1 else f",{opening[1:] or ' '}"
        lines = [
            as_written.get(line) or json.dumps(line, ensure_ascii=is_ascii) for line in split_lines(code)
        ]
        return opening + comma.join(lines) + closing


def code_in(data: bytes) -> bytes:
    """The code of a notebook, for a quick search; all the bytes of a file that is not one."""
    try:
        return "\n".join(_sources(json.loads(data))).encode()
    except (ValueError, RecursionError):
        return data


def hidden_lines(module_text: str) -> Iterator[Span]:
    """Where a notebook's module has code that is not Python."""
    for found in re.finditer(f"{_HIDDEN}([^\r\n]*)", module_text):
        yield Span(*found.span(1))


def _sources(notebook: Any) -> list[str]:
    """The code of each cell; nothing for a cell of prose, or for any cell of another language."""
    try:
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language") or "python"
        is_python = language.lower().startswith(("python", "ipython"))
        return [
            "".join(cell.get("source", "")) if is_python and cell["cell_type"] == "code" else ""
            for cell in notebook["cells"]
        ]
    except (AttributeError, KeyError, TypeError):
        raise ValueError("it has no list of `cells`, each with a `cell_type` and a `source`") from None


def _members(document: str, start: int) -> Iterator[tuple[str, Span]]:
    """Each key and value of the valid JSON object at `start`, or each item of the array."""
    position, key = start + 1, ""
    while document[position := _after_space(document, position)] not in "]}":
        if document[start] == "{":
            key, position = _DECODER.raw_decode(document, position)
            position = _after_space(document, position)
        end = _DECODER.raw_decode(document, position)[1]
        yield key, Span(position, end)
        position = end


def _after_space(document: str, position: int) -> int:
    space = _SPACE.match(document, position)
    return space.end() if space else position


def _as_python(code: str) -> str:
    """The cell with the lines that Python rejects hidden: those of IPython, or else all of them."""
    lines = split_lines(code)
    is_foreign = code.lstrip().startswith("%%") and not _PYTHON_CELL_MAGIC.match(code)
    while not is_foreign:
        try:
            parse_source("".join(lines))
        except NotPython as error:
            index = min((error.line or 1), len(lines)) - 1
            found = _IPYTHON_LINE.match(lines[index])
            if found is None:
                break
            lines[index] = found[1] + _HIDDEN_STATEMENT + lines[index][found.end(1) :]
        else:
            return "".join(lines)
    return "".join(_HIDDEN + line for line in split_lines(code))
