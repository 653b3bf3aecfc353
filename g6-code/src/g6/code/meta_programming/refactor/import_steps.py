"""What a module does while it is imported, as far as the order of imports goes."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from g6.code.meta_programming.semantics.effects import is_skipped_on_import
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.modules import FunctionNode


@dataclass(frozen=True)
class Load:
    stem: str


@dataclass(frozen=True)
class Read:
    """Takes a name, or with `*` every name, from a module."""

    stem: str
    name: str
    line: int


@dataclass(frozen=True)
class Bind:
    name: str


Step = Load | Read | Bind


def import_steps(layout: Layout, path: str, tree: ast.Module) -> list[Step]:
    """The steps in order. Every branch counts as taken, and calls are followed within the module."""
    return list(dict.fromkeys(_Walk(layout, path).of_all(tree.body, is_global=True)))


class _Walk:
    def __init__(self, layout: Layout, path: str) -> None:
        self.layout = layout
        self.path = path
        self.modules: dict[str, str] = {}
        self.uncalled: dict[str, FunctionNode] = {}
        self.runs_annotations = True

    def of_all(self, nodes: Iterable[ast.AST | None], is_global: bool) -> Iterator[Step]:
        for node in filter(None, nodes):
            yield from (step for step in self._of(node, is_global) if is_global or not isinstance(step, Bind))

    def _of(self, node: ast.AST, is_global: bool) -> Iterator[Step]:
        match node:
            case ast.Import():
                yield from self._of_import(node)
            case ast.ImportFrom():
                yield from self._of_import_from(node)
            case ast.If(test=test) if is_skipped_on_import(test):
                yield from self.of_all(node.orelse, is_global)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                returns = node.returns if self.runs_annotations else None
                yield from self.of_all([node.args, returns, *node.decorator_list], is_global)
                if is_global:
                    self.uncalled[node.name] = node
                yield Bind(node.name)
            case ast.ClassDef():
                yield from self.of_all(ast.iter_child_nodes(node), is_global=False)
                yield Bind(node.name)
            case ast.Lambda():
                yield from self.of_all([node.args], is_global)
            case ast.arg() if not self.runs_annotations:
                return
            case ast.Assign():
                yield from self.of_all([node.value, *node.targets], is_global)
            case ast.AnnAssign():
                annotation = node.annotation if self.runs_annotations else None
                yield from self.of_all([node.value, node.value and node.target, annotation], is_global)
            case ast.Name(ctx=ast.Store()):
                yield Bind(node.id)
            case ast.Attribute(ctx=ast.Load()) if (stem := self._module_named(node.value)) is not None:
                yield from self.of_all([node.value], is_global)
                yield Read(stem, node.attr, node.lineno)
            case ast.Call(func=ast.Name(id=name)) if name in self.uncalled:
                body = self.uncalled.pop(name).body
                yield from self.of_all([*node.args, *node.keywords, *body], is_global=False)
            case _:
                yield from self.of_all(ast.iter_child_nodes(node), is_global)

    def _of_import(self, statement: ast.Import) -> Iterator[Step]:
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            stem = self.layout.resolve(self.path, alias.name)
            if stem is not None:
                yield Load(stem)
                depth = 0 if alias.asname else alias.name.count(".")
                self.modules[name] = "/".join(stem.split("/")[: -depth or None])
            yield Bind(name)

    def _of_import_from(self, statement: ast.ImportFrom) -> Iterator[Step]:
        if statement.module == "__future__" and any(a.name == "annotations" for a in statement.names):
            self.runs_annotations = False
        stem = self.layout.resolve(self.path, statement.module, statement.level)
        for alias in statement.names:
            name = alias.asname or alias.name
            if stem is not None:
                yield Load(stem)
                submodule = self.layout.submodule(stem, alias.name)
                if submodule is None:
                    yield Read(stem, alias.name, statement.lineno)
                else:
                    yield Load(submodule)
                    self.modules[name] = submodule
            yield Bind(name)

    def _module_named(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Attribute):
            owner = self._module_named(node.value)
            return None if owner is None else self.layout.submodule(owner, node.attr)
        return self.modules.get(node.id) if isinstance(node, ast.Name) else None
