"""Starting the launcher, with the rules that it is to apply."""

import fcntl
import marshal
import math
import os
import resource
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from g6.core.kernel.own_files import own_paths
from g6.core.sandbox.channels import Channels
from g6.core.sandbox.isolation import SIGNALS_ABI, Kernel
from g6.core.sandbox.job import Job
from g6.core.sandbox.limits import MEGABYTE, Limits
from g6.core.sandbox.run import RESULT_FD

_LAUNCHER = Path(__file__).with_name("launcher.py")
_OPEN_FILES = 1024


def start(job: Job, scratch: Path, channels: Channels, kernel: Kernel) -> subprocess.Popen[bytes]:
    with ExitStack() as handed_over:

        def hand_over(fd: int) -> int:
            # Numbered above RESULT_FD, which the launcher overwrites.
            copy = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, RESULT_FD + 1)
            handed_over.callback(os.close, copy)
            descriptors.append(copy)
            return copy

        descriptors: list[int] = []
        ruleset_fd = hand_over(_ruleset(job, scratch, handed_over)) if kernel.landlock_abi else None
        plan = {
            "argv": list(job.argv),
            "import_path": None if job.import_path is None else list(map(str, [scratch, *job.import_path])),
            "cwd": str(job.cwd or scratch),
            "env": _environment(scratch) | dict(job.env),
            "rlimits": _rlimits(job.limits),
            "filter": _filter(job, kernel) if kernel.seccomp else None,
            "ruleset_fd": ruleset_fd,
            "result_fd": RESULT_FD,
            "result_pipe": hand_over(channels.write_end["result"]),
            "failure_fd": hand_over(channels.write_end["failure"]),
            "parent": os.getpid(),
        }
        plan_fd = hand_over(_unnamed_file(marshal.dumps(plan), handed_over))
        # The job's variables and folder could steer the loader, so they apply only after confinement.
        return subprocess.Popen(
            [sys.executable, "-P", "-s", "-S", "-B", "-u", "-X", "utf8", _LAUNCHER, str(plan_fd)],
            stdin=_unnamed_file(job.stdin, handed_over) if isinstance(job.stdin, bytes) else job.stdin,
            stdout=channels.write_end["stdout"],
            stderr=channels.write_end["stderr"],
            pass_fds=descriptors,
            cwd="/",
            # With a fixed hash seed, a set of strings has the same order in every run.
            env=_loader_environment() | {"PYTHONHASHSEED": "0"},
            start_new_session=True,
        )


def _unnamed_file(content: bytes, cleanup: ExitStack) -> int:
    file = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file.fileno()


def _ruleset(job: Job, scratch: Path, cleanup: ExitStack) -> int:
    from g6.core.sandbox.file_rules import build_ruleset

    readable = [Path(job.argv[0]), *job.readable]
    return cleanup.enter_context(build_ruleset(scratch, readable, own_paths(), job.ports)).fileno()


def _filter(job: Job, kernel: Kernel) -> bytes:
    from g6.core.sandbox.syscall_filter import compiled_filter

    # Only Landlock can tell a signal inside the sandbox from one that leaves it.
    return compiled_filter(
        may_fork=job.limits.processes > 1,
        may_connect=bool(job.ports),
        may_signal=kernel.landlock_abi >= SIGNALS_ABI,
    )


def _rlimits(limits: Limits) -> dict[int, int]:
    rlimits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_FSIZE: int(limits.file_mb * MEGABYTE),
        # Out of reach while the parent keeps time; it ends a busy process whose parent was killed.
        resource.RLIMIT_CPU: math.ceil(limits.seconds + 1) * (os.cpu_count() or 1),
    }
    if sys.platform == "linux":
        # Not RLIMIT_AS: runtimes such as node reserve far more address space than they use.
        rlimits[resource.RLIMIT_DATA] = int(limits.memory_mb * MEGABYTE)
    elif limits.processes == 1:
        # Linux would count threads against this, and doesn't hold root to it.
        rlimits[resource.RLIMIT_NPROC] = 1
    return rlimits


def _loader_environment() -> dict[str, str]:
    """Some Python builds find their own shared library only through this variable."""
    search_path = os.environ.get("LD_LIBRARY_PATH")
    return {"LD_LIBRARY_PATH": search_path} if search_path else {}


def _environment(scratch: Path) -> dict[str, str]:
    return _loader_environment() | {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "PATH": os.defpath,
        "USER": "sandbox",
        "LANG": "C.UTF-8",
        # Numeric libraries reserve memory for a thread a core, which on a big machine passes the limit.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
    }
