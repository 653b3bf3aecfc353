"""What an op knows about the call it is serving."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from g6.core.kernel import codes, ledger
from g6.core.kernel.policy import Policy
from g6.core.kernel.results import Refusal


@dataclass(frozen=True)
class Call:
    """The caller's policy, progress listener and cancel switch. Pass it on to any op you invoke."""

    policy: Policy = field(default_factory=Policy.owner)
    on_progress: Callable[[float, float | None, str], None] | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    recorded: bool = True
    """Whether the ledger hears of it. A conformance case is not real use."""

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        """Reports progress, and stops the op if the caller has cancelled."""
        self.check_cancelled()
        if self.on_progress:
            self.on_progress(done, total, message)

    def record_outcome(
        self, code: str, *, subject: str | None = None, op: str | None = None, step: int | None = None
    ) -> None:
        """Tells the ledger what came of an earlier call: the one that made `subject`, or the last of `op`."""
        if self.recorded:
            ledger.record_outcome(code, subject, op, step)

    def check_cancelled(self) -> None:
        if self.cancel.is_set():
            raise Refusal(codes.CANCELLED, codes.CANCELLED.meaning)
