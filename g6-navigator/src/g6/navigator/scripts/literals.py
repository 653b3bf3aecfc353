"""The arguments of a call in a script, as far as its text tells them."""

import ast
from collections import Counter, defaultdict

from g6.core.codes import INPUT_VALIDATION
from g6.navigator.catalog import Target, listed
from g6.navigator.clearance.arguments import Arguments, Slot
from g6.navigator.codes import TYPE_MISMATCH
from g6.navigator.schemas.shapes import Location, Shape, describe
from g6.navigator.scripts.calls import Survey

_JSON_SCALARS = (str, int, float, bool, type(None))
_GIVES = {"str": "str", "repr": "str", "len": "int", "int": "int", "list": "list", "sorted": "list"}
_FITS = {"str": {"string"}, "int": {"integer", "number"}, "list": {"array"}}


class Literals:
    """Reads the arguments of one script's calls.

    A name stands for its list or dict if it is bound once, and is only appended to and passed to ops."""

    def __init__(self, nodes: list[ast.AST], found: Survey) -> None:
        self._bound = found.bound
        self._appended: dict[str, list[ast.expr]] = defaultdict(list)
        uses = Counter(node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is ast.Load)
        passed = (keyword.value for site in found.sites for keyword in site.node.keywords)
        uses.subtract(value.id for value in passed if isinstance(value, ast.Name))
        for node in nodes:
            match node:
                case ast.Call(ast.Attribute(ast.Name(name), "append"), [item]):
                    self._appended[name].append(item)
                    uses[name] -= 1
                case (
                    ast.Call(ast.Name("len" | "print"), [ast.Name(name)])
                    | ast.If(ast.Name(name))
                    | ast.UnaryOp(ast.Not(), ast.Name(name))
                ):
                    uses[name] -= 1
        self._named: dict[str, ast.expr] = dict(found.constants)
        for name, values in found.assigned.items():
            is_container = values and isinstance(values[0], ast.List | ast.ListComp | ast.Dict | ast.Call)
            if is_container and found.bound[name] == 1 and not uses[name]:
                self._named[name] = values[0]

    def read(self, call: ast.Call, target: Target, arguments: Arguments) -> None:
        """Fills `arguments` with the literal values, and a stand-in for each that the run computes."""
        if call.args:
            names = listed(target.parameters)
            arguments.note(
                INPUT_VALIDATION, f"`{target.name}` takes keyword arguments only: {names}.", "args"
            )
        given = [self._keywords(keyword) for keyword in call.keywords]
        arguments.complete = not call.args and None not in given
        arguments.values = {
            name: self._value(node, (name,), target, arguments)
            for part in given
            for name, node in (part or {}).items()
        }

    def _value(self, written: ast.expr, location: Location, target: Target, arguments: Arguments) -> object:
        def inner(item: ast.expr, key: str | int) -> object:
            return self._value(item, (*location, key), target, arguments)

        node = self._resolved(written)
        added = self._appended.get(written.id, []) if isinstance(written, ast.Name) else []
        match node:
            case ast.Constant(value) if isinstance(value, _JSON_SCALARS):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.List(items) | ast.Tuple(items) if not added and ast.Starred not in map(type, items):
                return [inner(item, index) for index, item in enumerate(items)]
        if (entries := self._entries(node)) is not None:
            return {key: inner(item, key) for key, item in entries.items()}
        slot = Slot.at(target, location)
        samples = [node.elt] if isinstance(node, ast.ListComp) else getattr(node, "elts", None)
        known = [item for item in (*(samples or ()), *added) if self._entries(item) or self._kind_of(item)]
        if known and samples is not None and all(_is_plain_list(shape) for shape in slot.wanted):
            arguments.sampled.add(location)
            return [inner(item, index) for index, item in enumerate(known)]
        # The type checker judges whole arguments, and not what is inside one.
        kind, wanted = self._kind_of(node), {shape.kind for shape in slot.wanted}
        if kind and wanted and len(location) > 1 and wanted.isdisjoint(_FITS[kind]):
            message = f"`{slot.name}` takes {describe(slot.wanted)}, and this gives `{kind}`."
            arguments.note(TYPE_MISMATCH, message, slot.name)
        arguments.slots[location] = slot
        if not isinstance(node, ast.JoinedStr):
            arguments.may_be_null |= any(shape.kind == "null" for shape in slot.wanted)
        return slot.stand_in

    def _kind_of(self, node: ast.expr) -> str | None:
        """The type of an f-string, or of what a built-in such as `len` gives."""
        match node:
            case ast.JoinedStr():
                return "str"
            case ast.Call(ast.Name(name)) if name not in self._bound:
                return _GIVES.get(name)
        return None

    def _resolved(self, node: ast.expr) -> ast.expr:
        return self._named.get(node.id, node) if isinstance(node, ast.Name) else node

    def _keywords(self, keyword: ast.keyword) -> dict[str, ast.expr] | None:
        """None for `**options` that the run makes. `**{"from": x}` passes a name that Python forbids."""
        return {keyword.arg: keyword.value} if keyword.arg else self._entries(self._resolved(keyword.value))

    def _entries(self, node: ast.expr) -> dict[str, ast.expr] | None:
        """None unless `node` is a dict whose keys are all written out."""
        match node:
            case ast.Dict(keys, values):
                names = [key.value if isinstance(key, ast.Constant) else None for key in keys]
            case ast.Call(ast.Name("dict"), [], keywords) if "dict" not in self._bound:
                names, values = [keyword.arg for keyword in keywords], [keyword.value for keyword in keywords]
            case _:
                return None
        entries = {name: value for name, value in zip(names, values, strict=True) if isinstance(name, str)}
        return entries if len(entries) == len(names) else None


def _is_plain_list(shape: Shape) -> bool:
    return shape.kind == "null" or (shape.kind == "array" and not shape.positions)
