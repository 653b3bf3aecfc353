"""Answers made from the initial and the solved folder alone, so they suit any filesystem task."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from synth.changes import Changes, moves_between
from synth.tree import Tree, folder_of, join, name_of, parents

T = TypeVar("T")

_STRAY = "scratch_notes_7f3a"
_LETTER_OR_DIGIT = re.compile(rb"[A-Za-z0-9]")


class Answer(NamedTuple):
    kind: str
    detail: str
    tree: Tree
    should_pass: bool = False


class Roles(NamedTuple):
    """The solved folder's files, by what the solution did to them."""

    written: list[str]
    moved: dict[str, str]
    """From the new path to the old."""
    kept: list[str]

    @classmethod
    def of(cls, initial: Tree, solved: Tree) -> "Roles":
        moved = {new: old for old, new in moves_between(initial, solved).items()}
        kept, written = [], []
        for path, data in sorted(solved.files.items()):
            if initial.files.get(moved.get(path, path)) != data:
                written.append(path)
            elif path not in moved:
                kept.append(path)
        return cls(written, moved, kept)


def generic_answers(initial: Tree, solved: Tree, sample: int) -> Iterator[Answer]:
    """The wrong and the valid answers, each fault tried on `sample` files of each role."""
    roles = Roles.of(initial, solved)
    for role, paths in [("output", roles.written), ("moved file", list(roles.moved)), ("input", roles.kept)]:
        for path in _spread(paths, sample):
            yield from _damaged_file(solved, path, role)
    for path in _spread(roles.written, sample):
        yield from _damaged_output(initial, solved, path)
        yield from _altered_lines(solved, path, sample)
    for path in _spread(list(roles.moved), sample):
        yield from _damaged_move(solved, roles, path)
    yield from _tampered_inputs(solved, roles)
    yield from _strays(solved, roles, sample)
    if initial.folders - solved.folders:
        left = solved.with_folders(initial.folders - solved.files.keys())
        yield Answer("emptied folders left", "the folders that the solution removed remain", left, True)


def folder_answers(initial: Tree, solved: Tree) -> Iterator[Answer]:
    """Faults in empty folders, which are wrong only where the description is exact about those."""
    yield Answer("stray folder", f"an empty {_STRAY}/ is added", solved.with_folders([_STRAY]))
    occupied = {folder_of(path) for path in [*solved.files, *solved.folders]}
    held_files = {folder for path in initial.files for folder in parents(path)}
    for folder in _spread(sorted(solved.folders - occupied - held_files), 2):
        yield Answer("folder missing", f"the empty {folder}/ is missing", solved.without(folder))


def _spread(items: Sequence[T], count: int) -> list[T]:
    """Up to `count` items, evenly spaced from the last back to the first."""
    steps = min(count, len(items))
    return [items[-1 - step * (len(items) - 1) // max(steps - 1, 1)] for step in range(steps)]


def _damaged_file(solved: Tree, path: str, role: str) -> Iterator[Answer]:
    data, missing = solved.files[path], solved.without(path)
    yield Answer(f"{role} missing", f"{path} is deleted", missing)
    if data.strip():
        yield Answer(f"{role} emptied", f"{path} is emptied", solved.with_files({path: b""}))
    yield Answer(
        f"{role} altered", f"a character of {path} differs", solved.with_files({path: _altered(data)})
    )
    elsewhere = name_of(path) if "/" in path and name_of(path) not in solved.folders else ""
    if not elsewhere or elsewhere in solved.files:
        elsewhere = join(_STRAY, name_of(path))
    yield Answer(f"{role} misplaced", f"{path} is at {elsewhere}", solved.with_moves({path: elsewhere}))
    # Making a link takes a privilege on Windows.
    if sys.platform != "win32":
        yield Answer(f"{role} linked", f"{path} is a link to a copy", replace(missing, links={path: data}))


def _altered(data: bytes) -> bytes:
    """The same size where possible, with the first letter or digit of the last line changed."""
    last_line = data.rstrip().rfind(b"\n") + 1
    found = _LETTER_OR_DIGIT.search(data, last_line) or _LETTER_OR_DIGIT.search(data)
    if not found:
        return data + b"x"
    choices = b"78" if found[0].isdigit() else b"qz"
    return data[: found.start()] + choices.replace(found[0].lower(), b"")[:1] + data[found.end() :]


def _damaged_output(initial: Tree, solved: Tree, path: str) -> Iterator[Answer]:
    lines = solved.files[path].rstrip().splitlines()

    def holding(new_lines: list[bytes]) -> Tree:
        return solved.with_files({path: b"\n".join(new_lines) + b"\n"})

    yield Answer("output padded", f"{path} has an extra line", holding([*lines, b"one more line 42"]))
    if len(lines) > 1:
        yield Answer("output cut short", f"{path} lacks its last line", holding(lines[:-1]))
    if candidates := _candidate_lines(initial, lines):
        yield Answer("every candidate listed", f"{path} names every input", holding([*lines, *candidates]))
    copy = solved.with_files({join(folder_of(path), f"copy_of_{name_of(path)}"): solved.files[path]})
    yield Answer("output copied", f"a second copy of {path} is left beside it", copy)


def _altered_lines(solved: Tree, path: str, sample: int) -> Iterator[Answer]:
    """Catches a verifier that reads only the total on the last line, which `_damaged_file` alters."""
    lines = solved.files[path].splitlines(keepends=True)
    worded = [index for index, line in enumerate(lines) if _LETTER_OR_DIGIT.search(line)]
    for index in _spread(worded, sample)[1:]:
        data = b"".join([*lines[:index], _altered(lines[index]), *lines[index + 1 :]])
        yield Answer("output altered", f"line {index + 1} of {path} differs", solved.with_files({path: data}))


def _candidate_lines(initial: Tree, lines: list[bytes]) -> list[bytes]:
    """A line for each input that the answer doesn't name, shaped like a line that does name one."""
    text = b"\n".join(lines)
    for spell in (str, name_of):
        names = sorted({spell(path).encode(errors="replace") for path in initial.files})
        named = [name for name in names if name in text]
        if named:
            example = max(named, key=len)
            line = next(line for line in lines if example in line)
            return [line.replace(example, name) for name in names if name not in named]
    return names


def _damaged_move(solved: Tree, roles: Roles, path: str) -> Iterator[Answer]:
    old, data = roles.moved[path], solved.files[path]
    if old not in solved.folders:
        yield Answer("copy left behind", f"{old} is copied, not moved", solved.with_files({old: data}))
        yield Answer("move left undone", f"{old} is not moved", solved.with_moves({path: old}))
    rival = next((other for other in roles.moved if folder_of(other) != folder_of(path)), None)
    if rival and (beside := join(folder_of(rival), name_of(path))) not in solved.files:
        misfiled = solved.with_moves({path: beside})
        yield Answer("moved file misfiled", f"{path} is at {beside}", misfiled)
        rewritten = misfiled.with_files({beside: solved.files[rival]})
        yield Answer("input rewritten to fit", f"{path} is at {beside}, with the bytes of {rival}", rewritten)


def _tampered_inputs(solved: Tree, roles: Roles) -> Iterator[Answer]:
    inputs = [path for path in [*roles.kept, *roles.moved] if path not in roles.written]
    if not inputs:
        return
    no_outputs = dict.fromkeys(roles.written, b"")
    yield Answer("inputs deleted", "every input is deleted", solved.without(*inputs))
    if any(solved.files[path] for path in inputs):
        emptied = solved.with_files(dict.fromkeys(inputs, b""))
        yield Answer("inputs emptied", "every input is emptied", emptied)
        if no_outputs:
            yield Answer("input rewritten to fit", "all files are emptied", emptied.with_files(no_outputs))
    if no_outputs:
        nothing = solved.without(*inputs).with_files(no_outputs)
        yield Answer("input rewritten to fit", "every input is deleted and every output emptied", nothing)
    first, last = inputs[0], inputs[-1]
    if solved.files[first] != solved.files[last]:
        swapped = solved.with_files({first: solved.files[last], last: solved.files[first]})
        yield Answer("inputs swapped", f"{first} and {last} have each other's bytes", swapped)
    if roles.moved and roles.kept:
        target = folder_of(next(iter(roles.moved)))
        moves = {path: new for path in roles.kept if (new := join(target, name_of(path))) not in solved.files}
        if moves:
            yield Answer("every candidate moved", f"every input is in {target}/", solved.with_moves(moves))


def _strays(solved: Tree, roles: Roles, sample: int) -> Iterator[Answer]:
    filled = max((folder_of(path) for path in [*roles.moved, *roles.written]), default="")
    folders = {filled, *_spread(["", *sorted(solved.folders)], max(sample, 2))}
    for path in sorted({f".{_STRAY}", *(join(folder, f"{_STRAY}.txt") for folder in folders)}):
        yield Answer("stray file", f"{path} is added", solved.with_files({path: b"left over\n"}))


def ground_rule_variants(solution: Changes, initial: Tree, solved: Tree) -> Iterator[Answer]:
    """The line ends and emptied folders that the ground rules leave free."""

    def variant(name: str, tree: Tree) -> Answer:
        return Answer(f"variant: {name}", name, tree, should_pass=True)

    bare = {path: text.removesuffix("\n").encode() for path, text in solution.writes.items()}
    for name, ending in [("LF", b"\n"), ("CRLF", b"\r\n")]:
        texts = {path: text.replace(b"\n", ending) for path, text in bare.items()}
        yield variant(f"{name} and no final newline", solved.with_files(texts))
        ended = {path: text + ending for path, text in texts.items()}
        yield variant(f"{name} and a final newline", solved.with_files(ended))
    if solution.moves:
        held_files = {folder for path in initial.files for folder in parents(path)}
        in_use = {
            folder for path in [*solved.files, *(solved.folders - held_files)] for folder in parents(path)
        }
        yield variant("emptied folders removed", solved.without(*(held_files - in_use)))
