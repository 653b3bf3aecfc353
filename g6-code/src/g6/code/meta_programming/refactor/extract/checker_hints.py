"""What a type checker could infer from the whole function, and must be told once that is in two parts.

A hint is a comment or an annotation with no value, so the program does what it did.
"""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract.annotating import Annotations
from g6.code.meta_programming.refactor.extract.frames import own_nodes
from g6.code.meta_programming.refactor.extract.plan import Plan
from g6.code.meta_programming.refactor.extract.selection import Function
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import indentation, own_lines, stands_alone
from g6.code.meta_programming.syntax.text_edits import TextEdit

_EMPTY = {"[]": "list[?]", "list()": "list[?]", "set()": "set[?]", "{}": "dict[?, ?]", "dict()": "dict[?, ?]"}


def checker_hints(edited: Source, plan: Plan, annotations: Annotations) -> Iterator[TextEdit]:
    functions = [node for node in ast.walk(edited.tree) if isinstance(node, Function)]
    function = next(each for each in functions if each.name == plan.name)
    host, call = next(
        (each, statement)
        for each in functions
        for statement in own_nodes(each.body)
        if isinstance(statement, ast.Assign | ast.Expr | ast.Return) and _calls(statement.value, plan.name)
    )
    gives_any = re.search(r"Any$", annotations.returns) is not None
    for owner, unknown in (
        (function, annotations.unknown),
        (host, annotations.unknown_results | ({plan.name} if gives_any else set())),
    ):
        for returning in _returns_of_unknowns(owner, unknown):
            yield from _ignore(edited, returning, "no-any-return")
        for statement, name, form in _containers_filled_elsewhere(owner, plan):
            yield from _declare(edited, statement, name, form.replace("?", annotations.typing["Any"]))
    if annotations.returns.endswith("NoReturn") and plan.can_finish and annotations.unknown:
        yield from _ignore(edited, function, "misc")
    if "__class__" in plan.params:
        yield from _ignore(edited, call, "name-defined")
    for target, known in _attributes_defined(plan, annotations):
        yield from _declare(edited, call, target, known or annotations.typing["Any"])
    for name in plan.returns:
        if declared := annotations.types.moved_declaration(name):
            yield from _declare(edited, call, name, declared)
    for statement in dict.fromkeys(_final_attributes_set(edited, function, annotations)):
        yield from _ignore(edited, statement, "misc")
    for node in () if plan.receiver else own_nodes(function.body):
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute):
            yield from _ignore(edited, node, "misc")


def _calls(value: ast.expr | None, name: str) -> bool:
    match value:
        case ast.Await(value=inner):
            return _calls(inner, name)
        case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called)):
            return called == name
    return False


def _returns_of_unknowns(function: Function, unknown: set[str]) -> Iterator[ast.Return]:
    if not function.returns or re.fullmatch(r"(?:\w+\.|_)?Any|None|object", ast.unparse(function.returns)):
        return
    unknown = set(unknown)
    statements = (node for node in own_nodes(function.body) if isinstance(node, ast.Assign | ast.Return))
    for statement in sorted(statements, key=lambda each: each.lineno):
        if _is_unknown(statement.value, unknown):
            if isinstance(statement, ast.Return):
                yield statement
            else:
                unknown |= {target.id for target in statement.targets if isinstance(target, ast.Name)}


def _is_unknown(value: ast.expr | None, unknown: set[str]) -> bool:
    match value:
        case ast.Name(id=name):
            return name in unknown
        case ast.Call(func=ast.Name(id="super"), args=[cls, _]):
            return _is_unknown(cls, unknown)
        case ast.Call(func=callee):
            return _is_unknown(callee, unknown) or any(_calls(value, name) for name in unknown)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.Await(value=inner):
            return _is_unknown(inner, unknown)
        case ast.BinOp(left=left, right=right) | ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
            return _is_unknown(left, unknown) or _is_unknown(right, unknown)
    return False


def _containers_filled_elsewhere(function: Function, plan: Plan) -> Iterator[tuple[ast.stmt, str, str]]:
    """`found = []` takes its type from the first `found.append(...)`, if that is in the same function."""
    nodes = list(own_nodes(function.body))
    holders = {node.value for node in nodes if isinstance(node, ast.Attribute | ast.Subscript)}
    for name in sorted({*plan.params, *plan.returns} - {each.arg for each in function.args.args}):
        uses = sorted(
            (node for node in nodes if isinstance(node, ast.Name) and node.id == name),
            key=lambda node: (node.lineno, node.col_offset),
        )
        for node in nodes if len(uses) > 1 and uses[1] not in holders else ():
            if (
                isinstance(node, ast.Assign)
                and node.targets == uses[:1]
                and ast.unparse(node.value) in _EMPTY
            ):
                yield node, name, _EMPTY[ast.unparse(node.value)]


def _attributes_defined(plan: Plan, annotations: Annotations) -> Iterator[tuple[str, str | None]]:
    """An attribute is known from its first `self.name = ...`, which must stand in its class."""
    types = annotations.types
    if plan.receiver or not types.cls or "self" not in plan.params:
        return
    seen = set(types.scopes.scope_of(types.cls).bindings)
    stores = (node for node in ast.walk(types.cls) if isinstance(node, ast.Assign | ast.AnnAssign))
    for store in sorted(stores, key=lambda node: node.lineno):
        for target in store.targets if isinstance(store, ast.Assign) else [store.target]:
            match target:
                case ast.Attribute(value=ast.Name(id="self"), attr=name) if name not in seen:
                    seen.add(name)
                    # Outside `__init__`, a base class may well be the one that defines it.
                    is_own = types.host.name == "__init__" or not types.cls.bases
                    if plan.selection.holds(store.lineno) and is_own:
                        known = (
                            types.of(store.value)
                            if isinstance(store, ast.Assign)
                            else types.text(store.annotation)
                        )
                        yield f"self.{name}", None if known == "None" else known


def _final_attributes_set(edited: Source, function: Function, annotations: Annotations) -> Iterator[ast.stmt]:
    """Only `__init__` itself may set a `Final` attribute. Gives each assignment, and its declaration."""
    types = annotations.types
    if not types.cls or types.host.name != "__init__":
        return
    finals = {
        f"self.{ast.unparse(member.target)}": member
        for cls in ast.walk(edited.tree)
        if isinstance(cls, ast.ClassDef) and cls.name == types.cls.name
        for member in cls.body
        if isinstance(member, ast.AnnAssign) and re.search(r"\bFinal\b", ast.unparse(member.annotation))
    }
    for node in own_nodes(function.body):
        if isinstance(node, ast.Assign) and (target := ast.unparse(node.targets[0])) in finals:
            yield from (node, finals[target])


def _declare(source: Source, statement: ast.stmt, target: str, written: str) -> Iterator[TextEdit]:
    if stands_alone(source, statement):
        start = own_lines(source, statement, with_comments=False).start
        yield TextEdit(start, start, f"{indentation(source, statement)}{target}: {written}{source.newline}")


def _ignore(source: Source, statement: ast.stmt, code: str) -> Iterator[TextEdit]:
    """`unused-ignore` keeps the comment harmless where the checker would not have complained."""
    line = source.line(statement.lineno).rstrip("\r\n")
    start = source.line_starts[statement.lineno - 1]
    end = next(
        (each.start for each in source.lexemes.comments if start <= each.start < start + len(line)), None
    )
    end = start + len(source.text[start : end or start + len(line)].rstrip())
    in_string = any(string.start < end < string.end for string in source.lexemes.strings)
    if not (in_string or line.endswith("\\") or "type:" in line[end - start :]):
        yield TextEdit(end, end, f"  # type: ignore[{code}, unused-ignore]")
