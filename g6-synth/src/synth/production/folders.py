"""Tasks as MCPMark's folders. Each is written out of sight, and then renamed into place."""

import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from g6.core import Call
from synth.production.tasks import Slot, TaskFiles
from synth.service.base import ENVIRONMENTS
from synth.tree import write_tree

_STAGING = ".synth-staging"


@dataclass(frozen=True)
class Folders:
    out: Path
    solutions: Path | None

    @contextmanager
    def claimed(self, call: Call) -> Iterator[None]:
        """Locks the output folders against other runs, and clears their staging folders before and after."""
        with ExitStack() as stack:
            for root in sorted({self.out, self.solutions or self.out}):
                root.mkdir(parents=True, exist_ok=True)
                stack.enter_context(_locked(root, call))
                _clear_staging(root)
                stack.callback(_clear_staging, root)
            yield

    def names_taken(self) -> Iterator[str]:
        holders = [*self.out.glob("tasks/*/*/"), self.out / ENVIRONMENTS, self.solutions]
        for holder in holders:
            if holder and holder.is_dir():
                yield from (entry.name for entry in os.scandir(holder))

    def stage(self, tasks: Iterable[TaskFiles]) -> list[Slot]:
        """Writes the tasks where MCPMark doesn't look. Several processes may do so at once."""
        slots = []
        for task in tasks:
            # The environment goes first: `_clear_staging` takes its absence to mean that it was published.
            trees = [task.environment, task.category, task.solved]
            for tree, (staged, _) in zip(trees, self._places(task.slot), strict=False):
                if tree is not None:
                    write_tree(tree, staged)
            slots.append(task.slot)
        return slots

    def publish(self, slots: Iterable[Slot]) -> None:
        """MCPMark finds a task by its folder under `tasks/`, so that appears after its environment."""
        for slot in slots:
            moves = [(staged, final) for staged, final in self._places(slot) if staged.exists()]
            for _, final in moves:
                final.parent.mkdir(parents=True, exist_ok=True)
            for staged, final in moves:
                staged.rename(final)

    def _places(self, slot: Slot) -> list[tuple[Path, Path]]:
        """Where the environment, the task and the solved copy are staged, and where they belong."""
        name = slot.category_id
        places = [
            (self.out / _STAGING / "environments" / name, self.out / ENVIRONMENTS / name),
            (self.out / _STAGING / "categories" / name, self.out / slot.category_path),
        ]
        if self.solutions:
            places.append((self.solutions / _STAGING / "solved" / name, self.solutions / name))
        return places


def staging_file(out: Path, name: str) -> Path:
    (out / _STAGING).mkdir(exist_ok=True)
    return out / _STAGING / name


def _clear_staging(root: Path) -> None:
    """Removes all that is staged, and takes back an environment that was published without its task."""
    staging = root / _STAGING
    for category in list(staging.glob("categories/*")):
        staged, published = staging / "environments" / category.name, root / ENVIRONMENTS / category.name
        if published.exists() and staged.parent.exists() and not staged.exists():
            published.rename(staged)
        shutil.rmtree(category, ignore_errors=True)
    shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _locked(folder: Path, call: Call) -> Iterator[None]:
    """Locks the folder itself, which leaves no file behind and ends with the process, however it ends."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems can't lock a folder.
        with suppress(OSError):
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                call.progress(0, None, f"Waiting for another run in {folder}")
                time.sleep(0.1)
        yield
    finally:
        os.close(descriptor)
