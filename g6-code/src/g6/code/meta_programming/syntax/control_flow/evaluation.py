"""What runs where it stands, and what the graph must be told of the code that it lays out."""

import ast
from collections.abc import Set
from typing import Protocol

from g6.code.meta_programming.syntax.control_flow.graph import Edge
from g6.code.meta_programming.syntax.scopes import Scopes
from g6.code.meta_programming.syntax.scopes.model import DEFERS_ANNOTATIONS


class Tracked(Protocol):
    """The variables to follow. A set of them is an integer, with one or more bits for each."""

    scopes: Scopes
    everything: int

    def at(self, node: ast.AST) -> int:
        """The variable that a node reads or binds, if any."""

    def peeked_by(self, node: ast.AST) -> int:
        """Those that a node may see through the frame, as `locals()` does."""

    def captured_by(self, closure: ast.AST) -> tuple[int, int]:
        """Those that the deferred part of a definition or generator uses, and those that it writes."""


class Callees(Protocol):
    """What is known of the functions and context managers that the code uses."""

    @property
    def functions(self) -> Set[str]:
        """The names that the module defines, which may hide a standard method."""

    def swallowing(self, manager: ast.expr) -> Edge | None:
        """How control goes on after an error in the manager's block, if it can."""

    def never_returns(self, value: ast.expr) -> bool: ...


def evaluated_at_once(node: ast.AST) -> list[ast.AST]:
    """The children of a node that run in the same frame as the node does."""
    parts: list[ast.AST | None]
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            parameters = [part for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)]
            annotations = [*(parameter.annotation for parameter in parameters), node.returns]
            parts = [*node.decorator_list, *node.args.defaults, *node.args.kw_defaults]
            parts += [] if DEFERS_ANNOTATIONS else annotations
        case ast.Lambda():
            parts = [*node.args.defaults, *node.args.kw_defaults]
        case ast.ClassDef():
            parts = [*node.decorator_list, *node.bases, *node.keywords]
        case ast.GeneratorExp():
            parts = [node.generators[0].iter]
        case _ if is_type_alias(node):
            parts = [vars(node)["name"]]
        case _:
            parts = list(ast.iter_child_nodes(node))
    return [part for part in parts if part is not None]


def is_type_alias(node: ast.AST) -> bool:
    return type(node).__name__ == "TypeAlias"  # The class is new in Python 3.12.


def builtin_name(node: ast.AST, scopes: Scopes) -> str | None:
    """The builtin that an expression names, if the module doesn't shadow it."""
    match node:
        case ast.Attribute(value=ast.Name(id="builtins"), attr=name):
            return name
        case ast.Name(id=name) if found := scopes.occurrence_of(node):
            statement = found.binding.occurrences[0].statement if found.binding else None
            is_imported = isinstance(statement, ast.ImportFrom) and statement.module == "builtins"
            return name if found.binding is None or is_imported else None
    return None
