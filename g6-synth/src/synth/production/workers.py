"""Where batches are made: here, in threads, in processes or on a Dask cluster. Results keep their order."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from g6.core import Call, Refusal, require
from synth import codes

Batch = TypeVar("Batch")
Made = TypeVar("Made")

_CONNECT_SECONDS = 10


def here(work: Callable[[Batch], Made], batches: Iterable[Batch]) -> Generator[Made, None, None]:
    yield from map(work, batches)


def in_threads(
    work: Callable[[Batch], Made], batches: Iterable[Batch], count: int, call: Call, hurry: Callable[[], None]
) -> Generator[Made, None, None]:
    """A thread can't be killed, so `hurry` must make unfinished work return soon."""
    with ThreadPoolExecutor(count) as pool:
        try:
            yield from _in_order(pool, work, batches, lambda: 2 * count, call)
        finally:
            hurry()


def in_processes(
    work: Callable[[Batch], Made], batches: Iterable[Batch], count: int, call: Call
) -> Generator[Made, None, None]:
    # Forking is unsafe in a caller that has threads, as the MCP server does.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        try:
            yield from _in_order(pool, work, batches, lambda: 3 * count, call)
        except BrokenExecutor as error:
            raise Refusal(
                codes.WORKERS_FAILED,
                "A worker process died. The tasks written so far are whole.",
                "Run again to continue. A script that passes `jobs` needs a `__main__` guard.",
            ) from error


def on_cluster(
    work: Callable[[Batch], Made], batches: Iterable[Batch], address: str, call: Call
) -> Generator[Made, None, None]:
    """Dask remakes a lost worker's batches, and only this process writes, so none is lost or doubled."""
    distributed = require("distributed")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal(codes.WORKERS_FAILED, f"No Dask scheduler answers at {address}: {error}") from error
    lost = (distributed.KilledWorker, distributed.comm.CommClosedError, CancelledError)
    # Dask raises these where a machine can't import what it is sent.
    mismatched = (ImportError, RuntimeError)
    with _without_dasks_tracebacks(), client:
        try:
            pool = client.get_executor(pure=False)
            yield from _in_order(pool, work, batches, lambda: 2 + 2 * sum(client.nthreads().values()), call)
        except (*lost, *mismatched) as error:
            raise Refusal(
                codes.WORKERS_FAILED,
                f"The cluster stopped working ({type(error).__name__}). The tasks written so far are whole.",
                "Check that every machine has the same G6 packages, and run again to continue.",
            ) from error


@contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """Hides the tracebacks that Dask logs when its scheduler is lost. G6's refusal gives the cause."""
    logger = logging.getLogger("distributed.client")

    def has_no_traceback(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger.addFilter(has_no_traceback)
    try:
        yield
    finally:
        logger.removeFilter(has_no_traceback)


def _in_order(
    pool: Executor,
    work: Callable[[Batch], Made],
    batches: Iterable[Batch],
    window: Callable[[], int],
    call: Call,
) -> Generator[Made, None, None]:
    """Like `pool.map`, but with only `window` batches in hand, so that memory stays flat."""
    waiting = iter(batches)
    pending: deque[Future[Made]] = deque()
    try:
        while True:
            pending.extend(
                pool.submit(work, batch) for batch in islice(waiting, max(window() - len(pending), 0))
            )
            if not pending:
                return
            if wait([pending[0]], timeout=0.5).done or pending[0].cancelled():
                yield pending.popleft().result()
            call.check_cancelled()
    finally:
        for future in pending:
            future.cancel()


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends this worker if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
