"""The types of a function's variables, as source text, where the module's own annotations settle them."""

import ast
import re
from collections.abc import Iterator

from g6.code.meta_programming.refactor.extract.frames import own_nodes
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
_ITERABLE = re.compile(r"(?:\w+\.)?(?:list|List|set|Set|Sequence|Iterable|Iterator|Collection)\[([^,]+)\]")
_UNION = re.compile(r"\||\b(?:Optional|Union)\[")
_NARROWING_CALLS = frozenset({"isinstance", "issubclass", "callable", "hasattr", "type"})


class VariableTypes:
    """None stands for a type that is not known, or that a type checker may have narrowed."""

    def __init__(self, selection: Selection, scopes: Scopes) -> None:
        self.selection, self.scopes, self.host = selection, scopes, selection.host
        self.scope = scopes.scope_of(self.host)
        holder = selection.ancestors[: selection.ancestors.index(self.host)][-1:]
        self.cls = holder[0] if holder and isinstance(holder[0], ast.ClassDef) else None
        self._parents = {child: node for node in ast.walk(self.host) for child in ast.iter_child_nodes(node)}
        self._pending: set[str] = set()

    def at(self, name: str, line: int) -> str | None:
        """The variable's type just before that line."""
        binding = self.scope.lookup(name)
        if binding is None or name in self._pending:
            return None
        self._pending.add(name)
        first = binding.definitions[0].node
        declared = self._declared(first)
        self._pending.remove(name)
        is_set_again = any(each.line < line for each in binding.definitions[1:])
        if (
            declared
            and _UNION.search(declared)
            and (is_set_again or isinstance(first, ast.Name) or self._is_tested(name, line, by_truth=True))
        ):
            return None
        return None if self._is_tested(name, line, by_truth=False) else declared

    def text(self, annotation: ast.expr | None) -> str | None:
        """An annotation that names a local, `Self` or a type variable means nothing in another function."""
        if annotation is None:
            return None
        written = str(annotation.value) if isinstance(annotation, ast.Constant) else ast.unparse(annotation)
        for word in re.findall(r"(?<![\w.])[^\W\d]\w*", written):
            binding = self.scope.lookup(word)
            if binding and (binding.scope.kind != "module" or self._is_type_variable(word)):
                return None
        return (
            None if re.search(r"\b(?:Self|Final|ClassVar|TypeGuard|TypeIs|NoReturn)\b", written) else written
        )

    def _declared(self, node: ast.AST) -> str | None:
        parent = self._parents.get(node)
        if isinstance(node, ast.arg):
            return self._of_parameter(node)
        match parent:
            case ast.AnnAssign(annotation=annotation):
                return self.text(annotation)
            case ast.Assign(targets=[target], value=value) if target is node:
                return self._of(value)
            case ast.For(target=target, iter=items) if target is node:
                found = _ITERABLE.fullmatch(self._of(items) or "")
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

    def _of(self, value: ast.expr) -> str | None:
        match value:
            case ast.Constant(value=str() | bytes() | int() | float() as constant):
                return type(constant).__name__
            case ast.JoinedStr():
                return "str"
            case ast.UnaryOp(op=ast.Not()):
                return "bool"
            case ast.Name(id=name):
                return self.at(name, value.lineno)
            case ast.Call(func=ast.Name(id=name)) if self.scope.lookup(name) is None:
                return _OF_BUILTIN.get(name)
            case ast.Call(func=ast.Name(id=name)):
                return self._of_calling(self.scopes.source.tree.body, name)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name)) if self.cls:
                return self._of_calling(self.cls.body, name)
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in _TEXT_METHODS:
                return "str" if self._of(owner) == "str" else None
        return None

    def _of_calling(self, body: list[ast.stmt], name: str) -> str | None:
        match [each for each in body if getattr(each, "name", None) == name]:
            case [ast.FunctionDef(decorator_list=[], returns=returns)]:
                return self.text(returns)
            case [ast.ClassDef(bases=bases)] if not any(isinstance(base, ast.Subscript) for base in bases):
                return name
        return None

    def _is_tested(self, name: str, line: int, by_truth: bool) -> bool:
        for test in self._tests_before(line):
            for node in ast.walk(test):
                if isinstance(node, ast.Name) and node.id == name:
                    parent = self._parents[node]
                    is_narrowing = (
                        isinstance(parent, ast.Call) and ast.unparse(parent.func) in _NARROWING_CALLS
                    )
                    # A test of `x.y` narrows that, and only an `Any` hides its declared type.
                    if by_truth or is_narrowing or isinstance(parent, ast.Attribute | ast.Match):
                        return True
        return False

    def _tests_before(self, line: int) -> Iterator[ast.AST]:
        for node in own_nodes(self.host.body):
            if isinstance(node, ast.If | ast.While | ast.Assert | ast.Match) and node.lineno < line:
                yield node.subject if isinstance(node, ast.Match) else node.test

    def _is_type_variable(self, name: str) -> bool:
        pattern = rf"(?m)^\s*{re.escape(name)} = (?:\w+\.)?(?:TypeVar|ParamSpec|TypeVarTuple)\("
        return re.search(pattern, self.scopes.source.text) is not None


def is_typed(function: Function) -> bool:
    return function.returns is not None or any(
        getattr(node, "annotation", None) for node in ast.walk(function.args)
    )
