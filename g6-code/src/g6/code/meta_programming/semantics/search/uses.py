"""What a search finds."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from g6.code.meta_programming.semantics.doubts import Cause, Choice, Doubt
from g6.code.meta_programming.semantics.inference.values import Unknown, Value, Values
from g6.code.meta_programming.syntax.lexing import Span
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.workspace.modules import Module

Whose = Literal["ours", "other", "unknown"]
Judge = Callable[[Value], Whose]
"""Says whether an object's attribute of the searched name is the symbol."""


@dataclass(frozen=True)
class Use:
    module: Module
    span: Span
    kind: str
    node: ast.AST | None = None
    """The node whose name or string changes; None in a file that is not Python."""
    form: Literal["name", "occurrence", "import_as_old", "mangled", "warning"] = "name"
    """How it is rewritten. A `warning` is a place to look at, with nothing to rewrite."""
    occurrence: Occurrence | None = None
    doubt: Doubt | None = None
    respell: Callable[[str], str] | None = None
    """Makes the span's text from a name, where that is not the name itself: `API_URL` for `api_url`."""

    @property
    def id(self) -> str:
        line, column = self.module.host.source.position(self.span.start)
        return f"{self.module.path}:{line}:{column}"

    @property
    def is_editable(self) -> bool:
        return self.form != "warning"

    def doubted(
        self, reason: str, suggestion: Choice | None = None, cause: Cause = "by_name", group: str = ""
    ) -> "Use":
        return replace(self, doubt=Doubt(reason, cause, suggestion, group))


@dataclass
class Findings:
    symbol: str
    """The symbol in words."""
    uses: list[Use] = field(default_factory=list)
    remarks: list[Use] = field(default_factory=list)
    """Places that may reach the symbol without spelling it. They are listed, and stop nothing."""
    obstacles: list[str] = field(default_factory=list)
    """Why it can't be renamed at all."""
    clash_finders: list[Callable[[str], str | None]] = field(default_factory=list)
    """Each says why a new name can't be taken, if it can't."""

    is_injected: bool = False
    """Whether a test runner matches its uses by name, as it does a fixture's."""

    def certain(self) -> list[Use]:
        return [use for use in self.uses if not use.doubt]

    def uncertain(self) -> list[Use]:
        """Without the doubts about a spelling that another rule has made certain."""
        settled = {(use.module.path, use.span) for use in self.certain()}
        return [
            use
            for use in self.uses
            if use.doubt and not (use.is_editable and (use.module.path, use.span) in settled)
        ]

    def extend(self, other: "Findings") -> None:
        self.uses += other.uses
        self.remarks += other.remarks
        self.obstacles += other.obstacles
        self.clash_finders += other.clash_finders


def combined(verdicts: Iterable[Whose]) -> Whose:
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else "unknown"


def judged(judge: Judge, values: Values) -> Whose:
    return combined(map(judge, values or [Unknown()]))


def identifier_use(module: Module, node: ast.AST, kind: str, index: int = 0) -> Use:
    return Use(module, module.identifier(node, index), kind, node)


def occurrence_use(module: Module, found: Occurrence) -> Use:
    kinds = {"import": "import", "load": "annotation" if found.quote else "use"}
    kind = kinds.get(found.role, "definition" if found.binds else "use")
    return Use(module, module.locate(found.span), kind, found.node, "occurrence", found)


def string_uses(module: Module, string: ast.Constant, word: str, kind: str = "string") -> list[Use]:
    uses = [Use(module, span, kind, string) for span in module.words_in(string, word)]
    escaped = "This string holds the name, but is escaped or in pieces, so it must be changed by hand."
    return uses or [warning(module, string, escaped)]


def doubted_strings(module: Module, string: ast.Constant, word: str, doubt: str) -> list[Use]:
    return [use if use.doubt else use.doubted(doubt) for use in string_uses(module, string, word)]


def warning(
    module: Module, node: ast.AST, reason: str, kind: str = "dynamic_lookup", cause: Cause = "by_name"
) -> Use:
    return Use(module, module.extent(node), kind, node, "warning", doubt=Doubt(reason, cause))


def in_order(uses: Iterable[Use]) -> list[Use]:
    """One use for each place, by file and position. A contract goes first, then an edit."""
    ranked = sorted(
        uses, key=lambda use: (not use.doubt or use.doubt.cause != "contract", not use.is_editable)
    )
    places = {(use.module.path, use.span.start): use for use in reversed(ranked)}
    return [places[key] for key in sorted(places)]


def place(module: Module, node: ast.AST) -> str:
    """`path:line`, for a message."""
    return f"{module.path}:{module.host.source.position(module.extent(node).start)[0]}"
