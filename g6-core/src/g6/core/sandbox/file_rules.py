"""The files and ports that a child may touch (Landlock)."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from landlockpy import AccessFS, AccessNet, Ruleset, Scope

# What the loader, libc and Python's standard library open by themselves. None of it is the user's.
_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
)

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFS.READ_DIR
_OWN_FOLDER = (
    _READ_FOLDER
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.REFER
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_SYM
    | AccessFS.MAKE_FIFO
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
)


def build_ruleset(
    scratch: Path, readable: Iterable[Path], secrets: Iterable[Path], ports: Iterable[int]
) -> Ruleset:
    """Rules that open `scratch` to writing and `readable` to reading, but never one of `secrets`."""
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    for port in ports:
        ruleset.allow_port(port, AccessNet.CONNECT_TCP)
    ruleset.allow_path(scratch, _OWN_FOLDER)
    ruleset.allow_path("/dev/null", AccessFS.READ_FILE | AccessFS.WRITE_FILE)
    for name in _SYSTEM:
        _allow_reading(ruleset, Path(name), withheld=())
    withheld = [secret.resolve() for secret in secrets if secret.exists()]
    for path in readable:
        _allow_reading(ruleset, path.resolve(), withheld)
    return ruleset


def _allow_reading(ruleset: Ruleset, path: Path, withheld: Collection[Path]) -> None:
    if path in withheld:
        return
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        if not any(secret.is_relative_to(path) for secret in withheld):
            ruleset.allow_path(path, _READ_FOLDER if path.is_dir() else _READ_FILE)
            return
        # Landlock can only grant, so a folder that holds a secret is granted entry by entry.
        ruleset.allow_path(path, AccessFS.READ_DIR)
        for entry in path.iterdir():
            if not entry.is_symlink():
                _allow_reading(ruleset, entry, withheld)
