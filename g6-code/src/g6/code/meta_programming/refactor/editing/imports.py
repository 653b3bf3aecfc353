"""Adds and removes imports in a draft, in each file's own style."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeGuard

from g6.code.meta_programming.refactor.editing.draft import Draft
from g6.code.meta_programming.refactor.editing.module_names import ModuleNames
from g6.code.meta_programming.refactor.refusing import refusal
from g6.code.meta_programming.semantics.exports import lists_in_all
from g6.code.meta_programming.syntax.comma_lists import CommaList, Item
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.syntax.statements import (
    Definition,
    block_of,
    indent_unit,
    indentation,
    insertion,
    is_text,
    own_lines,
    removals,
    stands_alone,
)
from g6.code.meta_programming.syntax.text_edits import TextEdit
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.modules import Module, last_name

ImportStatement = ast.Import | ast.ImportFrom
_LONGEST_LINE = 88


@dataclass(frozen=True)
class Import:
    """`import module`, or with `name`, `from module import name`."""

    module: str
    """A stem, or for a module outside the project, its dotted name."""
    name: str | None = None
    alias: str | None = None
    is_outside: bool = False

    @classmethod
    def of(cls, layout: Layout, path: str, statement: ImportStatement, alias: ast.alias) -> "Import":
        level, is_from = getattr(statement, "level", 0), isinstance(statement, ast.ImportFrom)
        dotted = (getattr(statement, "module", "") or "") if is_from else alias.name
        stem = layout.resolve(path, dotted, level)
        owner = "." * level + dotted if stem is None else stem
        return cls(owner, alias.name if is_from else None, alias.asname, stem is None)

    @property
    def key(self) -> tuple[str, str | None, str | None]:
        """Equal for two imports that bind the same thing to the same name."""
        return self.module, self.name, None if self.alias == self.name else self.alias


class Imports:
    """The methods that return edits leave applying them to the caller, who may have more of its own."""

    def __init__(self, draft: Draft, examples: Iterable[Module] = ()) -> None:
        self.draft = draft
        self.names = ModuleNames(draft.layout, examples)

    def add(self, path: str, wanted: Iterable[Import], typing_only: bool = False) -> None:
        """Adds each at the top of the file, unless it is there."""
        for group in by_statement(wanted):
            module = self.draft.module(path)
            block = _typing_block(module) if typing_only else None
            present = {
                key for each in (*module.source.tree.body, *(block or ())) for key in self._keys(module, each)
            }
            if not (missing := [each for each in group if each.key not in present]):
                continue
            if block:
                self.draft.edit(path, [self.beside(module, block[-1], missing)])
            elif typing_only:
                self._add_typing_block(path, missing)
            else:
                self.draft.edit(path, [self._at_top(module, missing)])

    def beside(
        self,
        module: Module,
        statement: ast.stmt,
        wanted: Sequence[Import],
        leaving: Collection[ast.stmt] = (),
    ) -> TextEdit:
        """Adds imports of one module next to `statement`: to a neighbour from that module, if any."""
        block = block_of(module.parent(statement) or module.source.tree, statement)
        index = block.index(statement)
        neighbours = [*takewhile(_is_import, block[index::-1]), *takewhile(_is_import, block[index + 1 :])]
        if joined := self._joined(module, [each for each in neighbours if each not in leaving], wanted):
            return joined
        source, indent = module.source, indentation(module.source, statement)
        text = self.text(module, wanted, like=statement, indent=indent)
        end = source.span(statement).end
        if not stands_alone(source, statement):
            return TextEdit(end, end, f"; {text}")
        end = own_lines(source, statement).end
        opening = "" if source.text[end - 1] in "\r\n" else source.newline
        return TextEdit(end, end, f"{opening}{indent}{text}{source.newline}")

    def redirected(
        self,
        module: Module,
        statement: ast.ImportFrom,
        aliases: Sequence[ast.alias],
        wanted: Sequence[Import],
    ) -> list[TextEdit]:
        """Replaces some of a statement's names with imports of one other module."""
        if wanted and next(self._keys(module, statement))[0] == wanted[0].module:
            names = _imported_names(module, statement)
            kept = [
                item for item, alias in zip(names.items, statement.names, strict=True) if alias not in aliases
            ]
            return [names.replaced_by(_with_names(kept, wanted))]
        added = self.beside(module, statement, wanted, leaving=[statement]) if wanted else None
        if added and len(aliases) == len(statement.names) and added.start == added.end:
            return [self._in_place_of(module, statement, wanted)]
        return [*without_aliases(module, {statement: aliases}), *filter(None, [added])]

    def text(
        self, module: Module, wanted: Sequence[Import], like: ast.AST | None = None, indent: str = ""
    ) -> str:
        owner = self._owner(module, wanted[0], like)
        if wanted[0].name is None:
            return f"import {_written(owner, wanted[0].alias)}"
        names = sorted({_written(each.name or "", each.alias) for each in wanted})
        line = f"from {owner} import {', '.join(names)}"
        if len(indent + line) <= _LONGEST_LINE or len(names) == 1:
            return line
        newline, unit = module.source.newline, indent_unit(module.source)
        listed = "".join(f"{newline}{indent}{unit}{name}," for name in names)
        return f"from {owner} import ({listed}{newline}{indent})"

    def drop_unused(self, path: str, names: Iterable[str]) -> None:
        """Removes the imports of these names that nothing in the file now uses."""
        module, wanted = self.draft.module(path), sorted(names)
        going: dict[ImportStatement, list[ast.alias]] = defaultdict(list)
        for scope in module.scopes_for(*wanted).scopes if wanted else ():
            for binding in (scope.bindings[name] for name in wanted if name in scope.bindings):
                if scope.kind != "class" and not lists_in_all(module, binding.name):
                    for statement, alias in _unused(module, binding.occurrences):
                        going[statement].append(alias)
        had_typing_block = _typing_block(module) is not None
        self.draft.edit(path, without_aliases(module, going))
        if going and had_typing_block and "TYPE_CHECKING" not in wanted:
            self.drop_unused(
                path, ["TYPE_CHECKING"] if _typing_block(self.draft.module(path)) is None else []
            )

    def drop_star(self, path: str, stem: str) -> None:
        module = self.draft.module(path)
        stars = (each for each in module.scopes.star_imports if next(self._keys(module, each))[0] == stem)
        self.draft.edit(path, without_aliases(module, {each: each.names for each in stars}))

    def _at_top(self, module: Module, wanted: Sequence[Import]) -> TextEdit:
        source, first = module.source, wanted[0]
        names = [each.alias or each.name or each.module.split(".")[0].split("/")[0] for each in wanted]
        header = list(_header(module, names))
        imports = [each for each in header if _is_import(each) and stands_alone(source, each)]
        if joined := self._joined(module, imports, wanted):
            return joined
        text = self.text(module, wanted)
        section, order = self._rank(module, ast.parse(text).body[0])
        ranks = [self._rank(module, each) for each in imports]
        earlier = [each for each, rank in zip(imports, ranks, strict=True) if rank <= (section, order)]
        peers = [each for each, rank in zip(imports, ranks, strict=True) if rank[0] == section]
        if peers and (not earlier or earlier[-1] not in peers):
            return insertion(source, own_lines(source, peers[0], with_comments=False).start, text, 0)
        # Code between imports, such as a change to `sys.path`, may be what makes the project importable.
        after = earlier[-1:] or [each for each in header[:1] if is_text(each)]
        if after:
            return insertion(source, own_lines(source, after[0]).end, text, 0 if peers else 1)
        start = own_lines(source, source.tree.body[0]).start if source.tree.body else len(source.text)
        return insertion(source, start, text, 1 if imports or first.module == "__future__" else 2)

    def _add_typing_block(self, path: str, wanted: Sequence[Import]) -> None:
        self.add(path, [Import("typing", "TYPE_CHECKING", is_outside=True)])
        module = self.draft.module(path)
        last, unit = (
            [each for each in _header(module, []) if _is_import(each)][-1],
            indent_unit(module.source),
        )
        text = f"if TYPE_CHECKING:\n{unit}{self.text(module, wanted, indent=unit)}"
        self.draft.edit(path, [insertion(module.source, own_lines(module.source, last).end, text, 1)])

    def _joined(self, module: Module, among: Iterable[ast.stmt], wanted: Sequence[Import]) -> TextEdit | None:
        for statement in among:
            keys = list(self._keys(module, statement))
            if (
                wanted[0].name
                and isinstance(statement, ast.ImportFrom)
                and keys[0][0] == wanted[0].module
                and keys[0][1] != "*"
            ):
                names = _imported_names(module, statement)
                return names.replaced_by(
                    _with_names(names.items, (each for each in wanted if each.key not in keys))
                )
        return None

    def _in_place_of(self, module: Module, statement: ast.ImportFrom, wanted: Sequence[Import]) -> TextEdit:
        start, end = module.source.span(statement)
        if [(each.name, each.alias) for each in wanted] == [
            (each.name, each.asname) for each in statement.names
        ]:
            keyword = module.source.text.rindex(
                "import", start, _imported_names(module, statement).region.start
            )
            return TextEdit(start, keyword, f"from {self._owner(module, wanted[0], statement)} ")
        return TextEdit(
            start, end, self.text(module, wanted, statement, indentation(module.source, statement))
        )

    def _owner(self, module: Module, wanted: Import, like: ast.AST | None) -> str:
        if wanted.is_outside:
            return wanted.module
        name = (
            self.names.for_from(module, wanted.module, like)
            if wanted.name
            else self.names.absolute(module, wanted.module)
        )
        if not name:
            message = f"{module.path} has no name by which to import {wanted.module}."
            raise refusal("not_importable", message, "Choose another place.")
        return name

    def _keys(self, module: Module, statement: ast.stmt) -> Iterator[tuple[str, str | None, str | None]]:
        for alias in statement.names if isinstance(statement, ImportStatement) else ():
            assert isinstance(statement, ImportStatement)
            yield Import.of(self.draft.layout, module.path, statement, alias).key

    def _rank(self, module: Module, statement: ast.stmt) -> tuple[int, tuple[bool, int, str]]:
        """Its section and its place within that, as isort has them."""
        assert isinstance(statement, ImportStatement)
        made = Import.of(self.draft.layout, module.path, statement, statement.names[0])
        is_from, level = isinstance(statement, ast.ImportFrom), getattr(statement, "level", 0)
        is_standard = made.module.partition(".")[0] in sys.stdlib_module_names
        section = 3 if not made.is_outside else 0 if made.module == "__future__" else 1 if is_standard else 2
        return section, (is_from, 99 - level if level else 0, made.module.lower())


def without_aliases(module: Module, going: Mapping[Any, Sequence[ast.alias]]) -> Iterator[TextEdit]:
    """A statement that loses every name goes, and so does an `if TYPE_CHECKING:` left empty."""
    source, emptied = module.source, defaultdict(list)
    for statement, aliases in going.items():
        if len(aliases) < len(statement.names):
            names = _imported_names(module, statement)
            kept = zip(names.items, statement.names, strict=True)
            yield names.replaced_by([item for item, alias in kept if alias not in aliases])
        else:
            parent = module.parent(statement) or source.tree
            emptied[parent, id(block_of(parent, statement))].append(statement)
    for (parent, _), statements in list(emptied.items()):
        if (
            _is_typing_guard(parent)
            and len(statements) == len(parent.body)
            and not parent.orelse
            and parent in source.tree.body
        ):
            emptied[source.tree, id(source.tree.body)].append(parent)
            del emptied[parent, id(parent.body)]
    for (parent, _), statements in emptied.items():
        yield from removals(source, block_of(parent, statements[0]), statements, with_comments=False)


def is_typing_only(module: Module, node: ast.AST) -> bool:
    return any(_is_typing_guard(parent) and child in parent.body for child, parent in module.ancestry(node))


def _is_typing_guard(node: ast.AST) -> TypeGuard[ast.If]:
    return isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING"


def _typing_block(module: Module) -> list[ast.stmt] | None:
    return next((each.body for each in module.source.tree.body if _is_typing_guard(each)), None)


def _header(module: Module, names: Sequence[str]) -> Iterator[ast.stmt]:
    """The statements before the first definition, and before the first that uses any of the names."""
    for statement in module.source.tree.body:
        used = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
        if isinstance(statement, Definition) or not set(names).isdisjoint(used):
            return
        yield statement


def _unused(module: Module, occurrences: Sequence[Occurrence]) -> Iterator[tuple[ImportStatement, ast.alias]]:
    """`import a.b` is unused while only `a.c` is read, if `import a.c` stands too."""
    reads = [_dotted_from(module, found.node) for found in occurrences if found.statement is None]
    plain = [
        found.node.name
        for found in occurrences
        if isinstance(found.statement, ast.Import) and isinstance(found.node, ast.alias)
    ]
    for found in occurrences:
        if found.statement is None or not isinstance(alias := found.node, ast.alias):
            continue
        # An import in `try` may be there to learn whether a package is installed.
        if (
            isinstance(module.parent(found.statement), ast.Try | ast.ExceptHandler)
            or alias.asname == alias.name
        ):
            continue
        others = (
            [name for name in plain if name != alias.name] if "." in alias.name and not alias.asname else []
        )
        if all(
            any(f"{read}.".startswith(f"{name}.") for name in others) and not read.startswith(alias.name)
            for read in reads
        ):
            yield found.statement, alias


def _dotted_from(module: Module, node: ast.AST) -> str:
    while isinstance(parent := module.parent(node), ast.Attribute):
        node = parent
    return ast.unparse(node) if isinstance(node, ast.expr) else ""


def _imported_names(module: Module, statement: ImportStatement) -> CommaList:
    source = module.source
    start, end = source.span(statement)
    first = source.span(statement.names[0]).start
    if source.text[end - 1] == ")":
        return CommaList(source, Span(source.text.index("(", start) + 1, end - 1))
    return CommaList(source, Span(first, end))


def _with_names(items: list[Item], wanted: Iterable[Import]) -> list[Item]:
    for written in sorted({_written(each.name or "", each.alias) for each in wanted}):
        later = (index for index, item in enumerate(items) if item.text > written)
        items.insert(next(later, len(items)), Item(written))
    return items


def by_statement(wanted: Iterable[Import]) -> list[list[Import]]:
    groups: dict[object, list[Import]] = defaultdict(list)
    for each in dict.fromkeys(wanted):
        groups[each.module if each.name else each].append(each)
    return list(groups.values())


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ImportStatement)


def _written(name: str, alias: str | None) -> str:
    return f"{name} as {alias}" if alias else name
