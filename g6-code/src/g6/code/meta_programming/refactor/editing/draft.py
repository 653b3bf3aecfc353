"""Files as a refactoring has left them so far, so that each step works on the tree that the last one made."""

from collections.abc import Iterable
from functools import cached_property

from g6.code.meta_programming.checks.failure import PARSES, failed_check
from g6.code.meta_programming.refactor.proposal import Changes, Rewrite
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.syntax.source import NotPython, Source
from g6.code.meta_programming.syntax.text_edits import TextEdit, apply_edits, edits_between
from g6.code.meta_programming.workspace.edit import Edit, FileEdit
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.modules import Module, empty_module
from g6.code.meta_programming.workspace.snapshot import Snapshot


class Draft:
    """`created` names the files that will be new; each starts empty."""

    def __init__(self, project: Snapshot, created: Iterable[str] = ()) -> None:
        self.project = project
        self.removed: set[str] = set()
        self._originals = {path: empty_module(path) for path in created}
        self._current = dict(self._originals)
        self._pending: dict[str, str] = {}

    @cached_property
    def layout(self) -> Layout:
        """The project's modules, the new ones included."""
        return self._with([FileEdit(path=path, before=None, after=b"") for path in self._created]).layout

    def original(self, path: str) -> Module:
        if path not in self._originals:
            module = self.project.module(path) or self.project.require_module(path)
            self._originals[path] = self._current[path] = module
        return self._originals[path]

    def module(self, path: str) -> Module:
        """The file as it now is. Refuses if an edit has left it invalid."""
        original = self.original(path)
        if (text := self._pending.pop(path, None)) is not None:
            self._current[path] = Module(path, original.file, self._parsed(original, text))
        return self._current[path]

    def edit(self, path: str, edits: Iterable[TextEdit]) -> None:
        """Applies edits that were made from `module(path)`."""
        if made := set(edits):
            source = self.module(path).source
            try:
                self._pending[path] = apply_edits(source.text, made)
            except ValueError:
                raise failed_check(source, PARSES.check, "two of its changes overlap") from None

    def rewrites(self) -> list[Rewrite]:
        rewrites = []
        for path, original in sorted(self._originals.items()):
            edited = empty_module(path).source if path in self.removed else self.module(path).source
            if edited.text != original.source.text or path in self._created or path in self.removed:
                rewrites.append(Rewrite(original, edits_between(original.source.text, edited.text), edited))
        return rewrites

    def finished(self, checks: Iterable[Check], words: Iterable[str]) -> tuple[Changes, Snapshot]:
        """The changes, and the project after them, for `checks` to be run on."""
        rewrites = self.rewrites()
        for rewrite in rewrites:
            try:
                rewrite.edited.compile()
            except NotPython as error:
                raise failed_check(rewrite.edited, PARSES.check, error.reason) from None
        after = self.snapshot()
        changes = Changes(
            rewrites,
            [PARSES, *checks],
            imported_names=tuple(words),
            removed=frozenset(self.removed),
            layout=after.layout,
        )
        return changes, after

    def snapshot(self) -> Snapshot:
        """The project as the draft would leave it."""
        files = []
        for path, original in self._originals.items():
            after = None if path in self.removed else original.file.encode(self.module(path).source.text)
            files.append(FileEdit(path=path, before=None, after=after))
        return self._with(files)

    @property
    def paths(self) -> list[str]:
        """The files that have been looked at, which include all that have changed."""
        return list(self._originals)

    @property
    def _created(self) -> list[str]:
        return [path for path in self._originals if path not in self.project.blobs]

    def _with(self, files: list[FileEdit]) -> Snapshot:
        return (
            self.project.with_edit(Edit(root=self.project.root, summary="", files=files))
            if files
            else self.project
        )

    def _parsed(self, original: Module, text: str) -> Source:
        if original.path in self.project.blobs and not self.project.is_python(original.path):
            return Source(text, original.source.tree, original.path)
        try:
            return original.source.edited(text)
        except NotPython as error:
            raise failed_check(
                original.source, PARSES.check, f"{error.reason} on line {error.line}"
            ) from None
