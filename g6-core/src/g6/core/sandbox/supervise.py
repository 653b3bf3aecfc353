"""Seeing a job through: start the child, hold it to its limits, and leave nothing behind."""

import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress

from g6.core.sandbox.channels import Channels
from g6.core.sandbox.isolation import Kernel
from g6.core.sandbox.job import Job
from g6.core.sandbox.limits import MEGABYTE
from g6.core.sandbox.process_tree import ProcessTree
from g6.core.sandbox.run import Ending, Run
from g6.core.sandbox.scratch import bytes_used, scratch_folder
from g6.core.sandbox.start import start

# Measuring a large scratch folder is slow, so it takes at most this share of the time.
_MEASURING_SHARE = 0.05
# A refused allocation looks like any other failure, but for the runtime's last words.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError\b.*\s*\Z|FATAL ERROR: .*(out of memory|Allocation failed)|bad_alloc"
)


def supervise(job: Job, kernel: Kernel, cancel: threading.Event) -> Run:
    limits = job.limits
    folder = nullcontext(job.scratch) if job.scratch else scratch_folder(job.files)
    with folder as scratch, ExitStack() as cleanup:
        disk_bound = bytes_used(scratch) + limits.file_mb * MEGABYTE
        channels = Channels(limits, cleanup)
        child = start(job, scratch, channels, kernel)
        started = next_measure = time.monotonic()
        channels.leave_to_child()
        tree = ProcessTree(child.pid, may_fork=limits.processes > 1 or not kernel.seccomp)

        def wrote_too_much() -> Ending | None:
            if channels.overflowed:
                return "output_limit"
            return "file_limit" if bytes_used(scratch, stop_at=disk_bound) >= disk_bound else None

        def reason_to_stop() -> Ending | None:
            nonlocal next_measure
            job.on_tick(child.pid)
            if cancel.is_set():
                return "cancelled"
            if time.monotonic() - started > limits.seconds:
                return "timed_out"
            reason = tree.exceeded(limits)
            if reason is None and (channels.overflowed or time.monotonic() >= next_measure):
                began = time.thread_time()
                reason = wrote_too_much()
                next_measure = time.monotonic() + min((time.thread_time() - began) / _MEASURING_SHARE, 1)
            return reason

        try:
            job.on_tick(child.pid)
            stopped = _follow(child, channels, reason_to_stop, job.tick_seconds)
        finally:
            tree.kill()
            child.wait()
        channels.drain()
        failure = channels.text("failure")
        stopped = "not_started" if failure else stopped or wrote_too_much()
        stderr = failure or channels.text("stderr")
        return Run(
            ending=stopped or _own_ending(child.returncode, stderr),
            exit_code=None if stopped else child.returncode,
            stdout=channels.text("stdout"),
            stderr=stderr,
            result=bytes(channels.received["result"]),
            seconds=time.monotonic() - started,
            limits=limits,
            isolation=kernel.isolation(job.ports),
        )


def _follow(
    child: subprocess.Popen[bytes],
    channels: Channels,
    reason_to_stop: Callable[[], Ending | None],
    tick: float,
) -> Ending | None:
    """Read from the child until it exits (None), or until there is a reason to stop it."""
    next_check = time.monotonic() + tick
    while child.poll() is None:
        if channels.overflowed or time.monotonic() >= next_check:
            if reason := reason_to_stop():
                return reason
            next_check = time.monotonic() + tick
        if channels.open:
            channels.read(tick)
        else:
            with suppress(subprocess.TimeoutExpired):
                child.wait(tick)
    return None


def _own_ending(status: int, stderr: str) -> Ending:
    if status == -signal.SIGXFSZ:
        return "file_limit"
    if status != 0 and _OUT_OF_MEMORY.search(stderr[-8000:]):
        return "memory_limit"
    return "crashed" if status < 0 else "exited"
