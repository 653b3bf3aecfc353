"""The refactoring commands of `g6`."""

from g6.code.meta_programming.ops.commands.declarations import extract, move, references, rename
from g6.code.meta_programming.ops.commands.edits import edits, redo, undo

COMMANDS = [rename, extract, references, move, undo, redo, edits]
