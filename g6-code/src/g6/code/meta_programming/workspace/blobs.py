"""One version of one file's bytes, with what has been worked out from them."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from g6.code.meta_programming.syntax.notebooks import code_in
from g6.code.meta_programming.workspace.files import NOTEBOOK_SUFFIX, searchable, words_in

_Fact = TypeVar("_Fact")
# The coarsest clock that a file system keeps, which is FAT's.
_CLOCK_TICK_NS = 2_000_000_000
_PIECE_BYTES = 4_000_000
_OVERLAP_BYTES = 1000


Stamp = tuple[int, int, int, int]
"""What changes when a file or folder does: its size, its times of writing and of change, and its inode."""


def stamp_of(location: str) -> Stamp:
    status = os.lstat(location)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(stamp: Stamp) -> bool:
    """Whether any further change would show. Within one tick of the clock, it might not."""
    return max(stamp[1:3]) < time.time_ns() - _CLOCK_TICK_NS


class Blob:
    """Read when first needed. Unless it is `kept`, a file is searched in pieces and never held whole."""

    def __init__(self, location: str, size: int, *, kept: bool = True, data: bytes | None = None) -> None:
        self.location = location
        self.size = size
        self.kept = kept
        self._data = data
        self._facts: dict[Callable[[bytes], Any], Any] = {}
        self.vocabulary: bytes | None = None
        """Each word of `text` once, after `index_words`. It is about a fifth as long to search."""

    def read(self) -> bytes:
        """The bytes, or `OSError`."""
        if self._data is not None:
            return self._data
        with open(self.location, "rb", buffering=0) as file:  # noqa: PTH123 - pathlib doubles a scan
            data = file.readall()
        if self.kept:
            self._data = data
        return data

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the bytes, or `OSError`."""
        if self.kept:
            return hashlib.sha256(self.read()).hexdigest()
        return file_digest(Path(self.location))

    @cached_property
    def text(self) -> bytes | None:
        """What searches see: of a notebook, only the code. None if it is not kept, or can't be read."""
        try:
            if self.location.endswith(NOTEBOOK_SUFFIX):
                return searchable(code_in(self.read()))
            return searchable(self.read()) if self.kept else None
        except OSError:
            return None

    def index_words(self) -> None:
        if self.vocabulary is None and self.text is not None:
            self.vocabulary = b" ".join(set(words_in(self.text)))

    @property
    def is_readable(self) -> bool:
        return self.text is not None or os.access(self.location, os.R_OK)

    def may_pass(self, test: Callable[[bytes], object]) -> bool:
        """Whether the text passes a test, as a file that can't be read may."""
        if self.text is not None:
            return bool(test(self.text))
        try:
            return any(map(test, self._pieces()))
        except OSError:
            return True

    def fact(self, work_out: Callable[[bytes], _Fact]) -> _Fact:
        """What a function makes of kept text, worked out once for as long as the file is unchanged."""
        if work_out not in self._facts:
            self._facts[work_out] = work_out(self.text or b"")
        fact: _Fact = self._facts[work_out]
        return fact

    def _pieces(self) -> Iterator[bytes]:
        with Path(self.location).open("rb") as file:
            overlap = b""
            while piece := file.read(_PIECE_BYTES):
                yield searchable(overlap + piece)
                overlap = piece[-_OVERLAP_BYTES:]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
