"""Which files import what, and which classes are made from which names, without parsing the project.

It reads code with its comments and strings taken out, and generously: it says where to look, and only a
syntax tree says what is there.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from g6.code.meta_programming.workspace.blobs import Blob
from g6.code.meta_programming.workspace.files import words_in

_NOT_CODE = re.compile(
    rb"""\#[^\r\n]*+ | \\\r?\n
      | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" | '''(?:[^'\\]++|\\.|'(?!''))*+'''
      | "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+'""",
    re.VERBOSE | re.DOTALL,
)
_NAME = rb"[\w\x80-\xff]++"
_WORD = re.compile(_NAME)
_CLASS = re.compile(rb"class(?<!\wclass)[ \t]++(%s)[ \t]*+(?=[(\[])" % _NAME)
_BRACKET_OR_COLON = re.compile(rb"[][(){}:]")
_IMPORT = re.compile(rb"import(?<![\w.]import)\b[ \t]*+(\([^)]*+\)|[^\r\n;]*+)")
_FROM = re.compile(rb"\bfrom\b[ \t]*((?:\.[ \t]*)*)([^\r\n;:]*)\Z")
# `Base = A`, `Base: TypeAlias = mod.A[int]` and `Base = A if fast else B`, but no call.
_ALIASED = re.compile(rb"=(?<![=!<>]=)[ \t]*+(?:\(\s*+)?([A-Za-z_\x80-\xff][^\r\n;=(]*+)(?![=(])(?<!,)")
_ALIAS = re.compile(rb"(?:\A|[;:=])[ \t]*(%s)[ \t]*(?::[^=]*)?(?==|\Z)" % _NAME)
# Past this many names, reading every file is quicker than searching them for each.
_SEARCHES = 24
_KEPT_ANSWERS = 256


class Import(NamedTuple):
    """`from ..a.b import c` has level 2 and the names `a`, `b`, `c`."""

    level: int
    names: tuple[str, ...]
    alias: str | None = None


class Heir(NamedTuple):
    """A class or an alias that may be made from some name."""

    path: str
    name: str
    has_several_bases: bool = False
    is_alias: bool = False


def imports_in(text: bytes) -> list[Import]:
    """For `Blob.fact`."""
    return list(_imports(_NOT_CODE.sub(b" ", text)))


class WordIndex:
    """Which files hold a text, remembered for as long as no file changes."""

    def __init__(self, blobs: Mapping[str, Blob]) -> None:
        self._blobs = blobs
        self.holders = lru_cache(maxsize=_KEPT_ANSWERS)(self._holders)
        self._likely = lru_cache(maxsize=_KEPT_ANSWERS)(self._with_word)

    def _holders(self, needle: bytes) -> frozenset[str]:
        blobs, word = self._blobs, max(words_in(needle), key=len, default=b"")
        return frozenset(
            path
            for path in self._likely(word)
            if (needle in text if (text := blobs[path].text) is not None else self._on_disk(path, needle))
        )

    def _with_word(self, word: bytes) -> list[str]:
        return [
            path for path, blob in self._blobs.items() if (words := blob.vocabulary) is None or word in words
        ]

    def _on_disk(self, path: str, needle: bytes) -> bool:
        return self._blobs[path].may_pass(lambda piece: needle in piece)


class ClassIndex:
    """The classes and aliases of a project's code, by the names that they are made from.

    Most classes have few descendants, so at first it reads only the files that spell the names asked about.
    """

    def __init__(self, blobs: Mapping[str, Blob]) -> None:
        self._unread = dict(blobs)
        self._searched: set[str] = set()
        self._found: dict[str, list[Heir]] = defaultdict(list)
        self._aliases: dict[str, bool] = {}

    def names_below(self, name: str) -> set[str]:
        """The name, and every name that a class descended from it may go by."""
        return set(_closure(name, self._heirs))

    def classes_below(self, name: str) -> set[Heir]:
        """The class statements that may descend from a class of that name."""
        heirs = (heir for parent in self.names_below(name) for heir in self._heirs(parent))
        return {heir for heir in heirs if not heir.is_alias}

    def _heirs(self, name: str) -> list[Heir]:
        return [heir for heir in self._made_from(name) if not heir.is_alias or self._is_class(heir.name)]

    def _is_class(self, alias: str) -> bool:
        """Most assignments only pass a value on: an alias counts if it leads to a base or a class's name."""
        if alias not in self._aliases:
            self._aliases[alias] = any(
                name.lstrip("_")[:1].isupper() or not all(heir.is_alias for heir in self._made_from(name))
                for name in _closure(alias, self._made_from)
            )
        return self._aliases[alias]

    def _made_from(self, name: str) -> list[Heir]:
        if self._unread and name not in self._searched:
            self._searched.add(name)
            word = name.encode() if name.isascii() and len(self._searched) <= _SEARCHES else b""
            for path in [path for path, blob in self._unread.items() if word in (blob.text or b"")]:
                self._read(path)
        return self._found.get(name, [])

    def _read(self, path: str) -> None:
        classes, aliases = self._unread[path].fact(_classes_and_aliases)
        for name, bases, has_several in classes:
            for base in bases:
                self._found[base].append(Heir(path, name, has_several))
        for name, original in aliases:
            self._found[original].append(Heir(path, name, is_alias=True))
        del self._unread[path]


def _closure(start: str, following: Callable[[str], Iterable[Heir]]) -> Iterator[str]:
    """The name and those that it leads to, each before it is followed."""
    seen, pending = {start}, [start]
    while pending:
        yield (name := pending.pop())
        fresh = {heir.name for heir in following(name)} - seen
        seen |= fresh
        pending += fresh


def _classes_and_aliases(text: bytes) -> tuple[list[tuple[str, set[str], bool]], set[tuple[str, str]]]:
    code = _NOT_CODE.sub(b" ", text)
    classes = []
    for found in _CLASS.finditer(code):
        bases = code[found.end() : _header_end(code, found.end())]
        has_several = b"," in bases.rstrip(b",) \t\r\n") or b"*" in bases
        classes.append((_decoded(found[1]), set(_last_names(bases)), has_several))
    aliases = {(found.alias, found.names[-1]) for found in _imports(code) if found.alias and found.names}
    for found in _ALIASED.finditer(code):
        targets = _ALIAS.findall(code[code.rfind(b"\n", 0, found.start()) + 1 : found.start()])
        aliases.update((_decoded(name), original) for name in targets for original in _last_names(found[1]))
    return classes, aliases


def _header_end(code: bytes, start: int) -> int:
    depth = 0
    for mark in _BRACKET_OR_COLON.finditer(code, start):
        if mark[0] != b":":
            depth += 1 if mark[0] in b"([{" else -1
        elif depth <= 0:
            return mark.start()
    return len(code)


def _imports(code: bytes) -> Iterator[Import]:
    for found in _IMPORT.finditer(code):
        source = _FROM.search(code[code.rfind(b"\n", 0, found.start()) + 1 : found.start()])
        level, module = (source[1].count(b"."), _names(source[2])) if source else (0, [])
        for item in filter(bytes.strip, found[1].strip(b"() \t").split(b",")):
            names = _names(item)
            if names[-2:-1] == ["as"]:
                yield Import(level, (*module, *names[:-2]), names[-1])
            else:
                yield Import(level, (*module, *names))


def _names(code: bytes) -> list[str]:
    return [_decoded(word) for word in _WORD.findall(code)]


def _last_names(code: bytes) -> list[str]:
    """Of `models.Model`, only `Model`."""
    return [_decoded(word) for word in re.findall(rb"(?<![\w\x80-\xff])%s(?!\s*\.)" % _NAME, code)]


def _decoded(word: bytes) -> str:
    return word.decode(errors="replace")
