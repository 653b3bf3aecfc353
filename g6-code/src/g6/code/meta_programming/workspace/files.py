"""The kinds of file in a project, their names, and whether one may spell a word.

Paths are relative to the root and written with `/`.
"""

import os
import posixpath
import re
import unicodedata
from pathlib import Path

PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
NOTEBOOK_SUFFIX = ".ipynb"
PROSE_SUFFIXES = (".rst", ".md", ".txt", ".doctest")
SETTINGS_SUFFIXES = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", ".conf", ".properties")
DATA_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".xml", ".sql", ".graphql", ".gql")
# These may start the program by a dotted name, as in `gunicorn shop.app:create`.
LAUNCHER_SUFFIXES = (".sh", ".service", "Dockerfile", "Makefile", "Procfile", "justfile")
# These hold Python names in a grammar that `ast` does not read.
FOREIGN_CODE_SUFFIXES = (".pyx", ".pxd", ".pxi")
TEMPLATE_SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".mako", ".tmpl", ".tpl")
OTHER_SUFFIXES = (
    *(*PROSE_SUFFIXES, *SETTINGS_SUFFIXES, *DATA_SUFFIXES),
    *(*LAUNCHER_SUFFIXES, *FOREIGN_CODE_SUFFIXES, *TEMPLATE_SUFFIXES),
)

# Quotes, all of one kind, stay with their word, so that a search for a string's start or end finds few files.
_WORDS_ONLY = re.sub(rb"[^\w\x80-\xff\"'*-]", b" ", bytes(range(256))).replace(b"'", b'"')
_NEEDS_ESCAPE = re.compile(r"[\udc80-\udcff]|\\(?=x(?:5c|[89a-f][0-9a-f]))")
_ESCAPED = re.compile(r"\\x(5c|[89a-f][0-9a-f])")


def printable_name(name: str) -> str:
    r"""A name from the disk as a reply or journal can hold it: a byte that is not UTF-8 becomes `\xe9`."""
    return _NEEDS_ESCAPE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)


def disk_name(name: str) -> str:
    """The inverse of `printable_name`."""
    return _ESCAPED.sub(lambda found: os.fsdecode(bytes.fromhex(found[1])), name) if "\\" in name else name


def on_disk(root: Path, path: str) -> Path:
    return root / disk_name(path)


def searchable(data: bytes) -> bytes:
    """A file's bytes and then, if they differ, its text as Python compares identifiers."""
    if data.isascii() and b"\0" not in data:
        return data
    folded = unicodedata.normalize("NFKC", data.replace(b"\0", b"").decode(errors="replace")).encode()
    return data if folded == data else b"\n".join([data, folded])


def words_in(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


def spells(text: bytes, word: str) -> bool:
    """Whether `searchable` text may hold the identifier. It errs toward yes, since only a parse can tell."""
    is_another_encoding = not word.isascii() and "\N{REPLACEMENT CHARACTER}".encode() in text
    return is_another_encoding or _holds_word(text, word.encode())


def _holds_word(data: bytes, word: bytes) -> bool:
    if word not in data:
        return False
    # A private name is also written as the end of `_Class__name`.
    escaped = re.escape(word)
    start = b"" if word.startswith(b"__") else rb"(?<!\w%s)" % escaped
    return re.search(rb"%s%s(?!\w)" % (escaped, start), data) is not None


def is_test_file(path: str) -> bool:
    folder, name = posixpath.split(path)
    if name.startswith("test") or name.endswith("_test.py") or name == "conftest.py":
        return True
    return not {"test", "tests", "testing"}.isdisjoint(folder.split("/"))
