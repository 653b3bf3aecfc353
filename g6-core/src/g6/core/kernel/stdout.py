"""Standard output belongs to the reply, which a program may be parsing."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Sends what a plugin prints, from Python, native code or a child process, to standard error."""
    with ExitStack() as restore:
        restore.enter_context(redirect_stdout(sys.stderr))
        with suppress(OSError):  # A process with no console has neither descriptor.
            kept = os.dup(1)
            restore.callback(os.close, kept)
            os.dup2(2, 1)
            restore.callback(os.dup2, kept, 1)
        yield
