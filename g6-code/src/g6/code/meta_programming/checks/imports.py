"""The project's own check of an edit: every import that resolved before it still resolves.

It reads trees afresh, and shares nothing with the search but the names of modules.
"""

import ast
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from g6.code.meta_programming.codes import EDIT_UNCHECKED
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import Source, statements_on
from g6.code.meta_programming.workspace.layout import Layout, stem_of
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Refusal

SourceReader = Callable[[str], Source | None]
IMPORT_CHECK = Check(
    check="imports_still_resolve",
    catches="an import or `__all__` entry that the edit leaves pointing at nothing",
)


def check_imports(
    project: Snapshot,
    paths: Iterable[str],
    edited: Mapping[str, Source],
    *,
    words: tuple[str, ...] = ("import", "__all__"),
    moves: Mapping[str, str] | None = None,
    layout: Layout | None = None,
) -> None:
    """Checks the statements of `paths` that spell any of `words`. `layout` is the one after `moves`."""
    moves = moves or {}
    original, current = source_readers(project, edited, moves)
    before, after = _Version(project.layout, original), _Version(layout or project.layout, current)
    for path in paths:
        now = after.unresolved(moves.get(path, path), words)
        was = before.unresolved(path, words) if now else now
        if now.total() > was.total():
            # Moved code brings its libraries along.
            known = {module for other in edited for module in before.libraries(other)}
            now, was = (
                after.unresolved(moves.get(path, path), words, known),
                before.unresolved(path, words, known),
            )
        if now.total() > was.total():
            raise Refusal(
                EDIT_UNCHECKED,
                f"{path} failed the check `{IMPORT_CHECK.check}` once edited: "
                f"{min(now - was)} finds nothing.",
                next="Nothing was changed. Make this edit by hand.",
            )


def source_readers(
    project: Snapshot, edited: Mapping[str, Source], moves: Mapping[str, str]
) -> tuple[SourceReader, SourceReader]:
    """What a path holds before the edit, and what it holds after."""
    came_from = {new: old for old, new in moves.items()}

    def original(path: str) -> Source | None:
        module = project.module(path) if project.is_python(path) else None
        return module.source if module else None

    def current(path: str) -> Source | None:
        old_path = came_from.get(path, path)
        return edited.get(old_path) or original(old_path)

    return original, current


class _Version:
    """The project before or after the edit."""

    def __init__(self, layout: Layout, source_of: SourceReader) -> None:
        self.layout = layout
        self.source_of = source_of

    def libraries(self, path: str) -> Iterator[str]:
        """The top-level names of the standard library, and of what the file imports from outside."""
        yield from sys.stdlib_module_names
        source = self.source_of(path)
        for node in _statements_spelling(source, "import") if source else ():
            yield from (top for top in _top_names(node) if self.layout.resolve(path, top) is None)

    def unresolved(self, path: str, words: tuple[str, ...], libraries: Container[str] = ()) -> Counter[str]:
        """What a file asks for and the project does not have, which includes all outside but `libraries`."""
        source = self.source_of(path)
        missing: Counter[str] = Counter()
        for node in _statements_spelling(source, *words) if source else ():
            if (tops := _top_names(node)) and all(top in libraries for top in tops):
                continue
            if isinstance(node, ast.Import):
                lost = (alias.name for alias in node.names if self.layout.resolve(path, alias.name) is None)
                missing.update(f"`import {name}`" for name in lost)
            elif isinstance(node, ast.ImportFrom):
                stem = self.layout.resolve(path, node.module, node.level)
                names = [alias.name for alias in node.names if stem is None or _concerns(alias.name, words)]
                lost = (name for name in names if stem is None or not self._offers(stem, name))
                missing.update(f"`from {'.' * node.level}{node.module or ''} import {name}`" for name in lost)
            elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
                names = [name for name in _exported_by(node) if _concerns(name, words)]
                lost = (name for name in names if not self._has(path, name, frozenset()))
                stem = stem_of(path)
                missing.update(
                    f"`{name}` in `__all__`" for name in lost if not self.layout.submodule(stem, name)
                )
        return missing

    def _offers(self, stem: str, name: str) -> bool:
        if name == "*" or self.layout.submodule(stem, name) is not None:
            return True
        return any(self._has(path, name, frozenset()) for path in self.layout.files(stem))

    def _has(self, path: str, name: str, seen: frozenset[str]) -> bool:
        source = self.source_of(path)
        if source is None or path in seen:
            return False
        for node in _module_level(source.tree):
            if name in _names_bound_by(node) or _hands_out(node, name):
                return True
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                stem = self.layout.resolve(path, node.module, node.level)
                others = self.layout.files(stem) if stem is not None else []
                if any(self._star_gives(other, name, seen | {path}) for other in others):
                    return True
        declared = (node for node in _statements_spelling(source, name) if isinstance(node, ast.Global))
        return any(name in node.names for node in declared)

    def _star_gives(self, path: str, name: str, seen: frozenset[str]) -> bool:
        source = self.source_of(path)
        if source is None or not self._has(path, name, seen):
            return False
        listed = [entry for node in _module_level(source.tree) for entry in _exported_by(node)]
        return name in listed or not name.startswith("_")


def _statements_spelling(source: Source, *words: str) -> Iterator[ast.AST]:
    lines = source.lines_spelling(*words)
    pending: list[ast.AST] = [source.tree]
    while pending:
        node = pending.pop()
        yield node
        pending += [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for block in ("body", "orelse", "finalbody"):
            pending += statements_on(getattr(node, block, ()), lines)


def _top_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [] if node.level else [(node.module or "").partition(".")[0]]
    return [alias.name.partition(".")[0] for alias in node.names] if isinstance(node, ast.Import) else []


def _hands_out(node: ast.AST, name: str) -> bool:
    """Whether it is a module's `__getattr__` that compares with the name."""
    is_hook = isinstance(node, ast.FunctionDef) and node.name == "__getattr__"
    return is_hook and any(getattr(part, "value", None) == name for part in ast.walk(node))


def _concerns(name: str, words: tuple[str, ...]) -> bool:
    return "import" in words or name in words


def _module_level(tree: ast.Module) -> Iterator[ast.AST]:
    """The statements that run in the module's own scope."""
    pending: list[ast.AST] = list(tree.body)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                pending += getattr(node, block, ())


def _names_bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    targets = [*getattr(node, "targets", ()), getattr(node, "target", None), getattr(node, "name", None)]
    targets += [item.optional_vars for item in getattr(node, "items", ())]
    parts = (part for target in targets if isinstance(target, ast.AST) for part in ast.walk(target))
    return [part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]


def _exported_by(node: ast.AST) -> list[str]:
    value = getattr(node, "value", None)
    if not isinstance(value, ast.List | ast.Tuple) or "__all__" not in _names_bound_by(node):
        return []
    return [
        item.value for item in value.elts if isinstance(item, ast.Constant) and isinstance(item.value, str)
    ]
