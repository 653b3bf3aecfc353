"""Sorts what the type checker says into faults, which refuse a script, and doubts, which the run settles.

As with a `$from`, only a value that can't fit is a fault. Text that may be `None` is a doubt.
"""

import ast
import builtins
import re
import sys
from collections.abc import Mapping
from dataclasses import replace

from g6.navigator.clearance.arguments import Arguments
from g6.navigator.codes import SCRIPT_INVALID, TYPE_MISMATCH, UNPROVED
from g6.navigator.report import Issue
from g6.navigator.scripts import monty
from g6.navigator.scripts.calls import Site
from g6.navigator.scripts.keys import Keys
from g6.navigator.scripts.monty import Diagnostic, span_of
from g6.navigator.scripts.stubs import Record, Stub
from g6.navigator.scripts.unions import about_unions, members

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
_SIGNATURES = re.compile(r"Expected `.*?`, found|^Method `.*? cannot be called")
_CALLEE = re.compile(r"Argument to function `(\w+)`")
_KEEPS_ANY_VALUE = re.compile(
    r"Argument to bound method `(?!str\.|bytes\.)\w+\."
    r"(append|appendleft|insert|add|update|setdefault|get|count|discard)`"
    r"|Argument to bound method `\w+\.extend` .* found `(list|tuple|set|Generator)"
)
_NOT_TEXT = re.compile(r"Expected `str(?: \| None)?`, found `(.*)`$")
_MAY_BE_TEXT = re.compile(r'\(?(str\b|LiteralString|Literal\[.*"|Unknown|Any|\w*@|~)')
_UNKNOWN_KEY = re.compile(r'Unknown key "(?P<key>.*)" for TypedDict `(?P<record>\w+)`')
_UNKNOWN_NAME = re.compile(r"Name `(\w+)`")
_NO_ATTRIBUTE = re.compile(r"`(?P<record>\w+)` has no attribute `(?P<key>\w+)`")


class Judged:
    """The parts of a script on which the type checker would repeat, or contradict, what was found already."""

    def __init__(
        self,
        nodes: list[ast.AST],
        sites: list[Site],
        calls: list[Arguments],
        lines: set[int | None],
    ) -> None:
        self._lines_with_issues = lines
        self._import_lines = {
            line
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for line in range(node.lineno, (node.end_lineno or 0) + 1)
        }
        self._starts: dict[tuple[int, int], str] = {}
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
        if "`return` statement outside" in diagnostic.message:
            return True  # In Monty it ends the script with that value.
        if line in self._import_lines and rule != "invalid-syntax":
            return True
        if line in self._lines_with_issues and rule in ("unresolved-attribute", "unresolved-reference"):
            return True
        return self._starts.get(diagnostic.span[:2]) == rule


def _start(node: ast.expr | ast.keyword) -> tuple[int, int]:
    return node.lineno, node.col_offset


class TypeCheck:
    """The type checker's findings on one script. A doubt has the code `UNPROVED`."""

    def __init__(self, stubs: Mapping[str, Stub], keys: Keys, components: Mapping[str, str]) -> None:
        self._stubs = {module: str(stub) for module, stub in stubs.items()}
        self._records = {name: record for stub in stubs.values() for name, record in stub.records.items()}
        self._keys = keys
        self._components = components

    def findings(self, source: str, nodes: list[ast.AST], judged: Judged) -> list[Issue]:
        own_functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        found = [
            (diagnostic, finding)
            for diagnostic in monty.diagnose(source, self._stubs)
            if not judged.covers(diagnostic) and (finding := self._finding_for(diagnostic, own_functions))
        ]
        suspects = {diagnostic for diagnostic, finding in found if finding.code == TYPE_MISMATCH}
        unsure = self._on_stored_values(nodes, suspects) if suspects else set()
        if suspects - unsure:
            unsure |= about_unions(source, self._stubs, suspects - unsure)
        # One place may have a finding for each member of a union.
        doubts = {each.span: replace(finding, code=UNPROVED) for each, finding in found if each in unsure}
        return [finding for diagnostic, finding in found if diagnostic not in unsure] + [*doubts.values()]

    def _on_stored_values(self, nodes: list[ast.AST], suspects: set[Diagnostic]) -> set[Diagnostic]:
        """The checker goes by an object's first contents, and misses `state["last"] = x` in a function."""
        starts = set()
        for node in nodes:
            match node:
                case ast.Subscript(_, ast.Constant(key)) | ast.Attribute(_, key) if key in self._keys.stored:
                    starts.add(span_of(node)[:2])
        return {
            suspect
            for suspect in suspects
            if suspect.span[:2] in starts and suspect.rule in ("unresolved-attribute", "unsupported-operator")
        }

    def _finding_for(self, diagnostic: Diagnostic, own_functions: set[str]) -> Issue | None:
        """None where the type checker is known to be wrong."""
        message, records = diagnostic.message.rstrip("."), self._records
        code: str = _FAULTS.get(diagnostic.rule, UNPROVED)
        if (use := _UNKNOWN_KEY.match(message)) and use["record"] in records:
            verdict = self._keys.unknown(use["key"], records[use["record"]])
            return verdict and Issue(None, *verdict, line=diagnostic.line)
        if diagnostic.rule == "unresolved-reference" and (use := _UNKNOWN_NAME.match(message)):
            if hasattr(builtins, use[1]) and monty.can_run(use[1]):
                return None
            message += self._advice_on(use[1])
        elif (use := _NO_ATTRIBUTE.search(message)) and use["record"] in records:
            keys = records[use["record"]].keys
            advice = f'write `["{use["key"]}"]`' if use["key"] in keys else "pick a key first"
            message = f"A reply is a dict: {advice}. It has {', '.join(keys)}."
        elif "'del' statement" in message:
            message += ". Use `.pop(key)`."
        elif _treats_a_reply_as_a_dict(diagnostic, records):
            return None
        else:
            if code == TYPE_MISMATCH and _may_fit(message, own_functions):
                code = UNPROVED
            named = [records[name] for name in re.findall(r"`(\w+)`", message) if name in records]
            message += f", a reply that has {', '.join(named[-1].keys)}. Pick a key." if named else "."
        return Issue(None, code, message, line=diagnostic.line)

    def _advice_on(self, unknown_name: str) -> str:
        if unknown_name in self._components or unknown_name in sys.stdlib_module_names:
            return f". Add `import {unknown_name}`."
        return ". A refusal is a `RuntimeError`." if unknown_name.endswith(("Error", "Refusal")) else "."


def _may_fit(message: str, own_functions: set[str]) -> bool:
    if _KEEPS_ANY_VALUE.match(message):
        return True
    if (found := _NOT_TEXT.search(message)) and (kinds := members(found[1])):
        return any(map(_MAY_BE_TEXT.match, kinds))
    # Nothing enforces the annotations of the script's own functions.
    if (callee := _CALLEE.match(message)) and callee[1] in own_functions:
        return True
    return bool(_ONE_OF_SEVERAL.search(_SIGNATURES.sub("", message)))


def _treats_a_reply_as_a_dict(diagnostic: Diagnostic, records: Mapping[str, Record]) -> bool:
    """A reply is a plain dict, though the `TypedDict` that describes it can't be used as one."""
    expected = _EXPECTED.search(diagnostic.message)
    if expected and "dict" in expected[1]:
        return any(name in records for name in re.findall(r"\w+", diagnostic.message[expected.end() :]))
    return "TypedDict" in diagnostic.message and diagnostic.rule in ("invalid-key", "invalid-argument-type")
