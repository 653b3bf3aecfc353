"""The types of a function's variables, as source text, where the module's own annotations settle them."""

import ast
import re
from collections.abc import Iterable, Sequence

from g6.code.meta_programming.refactor.extract.narrowing import Narrowing
from g6.code.meta_programming.refactor.extract.selection import Function, Selection
from g6.code.meta_programming.syntax.scopes import Scopes

_OF_BUILTIN = {
    "len": "int",
    "repr": "str",
    "isinstance": "bool",
    "any": "bool",
    "all": "bool",
    "hasattr": "bool",
} | {name: name for name in ("bool", "bytes", "float", "int", "str")}
_TEXT_METHODS = frozenset(
    {"format", "join", "lower", "lstrip", "replace", "rstrip", "strip", "title", "upper"}
)
_BOUND_TO_ITS_PLACE = frozenset({"Self", "Final", "TypeGuard", "TypeIs"})
_ITERABLE = re.compile(r"(?:\w+\.)?(?:list|List|set|Set|Sequence|Iterable|Iterator|Collection)\[([^,]+)\]")


class VariableTypes:
    """None stands for a type that is not known, or that a type checker may have narrowed."""

    def __init__(self, selection: Selection, scopes: Scopes) -> None:
        self.selection, self.scopes, self.host = selection, scopes, selection.host
        self.scope = scopes.scope_of(self.host)
        holder = selection.ancestors[: selection.ancestors.index(self.host)][-1:]
        self.cls = holder[0] if holder and isinstance(holder[0], ast.ClassDef) else None
        outermost = selection.ancestors[0]
        self._parents = {child: node for node in ast.walk(outermost) for child in ast.iter_child_nodes(node)}
        self._pending: set[tuple[str, ast.AST]] = set()

    def passed(self, name: str) -> str | None:
        """The variable's type as the lines begin."""
        return None if self.has_narrowed_attribute(name) else self._at(name, self.selection.statements[0])

    def left(self, name: str) -> str | None:
        """The variable's type as the lines end."""
        return self._at(name, self.selection.statements[0], past=self.selection.statements)

    def moved_declaration(self, name: str) -> str | None:
        """The type that the lines declare for a variable, where the host assigns it elsewhere too."""
        binding = self.scope.lookup(name)
        inside = [self.selection.holds(each.line) for each in binding.definitions] if binding else []
        if not binding or not inside[0] or all(inside):
            return None
        statement = self._parents.get(binding.definitions[0].node)
        return self.text(statement.annotation) if isinstance(statement, ast.AnnAssign) else None

    def text(self, annotation: ast.expr | None) -> str | None:
        """An annotation that names a local or `Self` means nothing in another function."""
        if annotation is None:
            return None
        written = str(annotation.value) if isinstance(annotation, ast.Constant) else ast.unparse(annotation)
        for word in _words(written):
            binding = self.scope.lookup(word)
            if word in _BOUND_TO_ITS_PLACE or (binding and binding.scope.kind != "module"):
                return None
        return written if _is_expression(written) else None

    def type_variables(self, written: str) -> set[str]:
        pattern = r"(?m)^\s*(\w+) = (?:\w+\.)?(?:TypeVar|ParamSpec|TypeVarTuple)\("
        return set(re.findall(pattern, self.scopes.source.text)) & set(_words(written))

    def _at(self, name: str, node: ast.AST, past: Sequence[ast.stmt] = ()) -> str | None:
        binding = self.scope.lookup(name)
        if binding is None or binding.scope.kind != "function" or (name, node) in self._pending:
            return None
        self._pending.add((name, node))
        known = self._declared(binding.definitions[0].node)
        if known:
            narrowing = Narrowing(name, known, self.of)
            known = narrowing.after(past, narrowing.before(self._path(binding.scope.node, node)))
        self._pending.remove((name, node))
        return None if known in ("None", "Never") else known

    def _path(self, function: ast.AST, node: ast.AST) -> list[ast.stmt]:
        path = [node]
        while path[0] is not function and path[0] in self._parents:
            path.insert(0, self._parents[path[0]])
        return [each for each in path if isinstance(each, ast.stmt)]

    def _declared(self, node: ast.AST) -> str | None:
        parent = self._parents.get(node)
        if isinstance(node, ast.arg):
            return self._of_parameter(node)
        match parent:
            case ast.AnnAssign(annotation=annotation):
                return self.text(annotation)
            case ast.Assign(targets=[target], value=value) if target is node:
                return None if ast.unparse(value) == "None" else self.of(value)
            case ast.For(target=target, iter=items) if target is node:
                found = _ITERABLE.fullmatch(self.of(items) or "")
                return found[1] if found else None
        return None

    def _of_parameter(self, node: ast.arg) -> str | None:
        written, given = self.text(node.annotation), self.host.args
        if node is given.vararg or node is given.kwarg:
            if not written or re.search(r"\.(?:args|kwargs)$|Unpack|^\*", written):
                return None
            return f"tuple[{written}, ...]" if node is given.vararg else f"dict[str, {written}]"
        is_generic = self.cls and any(isinstance(base, ast.Subscript) for base in self.cls.bases)
        if (
            node.annotation is None
            and node.arg == "self"
            and self.cls in self.scopes.source.tree.body
            and self.cls
            and not is_generic
        ):
            return self.cls.name
        return written

    def of(self, value: ast.expr) -> str | None:
        match value:
            case ast.Constant(value=str() | bytes() | int() | float() as constant):
                return type(constant).__name__
            case ast.Constant(value=None):
                return "None"
            case ast.Call(func=ast.Name(id="cast") | ast.Attribute(attr="cast"), args=[target, _]):
                return self.text(target)
            case ast.JoinedStr():
                return "str"
            case ast.UnaryOp(op=ast.Not()):
                return "bool"
            case ast.Name(id=name):
                return self._at(name, value)
            case ast.Call(func=ast.Name(id=name)) if self.scope.lookup(name) is None:
                return _OF_BUILTIN.get(name)
            case ast.Call(func=ast.Name(id=name)):
                return self._of_calling(self.scopes.source.tree.body, name)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name)) if self.cls:
                return self._of_calling(self.cls.body, name)
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _TEXT_METHODS:
                return "str" if self.of(owner) == "str" else None
        return None

    def _of_calling(self, body: list[ast.stmt], name: str) -> str | None:
        match [each for each in body if getattr(each, "name", None) == name]:
            case [ast.FunctionDef(decorator_list=[], returns=returns)]:
                written = self.text(returns)
                return None if self.type_variables(written or "") else written
            case [ast.ClassDef(bases=bases)] if not any(isinstance(base, ast.Subscript) for base in bases):
                return name
        return None

    def has_narrowed_attribute(self, name: str) -> bool:
        """After `assert self.file`, the lines may rely on a type of `self.file` that only `Any` allows."""

        def attributes(roots: Iterable[ast.AST]) -> set[str]:
            found = (node for root in roots for node in ast.walk(root) if isinstance(node, ast.Attribute))
            return {node.attr for node in found if getattr(node.value, "id", None) == name}

        earlier = [
            node
            for node in ast.walk(self.host)
            if isinstance(node, ast.stmt) and node.lineno < self.selection.start_line
        ]
        tests = [test for node in earlier if (test := getattr(node, "test", None))]
        targets = [target for node in earlier for target in getattr(node, "targets", ())]
        return not attributes([*tests, *targets]).isdisjoint(attributes(self.selection.statements))


def _words(written: str) -> list[str]:
    return re.findall(r"(?<![\w.])[^\W\d]\w*", written) + re.findall(r"\.(Self|Final|Type\w+)", written)


def _is_expression(written: str) -> bool:
    try:
        ast.parse(written, mode="eval")
    except SyntaxError:
        return False
    return True


def is_typed(function: Function) -> bool:
    return function.returns is not None or any(
        getattr(node, "annotation", None) for node in ast.walk(function.args)
    )
