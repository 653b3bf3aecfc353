"""What a process keeps between calls, within fixed bounds: files by their stamps, and trees by digest."""

import gc
from collections.abc import Callable
from pathlib import Path

from g6.code.meta_programming.workspace.modules import Module
from g6.code.meta_programming.workspace.walking import Walker

MAX_FILE_BYTES = 64_000_000
MAX_PARSED_BYTES = 4_000_000
"""Of source. With its scopes, a module takes about 50 times its size."""
_OVERHEAD_BYTES = 200

_walkers: dict[Path, Walker] = {}
_modules: dict[tuple[Path, str, str], Module] = {}
_used: set[Module] = set()
_dropped: list[int] = []


def walker_for(root: Path) -> Walker:
    walker = _walkers[root] = _walkers.pop(root) if root in _walkers else Walker(root)
    return walker


def module_for(root: Path, path: str, digest: str, load: Callable[[], Module]) -> Module:
    key = root, path, digest
    module = _modules[key] = _modules.pop(key) if key in _modules else load()
    _used.add(module)
    return module


def trim() -> None:
    """Drops what only the last call needed, and then the least recently used past each bound."""
    while _used:
        _used.pop().forget_searches()
    excess = sum(walker.size for walker in _walkers.values()) - MAX_FILE_BYTES
    while excess > 0:
        excess -= _walkers.pop(next(iter(_walkers))).size
    excess = sum(map(_weight, _modules.values())) - MAX_PARSED_BYTES
    while excess > 0:
        module = _modules.pop(next(iter(_modules)))
        excess -= _weight(module)
        module.forget_scopes()
        _dropped.append(_weight(module))
    # A search's cycles may still hold dropped trees, and Python puts off collecting anything so old.
    if sum(_dropped) > MAX_PARSED_BYTES // 4:
        _dropped.clear()
        gc.collect()


def _weight(module: Module) -> int:
    """A text file has no tree, and takes only a few times its size."""
    return (
        _OVERHEAD_BYTES
        + len(module.file.data) // 20
        + (len(module.source.text) if module.source.tree.body else 0)
    )
