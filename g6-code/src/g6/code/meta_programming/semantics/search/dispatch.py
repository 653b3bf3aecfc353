"""Names that a program builds at run time, as in `getattr(self, "visit_" + kind)`."""

import ast
import re
from collections.abc import Callable, Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Unknown, Value
from g6.code.meta_programming.semantics.search.receivers import computed_lookups
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value

_JOINT = re.compile(r"(?<=_)(?=[^_])|(?<=[^_])(?=_)|(?<=[a-z0-9])(?=[A-Z])")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sdr]")
_LOOKUP_WORDS = (b"getattr", b"hasattr", b"globals", b"vars", b"dir", b"__dict__", b"getmembers")
_ANYTHING = r"\w+"
_SPECIFIC_LENGTH = 3


def pieces_pattern(name: str) -> re.Pattern[str] | None:
    """Finds a string that starts or ends as the name does, and leaves the rest to be filled in."""
    joints = [match.start() for match in _JOINT.finditer(name)]
    if not joints:
        return None
    starts = "|".join(re.escape(name[:joint]) for joint in joints)
    ends = "|".join(re.escape(name[joint:]) for joint in joints)
    return re.compile(rf"""["'](?:{starts})(?:["'{{]|%[sd(])|(?:["'}}]|%s)(?:{ends})["']""")


def computed_name_warnings(
    inference: Inference, name: str, may_hold: Callable[[Value], bool], holders: Callable[[Module], bool]
) -> Iterator[Use]:
    """`may_hold` is asked about an object whose attribute is looked up, `holders` about `globals()`."""
    pieces = pieces_pattern(name)
    if pieces is None:
        return
    project = inference.project
    in_bytes = re.compile(pieces.pattern.encode())
    paths = project.paths_where(
        lambda data: any(word in data for word in _LOOKUP_WORDS) and in_bytes.search(data)
    )
    for module in project.modules(paths):
        lines = sorted(
            {module.source.position(match.start())[0] for match in pieces.finditer(module.source.text)}
        )
        for node in module.source.nodes_on(lines):
            if not (pattern := may_build(node, name)):
                continue
            is_looked_up = any(map(may_hold, _looked_into(inference, module, node)))
            if _is_specific(module, pattern, name) and (
                is_looked_up or (holders(module) and _reads_globals(module, node))
            ):
                yield warning(module, node, f"A name is put together here, and it may be `{name}`.")


def may_build(node: ast.AST, name: str) -> str | None:
    """The pattern of the names that an expression puts together, if this is one of them."""
    pattern = _name_pattern(node) or ""
    return (
        pattern
        if _ANYTHING in pattern and pattern.replace(_ANYTHING, "") and re.fullmatch(pattern, name)
        else None
    )


def built_names(module: Module, piece: str, name: str) -> list[ast.AST]:
    """The expressions that may put the name together from a string that holds `piece`."""
    return [node for node in module.nodes_spelling(piece) if may_build(node, name)]


def _is_specific(module: Module, pattern: str, name: str) -> bool:
    """A piece as short as `_` fits many names, so the rest of the name must be a string nearby."""
    if len(pattern.replace(_ANYTHING, "")) >= _SPECIFIC_LENGTH:
        return True
    filled = re.fullmatch(pattern.replace(_ANYTHING, f"({_ANYTHING})"), name)
    return filled is not None and any(value == filled[1] for _, value in module.strings_spelling(filled[1]))


def _name_pattern(node: ast.AST) -> str | None:
    """A regular expression for the names that an expression builds or selects."""
    match node:
        case ast.JoinedStr(values=parts):
            return "".join(map(_piece, parts))
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return (_name_pattern(left) or _piece(left)) + _piece(right)
        case (
            ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str(template)))
            | ast.Call(func=ast.Attribute(attr="format", value=ast.Constant(value=str(template))))
        ):
            return _ANYTHING.join(map(re.escape, _PLACEHOLDER.split(template)))
        case ast.Call(args=[ast.Constant(value=str(piece))]) if last_name(node) == "startswith":
            return re.escape(piece) + _ANYTHING
        case ast.Call(args=[ast.Constant(value=str(piece))]) if last_name(node) == "endswith":
            return _ANYTHING + re.escape(piece)
    return None


def _piece(node: ast.expr) -> str:
    text = string_value(node)
    return _ANYTHING if text is None else re.escape(text)


def _looked_into(inference: Inference, module: Module, node: ast.AST) -> Iterator[Value]:
    function = module.function_around(node)
    for lookup, owner in computed_lookups(module):
        if module.function_around(lookup) is function:
            yield from inference.infer(module, owner) or [Unknown()]


def _reads_globals(module: Module, node: ast.AST) -> bool:
    function = module.function_around(node)
    calls = (call for call in module.find(ast.Call, "globals") if last_name(call) == "globals")
    return any(module.function_around(call) is function for call in calls)
