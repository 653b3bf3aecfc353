"""The annotations of a function that is extracted from an annotated one."""

import ast
import re
from dataclasses import dataclass

from g6.code.meta_programming.refactor.extract.frames import own_nodes
from g6.code.meta_programming.refactor.extract.narrowing import union_members
from g6.code.meta_programming.refactor.extract.plan import Plan
from g6.code.meta_programming.refactor.extract.selection import blocks_of
from g6.code.meta_programming.refactor.extract.variable_types import VariableTypes, is_typed
from g6.code.meta_programming.syntax.scopes import Scopes, is_builtin
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import has_lazy_annotations, is_text, own_lines
from g6.code.meta_programming.syntax.text_edits import TextEdit

_IMPORTED_FIRST = r"None|(?:\w+\.|_)?(?:Any|NoReturn)"


@dataclass(frozen=True)
class Annotations:
    params: dict[str, str]
    returns: str
    unknown: set[str]  # Parameters that are `Any`.
    unknown_results: set[str]
    types: VariableTypes
    typing: "TypingNames"


class TypingNames:
    """How the module spells names from `typing`, and the import of those that it lacks."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._missing: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        for statement in _leading_imports(self._source):
            for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
                if isinstance(statement, ast.Import) and alias.name == "typing":
                    return f"{alias.asname or 'typing'}.{name}"
                if getattr(statement, "module", None) == "typing" and alias.name == name:
                    return alias.asname or name
        is_taken = re.search(rf"\b{name}\b", self._source.text)
        return self._missing.setdefault(name, f"_{name}" if is_taken else name)

    def imports(self, edited: Source) -> list[TextEdit]:
        if not self._missing:
            return []
        names = (name if name == own else f"{name} as {own}" for name, own in sorted(self._missing.items()))
        line, header = f"from typing import {', '.join(names)}{edited.newline}", _leading_imports(edited)
        offset = own_lines(edited, header[-1]).end if header else own_lines(edited, edited.tree.body[0]).start
        return [TextEdit(offset, offset, line if header else line + edited.newline * 2)]


def annotate(source: Source, plan: Plan, scopes: Scopes) -> Annotations | None:
    """What is not known is `Any`, which a type checker accepts wherever the old type stood."""
    selection = plan.selection
    if not is_typed(selection.host):
        return None
    types, typing = VariableTypes(selection, scopes), TypingNames(source)
    params = {name: types.passed(name) for name in plan.params}
    # A parameter may not be of a covariant type variable.
    params = {name: None if known and known.endswith("_co") else known for name, known in params.items()}
    bound = types.type_variables(" ".join(filter(None, params.values())))

    def if_bound(known: str | None) -> str | None:
        return known if known and types.type_variables(known) <= bound else None

    results = {name: if_bound(types.left(name)) for name in plan.returns}
    if plan.jumps:
        returns = f"tuple[{typing['Any']}, ...]"
        results = dict.fromkeys([*results, *plan.jumps.carried, plan.jumps.value])
    elif plan.ending == "returns_value":
        returns = if_bound(types.text(selection.host.returns)) or typing["Any"]
    elif plan.ending == "goes_on" and _only_raises(plan, types):
        returns = typing["NoReturn"]
    else:
        parts = [known or typing["Any"] for known in results.values()]
        returns = f"tuple[{', '.join(parts)}]" if len(parts) > 1 else "".join(parts) or "None"

    def written(text: str) -> str:
        # The function stands above its class, and above whatever the host was the first to name.
        if has_lazy_annotations(source) or is_builtin(text) or re.fullmatch(_IMPORTED_FIRST, text):
            return text
        return repr(text) if '"' in text else f'"{text}"'

    if plan.receiver and types.has_narrowed_attribute(plan.receiver.name):
        params[plan.receiver.name] = None
    return Annotations(
        params={name: written(known) if known else typing["Any"] for name, known in params.items()},
        returns=written(returns),
        unknown={name for name, known in params.items() if not known},
        unknown_results={name for name, known in results.items() if not known},
        types=types,
        typing=typing,
    )


def _only_raises(plan: Plan, types: VariableTypes) -> bool:
    """Lines that end a function which owes a value must raise too, as in a closing `self.fail(...)`."""
    selection, last = plan.selection, plan.selection.statements[-1]
    for holder in reversed(selection.ancestors[selection.ancestors.index(selection.host) :]):
        is_loop = isinstance(holder, ast.For | ast.AsyncFor | ast.While)
        has_more = isinstance(holder, ast.Try) and last in holder.body + holder.finalbody
        if is_loop or has_more or all(block[-1] is not last for block in blocks_of(holder)):
            return not plan.can_finish
        last = holder
    owed = types.text(selection.host.returns) or "None"
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(selection.host.body))
    may_be_none = any(re.fullmatch(r"None|object|(?:\w+\.)?Any", each) for each in union_members(owed))
    return not plan.can_finish or not (yields or may_be_none)


def _leading_imports(source: Source) -> list[ast.stmt]:
    leading = []
    for statement in source.tree.body:
        if not (isinstance(statement, ast.Import | ast.ImportFrom) or is_text(statement)):
            break
        leading.append(statement)
    return leading
