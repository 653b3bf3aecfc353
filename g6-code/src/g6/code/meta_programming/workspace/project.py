"""A project's files, parsed only when they are asked for, and at most once."""

import ast
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from g6.code.meta_programming.syntax.source import Source, parse_source
from g6.code.meta_programming.syntax.source_file import read_source_file
from g6.code.meta_programming.workspace.doctests import doctests_spelling
from g6.code.meta_programming.workspace.files import FOREIGN_CODE_SUFFIXES, Files, find_files, spells
from g6.code.meta_programming.workspace.layout import Layout, enclosing_package
from g6.code.meta_programming.workspace.modules import Module
from g6.core import Call, Refusal, codes
from g6.core.suggest import did_you_mean


class Project:
    def __init__(self, files: Files, layout: Layout, call: Call) -> None:
        self.files = files
        self.layout = layout
        self.call = call
        self._python = frozenset(files.python)
        self._modules: dict[str, Module | None] = {}
        self._failures: dict[str, Refusal] = {}
        self._spelling: dict[str, list[str]] = {}
        self._code: dict[tuple[str, str], list[Module]] = {}

    @classmethod
    def open(cls, root: Path, call: Call) -> "Project":
        files = find_files(root)
        return cls(files, Layout(files.python, enclosing_package(root)), call)

    def is_python(self, path: str) -> bool:
        return path in self._python

    def relative(self, given: str) -> str:
        """A path as the caller wrote it, as the project names it."""
        root = self.files.root
        resolved = Path(os.path.realpath(root / given))
        if not resolved.is_relative_to(root):
            raise Refusal(
                codes.PATH_OUTSIDE_ROOTS,
                f"{given} is outside the project {root}, or is a link that leaves it.",
                next="Give a path inside the project's root.",
            )
        return "/".join(resolved.relative_to(root).parts)

    def require_module(self, given: str) -> Module:
        """The Python file that the caller named, or a refusal that says what is wrong with it."""
        path = self.relative(given)
        if path not in self._python:
            problem = (
                "is not one of the project's Python files: it is a folder, ignored, or of another kind."
                if (self.files.root / path).exists()
                else f"does not exist in {self.files.root}.{did_you_mean(path, self.files.python)}"
            )
            raise Refusal(codes.FILE_UNREADABLE, f"{given} {problem}")
        module = self.module(path)
        if module is None:
            raise self._failures[path]
        return module

    def module(self, path: str) -> Module | None:
        """A file with its tree; None if it can't be read or parsed."""
        if path not in self._modules:
            self.call.check_cancelled()
            try:
                self._modules[path] = self._load(path)
            except Refusal as refusal:
                self._modules[path], self._failures[path] = None, refusal
        return self._modules[path]

    def modules(self, paths: Iterable[str]) -> list[Module]:
        return [module for path in paths if (module := self.module(path))]

    def modules_of(self, stem: str) -> list[Module]:
        return self.modules(self.layout.files(stem))

    def paths_where(self, test: Callable[[bytes], object], paths: Iterable[str] | None = None) -> list[str]:
        """The files whose bytes pass a test, with any that can't be read. By default, Python files."""
        self.call.check_cancelled()
        contents = self.files.contents(self.files.python if paths is None else paths)
        return [path for path, data in contents if data is None or test(data)]

    def modules_naming(self, words: set[str], also: bytes = b"") -> list[Module]:
        """The Python files that hold any of the words, and `also`."""
        either = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(words)))})\b".encode())
        return self.modules(
            self.paths_where(lambda data: also in data and either.search(data)) if words else ()
        )

    def paths_spelling(self, word: str) -> list[str]:
        if word not in self._spelling:
            every = (*self.files.python, *self.files.other)
            self._spelling[word] = self.paths_where(lambda data: spells(data, word), every)
        return self._spelling[word]

    def code_spelling(self, word: str) -> list[Module]:
        """The Python files and doctests that hold a word."""
        paths = self.paths_spelling(word)
        found: list[Module] = []
        for done, path in enumerate(paths):
            if (path, word) not in self._code:
                self.call.progress(done, len(paths), f"Reading {path}")
                self._code[path, word] = self._code_in(path, word)
            found += self._code[path, word]
        return found

    def unparsed(self, word: str) -> dict[str, str]:
        """Why each file that may hold a word could not be searched for it."""
        paths = self.paths_spelling(word)
        foreign = (path for path in paths if path.endswith(FOREIGN_CODE_SUFFIXES))
        return (
            dict.fromkeys(self.files.unlisted, "The folder can't be opened.")
            | self.failures(paths)
            | dict.fromkeys(foreign, "It is not a Python source file, so its code is not read.")
        )

    def failures(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: self._failures[path].message for path in paths if self.module(path) is None}

    def _code_in(self, path: str, word: str) -> list[Module]:
        module = self.module(path)
        if module is None:
            return []
        return [*([module] if path in self._python else []), *doctests_spelling(module, word)]

    def _load(self, path: str) -> Module:
        file = read_source_file(self.files.root / path)
        if path in self._python:
            return Module(path, file, parse_source(file.text, path))
        return Module(path, file, Source(file.text, ast.Module([], []), path))
