"""Refuses a move after which an import would find a module only half run.

A package's `__init__` runs before any module in it, so a move changes the order of imports. They are
played through, before and after, from each module at which a cycle may be entered.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from g6.code.meta_programming.checks.imports import SourceReader, source_readers
from g6.code.meta_programming.refactor.move_module.destination import Relocation, refusal
from g6.code.meta_programming.refactor.move_module.import_steps import Bind, Load, Read, Step, import_steps
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.workspace.layout import Layout, folders_above, stem_of
from g6.code.meta_programming.workspace.progress import check_cancelled

_SET_BY_PYTHON = frozenset(
    {"__name__", "__file__", "__path__", "__package__", "__spec__", "__doc__", "__dict__"}
)


def refuse_breaking_cycle(move: Relocation, edited: Mapping[str, Source]) -> None:
    if move.stays_in_place:
        return
    project = move.project
    original, current = source_readers(project, edited, move.moves)
    before, after = _Program(project.layout, original), _Program(move.layout, current)
    packages = set(folders_above(move.old)) ^ set(folders_above(move.new))
    gains_imports = any(_import_count(original(path)) != _import_count(now) for path, now in edited.items())
    if not gains_imports and not any(isinstance(s, Load) for stem in packages for s in after.steps(stem)):
        return
    old_stems = {stem_of(new): stem_of(old) for old, new in move.moves.items() if project.is_python(old)}
    importers = {move.moved(stem_of(path)) for path in edited if project.is_python(path)}
    for entry in sorted(after.on_cycles_with({*old_stems, *packages}) | importers):
        check_cancelled()
        early = _Run(after, entry).early
        known = _Run(before, old_stems.get(entry, entry)).early if early else {}
        already = {_after_move(move, read) for read in known}
        for read, line in early.items():
            if read not in already:
                raise refusal(
                    "importer",
                    f"The move would make an import cycle fail: when {entry} is imported first, "
                    f"{read.reader} (line {line}) needs `{read.name}` from {read.owner} before that has it.",
                    "Choose another place, or first move one import of the cycle into a function.",
                )


class _EarlyRead(NamedTuple):
    reader: str
    owner: str
    name: str


def _after_move(move: Relocation, read: _EarlyRead) -> _EarlyRead:
    if posixpath.join(read.owner, read.name) == move.old:
        return _EarlyRead(move.moved(read.reader), *posixpath.split(move.new))
    return _EarlyRead(move.moved(read.reader), move.moved(read.owner), read.name)


def _import_count(source: Source | None) -> int:
    return source.text.count("import") if source else 0


class _Program:
    """The project before or after the move."""

    def __init__(self, layout: Layout, source_of: SourceReader) -> None:
        self.layout = layout
        self.source_of = source_of
        self._steps: dict[str, list[Step]] = {}

    def steps(self, stem: str) -> list[Step]:
        if stem not in self._steps:
            path = next((path for path in self.layout.files(stem) if not path.endswith(".pyi")), "")
            source = self.source_of(path)
            self._steps[stem] = import_steps(self.layout, path, source.tree) if source else []
        return self._steps[stem]

    def on_cycles_with(self, stems: set[str]) -> set[str]:
        """These modules, and those that both are imported by them and import them, however indirectly."""
        importers: dict[str, set[str]] = defaultdict(set)

        def imported_by(stem: str) -> set[str]:
            loaded = {step.stem for step in self.steps(stem) if isinstance(step, Load)}
            loaded.add(posixpath.dirname(stem))
            for other in loaded:
                importers[other].add(stem)
            return loaded

        _reached(stems, imported_by)
        return _reached(stems, importers.__getitem__)


def _reached(starts: set[str], neighbours: Callable[[str], set[str]]) -> set[str]:
    found, pending = set(starts), list(starts)
    while pending:
        fresh = neighbours(pending.pop()) - found
        found |= fresh
        pending += fresh
    return found


class _Run:
    """One import in a fresh interpreter. `early` has the line of each read that comes too soon."""

    def __init__(self, program: _Program, entry: str) -> None:
        self.program = program
        self.early: dict[_EarlyRead, int] = {}
        self._bound: dict[str, set[str]] = {}
        self._running: set[str] = set()
        self._load(entry)

    def _load(self, stem: str) -> None:
        package, name = posixpath.split(stem)
        if stem and stem not in self._bound:
            self._load(package)
        if stem in self._bound:
            return
        self._bound[stem] = set()
        self._running.add(stem)
        for step in self.program.steps(stem):
            if isinstance(step, Load):
                self._load(step.stem)
            elif isinstance(step, Read):
                self._read(stem, step)
            else:
                self._bound[stem].add(step.name)
        self._running.remove(stem)
        self._bound[package].add(name)

    def _read(self, reader: str, read: Read) -> None:
        bound = self._bound.get(read.stem, set())
        if read.name == "*":
            self._bound[reader] |= bound
        if read.stem not in self._running and posixpath.join(read.stem, read.name) not in self._running:
            return
        if read.name == "*":
            binds = (step.name for step in self.program.steps(read.stem) if isinstance(step, Bind))
            wanted = [name for name in binds if not name.startswith("_")]
        else:
            wanted = [] if read.name in _SET_BY_PYTHON else [read.name]
        for name in wanted:
            if name not in bound:
                self.early.setdefault(_EarlyRead(reader, read.stem, name), read.line)
