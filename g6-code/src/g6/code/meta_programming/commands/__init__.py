"""The refactoring commands of `g6`."""

from g6.code.meta_programming.commands.declarations import extract, move, references, rename
from g6.code.meta_programming.commands.edits import edits, redo, undo
from g6.code.meta_programming.commands.restructuring import (
    delete,
    inline,
    move_symbols,
    refactor,
    signature,
    unused,
)

COMMANDS = [
    rename,
    extract,
    references,
    move,
    move_symbols,
    signature,
    delete,
    inline,
    unused,
    refactor,
    undo,
    redo,
    edits,
]
