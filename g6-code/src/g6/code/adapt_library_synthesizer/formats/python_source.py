"""A person's Python file as a syntax tree. It is never run here."""

import ast
import warnings
from pathlib import Path

from g6.core import Refusal
from g6.core.codes import FILE_UNREADABLE


def parsed(source: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, path.name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Refusal(FILE_UNREADABLE, f"{path} is not valid Python: {error}.") from None
