"""Finds each test again after an edit, which may have renamed or moved it."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath

from g6.code.meta_programming.evidence.changes import WORD, ChangedFile


def pair_tests(before: Iterable[str], after: Iterable[str], files: Collection[ChangedFile]) -> dict[str, str]:
    """The new name of each test that is still there. No two tests get the same one."""
    moves = {file.path: file.new_path for file in files}
    words = {word for file in files for word in file.words}
    for path in (path for old, new in moves.items() if old != new for path in (old, new)):
        words.update(PurePosixPath(path).with_suffix("").parts)

    def moved(name: str) -> str:
        path, joint, inner = name.partition("::")
        return moves.get(path, path) + joint + inner

    def without_changed_words(name: str) -> str:
        return WORD.sub(lambda word: "?" if word[0] in words else word[0], moved(name))

    def in_any_edited_file(name: str) -> str:
        path, _, inner = moved(name).partition("::")
        return inner if path in moves.values() and inner else name

    def without_parameters(name: str) -> str:
        # An id may be made from a renamed object's name, or differ in each run, as an address does.
        return re.sub(r"\[.*", "[", without_changed_words(name), flags=re.DOTALL)

    pairs: dict[str, str] = {}
    lost, found = list(before), list(after)
    keys: list[Callable[[str], str]] = [
        str,
        moved,
        in_any_edited_file,
        without_changed_words,
        without_parameters,
    ]
    for key in keys:
        candidates: dict[str, deque[str]] = defaultdict(deque)
        for name in found:
            candidates[key(name)].append(name)
        pairs |= {name: same.popleft() for name in lost if (same := candidates.get(key(name)))}
        lost = [name for name in lost if name not in pairs]
        found = [name for left in candidates.values() for name in left]
    return pairs
