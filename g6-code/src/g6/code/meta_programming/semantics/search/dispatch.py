"""Names that a program builds at run time, as in `getattr(self, "visit_" + kind)`."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Unknown, Value
from g6.code.meta_programming.semantics.search.receivers import computed_lookups
from g6.code.meta_programming.semantics.search.uses import Use, warning
from g6.code.meta_programming.workspace.modules import Module, last_name, string_value
from g6.code.meta_programming.workspace.snapshot import Snapshot

_JOINT = re.compile(r"(?<=_)(?=[^_])|(?<=[^_])(?=_)|(?<=[a-z0-9])(?=[A-Z])")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sdr]")
_LOOKUP_WORDS = ("getattr", "hasattr", "globals", "vars", "dir", "__dict__", "getmembers")
# What may lie between a string's text and the code that joins it to something else.
_GAP = r"""(?:[\s()\\"']|[rfuRFU]{1,2}["']|#.*+)*"""
_ANYTHING = r"\w+"
_SPECIFIC_LENGTH = 3


def _lines_with_pieces(project: Snapshot, name: str) -> dict[Module, set[int]]:
    """Where a string starts or ends as the name does, and leaves the rest to be filled in."""
    lines: dict[Module, set[int]] = defaultdict(set)
    for pattern, spellings in _piece_searches(name):
        among = project.paths_containing(spellings, project.python)
        paths = project.paths_where(re.compile(pattern.encode()).search, among) if among else []
        for module in project.modules(project.paths_containing(_LOOKUP_WORDS, paths)):
            matches = re.finditer(pattern, module.source.text)
            lines[module].update(module.source.position(match.start())[0] for match in matches)
    return lines


def _piece_searches(name: str) -> Iterator[tuple[str, list[str]]]:
    """Regular expressions, each with the texts of which a file must hold one."""
    splits = [(name[: joint.start()], name[joint.start() :]) for joint in _JOINT.finditer(name)]
    if not splits:
        return
    starts, ends = ("|".join(map(re.escape, pieces)) for pieces in zip(*splits, strict=True))
    first, last = splits[0][0], splits[-1][1]
    opening, closing = [f'"{first}', f"'{first}"], [f'{last}"', f"{last}'"]
    yield rf"""["'](?:{starts}){_GAP}[+{{%]""", opening
    yield rf"""[+}}%](?:(?<=%)[sd])?{_GAP}(?:{ends})["']""", closing
    # As in `startswith("visit_")`. With a piece as short as `_`, the rest must be spelled too.
    sides = [*splits, *((end, start) for start, end in splits)]
    specific = "|".join(re.escape(piece) for piece, _ in sides if len(piece) >= _SPECIFIC_LENGTH)
    if specific:
        yield rf"""with{_GAP}(?:{specific})["']""", opening + closing
    for piece, rest in sides:
        if len(piece) < _SPECIFIC_LENGTH:
            yield rf"""with{_GAP}{re.escape(piece)}["']""", [f'"{rest}"', f"'{rest}'"]


def computed_name_warnings(
    inference: Inference, name: str, may_hold: Callable[[Value], bool], holders: Callable[[Module], bool]
) -> Iterator[Use]:
    """`may_hold` is asked about an object whose attribute is looked up, `holders` about `globals()`."""
    for module, lines in _lines_with_pieces(inference.project, name).items():
        for node in module.source.nodes_on(sorted(lines)):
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
