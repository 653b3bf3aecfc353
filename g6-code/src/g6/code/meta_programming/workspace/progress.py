"""Progress and cancelling for the call being served, so that a snapshot need not hold one."""

from contextvars import ContextVar

from g6.core import Call

CURRENT_CALL: ContextVar[Call | None] = ContextVar("call", default=None)
_NO_CALL = Call()


def current_call() -> Call:
    return CURRENT_CALL.get() or _NO_CALL


def check_cancelled() -> None:
    current_call().check_cancelled()


def report_progress(done: int, total: int, message: str) -> None:
    """Also stops the work if the caller has cancelled."""
    current_call().progress(done, total, message)
