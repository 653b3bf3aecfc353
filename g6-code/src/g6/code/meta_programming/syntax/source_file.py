"""A Python file as text, and the way back to bytes in the same encoding."""

import tokenize
from dataclasses import dataclass
from pathlib import Path

from g6.code.meta_programming.codes import ENCODING, RESOURCE_LIMIT
from g6.code.meta_programming.syntax.source import MAX_SOURCE_BYTES
from g6.core import Refusal
from g6.core.files import read_bytes


@dataclass(frozen=True)
class SourceFile:
    """`text` keeps the file's line ends; a BOM is part of `encoding`."""

    path: Path
    data: bytes
    text: str
    encoding: str

    def encode(self, edited: str) -> bytes:
        """The bytes of this file after an edit."""
        advice = "Save the file as UTF-8 first."
        if self.text.encode(self.encoding, errors="replace") != self.data:
            message = f"Writing {self.path} as {self.encoding} would change bytes outside the edit."
            raise Refusal(ENCODING, message, next=advice)
        try:
            return edited.encode(self.encoding)
        except UnicodeEncodeError as error:
            letters = error.object[error.start : error.end]
            message = f"{self.path} is encoded as {self.encoding}, which cannot hold `{letters}`."
            raise Refusal(ENCODING, message, next=advice) from None


def read_source_file(path: Path) -> SourceFile:
    if path.is_file() and path.stat().st_size > MAX_SOURCE_BYTES:
        raise Refusal(RESOURCE_LIMIT, f"{path} is over the limit of 5 MB.", next="Split the module.")
    return decode_source_file(path, read_bytes(path, limit=MAX_SOURCE_BYTES))


def decode_source_file(path: Path, data: bytes) -> SourceFile:
    """Decodes as Python does: by the BOM or the coding comment, else as UTF-8."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
        return SourceFile(path, data, data.decode(encoding), encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Refusal(
            ENCODING,
            f"{path} cannot be decoded as Python source: {error}.",
            next="Save it as UTF-8, or name its encoding in a `# coding:` comment.",
        ) from None
