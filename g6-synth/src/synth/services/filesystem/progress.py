"""How much of a known solution a folder holds."""

from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from synth.changes import Changes
from synth.service import share_done
from synth.tree import Tree, read_tree

_Facts = dict[Hashable, Counter[Hashable]]


def progress_in(root: Path, environment: Path, solution: Changes) -> float:
    try:
        return progress(read_tree(environment), solution, read_tree(root))
    except (ValueError, OSError):  # The agent left a link, or a file that can't be read.
        return 0.0


def progress(initial: Tree, solution: Changes, found: Tree) -> float:
    """Each move, written file and empty folder of the solution is one goal."""
    if found.links or _harms_a_file_to_be_moved(initial, solution, found):
        return 0.0
    solved = solution.applied_to(initial)
    in_use = {path.rpartition("/")[0] for path in [*solved.files, *solved.folders]}
    # Only a folder that ends empty is a goal. The others are implied by the files in them.
    ignored = initial.folders | in_use
    reordered = {path for path in solution.writes if _lines(initial, path) == _lines(solved, path)}

    def facts(tree: Tree) -> _Facts:
        told: _Facts = {("folder", path): Counter(["exists"]) for path in tree.folders - ignored}
        for path, data in tree.files.items():
            by_line = path in solution.writes and path not in reordered
            told[path] = _lines(tree, path) if by_line else Counter([data])
        for old, new in solution.moves.items():
            # A copy must not earn a move's reward, so the new path counts only once the old one is gone.
            if old in told and old not in solved.files:
                del told[old]
                told.pop(new, None)
        return told

    return share_done(facts(initial), facts(solved), facts(found))


def _harms_a_file_to_be_moved(initial: Tree, solution: Changes, found: Tree) -> bool:
    # Counted, since another file may have the same bytes.
    lost = Counter(initial.files.values()) - Counter(found.files.values())
    refilled = {*solution.writes, *solution.moves.values()}
    for old, new in solution.moves.items():
        data = initial.files.get(old)
        places = [new] if old in refilled else [old, new]
        is_altered = any(
            found.files.get(path, data) not in (data, initial.files.get(path)) for path in places
        )
        if new not in solution.writes and (data in lost or is_altered):
            return True
    return False


def _lines(tree: Tree, path: str) -> Counter[Hashable]:
    return Counter(tree.files.get(path, b"").splitlines())
