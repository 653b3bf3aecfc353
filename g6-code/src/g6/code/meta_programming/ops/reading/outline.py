"""A module's functions, classes, imports and names."""

import ast
from collections.abc import Iterator

from g6.code.meta_programming.ops.reading.exports import read_exports
from g6.code.meta_programming.ops.reading.replies import Analysis, Class, Function, Import
from g6.code.meta_programming.syntax.scopes import Scope, analyze_scopes
from g6.code.meta_programming.syntax.scopes.walk import parameters
from g6.code.meta_programming.syntax.source import Source, within_limits

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BRANCHES = (ast.If, ast.IfExp, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.Assert)


def outline(source: Source) -> Analysis:
    scopes = analyze_scopes(source)
    exports = read_exports(scopes)
    functions, classes = [], []
    with within_limits(source.name):
        for scope in scopes.scopes:
            if scope.kind == "function" and isinstance(scope.node, _FUNCTIONS):
                functions.append(_function(scope, scope.node))
            elif scope.kind == "class" and isinstance(scope.node, ast.ClassDef):
                classes.append(_class(scope, scope.node))
    return Analysis(
        docstring=ast.get_docstring(source.tree),
        functions=functions,
        classes=classes,
        imports=sorted(_imports(source.tree), key=lambda found: found.line),
        all=exports.names,
        all_is_complete=exports.complete,
        module_names=list(scopes.module.bindings),
    )


def _function(scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
    stars = {node.args.vararg: "*", node.args.kwarg: "**"}
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    decisions = _decisions(node.body)
    return Function(
        name=node.name,
        qualified_name=_qualified_name(scope),
        line=node.lineno,
        end_line=node.end_lineno or node.lineno,
        is_async=isinstance(node, ast.AsyncFunctionDef),
        parameters=[stars.get(parameter, "") + parameter.arg for parameter in parameters(node.args)],
        signature=f"({ast.unparse(node.args)}){returns}",
        decorators=[ast.unparse(decorator) for decorator in node.decorator_list],
        docstring=ast.get_docstring(node),
        decisions=decisions,
        complexity=decisions + 1,
    )


def _class(scope: Scope, node: ast.ClassDef) -> Class:
    return Class(
        name=node.name,
        qualified_name=_qualified_name(scope),
        line=node.lineno,
        end_line=node.end_lineno or node.lineno,
        bases=[ast.unparse(base) for base in node.bases],
        decorators=[ast.unparse(decorator) for decorator in node.decorator_list],
        docstring=ast.get_docstring(node),
        methods=[found.spelled for found in scope.occurrences if found.role == "function"],
    )


def _qualified_name(scope: Scope) -> str:
    name = inner = scope.name
    for outer in list(scope.outward())[1:]:
        if outer.kind == "module" or inner in outer.globals:
            break
        if outer.kind != "annotation":
            name = f"{outer.name}.{name}" if outer.kind == "class" else f"{outer.name}.<locals>.{name}"
            inner = outer.name
    return name


def _decisions(body: list[ast.stmt]) -> int:
    """A nested function has its own count."""
    count = 0
    pending: list[ast.AST] = list(body)
    while pending:
        node = pending.pop()
        if not isinstance(node, _FUNCTIONS):
            count += _decisions_at(node)
            pending.extend(ast.iter_child_nodes(node))
    return count


def _decisions_at(node: ast.AST) -> int:
    match node:
        case ast.BoolOp(values=values):
            return len(values) - 1
        case ast.comprehension(ifs=conditions):
            return 1 + len(conditions)
        case ast.match_case(pattern=pattern, guard=guard):
            always_matches = isinstance(pattern, ast.MatchAs) and pattern.pattern is None
            return (not always_matches) + (guard is not None)
    return int(isinstance(node, _BRANCHES))


def _imports(tree: ast.Module) -> Iterator[Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield Import(module=alias.name, name=None, alias=alias.asname, line=alias.lineno)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            for alias in node.names:
                yield Import(module=module, name=alias.name, alias=alias.asname, line=alias.lineno)
