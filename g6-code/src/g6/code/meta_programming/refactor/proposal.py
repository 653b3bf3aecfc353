"""What a refactoring hands to the pipeline."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.semantics.search.uses import Use
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.modules import Module


@dataclass(frozen=True)
class Rewrite:
    """One file's edits, and its text after them."""

    module: Module
    edits: list[TextEdit]
    edited: Source

    @classmethod
    def of_text(cls, module: Module, edits: Iterable[TextEdit]) -> "Rewrite":
        """For a file that is not Python, and so has no tree to check."""
        ordered = sorted(edits)
        text = apply_edits(module.source.text, ordered)
        return cls(module, ordered, Source(text, module.source.tree, module.path))


@dataclass(frozen=True)
class Changes:
    """A refactoring's work, once it has passed the refactoring's own `checks`."""

    rewrites: list[Rewrite]
    checks: list[Check]
    imported_names: tuple[str, ...] = ("import", "__all__")
    """The import check reads the statements that spell these: by default, all."""
    moves: Mapping[str, str] = field(default_factory=dict)
    created: Mapping[str, bytes] = field(default_factory=dict)
    removed: frozenset[str] = frozenset()
    """Files that go. Each has a rewrite to nothing, as a file that the project lacks has one from nothing."""
    moved_folders: Mapping[str, str] = field(default_factory=dict)
    """The folders that move whole. Their files are in `moves` too."""
    new_names: tuple[str, ...] = ()
    """Code written after the preview that may use one of these, or the old name, stops the write."""
    layout: Layout | None = None
    """The project's modules afterwards, if files move or are created."""


@dataclass(frozen=True)
class Proposal:
    """A refactoring that has been worked out as far as it can be before its doubts are settled."""

    subject: str
    summary: str
    word: str
    """The name at stake. A file that spells it and was not read holds the edit."""
    certain: Sequence[Use]
    doubted: Sequence[Use]
    notes: Sequence[Use]
    """Places that are listed as left alone, and hold nothing."""
    make_changes: Callable[[Sequence[Use]], Changes]
    """Takes the doubted uses that are to change too."""
    also_read: Sequence[str] = ()
    """Files that must be read and checked even if they don't spell `word`."""
    definitions: Sequence[Use] = ()
    """Where the subject is defined, if `certain` lacks that. The tests' evidence is compared with these."""
    is_complete: bool = False
    """Set where no file that was not read, and no import, is left to check: each step had its checks."""
