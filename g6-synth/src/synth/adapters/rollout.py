"""One attempt inside a stack that would show a tool's exception to the model, and go on."""

import atexit
import threading
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from g6.core import Refusal
from synth.evaluation.codes import NO_TASKS
from synth.evaluation.pool import Pool, require_servers
from synth.evaluation.tasks import find_tasks, left_out_notices
from synth.service import Task, Verdict

TaskSource = str | Path | Sequence[Task]
"""The folder that holds `tasks/`, or the tasks themselves."""


class Rollout:
    """Keeps a server's failure until scoring, so that the attempt is left unscored and not failed.

    Any thread may use it. Its calls run one at a time."""

    def __init__(self, pool: Pool, task: Task) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._outage: Refusal | None = None
        self._environment = pool.acquire(task)
        self._ended = False
        self.root = self._environment.root
        try:
            self.tools = [tool["function"] for tool in self._environment.tools]
        except BaseException:
            self.end()
            raise

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        with self._lock:
            if self._ended or self._outage:
                return "Error: the tools are no longer available."
            try:
                return self._environment.call(name, arguments, plain=True)
            except Refusal as outage:
                self._outage = outage
                return f"Error: {outage.message}"

    def score(self, answer: str, partial: bool) -> Verdict:
        """Raises `Refusal` if a server failed during the attempt, or the verifier can't run."""
        with self._lock:
            if self._outage:
                raise self._outage
            return self._environment.score(answer=answer, partial=partial)

    def end(self) -> None:
        with self._lock:
            if not self._ended:
                self._pool.release(self._environment)
            self._ended = True


def runnable_tasks(source: TaskSource, select: Sequence[str] | str) -> list[Task]:
    """Refuses now for a missing environment or server, and not in the middle of a run."""
    if isinstance(source, str | Path):
        tasks = find_tasks(source, select)
        for notice in () if select else left_out_notices(Path(source)):
            warnings.warn(f"G6 {notice}", stacklevel=3)
    elif select or not source:
        raise Refusal(NO_TASKS, "Give a folder, or else at least one task and no `select`.")
    else:
        tasks = list(source)
    for task in tasks:
        task.require_environment()
    require_servers(tasks, None)
    return tasks


def lasting_pool() -> Pool:
    """A pool for a stack that gives no notice when its run ends."""
    pool = Pool()
    atexit.register(pool.close)
    return pool
