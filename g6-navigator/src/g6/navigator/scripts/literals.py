"""The arguments of a call in a script, as far as its text tells them."""

import ast
from collections.abc import Mapping

from g6.core.codes import INPUT_VALIDATION
from g6.navigator.catalog import Target, listed
from g6.navigator.clearance.arguments import Arguments, Slot
from g6.navigator.schemas.shapes import Location

_JSON_SCALARS = (str, int, float, bool, type(None))


def read_arguments(
    call: ast.Call, target: Target, constants: Mapping[str, ast.Constant], arguments: Arguments
) -> None:
    """Fills `arguments` with the literal values, and a stand-in for each that the run computes."""

    def value_of(node: ast.expr, location: Location) -> object:
        match constants.get(node.id, node) if isinstance(node, ast.Name) else node:
            case ast.Constant(value) if isinstance(value, _JSON_SCALARS):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.List(items) | ast.Tuple(items) if not any(type(item) is ast.Starred for item in items):
                return [value_of(item, (*location, index)) for index, item in enumerate(items)]
            case ast.Dict() as display if (entries := _entries(display)) is not None:
                return {key: value_of(item, (*location, key)) for key, item in entries.items()}
        slot = arguments.slots[location] = Slot.at(target, location)
        if not isinstance(node, ast.JoinedStr):
            arguments.may_be_null |= any(shape.kind == "null" for shape in slot.wanted)
        return slot.stand_in

    if call.args:
        names = listed(target.parameters)
        arguments.note(INPUT_VALIDATION, f"`{target.name}` takes keyword arguments only: {names}.", "args")
    given = [_keywords(keyword) for keyword in call.keywords]
    arguments.complete = not call.args and None not in given
    arguments.values = {
        name: value_of(node, (name,)) for part in given for name, node in (part or {}).items()
    }


def _keywords(keyword: ast.keyword) -> dict[str, ast.expr] | None:
    """None for `**options`. `**{"from": x}` is how to pass a name that Python does not allow."""
    if keyword.arg:
        return {keyword.arg: keyword.value}
    return _entries(keyword.value) if isinstance(keyword.value, ast.Dict) else None


def _entries(display: ast.Dict) -> dict[str, ast.expr] | None:
    keys = [key.value for key in display.keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
    return dict(zip(keys, display.values, strict=True)) if len(keys) == len(display.keys) else None
