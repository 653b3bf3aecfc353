"""Whether a call in the module may pass a parameter by keyword.

A call by the function's own name is certain. Once the function can travel, as a value, through a
decorator or as a special method, any call may be one, unless its callee is known to be something else.
"""

import ast
from dataclasses import dataclass
from functools import cached_property

from g6.code.meta_programming.syntax.scopes import Binding, Occurrence, Scopes, analyze_scopes, is_builtin
from g6.code.meta_programming.syntax.source import Source

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_PLAIN_DECORATORS = ("staticmethod", "classmethod", "abstractmethod", "overload")
_CONSTRUCTORS = ("__init__", "__new__")
# Those of `str`, `bytes` and `list` that take keywords.
_BUILTIN_METHODS = ("decode", "encode", "format", "rsplit", "sort", "split", "splitlines")


def find_keyword_call(source: Source, binding: Binding, new: str) -> str | None:
    """Why renaming this binding may break a call, if it is a parameter."""
    function = binding.scope.node
    if binding.scope.kind not in ("function", "lambda") or not isinstance(function, _Function):
        return None
    if not any(found.node in _keyword_parameters(function) for found in binding.definitions):
        return None
    # A `new=` that lands in `**kwargs` today would land in the parameter.
    names = [binding.name, new] if function.args.kwarg else [binding.name]
    callee = _Callee(source, binding.scope.name, function, binding.name)
    nodes = list(source.nodes_on(source.lines_spelling(*names)))
    for node in nodes:
        if isinstance(node, ast.Call | ast.ClassDef):
            passed = next((keyword for keyword in node.keywords if keyword.arg in names), None)
            if passed is not None and callee.may_be_called_by(node):
                return (
                    f"The call on line {passed.lineno} may pass `{passed.arg}` to `{callee.name}` by keyword."
                )
    key = next((key for node in nodes if (key := _mapping_key(node, names))), None)
    if key is not None and (line := callee.line_given_a_mapping()):
        return f"The call on line {line} may pass `{callee.name}` the key on line {key.lineno} as a keyword."
    return None


def _keyword_parameters(function: _Function) -> list[ast.arg]:
    return function.args.args + function.args.kwonlyargs


def _last_name(node: ast.AST) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _mapping_key(node: ast.AST, names: list[str]) -> ast.expr | ast.keyword | None:
    """Where a node puts one of the names into a dictionary."""
    keys: list[ast.expr | None] = []
    match node:
        case ast.Dict():
            keys = node.keys
        case ast.Subscript(ctx=ast.Store()):
            keys = [node.slice]
        case ast.Call(func=ast.Attribute(attr="setdefault")):
            keys = [*node.args[:1]]
        case ast.Call() if _last_name(node.func) in ("dict", "update"):
            return next((keyword for keyword in node.keywords if keyword.arg in names), None)
    return next((key for key in keys if isinstance(key, ast.Constant) and key.value in names), None)


@dataclass
class _Callee:
    source: Source
    name: str
    function: _Function
    parameter: str

    @cached_property
    def scopes(self) -> Scopes:
        """Of every name, since a call can be by any."""
        return analyze_scopes(self.source)

    @cached_property
    def definitions_by_name(self) -> dict[str, list[Occurrence]]:
        definitions: dict[str, list[Occurrence]] = {}
        for found in self.scopes.occurrences:
            if found.binds:
                definitions.setdefault(found.spelled, []).append(found)
        return definitions

    @cached_property
    def binding(self) -> Binding | None:
        definition = self.scopes.occurrence_of(self.function)
        return definition.binding if definition else None

    @property
    def is_method(self) -> bool:
        return self.binding is not None and self.binding.scope.kind == "class"

    @cached_property
    def travels(self) -> bool:
        """Whether it may be called by anything but its own name."""
        if isinstance(self.function, ast.Lambda) or (self.name.startswith("__") and self.name.endswith("__")):
            return True
        if any(_last_name(decorator) not in _PLAIN_DECORATORS for decorator in self.function.decorator_list):
            return True
        nodes = list(self.source.nodes_on(self.source.lines_spelling(self.name)))
        # Through `f(**options)`, a keyword given to the caller reaches it too.
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        callees = {call.func for call in calls if all(keyword.arg for keyword in call.keywords)}
        return any(self.is_named_by(node) and node not in callees for node in nodes)

    def is_named_by(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            found = self.scopes.occurrence_of(node)
            if found is None or found.binding is None:
                return False
            if self.name in _CONSTRUCTORS and self.binding is not None:
                return any(use.node is self.binding.scope.node for use in found.binding.definitions)
            return found.binding is self.binding
        if isinstance(node, ast.Constant):
            return self.is_method and node.value == self.name
        return self.is_method and isinstance(node, ast.Attribute) and node.attr == self.name

    def may_be_called_by(self, call: ast.Call | ast.ClassDef) -> bool:
        if isinstance(call, ast.ClassDef):
            return self.name in ("__init_subclass__", "__prepare__", *_CONSTRUCTORS)
        operands = [call.func, *call.args, *(keyword.value for keyword in call.keywords)]
        if any(operand is self.function or self.is_named_by(operand) for operand in operands):
            return True
        if not self.travels:
            return False
        # `partial(alias, x=1)` is a call into another module that still reaches us.
        forwards = _last_name(call.func) in ("partial", "partialmethod")
        return forwards or not self.is_something_else(call.func)

    def is_something_else(self, callee: ast.expr) -> bool:
        root = callee
        while isinstance(root, ast.Attribute):
            root = root.value
        found = self.scopes.occurrence_of(root)
        if found is not None and found.binding is None and is_builtin(found.name):
            return True
        definitions = found.binding.definitions if found and found.binding else []
        if definitions and all(definition.role == "import" for definition in definitions):
            return True
        if isinstance(callee, ast.Attribute):
            definitions = self.definitions_by_name.get(callee.attr, [])
            if not definitions and callee.attr in _BUILTIN_METHODS:
                return True
        return bool(definitions) and all(self.keeps_keyword(definition.node) for definition in definitions)

    def keeps_keyword(self, definition: ast.AST) -> bool:
        """Whether a definition takes the keyword itself, so that it does not hand it on."""
        if isinstance(definition, ast.ClassDef):
            if self.name not in _CONSTRUCTORS and not definition.keywords:
                return not any(_takes_any_keyword(statement) for statement in definition.body)
            own = [part for part in definition.body if getattr(part, "name", None) == self.name]
            return bool(own) and all(map(self.keeps_keyword, own))
        if not isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef) or definition is self.function:
            return False
        names = [parameter.arg for parameter in _keyword_parameters(definition)]
        return self.parameter in names and not definition.decorator_list

    def line_given_a_mapping(self) -> int | None:
        """A call that may unpack a dictionary into this function, as `f(**options)` does."""
        for node in self.source.nodes_on(self.source.lines_spelling("**", "kwargs", "kwds")):
            if not isinstance(node, ast.Call):
                continue
            gives_mapping = any(keyword.arg in (None, "kwargs", "kwds") for keyword in node.keywords)
            if gives_mapping and self.may_be_called_by(node):
                return node.lineno
        return None


def _takes_any_keyword(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.FunctionDef):
        return False
    return statement.name in _CONSTRUCTORS and statement.args.kwarg is not None
