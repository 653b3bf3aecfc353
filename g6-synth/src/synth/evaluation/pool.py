"""Environments that are lent to one attempt after another, so that their servers stay warm."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self, TypeVar

from synth.evaluation.environment import Environment
from synth.service import Task
from synth.service.connection import require_client
from synth.service.registry import service_named

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")


class Pool:
    """Safe to share between threads. It grows to as many environments as are in use at once."""

    def __init__(self, *, server: str | Path | None = None) -> None:
        self._server = server
        self._lock = threading.Lock()
        self._all: list[Environment] = []
        self._idle: list[Environment] = []

    def acquire(self, task: Task) -> Environment:
        """An environment that is reset to `task`, and is the caller's alone until `release`."""
        environment = self._take_idle(task.service)
        if environment is None:
            environment = Environment(task, server=self._server)
            with self._lock:
                self._all.append(environment)
            return environment
        try:
            environment.reset(task)
        except BaseException:
            self.release(environment)
            raise
        return environment

    def release(self, environment: Environment) -> None:
        with self._lock:
            if environment in self._all and environment not in self._idle:
                self._idle.append(environment)

    @contextmanager
    def environment(self, task: Task) -> Iterator[Environment]:
        environment = self.acquire(task)
        try:
            yield environment
        finally:
            self.release(environment)

    def close(self) -> None:
        """Ends every environment, released or not."""
        with self._lock, ExitStack() as closing:
            for environment in self._all:
                closing.callback(environment.close)
            self._all, self._idle = [], []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _take_idle(self, service: str) -> Environment | None:
        with self._lock:
            if not self._idle:
                return None
            chosen = max(reversed(self._idle), key=lambda each: each.task.service == service)
            self._idle.remove(chosen)
            return chosen


class _Abandoned(Exception):
    pass


def require_servers(tasks: Sequence[Task], server: str | None) -> None:
    """Installs the tasks' MCP servers, so that what is missing is said once, before any attempt."""
    for service in map(service_named, sorted({task.service for task in tasks})):
        service.require_server(server if service.is_default else None)
        require_client()


@contextmanager
def in_parallel(
    work: Callable[[_Job, Pool, Callable[[], None]], _Done],
    jobs: Sequence[_Job],
    threads: int,
    server: str | None,
) -> Iterator[Iterator[_Done]]:
    """Give each `work(job, pool, check_cancelled)` as it ends. Leaving the block abandons the rest."""
    left = threading.Event()

    def check_cancelled() -> None:
        if left.is_set():
            raise _Abandoned

    with Pool(server=server) as pool, ExitStack() as resources:
        executor = ThreadPoolExecutor(threads)
        resources.callback(executor.shutdown, cancel_futures=True)
        resources.callback(left.set)
        futures = [executor.submit(work, job, pool, check_cancelled) for job in jobs]
        yield (future.result() for future in as_completed(futures))
