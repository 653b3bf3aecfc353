"""Which files belong to a project, and which of them spell a word.

Paths are relative to the root and written with `/`. Links are never followed, so nothing outside
the root is read, and a file that is linked from inside it is seen once, under its real name.
"""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
PROSE_SUFFIXES = (".rst", ".md", ".txt", ".doctest")
SETTINGS_SUFFIXES = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json")
# These hold Python names in a grammar that `ast` does not read.
FOREIGN_CODE_SUFFIXES = (".pyx", ".pxd", ".ipynb")
TEMPLATE_SUFFIXES = (".html", ".jinja", ".jinja2", ".j2", ".mako")
_OTHER_SUFFIXES = PROSE_SUFFIXES + SETTINGS_SUFFIXES + FOREIGN_CODE_SUFFIXES + TEMPLATE_SUFFIXES

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {"__pycache__", "__pypackages__", "node_modules", "site-packages"}
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})

# Each .gitignore in force, outermost first, with the folder that its patterns start from.
_IgnoreRules = tuple[tuple[str, "GitIgnoreSpec"], ...]


@dataclass(frozen=True)
class Files:
    root: Path
    python: tuple[str, ...]
    other: tuple[str, ...]
    environments: tuple[str, ...]
    unlisted: tuple[str, ...]
    """Folders that could not be opened."""

    def read(self, path: str) -> bytes:
        with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123 - pathlib doubles a scan
            return file.readall()

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each file's bytes, one file at a time; None for a file that can't be read."""
        for path in paths:
            try:
                yield path, self.read(path)
            except OSError:
                yield path, None


def find_files(root: Path) -> Files:
    python: list[str] = []
    other: list[str] = []
    environments: list[str] = []
    unlisted: list[str] = []
    pending: list[tuple[str, _IgnoreRules]] = [("", ())]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(f"{root}/{folder}") as listing:
                entries = {entry.name: entry for entry in listing}
            rules = _with_own_rules(rules, folder, entries.get(".gitignore"))
        except OSError:
            unlisted.append(folder)
            continue
        if folder and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            environments.append(folder)
            continue
        for name, entry in entries.items():
            path = folder + name
            if entry.is_dir(follow_symlinks=False):
                if not _is_tool_folder(name) and not _is_ignored(f"{path}/", rules):
                    pending.append((f"{path}/", rules))
            elif entry.is_file(follow_symlinks=False):
                is_python = name.endswith(PYTHON_SUFFIXES) or ("." not in name and _is_script(entry))
                if (is_python or name.endswith(_OTHER_SUFFIXES)) and not _is_ignored(path, rules):
                    (python if is_python else other).append(path)
    return Files(root, tuple(sorted(python)), tuple(sorted(other)), tuple(environments), tuple(unlisted))


def spells(data: bytes, word: str) -> bool:
    """Whether a file may hold the identifier. It errs toward yes, since only a parse can tell."""
    if _holds_word(data, word.encode()):
        return True
    if data.isascii():
        return False
    # Python folds look-alike letters in identifiers, and a file may be in another encoding.
    text = data.replace(b"\0", b"").decode(errors="replace")
    if "\N{REPLACEMENT CHARACTER}" in text and not word.isascii():
        return True
    return _holds_word(unicodedata.normalize("NFKC", text).encode(), word.encode())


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


def _is_tool_folder(name: str) -> bool:
    return name in _TOOL_FOLDERS or name.endswith((".egg-info", ".dist-info"))


def _is_script(entry: os.DirEntry[str]) -> bool:
    try:
        with Path(entry).open("rb") as file:
            first_line = file.readline(200)
    except OSError:
        return False
    return first_line.startswith(b"#!") and b"python" in first_line


def _with_own_rules(rules: _IgnoreRules, folder: str, gitignore: os.DirEntry[str] | None) -> _IgnoreRules:
    if gitignore is None or not gitignore.is_file(follow_symlinks=False):
        return rules
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in Path(gitignore).read_text(encoding="utf-8-sig", errors="replace").splitlines():
        try:
            patterns.extend(GitIgnoreSpec.from_lines([line]).patterns)
        except ValueError:
            continue  # Git passes over a malformed pattern too.
    return (*rules, (folder, GitIgnoreSpec(patterns)))


def _is_ignored(path: str, rules: _IgnoreRules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False
