"""Sorts what the type checker says into faults, which refuse a script, and doubts, which the run settles.

As with a `$from`, only a value that can't fit is a fault. Text that may be `None` is a doubt.
"""

import ast
import builtins
import re
from collections.abc import Mapping

from g6.core.planning import close_key
from g6.core.suggest import did_you_mean
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.codes import BAD_REFERENCE, SCRIPT_INVALID, TYPE_MISMATCH, UNPROVED
from g6.navigator.report import Issue
from g6.navigator.scripts import monty
from g6.navigator.scripts.calls import Site
from g6.navigator.scripts.monty import Diagnostic
from g6.navigator.scripts.stubs import Record

# The rules whose findings would raise when the line runs. A wrong annotation, say, would not.
_FAULTS = {
    **dict.fromkeys(["invalid-syntax", "unresolved-reference"], SCRIPT_INVALID),
    **dict.fromkeys(
        [
            "call-non-callable",
            "index-out-of-bounds",
            "invalid-argument-type",
            "invalid-await",
            "invalid-exception-caught",
            "invalid-raise",
            "missing-argument",
            "not-iterable",
            "not-subscriptable",
            "parameter-already-assigned",
            "too-many-positional-arguments",
            "unknown-argument",
            "unresolved-attribute",
            "unsupported-operator",
        ],
        TYPE_MISMATCH,
    ),
}
# Monty gives diagnostics only as text. These are its words for a fault in just one of a value's types;
# subscripting is reported for each type apart, so `None` there is nearly always one of several.
_ONE_OF_SEVERAL = re.compile(r" in union | may not | \| |^Cannot subscript object of type `None`")
_EXPECTED = re.compile(r"Expected `(.*?)`, found")
_UNKNOWN_KEY = re.compile(r'Unknown key "(?P<key>.*)" for TypedDict `(?P<record>\w+)`')
_UNKNOWN_NAME = re.compile(r"Name `(\w+)`")
_NO_ATTRIBUTE = re.compile(r"`(?P<record>\w+)` has no attribute `(?P<key>\w+)`")


class Judged:
    """The parts of a script on which the type checker would repeat, or contradict, what was found already."""

    def __init__(
        self,
        source: str,
        nodes: list[ast.AST],
        sites: list[Site],
        calls: list[Arguments],
        lines: set[int | None],
    ) -> None:
        self._source_lines = source.split("\n")
        self._lines_with_issues = lines
        self._import_lines = {
            line
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for line in range(node.lineno, (node.end_lineno or 0) + 1)
        }
        # A script may add a key of its own to a reply.
        stores = [
            node for node in nodes if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        ]
        self._starts = {_start(node.slice): "invalid-key" for node in stores}
        for site, arguments in zip(sites, calls, strict=True):
            if arguments.values is None:
                self._starts[_start(site.node)] = "unresolved-attribute"
            self._starts |= dict.fromkeys(map(_start, site.node.args), "too-many-positional-arguments")
            computed = {location[0] for location in arguments.slots}
            computed -= {
                (issue.field or "").partition(".")[0] for issue in arguments.issues if issue.field != "op"
            }
            settled = (keyword for keyword in site.node.keywords if keyword.arg not in computed)
            self._starts |= dict.fromkeys(map(_start, settled), "invalid-argument-type")

    def covers(self, diagnostic: Diagnostic) -> bool:
        line, rule = diagnostic.line, diagnostic.rule
        if line in self._import_lines and rule != "invalid-syntax":
            return True
        if line in self._lines_with_issues and rule in ("unresolved-attribute", "unresolved-reference"):
            return True
        before = (
            self._source_lines[line - 1][: diagnostic.column] if 0 < line <= len(self._source_lines) else ""
        )
        return self._starts.get((line, len(before.encode()))) == rule


def _start(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.lineno, node.col_offset


def finding_for(
    diagnostic: Diagnostic, records: Mapping[str, Record], modules: Mapping[str, str]
) -> Issue | None:
    """A fault or a doubt (its code is `UNPROVED`); None where the type checker is known to be wrong."""
    message = diagnostic.message.rstrip(".")
    code: str = _FAULTS.get(diagnostic.rule, UNPROVED)
    if (use := _UNKNOWN_KEY.match(message)) and use["record"] in records:
        code, message = _unknown_key(use["key"], records[use["record"]])
    elif diagnostic.rule == "unresolved-reference" and (use := _UNKNOWN_NAME.match(message)):
        if hasattr(builtins, use[1]) and monty.can_run(use[1]):
            return None
        message += f". Add `import {use[1]}`." if use[1] in modules else "."
    elif (use := _NO_ATTRIBUTE.search(message)) and use["record"] in records:
        message = (
            f'A reply is a dict: write `["{use["key"]}"]`. It has {", ".join(records[use["record"]].keys)}.'
        )
    elif _treats_a_reply_as_a_dict(diagnostic, records):
        return None
    else:
        if code == TYPE_MISMATCH and _ONE_OF_SEVERAL.search(_EXPECTED.sub("", message)):
            code = UNPROVED
        named = [records[name] for name in re.findall(r"`(\w+)`", message) if name in records]
        message += f", a reply that has {', '.join(named[-1].keys)}. Pick a key." if named else "."
    return Issue(None, code, message, line=diagnostic.line)


def _unknown_key(key: str, record: Record) -> tuple[str, str]:
    keys = ", ".join(record.keys)
    if not record.is_closed and not close_key(key, record.keys):
        return UNPROVED, f"The reply's schema does not list `{key}`; it lists {keys}."
    advice = " That call is a dry run; give it `dry_run=False`." if record.is_preview else ""
    return BAD_REFERENCE, f"The reply has no `{key}`; it has {keys}.{did_you_mean(key, record.keys)}{advice}"


def _treats_a_reply_as_a_dict(diagnostic: Diagnostic, records: Mapping[str, Record]) -> bool:
    """A reply is a plain dict, though the `TypedDict` that describes it can't be used as one."""
    expected = _EXPECTED.search(diagnostic.message)
    if expected and "dict" in expected[1]:
        return any(name in records for name in re.findall(r"\w+", diagnostic.message[expected.end() :]))
    return "TypedDict" in diagnostic.message and diagnostic.rule in ("invalid-key", "invalid-argument-type")
