"""One file of a project, parsed, with the ways to move around its tree."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Binding, Scopes, analyze_scopes
from g6.code.meta_programming.syntax.scopes.quoted import Quote
from g6.code.meta_programming.syntax.scopes.spans import identifier_span
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.source_file import SourceFile

STAR_IMPORT = r"import[\s\\]*\*"
_AS = re.compile(r" as \w++(?![ ]*:)")  # That of `with` and `except` has a colon after it.
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
_KEPT_SEARCHES = 32
_START = attrgetter("start")
_Fact = TypeVar("_Fact")
_Node = TypeVar("_Node", bound=ast.AST)


def whole_word(word: str) -> re.Pattern[str]:
    # With the word first, the engine can skip ahead to it as a literal.
    escaped = re.escape(word)
    return re.compile(rf"{escaped}(?<!\w{escaped})(?!\w)")


@dataclass(eq=False, repr=False)
class Module:
    """A Python file, or a text file with an empty tree. Spans are always offsets into the file."""

    path: str
    file: SourceFile
    source: Source
    _parents: dict[ast.AST, ast.AST] = field(default_factory=dict, init=False)
    _spelling: dict[str, list[ast.AST]] = field(default_factory=dict, init=False)
    _focused: dict[tuple[str, ...], Scopes] = field(default_factory=dict, init=False)
    _facts: dict[Callable[["Module"], Any], Any] = field(default_factory=dict, init=False)
    _quotes: dict[ast.AST, Quote] = field(default_factory=dict, init=False)
    quoted_types: dict[ast.AST, ast.expr] = field(default_factory=dict, init=False)
    """The expression that each quoted annotation holds, once `scopes` has found it."""

    _aliases: dict[str, list[int]] = field(default_factory=dict, init=False)
    """For a name that is imported `as` another, the lines that use it under that one."""

    def __post_init__(self) -> None:
        """Marks the uses of `from m import name as alias`, so that `last_name` sees through the alias."""
        source = self.source
        statements = (
            node for node in source.nodes_on(self._lines_matching(_AS)) if isinstance(node, ast.ImportFrom)
        )
        for alias in (alias for node in statements for alias in node.names):
            lines = self._lines_matching(whole_word(alias.asname)) if alias.asname else []
            self._aliases.setdefault(alias.name, []).extend(lines)
            for node in source.nodes_on(lines) if lines else ():
                if isinstance(node, ast.Name) and node.id == alias.asname and isinstance(node.ctx, ast.Load):
                    vars(node)["imported_name"] = alias.name

    def _lines_matching(self, pattern: re.Pattern[str]) -> list[int]:
        return sorted(
            {self.source.position(found.start())[0] for found in pattern.finditer(self.source.text)}
        )

    @cached_property
    def scopes(self) -> Scopes:
        scopes = analyze_scopes(self.source)
        for quote, _ in scopes.quotes:
            self.quoted_types.setdefault(quote.constant, quote.expression)
            self._parents[quote.expression] = quote.constant
            for node in (node for node in ast.walk(quote.expression) if node._fields):
                self._quotes[node] = quote
                self._parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
        return scopes

    def scopes_for(self, *names: str) -> Scopes:
        """An analysis that is complete only for these names, and far quicker than `scopes`."""
        text = self.source.text
        names = tuple(name for name in names if name in text or not text.isascii())
        if names not in self._focused and "scopes" in vars(self):
            self._focused[names] = self.scopes
        elif names not in self._focused:
            focused = analyze_scopes(self.source, self.source.lines_spelling(*names, "import"))
            # Each analysis parses quoted annotations anew, and inference knows only the full one's.
            is_quoted = any(name in quote.source.text for quote, _ in focused.quotes for name in names)
            self._focused[names] = self.scopes if is_quoted else focused
        return self._focused[names]

    def fact(self, work_out: Callable[["Module"], _Fact]) -> _Fact:
        """What a function makes of this module alone, worked out once for as long as the module is kept."""
        if work_out not in self._facts:
            self._facts[work_out] = work_out(self)
        fact: _Fact = self._facts[work_out]
        return fact

    def forget_searches(self) -> None:
        """Drops what was worked out for particular names, so that a module that is kept does not grow."""
        for scopes in self._focused.values():
            if scopes is not vars(self).get("scopes"):
                scopes.release()
        self._focused.clear()
        if len(self._spelling) > _KEPT_SEARCHES:
            self._spelling.clear()

    def forget_scopes(self) -> None:
        """Lets the module be freed at once, with no wait for the garbage collector."""
        if scopes := vars(self).pop("scopes", None):
            scopes.release()
        for found in (self._spelling, self._facts, self._quotes, self.quoted_types):
            found.clear()

    @cached_property
    def has_star_import(self) -> bool:
        return re.search(STAR_IMPORT, self.source.text) is not None

    def global_named(self, name: str) -> Binding | None:
        return self.scopes_for(name).module.bindings.get(name)

    @property
    def host(self) -> "Module":
        """The file that holds this code: the module itself, unless it is a doctest."""
        return self

    def locate(self, span: Span) -> Span:
        """A span of `source` in the file's text."""
        return span

    def nodes_spelling(self, word: str) -> list[ast.AST]:
        """The nodes on lines that hold a word, and those of quoted annotations that do."""
        if word not in self._spelling:
            nodes = self._explore(sorted({*self.source.lines_spelling(word), *self._aliases.get(word, ())}))
            if any(word in (string_value(node) or "") for node in nodes) and self.scopes_for(word).quotes:
                nodes += [node for node, quote in self._quotes.items() if word in quote.source.text]
            self._spelling[word] = nodes
        return self._spelling[word]

    def find(self, kind: type[_Node], word: str) -> list[_Node]:
        return [node for node in self.nodes_spelling(word) if isinstance(node, kind)]

    def string_at(self, offset: int) -> ast.Constant | None:
        """The string that an offset lies in."""
        nodes = self._explore([self.source.position(offset)[0]])
        strings = (node for node in nodes if isinstance(node, ast.Constant) and string_value(node))
        return next((node for node in strings if offset in range(*self.source.span(node))), None)

    def parent(self, node: Any) -> ast.AST | None:
        if node not in self._parents and node is not self.source.tree:
            for holder in self._explore([_line_of(node)]):
                # The siblings too, so that each item of a long list is not looked for anew.
                if isinstance(holder, ast.expr):
                    self._parents.update(dict.fromkeys(ast.iter_child_nodes(holder), holder))
        return self._parents.get(node)

    def ancestry(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each (child, parent) pair from a node up to the module."""
        while (parent := self.parent(node)) is not None:
            yield node, parent
            node = parent

    def function_around(self, node: ast.AST) -> FunctionNode | None:
        for child, parent in self.ancestry(node):
            if isinstance(parent, FunctionNode) and isinstance(child, ast.stmt):
                return parent
        return None

    def class_around(self, node: ast.AST) -> ast.ClassDef | None:
        for child, parent in self.ancestry(node):
            if isinstance(parent, ast.ClassDef) and isinstance(child, ast.stmt):
                return parent
        return None

    def statement_of(self, node: ast.AST) -> ast.AST:
        return next((child for child, _ in self.ancestry(node) if isinstance(child, ast.stmt)), node)

    def is_quoted(self, node: ast.AST) -> bool:
        """Whether a node is part of a quoted annotation, or the string that holds one."""
        return node in self._quotes or node in self.quoted_types

    def in_own_tree(self, node: ast.AST) -> ast.AST:
        """The node, or the string that holds it if it is part of a quoted annotation."""
        return self._quotes[node].constant if node in self._quotes else node

    def identifier(self, node: ast.AST, index: int = 0) -> Span:
        """Where a node's identifier is written."""
        if (quote := self._quotes.get(node)) is not None:
            return self.locate(quote.locate(identifier_span(quote.source, node)))
        return self.locate(identifier_span(self.source, node, index))

    def extent(self, node: ast.AST) -> Span:
        quote = self._quotes.get(node)
        return self.locate(quote.literal if quote else self.source.span(node))

    def words_in(self, node: ast.AST, word: str) -> list[Span]:
        """Where a word is written in a string. Python 3.11 places a piece of an f-string only roughly."""
        if node in self._quotes:
            return []
        start, end = self.source.span(node)
        every = self._code_within_strings
        code = every[bisect_right(every, start, key=_START) : bisect_left(every, end, key=_START)]
        found = (Span(*match.span()) for match in whole_word(word).finditer(self.source.text, start, end))
        return [self.locate(at) for at in found if not any(a <= at.start < b for a, b in code)]

    @cached_property
    def _code_within_strings(self) -> list[Span]:
        """What may lie between a string's quotes, or between its pieces, and not be its text."""
        lexemes = self.source.lexemes
        return sorted([*(field.expression for field in lexemes.fields), *lexemes.comments])

    def strings_spelling(self, word: str) -> Iterator[tuple[ast.Constant, str]]:
        """The strings that hold a word, apart from docstrings and quoted annotations."""
        for node in self.find(ast.Constant, word):
            value = string_value(node)
            is_docstring = isinstance(self.parent(node), ast.Expr)
            if value and word in value and not is_docstring and not self.is_quoted(node):
                yield node, value

    def _explore(self, lines: list[int]) -> list[ast.AST]:
        return list(self.source.nodes_on(lines, self._parents))


def _line_of(node: Any) -> int:
    """A few kinds of node, such as `withitem`, have no position of their own."""
    parts: Iterable[Any] = [node] if hasattr(node, "lineno") else ast.walk(node)
    return next(int(part.lineno) for part in parts if hasattr(part, "lineno"))


def empty_module(path: str) -> Module:
    """Stands for a file that is not there yet."""
    return Module(path, SourceFile(Path(path), b"", "", "utf-8"), Source("", ast.Module([], []), path))


def string_value(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def defaults_of(signature: ast.arguments) -> dict[ast.arg, ast.expr]:
    """Each parameter that has a default, with it."""
    positional = reversed([*signature.posonlyargs, *signature.args])
    pairs = [
        *zip(positional, reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {parameter: default for parameter, default in pairs if default}


def last_name(node: ast.AST | None) -> str:
    """The name that an expression ends in: `c` for `a.b.c`, `a.c(...)`, `c[...]` and an alias of `c`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return getattr(node, "imported_name", node.id) if isinstance(node, ast.Name) else ""


def decorator_names(node: FunctionNode | ast.ClassDef | ast.Lambda) -> set[str]:
    return {last_name(decorator) for decorator in getattr(node, "decorator_list", ())}


def own_nodes(function: FunctionNode) -> Iterator[ast.AST]:
    """The nodes of a function's body, without those of the definitions inside it."""
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, FunctionNode | ast.ClassDef | ast.Lambda):
            pending.extend(ast.iter_child_nodes(node))
