"""Plays a project's imports through, to find one that would meet a module only half run."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from g6.code.meta_programming.checks.imports import SourceReader, source_readers
from g6.code.meta_programming.refactor.import_steps import Bind, Load, Read, Step, import_steps
from g6.code.meta_programming.replies import Check
from g6.code.meta_programming.workspace.layout import Layout
from g6.code.meta_programming.workspace.progress import check_cancelled
from g6.code.meta_programming.workspace.snapshot import Snapshot

IMPORT_ORDER = Check(check="no_failing_cycle", catches="an import that would meet a module only half run")
_SET_BY_PYTHON = frozenset(
    {"__name__", "__file__", "__path__", "__package__", "__spec__", "__doc__", "__dict__"}
)


class EarlyRead(NamedTuple):
    reader: str
    owner: str
    name: str

    def in_words(self, entry: str, line: int) -> str:
        return (
            f"when {entry} is imported first, {self.reader} (line {line}) needs `{self.name}` "
            f"from {self.owner} before that has it"
        )


class ImportOrders:
    """Two versions of a project. `came_from` has, for a module that gains code, the one that had it."""

    def __init__(self, before: Snapshot, after: Snapshot, came_from: Mapping[str, str]) -> None:
        self.before, self.after = (
            Program(each.layout, source_readers(each, {}, {})[0]) for each in (before, after)
        )
        self.came_from = came_from

    def first_failure(self, edited: Collection[str]) -> str | None:
        """A new failure, in words, on importing any of the edited modules or one on a cycle with them."""
        for entry in sorted({*self.after.on_cycles_with(set(edited)), *edited}):
            check_cancelled()
            early = Run(self.after, entry).early
            start = entry if self.before.layout.exists(entry) else self.came_from.get(entry, entry)
            known = set(map(self._as_before, Run(self.before, start).early)) if early else set()
            for read, line in early.items():
                if self._as_before(read) not in known:
                    return read.in_words(entry, line)
        return None

    def _as_before(self, read: EarlyRead) -> EarlyRead:
        reader, owner = (self.came_from.get(stem, stem) for stem in (read.reader, read.owner))
        return EarlyRead(reader, owner, read.name)


class Program:
    """One version of a project."""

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


class Run:
    """One import in a fresh interpreter. `early` has the line of each read that comes too soon."""

    def __init__(self, program: Program, entry: str) -> None:
        self.program = program
        self.early: dict[EarlyRead, int] = {}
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
                self.early.setdefault(EarlyRead(reader, read.stem, name), read.line)
