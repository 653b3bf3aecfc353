"""A module's top-level statements, by the globals that each binds and reads."""

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable

from g6.code.meta_programming.refactor.refusing import quoted, refusal
from g6.code.meta_programming.semantics.search.uses import place
from g6.code.meta_programming.syntax.scopes import Occurrence
from g6.code.meta_programming.syntax.scopes.model import runs_on_import
from g6.code.meta_programming.syntax.statements import first_line, is_text, stands_alone
from g6.code.meta_programming.workspace.modules import Module, last_name
from g6.core.suggest import did_you_mean


class TopLevel:
    """Statements are known by their index in the module's body."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.body = module.source.tree.body
        self._starts = [
            module.source.offset(
                first_line(module.source, each), 0 if hasattr(each, "decorator_list") else each.col_offset
            )
            for each in self.body
        ]
        self.globals: dict[int, list[Occurrence]] = defaultdict(list)
        """What each statement does with the module's names, and with builtins."""
        for found in module.scopes.occurrences:
            reads_global = found.fallback is not None and found.bound != "yes"
            if found.binding is None or found.binding.scope.kind == "module" or reads_global:
                self.globals[self.index_of(found)].append(found)

    def index_of(self, found: Occurrence) -> int:
        return (
            bisect_right(self._starts, self.module.source.span(self.module.in_own_tree(found.node)).start) - 1
        )

    def bound_by(self, index: int) -> set[str]:
        return {found.name for found in self.globals[index] if found.binds and runs_on_import(found)}

    def occurrences(self, indexes: Iterable[int]) -> list[Occurrence]:
        return [found for index in indexes for found in self.globals[index]]

    def others(self, indexes: Collection[int]) -> list[int]:
        return [index for index in range(len(self.body)) if index not in indexes]

    def is_frame(self, index: int) -> bool:
        """Whether it is the docstring, `__all__` or only imports: what a module with no content still has."""
        statement, found = self.body[index], self.globals[index]
        if isinstance(statement, ast.If) and last_name(statement.test) == "TYPE_CHECKING":
            return all(
                isinstance(each, ast.Import | ast.ImportFrom) for each in (*statement.body, *statement.orelse)
            )
        is_all = not hasattr(statement, "body") and any(each.name == "__all__" for each in found)
        return (
            isinstance(statement, ast.Import | ast.ImportFrom)
            or (index == 0 and is_text(statement))
            or is_all
        )

    def defining(self, names: Collection[str]) -> list[int]:
        """The statements that make these names. Refuses if they make others too."""
        indexes = [index for index in range(len(self.body)) if not self.bound_by(index).isdisjoint(names)]
        for name in names:
            self._require_defined(name, [index for index in indexes if name in self.bound_by(index)])
        for index in indexes:
            where = place(self.module, self.body[index])
            if others := sorted(self.bound_by(index) - set(names)):
                message = f"The statement at {where} also makes {quoted(others)}."
                raise refusal("shared_statement", message, "Name them too.", must_come_along=others)
            if not stands_alone(self.module.source, self.body[index]):
                raise refusal(
                    "shared_statement", f"Two statements share the line {where}.", "Split the line first."
                )
        # A string under an assignment is its docstring.
        assignments = (index for index in indexes if isinstance(self.body[index], ast.Assign | ast.AnnAssign))
        return sorted(
            {
                *indexes,
                *(index + 1 for index in assignments if any(map(is_text, self.body[index + 1 : index + 2]))),
            }
        )

    def _require_defined(self, name: str, indexes: list[int]) -> None:
        path = self.module.path
        if not indexes:
            hint = did_you_mean(name, self.module.scopes.module.bindings)
            raise refusal(
                "not_bound", f"{path} defines no `{name}` at its top level.{hint}", "Give the file that does."
            )
        if all(map(self.is_frame, indexes)):
            raise refusal("not_bound", f"{path} only imports `{name}`.", "Give the file that defines it.")
