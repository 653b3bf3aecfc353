"""What an op knows about the call it is serving."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from g6.core.kernel import codes
from g6.core.kernel.policy import Policy
from g6.core.kernel.results import Refusal


@dataclass(frozen=True)
class Call:
    """The caller's policy, progress listener and cancel switch. Pass it on to any op you invoke."""

    policy: Policy = field(default_factory=Policy.owner)
    on_progress: Callable[[float, float | None, str], None] | None = None
    cancel: threading.Event = field(default_factory=threading.Event)

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        """Reports progress, and stops the op if the caller has cancelled."""
        self.check_cancelled()
        if self.on_progress:
            self.on_progress(done, total, message)

    def check_cancelled(self) -> None:
        if self.cancel.is_set():
            raise Refusal(codes.CANCELLED, codes.CANCELLED.meaning)
