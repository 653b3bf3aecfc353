"""The annotations of a function that is extracted from an annotated one."""

import ast
import re
from dataclasses import dataclass

from g6.code.meta_programming.refactor.extract.plan import Plan
from g6.code.meta_programming.refactor.extract.variable_types import VariableTypes, is_typed
from g6.code.meta_programming.syntax.scopes import Scopes, is_builtin
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.statements import has_lazy_annotations, is_text, own_lines
from g6.code.meta_programming.syntax.text_edits import TextEdit

_UNKNOWN = "\0"


@dataclass(frozen=True)
class Annotations:
    params: dict[str, str]
    returns: str
    added_import: TextEdit | None


def annotate(source: Source, plan: Plan, scopes: Scopes) -> Annotations | None:
    """What is not known is `Any`, which a type checker accepts wherever the old type stood."""
    selection = plan.selection
    if not is_typed(selection.host):
        return None
    types = VariableTypes(selection, scopes)
    params = {name: types.at(name, selection.start_line) or _UNKNOWN for name in plan.params}
    results = [types.at(name, selection.end_line + 1) or _UNKNOWN for name in plan.returns]
    if plan.jumps:
        returns = f"tuple[{_UNKNOWN}, ...]"
    elif plan.ending == "returns_value":
        returns = types.text(selection.host.returns) or _UNKNOWN
    else:
        returns = f"tuple[{', '.join(results)}]" if len(results) > 1 else "".join(results) or "None"
    spelled, added = _any_in(source)
    is_lazy = has_lazy_annotations(source)

    def written(text: str) -> str:
        # The function stands above its class, and above whatever the host was the first to name.
        is_safe = is_lazy or text in (_UNKNOWN, "None") or is_builtin(text)
        text = text.replace(_UNKNOWN, spelled)
        return text if is_safe else repr(text) if '"' in text else f'"{text}"'

    is_used = _UNKNOWN in "".join([*params.values(), returns])
    return Annotations(
        {name: written(text) for name, text in params.items()}, written(returns), added if is_used else None
    )


def _any_in(source: Source) -> tuple[str, TextEdit | None]:
    """How the module spells `Any`, and the import to add if it has no way to."""
    header = _leading_imports(source)
    for statement in header:
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            if isinstance(statement, ast.Import) and alias.name == "typing":
                return f"{alias.asname or 'typing'}.Any", None
            if getattr(statement, "module", None) == "typing" and alias.name == "Any":
                return alias.asname or "Any", None
    name = "_Any" if re.search(r"\bAny\b", source.text) else "Any"
    line = f"from typing import Any{' as _Any' if name == '_Any' else ''}{source.newline}"
    offset = own_lines(source, header[-1]).end if header else own_lines(source, source.tree.body[0]).start
    return name, TextEdit(offset, offset, line if header else line + source.newline * 2)


def _leading_imports(source: Source) -> list[ast.stmt]:
    leading = []
    for statement in source.tree.body:
        if not (isinstance(statement, ast.Import | ast.ImportFrom) or is_text(statement)):
            break
        leading.append(statement)
    return leading
