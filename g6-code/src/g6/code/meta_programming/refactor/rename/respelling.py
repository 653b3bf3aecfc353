"""The text edit that gives one identifier of a binding its new name."""

import ast

from g6.code.meta_programming.checks.rename import Respelling, respell
from g6.code.meta_programming.syntax.scopes import Occurrence


def respell_occurrence(found: Occurrence, new: str) -> Respelling:
    """An import keeps what it imports, and gains an alias. A quote must be `exact`."""
    if found.quote is not None:
        return respell(found.quote.constant, found.span, new)
    if not isinstance(found.node, ast.alias):
        return respell(found.node, found.span, new)
    if found.node.asname is not None:
        return respell(found.node, found.span, new, "asname")
    imported = found.source.segment(found.node)
    whole = found.source.span(found.node)
    if "." not in found.node.name:
        return respell(found.node, whole, f"{imported} as {new}", "asname")
    # `import a.b as c` would bind the submodule, so the package is imported again under the new name.
    assert found.statement is not None
    return respell(found.statement, whole, f"{imported}, {found.spelled} as {new}", "names")
