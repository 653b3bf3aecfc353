"""Which operands of an expression are types, where a string is a quoted annotation."""

import ast

_TYPING_MODULES = ("typing", "typing_extensions", "collections.abc")
# For each function of `typing`: the positional arguments and the keywords that are types.
_TYPE_ARGUMENTS = {
    "cast": (slice(0, 1), ("typ",)),
    "assert_type": (slice(1, 2), ()),
    "NewType": (slice(1, 2), ("tp",)),
    "TypeVar": (slice(1, None), ("bound", "default")),
}


class TypingNames:
    """What the module has imported from `typing` so far."""

    def __init__(self) -> None:
        self._modules: set[str] = set()
        self._members: dict[str, str] = {}

    def note_import(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> None:
        if isinstance(statement, ast.Import):
            if alias.name in _TYPING_MODULES:
                self._modules.add(alias.asname or alias.name)
        elif statement.module in _TYPING_MODULES:
            self._members[alias.asname or alias.name] = alias.name

    def member(self, node: ast.expr) -> str | None:
        """The name in `typing` that an expression means."""
        if isinstance(node, ast.Name):
            return self._members.get(node.id)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            return node.attr if node.value.id in self._modules else None
        return None

    def subscript_types(self, node: ast.Subscript, *, in_type: bool) -> list[ast.expr]:
        member = self.member(node.value)
        written = getattr(node.value, "id", None) or getattr(node.value, "attr", None)
        if not (in_type or member) or (member or written) == "Literal":
            return []
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return items[:1] if (member or written) == "Annotated" else items

    def call_types(self, node: ast.Call) -> list[ast.expr]:
        member = self.member(node.func)
        if member not in _TYPE_ARGUMENTS:
            return []
        positions, keywords = _TYPE_ARGUMENTS[member]
        return node.args[positions] + [keyword.value for keyword in node.keywords if keyword.arg in keywords]
