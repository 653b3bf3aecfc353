"""What becomes of strings such as `"pkg.mod.name"` that surely name the subject of a refactoring."""

from collections.abc import Iterable

from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.workspace.files import PROSE_SUFFIXES

_REASON = "This string names it, and may be looked up; `rename_strings` changes all such strings."


def sort_dotted_strings(uses: Iterable[Use], in_strings: bool) -> tuple[list[Use], list[Use], list[Use]]:
    """The uses to change, those that hold the edit, and those to list: prose can't break a program."""
    certain, doubted, notes = [], [], []
    for use in uses:
        if in_strings or use.kind != "dotted_string":
            certain.append(use)
        elif use.module.host is use.module and use.module.path.endswith(PROSE_SUFFIXES):
            notes.append(use)
        else:
            doubted.append(use.doubted(_REASON, "rename", group="dotted strings"))
    return certain, doubted, notes
