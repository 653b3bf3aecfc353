"""The two ways to run a child: a Python script, or any program."""

import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from g6.core import Refusal
from g6.core.sandbox.codes import SANDBOX_UNAVAILABLE
from g6.core.sandbox.interpreters import installed_packages, standard_library
from g6.core.sandbox.isolation import this_kernel
from g6.core.sandbox.job import Job
from g6.core.sandbox.limits import Limits
from g6.core.sandbox.run import Run

_DEFAULT_LIMITS = Limits()


def run_python(
    script: Path,
    *,
    packages: bool = False,
    stdin: bytes | int = b"",
    files: Mapping[str, str | bytes] | None = None,
    readable: Iterable[Path] = (),
    env: Mapping[str, str] | None = None,
    limits: Limits = _DEFAULT_LIMITS,
    cancel: threading.Event | None = None,
    ports: Iterable[int] = (),
) -> Run:
    """Run `script` as `__main__` on this interpreter. The other arguments are as for `run_program`.

    It can import the standard library, then `files`, then, with `packages`, the installed packages.
    It may connect to the TCP `ports`, such as a test database's, which its isolation then lists as a gap.
    """
    import_path = installed_packages() if packages else []
    job = Job(
        argv=[str(script.absolute())],
        stdin=stdin,
        files=files or {},
        readable=[*standard_library(), *import_path, *readable],
        env=env or {},
        limits=limits,
        import_path=import_path,
        ports=list(ports),
    )
    return _run(job, cancel)


def run_program(
    argv: Sequence[str | Path],
    *,
    stdin: bytes | int = b"",
    files: Mapping[str, str | bytes] | None = None,
    readable: Iterable[Path] = (),
    env: Mapping[str, str] | None = None,
    limits: Limits = _DEFAULT_LIMITS,
    cancel: threading.Event | None = None,
    cwd: Path | None = None,
) -> Run:
    """Run the program at the absolute path `argv[0]`. Whatever it does is told in the `Run`, not raised.

    `files` are written to a scratch folder, which is the child's home, its temporary folder and, unless
    `cwd` is given, where it starts. It can also read the system's libraries and `readable`. Of this
    process's variables it gets none; `env` adds some. Setting `cancel` stops it. `stdin` is its input, or
    a file descriptor: two children that get the ends of a `socket.socketpair` can talk to each other.
    """
    if not argv or not Path(argv[0]).is_absolute():
        raise ValueError("`argv` must start with the absolute path of a program.")
    job = Job(
        argv=list(map(str, argv)),
        stdin=stdin,
        files=files or {},
        readable=list(readable),
        env=env or {},
        limits=limits,
        cwd=cwd and cwd.absolute(),
    )
    return _run(job, cancel)


def sandbox_is_available() -> None:
    """A precondition for ops that run a child."""
    if sys.platform == "win32":
        raise Refusal(
            SANDBOX_UNAVAILABLE,
            "G6 has no sandbox on Windows, so it runs no code there.",
            next="Run G6 on Linux, WSL 2 or macOS.",
        )


def _run(job: Job, cancel: threading.Event | None) -> Run:
    sandbox_is_available()
    from g6.core.sandbox.supervise import supervise

    return supervise(job, this_kernel(), cancel or threading.Event())
