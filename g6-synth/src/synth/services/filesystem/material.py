"""What environments and answers are made of: folder trees, sized text, binary files, lines and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from random import Random

from synth.tree import join

__all__ = [
    "ACCENTED",
    "BINARY_EXTENSIONS",
    "FOLDER_NAMES",
    "as_csv",
    "as_lines",
    "binary_file",
    "folder_tree",
    "quoted_csv",
    "reversed_lines",
    "text_of_size",
    "words",
]


def words(text: str) -> list[str]:
    return text.split()


FOLDER_NAMES = words("""
    accounts admin archive assets backup billing clients contracts design drafts events exports facilities
    finance hiring imports inbox legal logistics marketing meetings misc notes onboarding operations partners
    payroll planning press projects research reviews sales scans shared suppliers support training travel
""")
ACCENTED = (
    "Zoë, José and Søren met at the café in Zürich — €40 each.",
    "Renée’s résumé reached the São Paulo office on Friday.",
    "The cold room in Malmö is at 4 °C ± 1, says Björn.",
    "Señor Muñoz quoted £250 for the façade in Montréal.",
    "Dvořák and François will share the stand in Kraków.",
)
"""Sentences with more bytes than characters."""
_SIGNATURES = {
    "png": b"\x89PNG\r\n\x1a\n",
    "jpg": b"\xff\xd8\xff\xe0\x00\x10JFIF\x00",
    "gif": b"GIF89a\x80",
    "pdf": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n",
    "zip": b"PK\x03\x04\xff",
    "mp3": b"ID3\x04\x00\xff",
}
BINARY_EXTENSIONS = tuple(_SIGNATURES)


def folder_tree(rng: Random, count: int, depth: int, root: str = "") -> list[str]:
    """`root` and then `count` folders under it, all with different names, at most `depth` levels down."""
    levels = {root: 0}
    for name in rng.sample(FOLDER_NAMES, count):
        # Starting with one chain makes sure that the full depth is reached.
        shallow = [folder for folder, level in levels.items() if level < depth]
        parent = shallow[-1] if len(levels) <= depth else rng.choice(shallow)
        levels[join(parent, name)] = levels[parent] + 1
    return list(levels)


def text_of_size(rng: Random, paragraphs: Sequence[str], size: int, accented: bool = False) -> str:
    """Prose that takes exactly `size` bytes, the last of them a newline."""
    data = f"{rng.choice(ACCENTED)} ".encode() if accented else b""
    while len(data) < size:
        data += rng.choice(paragraphs).encode() + b"\n"
    text = data[: size - 1].decode(errors="ignore").rstrip()
    return text + "." * (size - 1 - len(text.encode())) + "\n"


def binary_file(rng: Random, extension: str, size: int) -> bytes:
    """Bytes that begin as that type of file does. They are not UTF-8, so an agent can only move them."""
    signature = _SIGNATURES[extension]
    return signature + rng.randbytes(size - len(signature))


def as_lines(lines: Iterable[object]) -> str:
    return "".join(f"{line}\n" for line in lines)


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def quoted_csv(text: str) -> str:
    """The same table with every field in quotes."""
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(text)))
    return quoted.getvalue()


def reversed_lines(text: str, part: slice = slice(None)) -> str:
    lines = text.splitlines()
    lines[part] = reversed(lines[part])
    return as_lines(lines)
