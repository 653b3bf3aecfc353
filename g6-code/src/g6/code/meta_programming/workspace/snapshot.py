"""A project's files at one moment, parsed only when they are asked for."""

import ast
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.source_file import decode_source_file, require_within_limit
from g6.code.meta_programming.workspace import warm
from g6.code.meta_programming.workspace.blobs import Blob
from g6.code.meta_programming.workspace.doctests import doctests_spelling
from g6.code.meta_programming.workspace.edit import Edit
from g6.code.meta_programming.workspace.files import OTHER_SUFFIXES, on_disk, printable_name, spells
from g6.code.meta_programming.workspace.index import ClassIndex, WordIndex
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.outsiders import Links
from g6.code.meta_programming.workspace.progress import check_cancelled, report_progress
from g6.code.meta_programming.workspace.walking import Walk
from g6.core import Refusal, codes
from g6.core.suggest import did_you_mean


class Snapshot:
    """It never changes: `with_edit` gives another. Paths are relative to `root` and written with `/`."""

    def __init__(
        self, root: Path, found: Walk, links: Links | None = None, root_package: tuple[str, ...] = ()
    ) -> None:
        self.root = root
        self.links = links or Links()
        self.environments = tuple(found.environments)
        self.unlisted = tuple(found.unlisted)
        """Folders that could not be opened."""
        self.blobs = dict(sorted(found.blobs.items()))
        self.python = tuple(path for path in self.blobs if not path.endswith(OTHER_SUFFIXES))
        """Modules, stubs, scripts and notebooks."""
        self.other = tuple(path for path in self.blobs if path.endswith(OTHER_SUFFIXES))
        """Prose, settings, data and templates."""
        self.layout = _layout(self.python, root_package, tuple(self.links.inner.items()))
        self.edits: tuple[Edit, ...] = ()
        """Those that lead from the files on disk to this snapshot."""
        self._found = found
        self._modules: dict[str, Module | None] = {}
        self._failures: dict[str, Refusal] = {}
        self._spelling: dict[str, list[str]] = {}
        self._code: dict[str, list[Module]] = {}

    @classmethod
    def of_module(cls, module: Module) -> "Snapshot":
        """A project of one file, which need not be on disk."""
        data = module.source.text.encode(errors="replace")
        snapshot = cls(
            Path(os.path.realpath(os.devnull)), Walk({module.path: Blob(module.path, len(data), data=data)})
        )
        snapshot._modules[module.path] = module
        return snapshot

    def with_edit(self, edit: Edit) -> "Snapshot":
        """The project as the edit would leave it. Nothing is written; unchanged files keep their trees."""
        leaving = {file.path for file in edit.files}
        blobs = {path: blob for path, blob in self.blobs.items() if path not in leaving}
        for file in edit.files:
            path = file.new_path or file.path
            if file.after is not None:
                blobs[path] = Blob(str(on_disk(self.root, path)), len(file.after), data=file.after)
            elif file.new_path and file.path in self.blobs:
                blobs[path] = self.blobs[file.path]
        edited = Snapshot(self.root, replace(self._found, blobs=blobs), self.links, self.layout.root_package)
        edited.edits = (*self.edits, edit)
        return edited

    @cached_property
    def classes(self) -> ClassIndex:
        return _class_index(tuple((path, self.blobs[path]) for path in self.python))

    def is_python(self, path: str) -> bool:
        return path in self.blobs and not path.endswith(OTHER_SUFFIXES)

    def relative(self, given: str) -> str:
        """A path as the caller wrote it, as the project names it."""
        resolved = Path(os.path.realpath(on_disk(self.root, given)))
        if not resolved.is_relative_to(self.root):
            raise Refusal(
                codes.PATH_OUTSIDE_ROOTS,
                f"{given} is outside the project {self.root}, or is a link that leaves it.",
                next="Give a path inside the project's root.",
            )
        return printable_name("/".join(resolved.relative_to(self.root).parts))

    def require_module(self, given: str) -> Module:
        """The Python file that the caller named, or a refusal that says what is wrong with it."""
        path = self.relative(given)
        if not self.is_python(path):
            problem = (
                "is not one of the project's Python files: it is a folder, ignored, or of another kind."
                if on_disk(self.root, path).exists()
                else f"does not exist in {self.root}.{did_you_mean(path, self.python)}"
            )
            raise Refusal(codes.FILE_UNREADABLE, f"{given} {problem}")
        module = self.module(path)
        if module is None:
            raise self._failures[path]
        return module

    def module(self, path: str) -> Module | None:
        """A file with its tree, which is empty unless it is Python; None if it can't be read or parsed."""
        if path not in self._modules:
            check_cancelled()
            try:
                self._modules[path] = self._load(path)
            except Refusal as refusal:
                self._modules[path], self._failures[path] = None, refusal.with_traceback(None)
        return self._modules[path]

    def modules(self, paths: Iterable[str]) -> list[Module]:
        return [module for path in paths if (module := self.module(path))]

    def modules_of(self, stem: str) -> list[Module]:
        return self.modules(self.layout.files(stem))

    def failure(self, path: str) -> Refusal | None:
        """Why `module` gives None for the file, if it does."""
        return None if self.module(path) else self._failures[path]

    def paths_where(self, test: Callable[[bytes], object], paths: Iterable[str]) -> list[str]:
        """The files whose text passes a test, with any that can't be read.

        A regular expression over every file is slow: narrow `paths` with `paths_containing` first.
        """
        check_cancelled()
        return [path for path in paths if self.blobs[path].may_pass(test)]

    def modules_matching(self, pattern: str, *spellings: str) -> list[Module]:
        """The Python files that hold one of the spellings, and match the regular expression."""
        among = self.paths_containing(spellings, self.python)
        return self.modules(self.paths_where(re.compile(pattern.encode()).search, among) if among else ())

    def paths_containing(self, spellings: Iterable[str], paths: Iterable[str] | None = None) -> list[str]:
        """The files that hold any of the texts, even within a word. By default, files of every kind."""
        needles = {spelling.encode() for spelling in spellings}
        shortest = [one for one in needles if not any(other in one for other in needles - {one})]
        among = self.python if paths is self.python else list(self.blobs if paths is None else paths)
        found = {path for needle in shortest for path in self._paths_with(needle, among)}
        return [path for path in among if path in found]

    def paths_spelling(self, word: str) -> list[str]:
        """The files of every kind that may hold the identifier."""
        if word not in self._spelling:
            among = self.paths_containing([word]) if word.isascii() else self.blobs
            self._spelling[word] = self.paths_where(lambda text: spells(text, word), among)
        return self._spelling[word]

    def modules_naming(self, words: set[str], also: bytes = b"") -> list[Module]:
        """The Python files that hold any of the words, and `also`."""
        either = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(words)))})\b".encode())
        among = self.paths_containing(words, self._paths_with(also, self.python))
        return self.modules(self.paths_where(either.search, among))

    def code_spelling(self, word: str) -> list[Module]:
        """The Python files and doctests that hold a word."""
        if word not in self._code:
            paths = self.paths_spelling(word)
            found: list[Module] = []
            for done, path in enumerate(paths):
                report_progress(done, len(paths), f"Reading {path}")
                if module := self.module(path):
                    found += [*([module] if self.is_python(path) else []), *doctests_spelling(module, word)]
            self._code[word] = found
        return list(self._code[word])

    def _paths_with(self, needle: bytes, paths: Sequence[str]) -> list[str]:
        check_cancelled()
        if len(paths) < len(self.python):
            return self.paths_where(lambda text: needle in text, paths)
        # Data files can be large, so only a search that may include them reads them.
        words = self._words_of_code if paths is self.python else self._words
        holders = words.holders(needle)
        return [path for path in paths if path in holders]

    @cached_property
    def _words(self) -> WordIndex:
        return _word_index(tuple(self.blobs.items()))

    @cached_property
    def _words_of_code(self) -> WordIndex:
        return _word_index(tuple((path, self.blobs[path]) for path in self.python))

    def _load(self, path: str) -> Module:
        blob = self.blobs[path]

        def parse() -> Module:
            file = decode_source_file(Path(path), blob.read())
            is_python = self.is_python(path)
            return Module(
                path, file, file.parse(path) if is_python else Source(file.text, ast.Module([], []), path)
            )

        require_within_limit(Path(path), blob.size)
        try:
            return warm.module_for(self.root, path, blob.digest, parse)
        except OSError as error:
            raise Refusal(codes.FILE_UNREADABLE, f"{path} can't be read: {error.strerror}.") from None


# One call follows another on the same files, as a rule, so these are worth keeping for a project or two.
@lru_cache(maxsize=8)
def _layout(
    paths: tuple[str, ...], root_package: tuple[str, ...], links: tuple[tuple[str, str], ...]
) -> Layout:
    return Layout(paths, root_package, dict(links))


@lru_cache(maxsize=2)
def _class_index(blobs: tuple[tuple[str, Blob], ...]) -> ClassIndex:
    return ClassIndex(dict(blobs))


@lru_cache(maxsize=4)
def _word_index(blobs: tuple[tuple[str, Blob], ...]) -> WordIndex:
    return WordIndex(dict(blobs))
