"""Refuses a move after which an import would find a module only half run.

A package's `__init__` runs before any module in it, so a move changes the order of imports. They are
played through, before and after, from each module at which a cycle may be entered.
"""

import posixpath
from collections.abc import Mapping

from g6.code.meta_programming.checks.imports import source_readers
from g6.code.meta_programming.refactor.import_order import EarlyRead, Program, Run
from g6.code.meta_programming.refactor.import_steps import Load
from g6.code.meta_programming.refactor.move_module.destination import Relocation, refusal
from g6.code.meta_programming.syntax.source import Source
from g6.code.meta_programming.workspace.layout import folders_above, stem_of
from g6.code.meta_programming.workspace.progress import check_cancelled


def refuse_breaking_cycle(move: Relocation, edited: Mapping[str, Source]) -> None:
    if move.stays_in_place:
        return
    project = move.project
    original, current = source_readers(project, edited, move.moves)
    before, after = Program(project.layout, original), Program(move.layout, current)
    packages = set(folders_above(move.old)) ^ set(folders_above(move.new))
    gains_imports = any(_import_count(original(path)) != _import_count(now) for path, now in edited.items())
    if not gains_imports and not any(isinstance(s, Load) for stem in packages for s in after.steps(stem)):
        return
    old_stems = {stem_of(new): stem_of(old) for old, new in move.moves.items() if project.is_python(old)}
    importers = {move.moved(stem_of(path)) for path in edited if project.is_python(path)}
    for entry in sorted(after.on_cycles_with({*old_stems, *packages}) | importers):
        check_cancelled()
        early = Run(after, entry).early
        known = Run(before, old_stems.get(entry, entry)).early if early else {}
        already = {_after_move(move, read) for read in known}
        for read, line in early.items():
            if read not in already:
                raise refusal(
                    "importer",
                    f"The move would make an import cycle fail: {read.in_words(entry, line)}.",
                    "Choose another place, or first move one import of the cycle into a function.",
                )


def _after_move(move: Relocation, read: EarlyRead) -> EarlyRead:
    if posixpath.join(read.owner, read.name) == move.old:
        return EarlyRead(move.moved(read.reader), *posixpath.split(move.new))
    return EarlyRead(move.moved(read.reader), move.moved(read.owner), read.name)


def _import_count(source: Source | None) -> int:
    return source.text.count("import") if source else 0
