"""The system calls that a child may make (seccomp).

It is an allow list, so a call that a later kernel adds stays closed. Landlock judges the calls that take
a path; this filter closes what Landlock doesn't see: sockets, file metadata and other processes.
"""

import errno
import fcntl
import socket
import termios
from collections.abc import Iterator
from functools import cache

from seccompy import Action, ArgCmp, CmpOp, Filter, syscall_nr

_FILES = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile copy_file_range
    open openat creat close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync fadvise64
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask truncate ftruncate mkdir mkdirat rmdir mknod mknodat
    rename renameat renameat2 link linkat symlink symlinkat unlink unlinkat
"""
_MEMORY = "brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy mbind"
_WAITING = """
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 futex futex_waitv nanosleep clock_nanosleep pause sched_yield restart_syscall
    time gettimeofday clock_gettime clock_getres times alarm getitimer setitimer
    timer_create timer_settime timer_gettime timer_delete timerfd_create timerfd_settime timerfd_gettime
"""
_ITSELF = """
    execve exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack signalfd4
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit setrlimit getrusage getpriority getcpu uname sysinfo capget
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
"""
_SOCKET_PAIRS = "sendto sendmsg recvfrom recvmsg shutdown getsockname getpeername getsockopt setsockopt"
_SIGNALS = "kill tkill tgkill"

# Refused as "not permitted". All other calls look absent, which makes libraries try an older one.
_NETWORK = "socket socketpair connect bind listen accept accept4"
_METADATA = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat"
_OTHER_PROCESSES = "ptrace setpriority prlimit64 sched_setaffinity prctl"
_LEAVING_THE_GROUP = "setsid setpgid"
# `shutil` carries on where these are "not supported", as on some real file systems.
_UNSUPPORTED = """
    fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""

_TCGETS = 0x5401
_HARMLESS_IOCTLS = (_TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
_CLONE_THREAD = 0x10000
_CLONE_NEW_NAMESPACES = 0x7E020000
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_F_SETOWN_EX = 15
_MSG_FASTOPEN = 0x20000000
_SOCKET_TYPE_BITS = 0xF
_INT_BITS = 0xFFFFFFFF


@cache
def compiled_filter(*, may_fork: bool, may_signal: bool, may_connect: bool) -> bytes:
    """The BPF program. Of the rules for one call, the first that matches decides."""
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    if may_connect:
        _add_tcp_rules(rules)
    for call in _calls(_FILES, _MEMORY, _WAITING, _ITSELF, _SOCKET_PAIRS):
        rules.allow(call)

    # asyncio needs a pair. A datagram pair could be aimed at any socket by name; a stream pair can't.
    rules.allow("socketpair", args=[_bits(1, _SOCKET_TYPE_BITS, socket.SOCK_STREAM)])
    rules.allow("prlimit64", args={0: 0})
    rules.allow("sched_setaffinity", args={0: 0})
    for option in (_PR_SET_NAME, _PR_GET_NAME):
        rules.allow("prctl", args={0: option})
    for request in _HARMLESS_IOCTLS:
        rules.allow("ioctl", args={1: request})
    rules.errno("ioctl", errno.ENOTTY)
    _add_fork_rules(rules, may_fork)
    _add_signal_rules(rules, may_signal)

    for call in _calls(_NETWORK, _METADATA, _OTHER_PROCESSES, _LEAVING_THE_GROUP):
        rules.errno(call, errno.EPERM)
    for call in _calls(_UNSUPPORTED):
        rules.errno(call, errno.EOPNOTSUPP)
    return rules.program


def _add_tcp_rules(rules: Filter) -> None:
    """Landlock chooses the ports, but sees only plain TCP, and only a `connect`."""
    stream = [_bits(0, _INT_BITS, socket.AF_INET), _bits(1, _SOCKET_TYPE_BITS, socket.SOCK_STREAM)]
    for protocol in (0, socket.IPPROTO_TCP):
        rules.allow("socket", args=[*stream, _bits(2, _INT_BITS, protocol)])
    rules.allow("connect")
    for call, flags in (("sendto", 3), ("sendmsg", 2)):
        rules.errno(call, errno.EPERM, args=[_bits(flags, _MSG_FASTOPEN, _MSG_FASTOPEN)])


def _add_fork_rules(rules: Filter, may_fork: bool) -> None:
    # clone3 hides its flags behind a pointer, so it stays absent and libc falls back to clone.
    rules.allow("clone", args=[_bits(0, _CLONE_THREAD | _CLONE_NEW_NAMESPACES, _CLONE_THREAD)])
    if may_fork:
        rules.allow("clone", args=[_bits(0, _CLONE_NEW_NAMESPACES, 0)])
        for call in _calls("fork vfork"):
            rules.allow(call)
    for call in _calls("clone fork vfork"):
        rules.errno(call, errno.EPERM)


def _add_signal_rules(rules: Filter, may_signal: bool) -> None:
    if may_signal:
        for call in _calls(_SIGNALS):
            rules.allow(call)
    else:
        for call in _calls(_SIGNALS):
            rules.errno(call, errno.EPERM)
        # A descriptor's owner is sent SIGIO, which is a signal by another road.
        for command in (fcntl.F_SETOWN, _F_SETOWN_EX):
            rules.errno("fcntl", errno.EPERM, args=[_bits(1, _INT_BITS, command)])
    rules.allow("fcntl")


def _bits(argument: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask=mask)


def _calls(*groups: str) -> Iterator[int]:
    for name in " ".join(groups).split():
        try:
            yield syscall_nr(name)
        except ValueError:  # ARM has only the newer form of many calls.
            continue
