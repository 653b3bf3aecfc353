"""Running a task's `verify.py` in the sandbox."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from g6.core import Refusal
from g6.core.sandbox import Isolation, Limits, run_python
from synth.codes import VERIFIER_NOT_RUN
from synth.service.task import Task

_LIMITS = Limits(seconds=300, memory_mb=2048, output_bytes=10_000_000)
_DRIVER = Path(__file__).with_name("verifier_driver.py")


@dataclass(frozen=True)
class Verdict:
    """What `verify.py` decided. `output` is what it printed, and `error` how it failed."""

    passed: bool
    output: str
    error: str | None
    isolation: Isolation
    crashed: bool = False
    """Whether it ended in an uncaught exception, which fails the attempt."""
    partial_reward: float = 0.0
    """What a failed attempt earned, if a partial reward was asked for. Always below 1."""

    @property
    def reward(self) -> float:
        return 1.0 if self.passed else self.partial_reward


def run_verifier(
    task: Task, root: Path, trajectory: bytes, env: Mapping[str, str], *, ports: Iterable[int] = ()
) -> Verdict:
    """Runs `verify.py` with `env`, and with `trajectory` in the file that `MCP_MESSAGES` names.

    It can read the task's folder, and `root` with its parent, which is scratch space, and connect to
    `ports`. Refuses if the script doesn't compile, lacks a package or needs more than the sandbox gives:
    no agent causes those.
    """
    messages = root.with_name("messages.json")
    messages.write_bytes(trajectory)
    run = run_python(
        _DRIVER,
        packages=True,
        stdin=f"{task.folder / 'verify.py'}\n{root}\n".encode(errors="surrogateescape"),
        readable=[root.parent, task.folder],
        env={**env, "MCP_MESSAGES": str(messages)},
        limits=_LIMITS,
        ports=ports,
    )
    if run.ending in ("not_started", "process_limit") or run.result == b"cannot run":
        raise Refusal(VERIFIER_NOT_RUN, f"The verifier of {task.name} {run.explain()}.")
    error = None if run.ok else f"{run.stderr}verify.py {run.explain()}"
    return Verdict(run.ok, run.stdout, error, run.isolation, crashed=run.result == b"crashed")
