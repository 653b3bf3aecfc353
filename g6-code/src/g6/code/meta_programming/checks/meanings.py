"""Compares code before and after an edit by what its names mean, and not by how they are imported.

A form is a node as nested tuples, in which each global stands for the place that defines it.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any, NamedTuple

from g6.code.meta_programming.checks.failure import describe_node, failed_check
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.scopes import Binding, is_builtin
from g6.code.meta_programming.workspace.layout import stem_of
from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.snapshot import Snapshot

Form = Any
Expected = Callable[["Meanings", Module, ast.AST], Form]
"""Gives the form that a node should have after the edit, or None if it should stay as it is.

For a statement, a list is the forms of the statements that stand in its place."""

SAME_MEANING = Check(
    check="same_meaning",
    catches="any change that was not asked for, and any name that now finds another definition or none",
)
_UNCOMPARED = frozenset({"ctx", "kind", "type_comment"})


class Origin(NamedTuple):
    module: str
    """A stem, or after `!` the name of a module outside the project."""
    names: tuple[str, ...] = ()


class Piece(NamedTuple):
    """A statement of a module or of one of its classes. A class itself is compared without its body."""

    module: Module
    node: ast.stmt
    owner: str


class Meanings:
    """One version of the project. Imports are followed into `edited` files, and for `words` into any."""

    def __init__(self, project: Snapshot, edited: Collection[str], words: Collection[str]) -> None:
        self.project, self.edited, self.words = project, edited, words
        self.relocated: Mapping[Origin, Origin] = {}
        self.expected: Expected | None = None
        # A dotted string may have been changed to follow the name.
        self._path_to_word = re.compile(rf"[\w.]*[.:](?=(?:{'|'.join(map(re.escape, words))})\b)")

    def form(self, module: Module, node: Any) -> Form:
        if isinstance(node, list):
            forms = (self.form(module, each) for each in node if not _only_imports(each))
            return tuple(part for form in forms for part in (form if isinstance(form, list) else [form]))
        if not isinstance(node, ast.AST):
            return repr(node)
        if self.expected and (wanted := self.expected(self, module, node)) is not None:
            return wanted
        return self.own_form(module, node)

    def own_form(self, module: Module, node: ast.AST, without: Collection[str] = ()) -> Form:
        """As `form`, with no expectation about this node itself."""
        if isinstance(node, ast.Name | ast.Attribute) and (origin := self._origin(module, node)):
            return self._after_relocation(origin)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if quoted := module.scopes and module.quoted_types.get(node):
                return "quoted", self.form(module, quoted)
            text = " ".join(node.value.split()) if isinstance(module.parent(node), ast.Expr) else node.value
            return "text", self._path_to_word.sub("", text) if self.words else text
        fields = (name for name in node._fields if name not in _UNCOMPARED and name not in without)
        return type(node).__name__, *(self.form(module, getattr(node, name, None)) for name in fields)

    def of_piece(self, piece: Piece) -> Form:
        if isinstance(piece.node, ast.ClassDef) and not piece.owner:
            return piece.owner, self.own_form(piece.module, piece.node, without=["body"])
        return piece.owner, self.form(piece.module, piece.node)

    def of_pieces(self, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Form]]:
        """A statement that is expected to become several gives each of them."""
        for piece in pieces:
            owner, form = self.of_piece(piece)
            yield from ((piece, (owner, each)) for each in (form if isinstance(form, list) else [form]))

    def _after_relocation(self, origin: Origin) -> Origin:
        moved = self.relocated.get(Origin(origin.module, origin.names[:1]))
        return Origin(moved.module, moved.names + origin.names[1:]) if moved else origin

    def _origin(self, module: Module, node: ast.expr) -> Origin | None:
        if isinstance(node, ast.Attribute):
            replacement = self.expected(self, module, node.value) if self.expected else None
            owner = self._origin(module, node.value) if replacement is None else replacement
            return self._member(owner, node.attr, frozenset()) if isinstance(owner, Origin) else None
        found = module.scopes.occurrence_of(node) if isinstance(node, ast.Name) else None
        if found is None:
            return None
        if found.binding is None or found.binding.scope.kind == "module":
            origin = self._global(module, found.name, frozenset())
            return None if origin == _builtin(found.name) else origin
        return self._imported(module, found.binding, frozenset())

    def _global(self, module: Module, name: str, seen: frozenset[Origin]) -> Origin | None:
        binding = module.global_named(name)
        if binding and is_builtin(name) and _only_reexports(module, binding):
            return _builtin(name)
        if binding:
            return self._imported(module, binding, seen) or Origin(stem_of(module.path), (name,))
        for star in reversed(module.scopes_for(name).star_imports):
            stem = self.project.layout.resolve(module.path, star.module, star.level)
            for other in self.project.modules_of(stem)[:1] if stem is not None else ():
                step = Origin(stem or "", (name,))
                if step not in seen and (origin := self._global(other, name, seen | {step})):
                    return origin
        return None

    def _imported(self, module: Module, binding: Binding, seen: frozenset[Origin]) -> Origin | None:
        """What the binding's imports give, if they all give the same."""
        origins = set()
        for found in binding.definitions:
            if not isinstance(alias := found.node, ast.alias):
                return None
            if isinstance(statement := found.statement, ast.ImportFrom):
                origins.add(
                    self._member(
                        self._module(module, statement.module or "", statement.level), alias.name, seen
                    )
                )
            elif alias.asname:
                origins.add(self._module(module, alias.name, 0))
            else:
                whole, depth = self._module(module, alias.name, 0), alias.name.count(".")
                is_outside = whole.module.startswith("!")
                origins.add(Origin(whole.module if is_outside else whole.module.rsplit("/", depth)[0]))
        return origins.pop() if len(origins) == 1 else None

    def _module(self, importer: Module, dotted: str, level: int) -> Origin:
        stem = self.project.layout.resolve(importer.path, dotted, level)
        top, *rest = dotted.split(".")
        return Origin(f"!{'.' * level}{top}", tuple(rest)) if stem is None else Origin(stem)

    def _member(self, owner: Origin, name: str, seen: frozenset[Origin]) -> Origin:
        direct = Origin(owner.module, (*owner.names, name))
        if owner.names or owner.module.startswith("!"):
            return direct
        files = self.project.layout.files(owner.module)
        is_followed = (
            name in self.words
            or is_builtin(name)
            or any(path in self.edited or path.endswith("__init__.py") for path in files)
        )
        if direct not in seen and is_followed:
            for module in self.project.modules([path for path in files if not path.endswith(".pyi")][:1]):
                if origin := self._global(module, name, seen | {direct}):
                    return origin if origin != direct or module.global_named(name) else direct
        submodule = self.project.layout.submodule(owner.module, name)
        return direct if submodule is None else Origin(submodule)


class Comparison:
    """`old` and `new` hold the pieces that differ in text, or spell a name whose meaning may have changed."""

    def __init__(
        self, before: Snapshot, after: Snapshot, paths: Collection[str], words: Collection[str]
    ) -> None:
        paths = [path for path in paths if before.is_python(path) or after.is_python(path)]
        self.before, self.after = Meanings(before, paths, words), Meanings(after, paths, words)
        self.old: dict[str, list[Piece]] = {}
        self.new: dict[str, list[Piece]] = {}
        for path in paths:
            was, now = (each.module(path) if path in each.blobs else None for each in (before, after))
            at_stake = {*words, *(name for name, _ in _bound_names(was) ^ _bound_names(now))}
            spells = re.compile(rf"\b(?:{'|'.join(map(re.escape, at_stake))})\b").search
            old, new = list(_pieces(was)), list(_pieces(now))
            both = Counter(map(_text, old)) & Counter(map(_text, new))
            same = Counter({text: count for text, count in both.items() if not spells(text[1])})
            self.old[path], self.new[path] = _apart_from(old, same.copy()), _apart_from(new, same)

    def take(self, pieces: list[Piece], test: Callable[[Piece], bool]) -> list[Piece]:
        """Takes pieces out of the comparison, for the caller to account for."""
        taken = list(filter(test, pieces))
        pieces[:] = [piece for piece in pieces if piece not in taken]
        return taken

    def require_equal(self, old: list[Piece], new: list[Piece]) -> None:
        for was, now in zip_longest(self.before.of_pieces(old), self.after.of_pieces(new)):
            if was is None or now is None or was[1] != now[1]:
                piece = (was or now)[0]
                change = "is gone" if now is None else "is new" if was is None else "is not as it should be"
                raise failed_check(
                    piece.module.source, SAME_MEANING.check, f"{describe_node(piece.node)} {change}"
                )

    def require_rest_equal(self) -> None:
        for path, old in self.old.items():
            self.require_equal(old, self.new[path])


def defined_by(node: ast.AST) -> set[str]:
    """The names that a statement gives a value to, apart from imports."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    is_own_scope = isinstance(node, ast.Lambda | ast.comprehension)
    return set() if is_own_scope else set().union(*map(defined_by, ast.iter_child_nodes(node)))


def _builtin(name: str) -> Origin:
    return Origin("!builtins", (name,))


def _only_reexports(module: Module, binding: Binding) -> bool:
    """As `bytes = bytes` does in a compatibility module."""
    statements = {ast.unparse(module.statement_of(found.node)) for found in binding.definitions}
    return statements == {f"{binding.name} = {binding.name}"}


def _pieces(module: Module | None) -> Iterator[Piece]:
    for node in module.source.tree.body if module else ():
        assert module is not None
        if not _only_imports(node):
            yield Piece(module, node, "")
        if isinstance(node, ast.ClassDef):
            yield from (Piece(module, member, node.name) for member in node.body if not _only_imports(member))


def _only_imports(node: object) -> bool:
    """Imports and `__all__` have a check of their own."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass():
            return True
        case ast.If(test=ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
            return all(map(_only_imports, [*node.body, *node.orelse]))
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            return getattr(target, "id", None) == "__all__"
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="__all__")))):
            return True
    return False


def _bound_names(module: Module | None) -> set[tuple[str, str]]:
    """Each name that the file imports or defines at the top, with how."""
    bound = set()
    for node in module.source.nodes_on(module.source.lines_spelling("import")) if module else ():
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            how = f"{getattr(node, 'level', '')} {getattr(node, 'module', '')} {alias.name} {node.col_offset}"  # type: ignore[attr-defined]
            bound.add((alias.asname or alias.name.partition(".")[0], how))
    return bound | {
        (name, "") for node in (module.source.tree.body if module else ()) for name in defined_by(node)
    }


def _text(piece: Piece) -> tuple[str, str]:
    source, node = piece.module.source, piece.node
    start = min(source.span(part).start for part in (node, *getattr(node, "decorator_list", ())))
    is_header = isinstance(node, ast.ClassDef) and not piece.owner
    end = (
        source.span(node.body[0]).start
        if isinstance(node, ast.ClassDef) and is_header
        else source.span(node).end
    )
    return piece.owner, source.text[start:end]


def _apart_from(pieces: list[Piece], same: Counter[tuple[str, str]]) -> list[Piece]:
    kept = []
    for piece in pieces:
        same[_text(piece)] -= 1
        kept += [piece] if same[_text(piece)] < 0 else []
    return kept
