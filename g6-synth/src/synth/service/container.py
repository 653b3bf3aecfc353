"""A task as a container image and shell scripts, for stacks that run their agents in one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Container:
    """The image is Debian 13 with Python, and has the user `agent`, who starts in `/workspace`."""

    packages: Sequence[str]
    """Debian's."""
    dockerfile: str
    """The instructions that follow the installing of `packages`."""
    context: Mapping[str, bytes]
    """The files that those instructions may copy. They must not hold the solution."""
    server: Sequence[str]
    """The command of the MCP server, which `agent` runs."""
    ready: str | None = None
    """A shell command that succeeds once what the image starts is up."""
    note: str
    """What the agent must know of the container, beside the task."""
    verify: str
    """Shell, run by root beside a copy of `verify.py`. Its status is the verdict.

    `MCP_MESSAGES` names an empty transcript, since Harbor keeps none in one form for every agent."""
    solve: str | None
    """Shell that carries out the known solution as `agent`, if there is one."""
