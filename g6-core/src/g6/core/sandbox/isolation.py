"""What this machine can enforce, and the honest account of it that every result carries."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import Field

from g6.core import Output

# The Landlock ABI versions that brought each control.
TRUNCATION_ABI = 3
PORTS_ABI = 4
SIGNALS_ABI = 6


class Isolation(Output):
    """The isolation that was in force for a run."""

    level: Literal["os", "partial", "resource_bounds", "none"] = Field(
        description="`os`: every promise of the OS sandbox holds. `partial`: some do. "
        "`resource_bounds`: only the limits do. `none`: this system can't run a child at all."
    )
    mechanisms: list[str] = Field(description="What enforced it.")
    gaps: list[str] = Field(description="What the child could do that the OS sandbox would stop.")


@dataclass(frozen=True)
class Kernel:
    """The confinement that a kernel offers to an unprivileged process."""

    landlock_abi: int = 0
    seccomp: bool = False

    def isolation(self, ports: Sequence[int] = ()) -> Isolation:
        mechanisms = ["resource limits"]
        gaps = []
        if self.landlock_abi:
            mechanisms.append(f"Landlock ABI {self.landlock_abi}")
        else:
            gaps.append("can read and write the user's files")
        if 0 < self.landlock_abi < TRUNCATION_ABI:
            gaps.append("can empty the user's files")
        if self.seccomp:
            mechanisms.append("seccomp")
        else:
            gaps.append("can use the network")
            gaps.append("can change the modes and times of the user's files")
            gaps.append("can interfere with the user's other processes")
            gaps.append("can detach a process that outlives the run")
        if self.seccomp and ports:
            # Landlock knows ports, and not hosts.
            which = (
                f"TCP port {', '.join(map(str, ports))}" if self.landlock_abi >= PORTS_ABI else "any TCP port"
            )
            gaps.append(f"can connect to {which} of any host")

        if not gaps:
            return Isolation(level="os", mechanisms=mechanisms, gaps=gaps)
        confined = self.landlock_abi > 0 or self.seccomp
        return Isolation(level="partial" if confined else "resource_bounds", mechanisms=mechanisms, gaps=gaps)


@cache
def this_kernel() -> Kernel:
    if sys.platform != "linux":
        return Kernel()
    return Kernel(_landlock_abi(), _has_seccomp())


def available_isolation() -> Isolation:
    """The isolation that a run would get here. Starts no process."""
    if sys.platform == "win32":
        return Isolation(level="none", mechanisms=[], gaps=[])
    return this_kernel().isolation()


def _landlock_abi() -> int:
    try:
        import landlockpy

        return landlockpy.abi_version()
    except (ImportError, OSError):  # A container may refuse even the question.
        return 0


def _has_seccomp() -> bool:
    try:
        import seccompy
        import seccompy.syscalls

        seccompy.syscalls.arch()  # Raises on a processor whose calls it can't name.
        # A 32-bit interpreter on a 64-bit kernel would be killed as a foreign architecture.
        return sys.maxsize > 2**32 and seccompy.supported()
    except (ImportError, OSError):
        return False
