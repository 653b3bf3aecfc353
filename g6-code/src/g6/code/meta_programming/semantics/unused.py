"""The definitions that nothing in the project names.

It goes by names alone, so a use of one symbol hides every unused one of the same name.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from g6.code.meta_programming.semantics.effects import Effect, Effects
from g6.code.meta_programming.semantics.exports import all_entries
from g6.code.meta_programming.semantics.inference.expressions import Inference
from g6.code.meta_programming.semantics.inference.values import Class
from g6.code.meta_programming.semantics.module_access import is_package_init
from g6.code.meta_programming.semantics.references import Target, find_references
from g6.code.meta_programming.syntax.statements import Definition, is_text
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES, is_test_file
from g6.code.meta_programming.workspace.modules import Module, string_value
from g6.code.meta_programming.workspace.progress import report_progress
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.core import Refusal

_WORD = re.compile(r"\w+")
_KINDS = {ast.ClassDef: "class", ast.Assign: "constant", ast.AnnAssign: "constant"}


@dataclass(frozen=True)
class Candidate:
    module: Module
    statement: ast.stmt
    name: str
    """Alone, or as `Class.method`."""

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def kind(self) -> str:
        return "method" if "." in self.name else _KINDS.get(type(self.statement), "function")


class Names:
    """Where each word of the project is read, only exported, or written as text."""

    def __init__(self, project: Snapshot) -> None:
        self.project = project
        self.unread: dict[str, str] = {}
        self.candidates: list[Candidate] = []
        self._reads: Counter[str] = Counter()
        self._exported: set[str] = set()
        self._texts: dict[str, str] = {}
        paths = [path for path in project.blobs if not path.endswith(PROSE_SUFFIXES)]
        for done, path in enumerate(paths):
            report_progress(done, len(paths), f"Reading {path}")
            module = project.module(path)
            if module and project.is_python(path):
                self._read(module)
            elif module:
                self._texts |= dict.fromkeys(_WORD.findall(module.source.text), path)
            else:
                self.unread[path] = getattr(project.failure(path), "message", "")

    def without_uses(self) -> Iterator[Candidate]:
        for each in self.candidates:
            if self._reads[each.word] <= Counter(_reads_in(each.statement))[each.word]:
                yield each

    def standing(
        self, inference: Inference, candidate: Candidate
    ) -> tuple[Literal["unused", "exposed", "public"], str]:
        """Which list a definition with no use belongs in, and why."""
        module, statement = candidate.module, candidate.statement
        holder = module.parent(statement)
        if Effects(inference).of(module, statement) >= Effect.MAY_ACT:
            return "exposed", "A decorator, a base class or a call may register it."
        if path := self._texts.get(candidate.word):
            return "exposed", f"Text in {path} spells it."
        if isinstance(holder, ast.ClassDef) and (
            bases := inference.classes.ancestry(Class(module, holder)).unresolved
        ):
            return "exposed", f"Its class extends `{bases[0]}`, which was not read."
        try:
            findings = find_references(inference, Target(module.path, candidate.name, statement.lineno))
        except Refusal as refusal:
            return "exposed", refusal.message
        if reasons := [*findings.obstacles, *(use.doubt.reason for use in findings.uncertain() if use.doubt)]:
            return "exposed", reasons[0]
        owner = candidate.name.partition(".")[0]
        if not candidate.word.startswith("_") and (owner in self._exported or is_package_init(module.path)):
            return "public", f"`{owner}` is exported, so code outside the project may use it."
        return "unused", ""

    def _read(self, module: Module) -> None:
        tree, entries = module.source.tree, set(all_entries(module))
        self._reads.update(_reads_in(tree))
        self._exported.update(str(entry.value) for entry in entries)
        docstrings = set()
        for node in ast.walk(tree):
            if is_text(node) and ">>>" not in ast.dump(node):
                docstrings.add(getattr(node, "value", None))
            elif isinstance(node, ast.alias) and is_package_init(module.path):
                self._exported.add(node.name)
            elif (text := string_value(node)) and node not in entries and node not in docstrings:
                self._texts |= dict.fromkeys(_WORD.findall(text), module.path)
        if module.path.endswith(".py"):
            self.candidates += (each for each in _definitions(module) if not _is_called_by_convention(each))


def _reads_in(root: ast.AST) -> Iterator[str]:
    for node in ast.walk(root):
        match node:
            case ast.Name(id=word, ctx=ast.Load()) | ast.Attribute(attr=word) | ast.arg(arg=word):
                yield word
            case ast.alias(name=word, asname=str() as alias) if alias != word:
                yield word


def _definitions(module: Module) -> Iterator[Candidate]:
    for statement in module.source.tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield Candidate(module, statement, name)
        if isinstance(statement, Definition):
            yield Candidate(module, statement, statement.name)
        for member in statement.body if isinstance(statement, ast.ClassDef) else ():
            if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                yield Candidate(module, member, f"{statement.name}.{member.name}")  # type: ignore[attr-defined]


def _is_called_by_convention(candidate: Candidate) -> bool:
    word = candidate.word
    is_test = is_test_file(candidate.module.path) and (
        word.lower().startswith("test") or word.endswith(("Test", "Tests", "TestCase"))
    )
    return is_test or word == "_" or (word.startswith("__") and word.endswith("__"))
