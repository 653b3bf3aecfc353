"""Reads and edits Python through its syntax tree and its own scope rules."""

from g6.code.meta_programming.block import MetaProgrammingBlock, MetaProgrammingInput, previewed_edit
from g6.code.meta_programming.semantics.libraries.facts import LibraryFact

__all__ = ["LibraryFact", "MetaProgrammingBlock", "MetaProgrammingInput", "previewed_edit"]
