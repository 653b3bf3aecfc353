"""What a star import binds, where that can be known from one module's text."""

import ast

from g6.code.meta_programming.syntax.scopes import Scopes
from g6.code.meta_programming.syntax.standard import standard_object


def later_star_import(scopes: Scopes, name: str, line: int) -> ast.ImportFrom | None:
    """A star import of a standard module, below `line`, that would rebind the module's `name`."""
    later = (statement for statement in scopes.star_imports if statement.lineno >= line)
    return next((statement for statement in later if name in _exports(statement)), None)


def _exports(statement: ast.ImportFrom) -> list[str]:
    module = standard_object(statement.module) if statement.module and not statement.level else None
    if module is None:
        return []
    public = [name for name in dir(module) if not name.startswith("_")]
    return list(getattr(module, "__all__", public))
