"""Judges every call that a script can make, on any branch, and runs none of it."""

import ast
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace

from g6.core import Call, Effect, Refusal
from g6.core.codes import INPUT_VALIDATION
from g6.core.suggest import did_you_mean
from g6.navigator import codes
from g6.navigator.catalog import Contracts, Target, listed
from g6.navigator.clearance.admission import Clearance, Terms, explained, refusal_for
from g6.navigator.clearance.arguments import Arguments
from g6.navigator.clearance.authority import Authority
from g6.navigator.limits import MAX_SCRIPT_CHARS
from g6.navigator.report import Issue, PlanReport, ScriptReport
from g6.navigator.scripts import monty
from g6.navigator.scripts.calls import Site, Survey, survey
from g6.navigator.scripts.diagnostics import Judged, TypeCheck
from g6.navigator.scripts.gaps import gaps
from g6.navigator.scripts.keys import Keys, Origins, misread_replies
from g6.navigator.scripts.literals import Literals
from g6.navigator.scripts.names import function_names, module_names
from g6.navigator.scripts.placement import misplaced_calls
from g6.navigator.scripts.stubs import Record, Stub


def check_script(
    script: str,
    contracts: Contracts | None = None,
    authority: Authority | None = None,
    max_effect: Effect | None = None,
    *,
    allow: Iterable[str] = (),
    call: Call | None = None,
) -> PlanReport:
    """Reports every problem of a Python script, each with its line. It never raises.

    Each component is a module of the script, and each op a function with keyword arguments. The other
    parameters are those of `check_plan`. It needs `pydantic-monty`.
    """
    return ScriptChecker(Terms(contracts, authority, max_effect, allow, call)).check(script)


class ScriptChecker:
    """The check of one script."""

    source: str
    """The script as Monty gets it."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.functions: dict[str, dict[str, str]] = {}
        """The ops of each imported module, by function name."""
        self.targets: dict[tuple[str, str], Target] = {}
        """The ops that the script calls, by module and function."""

    def check(self, script: object, resuming: bool = False) -> ScriptReport:
        """When `resuming`, an unmet precondition is no fault, as the script's own work may have undone it."""
        try:
            self.source = _normalised(script)
            monty.engine()
            self._clearance = Clearance(self._terms)
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.source)
            if not tree.body:
                raise Refusal(codes.EMPTY_PLAN, "The script is empty.")
            self.source = _without_future_imports(self.source, tree)
            return self._judge(tree, resuming)
        except SyntaxError as error:
            return ScriptReport(
                (Issue(None, codes.SCRIPT_INVALID, _syntax_message(error), line=error.lineno),)
            )
        except (RecursionError, MemoryError):
            return ScriptReport((Issue(None, codes.PLAN_TOO_LARGE, "The script is nested too deeply."),))
        except Exception as error:
            return ScriptReport((Issue.of(None, refusal_for(error)),))

    def _judge(self, tree: ast.Module, resuming: bool) -> ScriptReport:
        self._components = module_names(self._clearance.catalog.components())
        nodes = list(ast.walk(tree))
        found = survey(tree, nodes, self._components)
        issues = [*found.issues, *self._load(found)]
        literals = Literals(nodes, found)
        calls = [self._call(number, site, literals, resuming) for number, site in enumerate(found.sites)]
        self._clearance.finish()
        findings = self._around_the_calls(nodes, found, calls, issues)

        steps = []
        for site, arguments in zip(found.sites, calls, strict=True):
            target = self.targets.get((site.module, site.function))
            op = target.op if target else site.function
            steps.append(self._clearance.summary(self._components[site.module], op, target, arguments))
            issues += arguments.issues
        issues += [finding for finding in findings if finding.code != codes.UNPROVED]
        doubts = dict.fromkeys(finding for finding in findings if finding.code == codes.UNPROVED)
        in_order = sorted(dict.fromkeys(issues), key=lambda issue: issue.line or 0)
        return ScriptReport(tuple(in_order), tuple(steps), tuple(doubts))

    def _around_the_calls(
        self, nodes: list[ast.AST], found: Survey, calls: list[Arguments], issues: list[Issue]
    ) -> list[Issue]:
        """The faults and doubts in the rest of the script, besides `issues`."""
        stubs = self._stubs(found.sites, calls)
        sites = [site for site in found.sites if (site.module, site.function) in self.targets]
        replies: dict[ast.AST, Record] = {
            site.node: reply for site in sites if (reply := stubs[site.module].replies.get(site.function))
        }
        origins, keys = Origins(nodes, found, replies), Keys(nodes)
        findings = gaps(nodes, found, self._components, origins.of)
        judged = Judged(nodes, found.sites, calls, {issue.line for issue in (*issues, *findings)})
        return [
            *findings,
            *misplaced_calls(
                nodes, found, {site.node: self.targets[site.module, site.function] for site in sites}
            ),
            *TypeCheck(stubs, keys, self._components).findings(self.source, nodes, judged),
            *misread_replies(nodes, origins, keys),
        ]

    def _load(self, found: Survey) -> Iterator[Issue]:
        """Lists the ops of the imported components, which starts those that are servers."""
        for module, line in found.modules.items():
            try:
                self.functions[module] = function_names(
                    self._clearance.catalog.targets(self._components[module])
                )
            except Refusal as refusal:
                yield replace(Issue.of(None, refusal, "component"), line=line)
        for imported, line in found.functions.items():
            functions = self.functions.get(imported.module)
            if functions is not None and imported.function not in functions:
                message = _no_such_op(imported.module, str(imported.function), functions)
                yield Issue(None, codes.UNKNOWN_OP, message, "op", line)

    def _call(self, number: int, site: Site, literals: Literals, resuming: bool) -> Arguments:
        arguments = Arguments(number, None, site.node.lineno)
        functions = self.functions.get(site.module)
        if functions is None:
            return arguments
        if site.function not in functions:
            if isinstance(site.node.func, ast.Attribute):
                arguments.note(codes.UNKNOWN_OP, _no_such_op(site.module, site.function, functions), "op")
            return arguments
        target = self._clearance.admit(self._components[site.module], functions[site.function], arguments)
        assert target is not None
        self.targets[site.module, site.function] = target
        context = (
            replace(site.context, excuse="An earlier run may have done that.") if resuming else site.context
        )
        try:
            literals.read(site.node, target, arguments)
            arguments.validate(target)
            self._clearance.forecast(target, arguments, context)
        except (Exception, SystemExit) as error:
            # Plugins' validators and preconditions run on these values, and may raise anything.
            arguments.note(INPUT_VALIDATION, f"The call can't be checked: {explained(error)}", "args")
        return arguments

    def _stubs(self, sites: list[Site], calls: list[Arguments]) -> dict[str, Stub]:
        """Only the ops that the script calls, each with the reply of the kind of run that it asks for."""
        dry_runs: dict[tuple[str, str], set[bool | None]] = {key: set() for key in self.targets}
        for site, arguments in zip(sites, calls, strict=True):
            if (key := (site.module, site.function)) in self.targets:
                dry_runs[key].add(arguments.dry_run(self.targets[key]))
        stubs = {module: Stub(module) for module in self.functions}
        for (module, function), kinds in dry_runs.items():
            stubs[module].add(
                function, self.targets[module, function], kinds.pop() if len(kinds) == 1 else None
            )
        return stubs


def _normalised(script: object) -> str:
    if not isinstance(script, str):
        raise Refusal(codes.SCRIPT_INVALID, f"A script is text, not {type(script).__name__}.")
    if len(script) > MAX_SCRIPT_CHARS:
        message = f"The script has {len(script):,} characters; the limit is {MAX_SCRIPT_CHARS:,}."
        raise Refusal(codes.PLAN_TOO_LARGE, message)
    if unusable := re.search("[\0\ud800-\udfff]", script):
        raise Refusal(codes.SCRIPT_INVALID, f"The script holds {unusable[0]!a}, which is not text.")
    return re.sub("\r\n?", "\n", script.removeprefix("\ufeff"))


def _without_future_imports(source: str, tree: ast.Module) -> str:
    """They must come first, where the check puts a line of its own, and they change nothing in Monty."""
    lines = source.split("\n")
    for node in tree.body[:2]:
        if (
            isinstance(node, ast.ImportFrom)
            and lines[node.lineno - 1] == "from __future__ import annotations"
        ):
            lines[node.lineno - 1] = ""
    return "\n".join(lines)


def _syntax_message(error: SyntaxError) -> str:
    message = f"Invalid syntax: {error.msg}."
    if (error.text or "").lstrip().startswith("```"):
        return f"{message} Leave out the code fence."
    if error.msg.startswith("f-string") and sys.version_info < (3, 12):
        return f"{message} Under Python 3.11, an f-string's braces can't hold its own quotes or a backslash."
    return message


def _no_such_op(module: str, function: str, functions: Iterable[str]) -> str:
    hint = did_you_mean(function, functions) or f" Its ops: {listed(functions)}."
    return f"`{module}` has no op `{function}`.{hint}"
