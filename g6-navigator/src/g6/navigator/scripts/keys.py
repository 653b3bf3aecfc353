"""How a script reads replies, where the type checker loses track: `.get`, and a helper's result."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping

from g6.core.planning import close_key
from g6.core.suggest import did_you_mean
from g6.navigator.codes import BAD_REFERENCE, TYPE_MISMATCH, UNPROVED
from g6.navigator.report import Issue
from g6.navigator.schemas.replies import ENVELOPE
from g6.navigator.scripts.calls import Survey, exceptions_caught
from g6.navigator.scripts.stubs import Record


class Keys:
    """The keys and attributes that a script sets or tests, on any object."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self.stored: set[object] = set()
        self._tested: set[object] = set()
        for node in nodes:
            match node:
                case (
                    ast.Subscript(_, ast.Constant(key), ast.Store())
                    | ast.Attribute(_, key, ast.Store())
                    | ast.Call(ast.Attribute(_, "setdefault"), [ast.Constant(key), *_])
                ):
                    self.stored.add(key)
                case ast.Call(ast.Attribute(_, "update")):
                    self.stored |= _texts_in(node) | {keyword.arg for keyword in node.keywords}
                case ast.Compare(ast.Constant(key), [ast.In() | ast.NotIn()]) | ast.Call(
                    ast.Attribute(_, "get"), [ast.Constant(key), *_]
                ):
                    self._tested.add(key)
                case ast.For(_, ast.Tuple() | ast.List() as candidates):
                    self._tested |= _texts_in(candidates)
                case ast.Try(body, handlers) if any(map(_catches_key_errors, handlers)):
                    self._tested.update(*map(_texts_in, body))

    def unknown(self, key: str, record: Record, *, may_be_tested: bool = True) -> tuple[str, str] | None:
        """The code and message for reading a key that a reply does not list; None if the script adds it."""
        if key in self.stored:
            return None
        keys = ", ".join(record.keys)
        is_expected = may_be_tested and key in self._tested
        if is_expected or not (record.is_closed or close_key(key, record.keys)):
            return UNPROVED, f"The reply's schema does not list `{key}`; it lists {keys}."
        advice = " That call is a dry run; give it `dry_run=False`." if record.is_preview else ""
        hint = did_you_mean(key, record.keys)
        return BAD_REFERENCE, f"The reply has no `{key}`; it has {keys}.{hint}{advice}"


def misread_replies(nodes: list[ast.AST], origins: "Origins", keys: Keys) -> Iterator[Issue]:
    literals_by_line: dict[int, set[object]] = defaultdict(set)
    for node in nodes:
        if isinstance(node, ast.Constant):
            literals_by_line[node.lineno].add(node.value)

    for node in nodes:
        verdict: tuple[str, str] | None = None
        match node:
            case ast.Subscript(holder, ast.Constant(str(key)), ast.Load()) if record := origins.lacking(
                holder, key
            ):
                verdict = keys.unknown(key, record)
            case ast.Subscript(holder, ast.Constant(int()) | ast.Slice()) if records := origins.of(holder):
                verdict = _as_a_whole("An index needs a list or text", records[0])
            case ast.Call(ast.Attribute(holder, "get"), [ast.Constant(str(key)), *_]) if (
                record := origins.lacking(holder, key)
            ):
                # `reply.get("contents") or reply["content"]` is caution; the first alone is a slip.
                meant = close_key(key, record.keys)
                is_slip = meant is not None and meant not in literals_by_line[node.lineno]
                verdict = keys.unknown(key, record, may_be_tested=not is_slip)
            case ast.Call(ast.Attribute(ast.Name(module), name), arguments) if (
                module == "re" or name == "loads"
            ) and (records := [record for each in arguments for record in origins.of(each)]):
                verdict = _as_a_whole(f"`{name}` takes text", records[0])
        if verdict:
            yield Issue(None, *verdict, line=getattr(node, "lineno", None))


class Origins:
    """Follows replies through names, and through the functions that return one.

    `replies` has the reply of each op call whose schema lists its keys."""

    def __init__(self, nodes: list[ast.AST], found: Survey, replies: Mapping[ast.AST, Record]) -> None:
        self._replies = replies
        self._found = found
        self._returned = {
            node.name: [part.value for part in ast.walk(node) if isinstance(part, ast.Return)]
            for node in nodes
            if isinstance(node, ast.FunctionDef) and found.bound[node.name] == 1 and not node.decorator_list
        }
        self._known: dict[tuple[type, str], list[Record]] = {}

    def of(self, node: ast.expr | None) -> list[Record]:
        """The replies that `node` may be; none unless it is sure to be one."""
        match node:
            case ast.Call() if node in self._replies:
                return [self._replies[node]]
            case ast.Name(name) if len(self._found.assigned[name]) == self._found.bound[name]:
                sources: list[ast.expr | None] = [*self._found.assigned[name]]
            case ast.Call(ast.Name(name)) if name in self._returned:
                sources = self._returned[name]
            case _:
                return []
        if (key := (type(node), name)) not in self._known:
            self._known[key] = []  # For a function that calls itself.
            each = [self.of(source) for source in sources]
            self._known[key] = list({record: None for of in each for record in of}) if all(each) else []
        return self._known[key]

    def lacking(self, node: ast.expr, key: object) -> Record | None:
        """A reply that `node` may be, if none that it may be lists `key`."""
        records = self.of(node)
        is_listed = key in ENVELOPE or any(key in record.keys for record in records)
        return None if is_listed or not records else records[-1]


def _as_a_whole(use: str, record: Record) -> tuple[str, str]:
    return TYPE_MISMATCH, f"{use}, and a reply is a dict. Pick a key: {', '.join(record.keys)}."


def _texts_in(node: ast.AST) -> set[object]:
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}


def _catches_key_errors(handler: ast.ExceptHandler) -> bool:
    return "KeyError" in exceptions_caught(handler)
