"""What a module offers to its importers: `__all__`, and the names that star imports carry."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.workspace.modules import Module, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot


def imported_stem(project: Snapshot, module: Module, statement: ast.ImportFrom) -> str | None:
    return project.layout.resolve(module.path, statement.module, statement.level)


def imported_modules(project: Snapshot, module: Module, statement: ast.ImportFrom) -> list[Module]:
    stem = imported_stem(project, module, statement)
    return [] if stem is None else project.modules_of(stem)


def all_statements(module: Module) -> Iterator[ast.AST]:
    """The statements that set or change `__all__`."""
    for node in module.find(ast.Name, "__all__"):
        statement = module.statement_of(node)
        changes = isinstance(statement, ast.Expr) and isinstance(module.parent(node), ast.Attribute)
        if changes or isinstance(node.ctx, ast.Store):
            yield statement


def all_entries(module: Module) -> Iterator[ast.Constant]:
    """The strings that make up `__all__`, with those of the module's lists that it is built from."""
    seen: set[ast.AST] = set()
    pending = list(all_statements(module))
    while pending:
        statement = pending.pop()
        if statement in seen:
            continue
        seen.add(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and string_value(node):
                yield node
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                pending += _literal_assignments(module, node.id)


def _literal_assignments(module: Module, name: str) -> Iterator[ast.AST]:
    binding = module.global_named(name)
    for definition in binding.definitions if binding else ():
        statement = module.statement_of(definition.node)
        if isinstance(getattr(statement, "value", None), ast.List | ast.Tuple):
            yield statement


def lists_in_all(module: Module, name: str) -> bool:
    return any(name in str(entry.value).split() for entry in all_entries(module))


def star_exports(module: Module, name: str) -> bool:
    """Whether `from module import *` carries the name, if the module has it."""
    statements = list(all_statements(module))
    if lists_in_all(module, name):
        return True
    # An `__all__` that is computed, as from other modules' lists, may hold any public name.
    is_computed = any(_is_computed(statement) for statement in statements)
    return (not statements or is_computed) and not name.startswith("_")


def _is_computed(statement: ast.AST) -> bool:
    for node in ast.walk(statement):
        match node:
            case ast.comprehension() | ast.Attribute(attr="__all__"):
                return True
            case ast.Name(id=name, ctx=ast.Load()) if name not in ("__all__", "list", "tuple", "str"):
                return True
    return False


def star_sources(
    project: Snapshot, module: Module, name: str, seen: frozenset[Module] = frozenset()
) -> list[tuple[ast.ImportFrom, Module]]:
    """The star imports that bring the name into a module, in order, each with its source."""
    if module in seen or not module.has_star_import:
        return []
    return [
        (statement, source)
        for statement in module.scopes_for(name).star_imports
        for source in imported_modules(project, module, statement)
        if star_exports(source, name) and has_name(project, source, name, seen | {module})
    ]


def has_name(project: Snapshot, module: Module, name: str, seen: frozenset[Module] = frozenset()) -> bool:
    return module.global_named(name) is not None or bool(star_sources(project, module, name, seen))
