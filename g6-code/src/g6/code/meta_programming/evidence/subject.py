"""Whether what the tests saw at a place is the subject of a refactoring."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from g6.code.meta_programming.evidence.observer.places import definition_place, spelling_place
from g6.code.meta_programming.evidence.recording import Sighting
from g6.code.meta_programming.refactor.proposal import Proposal
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.modules import FunctionNode, string_value

Finding = Literal["subject", "other", "mixed", "nothing"]


@dataclass(frozen=True)
class Subject:
    """`homes` are the classes, functions and modules that define it, as the observer names them."""

    homes: frozenset[str]
    names: frozenset[str]

    @classmethod
    def of(cls, proposal: Proposal) -> "Subject":
        uses = [use for use in (*proposal.certain, *proposal.definitions) if home_of(use)]
        names = (use.module.source.text[use.span.start : use.span.end] for use in uses)
        return cls(frozenset(filter(None, map(home_of, uses))), frozenset({proposal.word, *names}))

    def holds(self, sighting: Sighting) -> bool:
        return not self.homes.isdisjoint(sighting.homes)

    def finding(self, sightings: Iterable[Sighting], *, is_assigned: bool = False) -> Finding:
        """An object that lacks the name, or may pass it on, is another object; but alone it shows nothing."""
        seen = list(sightings)
        others = [sighting for sighting in seen if not self.holds(sighting)]
        if len(others) < len(seen):
            return "mixed" if others else "subject"
        plain = ("itself", "lacks") if is_assigned else ("itself",)
        if any(sighting.holds == "forwards" or self._may_export_it(sighting) for sighting in others):
            return "nothing"
        return "other" if self.homes and any(sighting.holds in plain for sighting in others) else "nothing"

    def _may_export_it(self, sighting: Sighting) -> bool:
        """Any module of the project may have imported what another defines."""
        return any(map(_is_module, sighting.homes)) and any(map(_is_module, self.homes))


def _is_module(home: str) -> bool:
    return home.endswith(".py")


def home_of(use: Use) -> str | None:
    """The class, function or module in which a use defines the name, if it does."""
    module, node = use.module, use.node
    if node is None or module.host is not module or module.is_quoted(node):
        return None
    holder: ast.AST | None
    match node:
        case ast.arg():
            holder = next(p for _, p in module.ancestry(node) if isinstance(p, FunctionNode | ast.Lambda))
        case ast.Attribute(value=ast.Name(id="self" | "cls"), ctx=ast.Store()):
            holder = module.class_around(node)
        case ast.Constant() if use.kind == "slot":
            holder = next((p for _, p in module.ancestry(node) if isinstance(p, ast.ClassDef)), None)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Name(ctx=ast.Store()):
            scopes = (p for _, p in module.ancestry(node) if isinstance(p, FunctionNode | ast.ClassDef))
            holder = next(scopes, None)
            if not isinstance(holder, ast.ClassDef):
                return None if holder else module.path
        case _:
            return None
    return definition_place(module.path, holder) if holder else None


def place_of(use: Use) -> str | None:
    """Where the observer saw the use applied, if it is an attribute, a keyword or a string."""
    node = use.node
    name = getattr(node, "attr", None) or (node.arg if isinstance(node, ast.keyword) else string_value(node))
    if not name or use.module.host is not use.module or (node and use.module.is_quoted(node)):
        return None
    return spelling_place(use.module.path, node, name)
