"""What a child is asked to run, and with what."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from g6.core.sandbox.limits import Limits


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    stdin: bytes | int
    files: Mapping[str, str | bytes]
    readable: Sequence[Path]
    env: Mapping[str, str]
    limits: Limits
    cwd: Path | None = None
    ports: Sequence[int] = ()
    import_path: Sequence[Path] | None = None
    """Set for a Python script, which runs in the launcher's own interpreter to save starting a second."""
    scratch: Path | None = None
    """A scratch folder that the caller has filled and will remove, in place of one made from `files`."""
    tick_seconds: float = 0.02
    """How often the watched limits are checked."""
    on_tick: Callable[[int], None] = lambda pid: None
    """Called with the child's id when it starts and at each tick. An exception ends the child."""
