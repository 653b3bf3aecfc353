"""The first code of every child: confine this process, then become the program.

It runs under `python -P -S` and imports next to nothing, since imports are most of a short run's cost.
The parent prepares the rules. They are applied here because `preexec_fn` is unsafe beside threads.
"""

# ruff: noqa: PTH123
import ctypes
import marshal
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8
SYS_LANDLOCK_RESTRICT_SELF = 446
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 1 << 2
SIGKILL, SIGPIPE, SIGXFSZ = 9, 13, 25
SIG_DFL = None

libc = ctypes.CDLL(None, use_errno=True)


class FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def check(status: int, step: str) -> None:
    if status != 0:
        raise OSError(f"{step} failed: {os.strerror(ctypes.get_errno())}")


def prctl(option: int, value: int, address: int = 0) -> None:
    arguments = map(ctypes.c_ulong, (value, address, 0, 0))
    check(libc.prctl(option, *arguments), f"prctl {option}")


def drop_capabilities() -> None:
    """Root could raise its own limits. It keeps only the right to read other users' files, if given them."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()
    check(libc.capget(header, held), "capget")
    kept = held[0] & CAP_DAC_READ_SEARCH
    check(libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)), "capset")


def confine(plan: "dict[str, Any]") -> None:
    for kind, wanted in plan["rlimits"].items():
        _, ceiling = resource.getrlimit(kind)
        bound = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (bound, bound))
    if sys.platform != "linux":
        return
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    drop_capabilities()
    prctl(PR_SET_PDEATHSIG, SIGKILL)
    if os.getppid() != plan["parent"]:
        raise OSError("the parent has already gone")
    if plan["ruleset_fd"] is not None:
        arguments = map(ctypes.c_long, (SYS_LANDLOCK_RESTRICT_SELF, plan["ruleset_fd"], 0))
        check(libc.syscall(*arguments), "Landlock")
        os.close(plan["ruleset_fd"])
    if plan["filter"] is not None:
        program = FilterProgram(len(plan["filter"]) // BPF_INSTRUCTION_BYTES, plan["filter"])
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))


def become_program(argv: list[str], env: dict[str, str]) -> None:
    # Python ignores these two, and a program would inherit that.
    for number in (SIGPIPE, SIGXFSZ):
        libc.signal(number, SIG_DFL)
    os.execve(argv[0], argv, env)


def run_as_main(script: str, source: bytes, import_path: list[str]) -> None:
    import site

    site.setquit()
    sys.argv = [script]
    sys.path += import_path
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = script
    exec(compile(source, script, "exec"), vars(main))


def launch() -> None:
    with open(int(sys.argv[1]), "rb") as file:
        plan = marshal.loads(file.read())
    failure_fd = plan["failure_fd"]
    try:
        os.set_inheritable(failure_fd, False)
        confine(plan)
        os.dup2(plan["result_pipe"], plan["result_fd"])
        os.close(plan["result_pipe"])
        os.chdir(plan["cwd"])
        if plan["import_path"] is None:
            become_program(plan["argv"], plan["env"])
        os.environ.clear()
        os.environ.update(plan["env"])
        with open(plan["argv"][0], "rb") as file:
            source = file.read()
    except (OSError, ValueError) as error:
        # Nothing runs under less confinement than the result will claim.
        os.write(failure_fd, str(error).encode(errors="replace"))
        os._exit(1)
    os.close(failure_fd)
    run_as_main(plan["argv"][0], source, plan["import_path"])


if __name__ == "__main__":
    launch()
