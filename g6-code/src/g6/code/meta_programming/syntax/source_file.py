"""A Python file or notebook as text, and the way back to bytes in the same encoding."""

import tokenize
from dataclasses import dataclass
from pathlib import Path

from g6.code.meta_programming.codes import DOES_NOT_PARSE, ENCODING, RESOURCE_LIMIT
from g6.code.meta_programming.syntax.notebooks import Notebook
from g6.code.meta_programming.syntax.source import MAX_SOURCE_BYTES, Source, parse_source
from g6.core import Refusal
from g6.core.files import read_bytes

# Most of a notebook is its outputs.
MAX_NOTEBOOK_BYTES = 100_000_000


@dataclass(frozen=True)
class SourceFile:
    """`text` keeps the file's line ends; a BOM is part of `encoding`. A notebook's `text` is its code."""

    path: Path
    data: bytes
    text: str
    encoding: str
    notebook: Notebook | None = None

    def parse(self, name: str) -> Source:
        return parse_source(self.text, name, is_interactive=self.notebook is not None)

    def as_saved(self, text: str) -> str:
        """The file's own text, given `text` or an edit of it. This is what a diff must compare."""
        try:
            return self.notebook.with_module_text(text) if self.notebook else text
        except ValueError as error:
            message = f"{self.path} cannot be written back as a notebook: {error}."
            raise Refusal(ENCODING, message, next="Make this edit in the notebook.") from None

    def encode(self, edited: str) -> bytes:
        """The bytes of this file after an edit."""
        advice = "Save the file as UTF-8 first."
        if self.as_saved(self.text).encode(self.encoding, errors="replace") != self.data:
            message = f"Writing {self.path} as {self.encoding} would change bytes outside the edit."
            raise Refusal(ENCODING, message, next=advice)
        try:
            return self.as_saved(edited).encode(self.encoding)
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            message = f"{self.path} is encoded as {self.encoding}, which cannot hold `{letters}`."
            raise Refusal(ENCODING, message, next=advice) from None


def read_source_file(path: Path) -> SourceFile:
    require_within_limit(path, path.stat().st_size if path.is_file() else 0)
    return decode_source_file(path, read_bytes(path, limit=_limit_for(path)))


def require_within_limit(path: Path, size: int) -> None:
    if size > (limit := _limit_for(path)):
        raise Refusal(RESOURCE_LIMIT, f"{path} is over the limit of {limit // 10**6} MB.", next="Split it.")


def decode_source_file(path: Path, data: bytes) -> SourceFile:
    """Decodes as Python does: by the BOM or the coding comment, else as UTF-8."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
        text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Refusal(
            ENCODING,
            f"{path} cannot be decoded as Python source: {error}.",
            next="Save it as UTF-8, or name its encoding in a `# coding:` comment.",
        ) from None
    if not _is_notebook(path):
        return SourceFile(path, data, text, encoding)
    try:
        notebook = Notebook.parse(text)
    except (ValueError, RecursionError) as error:
        message = f"{path} is not a Jupyter notebook of format 4: {error}."
        raise Refusal(DOES_NOT_PARSE, message, next="Open it in Jupyter, and save it again.") from None
    return SourceFile(path, data, notebook.module_text(), encoding, notebook)


def _is_notebook(path: Path) -> bool:
    return path.suffix == ".ipynb"


def _limit_for(path: Path) -> int:
    return MAX_NOTEBOOK_BYTES if _is_notebook(path) else MAX_SOURCE_BYTES
