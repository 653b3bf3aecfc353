"""Takes a snapshot of a folder for one call."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from g6.code.meta_programming.syntax.source import fewer_collections, within_limits
from g6.code.meta_programming.workspace import warm
from g6.code.meta_programming.workspace.blobs import Blob
from g6.code.meta_programming.workspace.layout import enclosing_package
from g6.code.meta_programming.workspace.outsiders import add_ignored_code, follow_links
from g6.code.meta_programming.workspace.progress import CURRENT_CALL, current_call
from g6.code.meta_programming.workspace.snapshot import Snapshot
from g6.code.meta_programming.workspace.walking import Walk
from g6.core import Call

# Calls share warm trees, which fill in lazily. Python would run only one of them at a time anyway.
_turn = threading.RLock()
_WAIT_SECONDS = 0.1
# A command takes one snapshot to preview and one to write, and would never earn back an index of words.
_UNINDEXED_SNAPSHOTS = 2


@contextmanager
def open_snapshot(root: Path, call: Call) -> Iterator[Snapshot]:
    """The project as it is now. Search it inside the block, which other calls wait for."""
    with serving(call):
        withheld = call.policy.withheld(root).for_walk_of(root)
        walker = warm.walker_for(root)
        found = walker.walk(withheld)
        add_ignored_code(walker, found, withheld)
        walker.snapshots += 1
        for blob in found.blobs.values() if walker.snapshots > _UNINDEXED_SNAPSHOTS else ():
            blob.index_words()
        yield Snapshot(root, found, follow_links(root, found, call.policy), enclosing_package(root))


def open_library(location: Path) -> Snapshot:
    """An installed package or single module, as a project of its own. Use it while a call is being served."""
    if not location.is_dir():
        return Snapshot(location.parent, Walk({location.name: Blob(str(location), location.stat().st_size)}))
    withheld = current_call().policy.withheld(location)
    return Snapshot(location, warm.walker_for(location).walk(withheld), root_package=(location.name,))


@contextmanager
def serving(call: Call) -> Iterator[None]:
    """Gives a call its turn with the warm trees, as it needs to search a snapshot that was taken earlier."""
    while not _turn.acquire(timeout=_WAIT_SECONDS):
        call.check_cancelled()
    is_outermost = CURRENT_CALL.get() is None
    token = CURRENT_CALL.set(call)
    try:
        with within_limits("The project's code"), fewer_collections():
            yield
    finally:
        CURRENT_CALL.reset(token)
        if is_outermost:
            warm.trim()
        _turn.release()
