"""Times rivals in turn, so that a busy machine slows them alike."""

import resource
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import psutil


def interleaved(rivals: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each rival's median wall time, in seconds."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, run in rivals.items():
            started = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(taken) for name, taken in times.items()}


class Stopwatch:
    """The wall time of each lap, and the CPU time that child processes spent in it."""

    def __init__(self) -> None:
        self.laps: dict[str, list[float]] = {"wall": [], "CPU": []}

    @contextmanager
    def lap(self) -> Iterator[None]:
        cpu, wall = _cpu_of_children(), time.perf_counter()
        yield
        self.laps["wall"].append(time.perf_counter() - wall)
        self.laps["CPU"].append(_cpu_of_children() - cpu)


def report(label: str, own: Stopwatch, peer: str, peers: Stopwatch) -> None:
    for clock, laps in own.laps.items():
        ours, theirs = statistics.median(laps), statistics.median(peers.laps[clock])
        print(
            f"{label:20}{clock:5}G6 {ours:.3f} s (slowest {max(laps):.2f}), "
            f"{peer} {theirs:.3f} s (slowest {max(peers.laps[clock]):.2f}): {theirs / ours:.2f}x as fast",
            flush=True,
        )


def _cpu_of_children() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    running = (child.cpu_times() for child in psutil.Process().children())
    return ended.ru_utime + ended.ru_stime + sum(times.user + times.system for times in running)
