"""How large a plan may be, and how much a script may use."""

from dataclasses import dataclass

MAX_BYTES = 50_000_000
MAX_STEPS = 10_000
MAX_DEPTH = 64
MAX_VALUES = 2_000_000

MAX_SCRIPT_CHARS = 200_000
MAX_PRINTED_CHARS = 100_000


@dataclass(frozen=True)
class ScriptLimits:
    """The bounds on one run of a script. Waiting for an op does not count towards `seconds`."""

    seconds: float = 30
    megabytes: int = 512
    calls: int = MAX_STEPS
