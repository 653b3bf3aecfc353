"""Working through a list with a few threads, each of which keeps one server."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from queue import LifoQueue
from typing import TypeVar

from synth.services.filesystem.server import FilesystemServer

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")


class _Abandoned(Exception):
    pass


@contextmanager
def on_servers(
    work: Callable[[_Job, FilesystemServer, Callable[[], None]], _Done],
    jobs: Sequence[_Job],
    threads: int,
    server: str | None,
) -> Iterator[Iterator[_Done]]:
    """Give each `work(job, server, check_cancelled)` as it ends. Leaving the block abandons the rest."""
    idle: LifoQueue[FilesystemServer] = LifoQueue()
    left = threading.Event()

    def check_cancelled() -> None:
        if left.is_set():
            raise _Abandoned

    def borrow_and_work(job: _Job) -> _Done:
        borrowed = idle.get()
        try:
            return work(job, borrowed, check_cancelled)
        finally:
            idle.put(borrowed)

    with ExitStack() as resources:
        for _ in range(min(threads, len(jobs))):
            idle.put(resources.enter_context(FilesystemServer(server)))
        executor = ThreadPoolExecutor(threads)
        resources.callback(executor.shutdown, cancel_futures=True)
        resources.callback(left.set)
        futures = [executor.submit(borrow_and_work, job) for job in jobs]
        yield (future.result() for future in as_completed(futures))
