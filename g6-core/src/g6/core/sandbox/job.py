"""What a child is asked to run, and with what."""

from collections.abc import Mapping, Sequence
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
