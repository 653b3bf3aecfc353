"""A limit on the total time of a blocking network call.

Socket time-outs restart with every byte, so a peer that trickles can hold a call for ever."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05


class Overdue(TimeoutError):
    """The work ran out of time; a cancellation check may raise a `TimeoutError` of its own."""


def run_within(seconds: float, work: Callable[[], T], check_cancelled: Callable[[], None]) -> T:
    """Return `work()`. On time-out or cancellation it is abandoned, to end on its own thread."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    deadline = time.monotonic() + seconds
    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=_POLL_SECONDS).done:
        check_cancelled()
        if time.monotonic() >= deadline:
            raise Overdue(f"no answer within {seconds:g} s")
    return outcome.result()


def pause(seconds: float, check_cancelled: Callable[[], None]) -> None:
    """Sleep, but notice cancellation."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        check_cancelled()
        time.sleep(_POLL_SECONDS)


def never_cancelled() -> None:
    """The cancellation check of a caller that has no way to cancel."""
