"""Installing an MCP server at a pinned version, once, under `~/.g6/servers`."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from g6.core import Refusal
from g6.core.files import staged_directory
from g6.core.keys import g6_home
from synth.codes import NODE_MISSING, SERVER_FAILED

_INSTALL_SECONDS = 600
# What an installer needs to reach its registry. Provider keys are left out.
_INSTALLER_VARIABLE = re.compile(
    r"PATH(EXT)?|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|TE?MP(DIR)?|XDG_.*"
    r"|(NPM|NODE|PIP|UV|PYENV)_.*|.*_PROXY|SSL_CERT_.*",
    re.IGNORECASE,
)
_install_lock = threading.Lock()


def install_once(name: str, commands: Callable[[Path], Sequence[Sequence[str]]], advice: str) -> Path:
    """The folder `name`. If it is new, `commands(folder)` fill it: all of them, or else it stays absent.

    They see no provider's key, and the folder is renamed afterwards. A failure's refusal gives `advice`.
    """
    folder = g6_home() / "servers" / name
    with _install_lock:
        try:
            if not folder.exists():
                with staged_directory(folder) as staging:
                    for command in commands(staging):
                        _run_installer(command, name, advice)
        except (Refusal, OSError):
            if not folder.exists():  # Otherwise another process got there first.
                raise
    return folder


def npm_package(package: str, version: str, name: str, advice: str) -> Path:
    """The folder of this version of an npm package, installed as `name` without running its scripts."""
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]

    def commands(prefix: Path) -> list[list[str]]:
        return [[node_program("npm"), "install", "--prefix", str(prefix), *options, f"{package}@{version}"]]

    return install_once(f"{name}-{version}", commands, advice) / "node_modules" / package


def node_program(name: str = "node") -> str:
    """The path of `node` or `npm`, or a refusal that says how to get them."""
    if path := shutil.which(name):
        return path
    raise Refusal(
        NODE_MISSING,
        f"`{name}` is not on PATH, and the MCP server needs Node.js.",
        next="Install Node.js 20 or later, with npm, from https://nodejs.org or your package manager.",
    )


def _run_installer(command: Sequence[str], name: str, advice: str) -> None:
    try:
        subprocess.run(
            command,
            env={key: value for key, value in os.environ.items() if _INSTALLER_VARIABLE.fullmatch(key)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_INSTALL_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        complaint = " ".join((error.stderr or b"it timed out").decode(errors="replace").split())[:300]
        message = f"{Path(command[0]).stem} could not install {name}: {complaint}"
        raise Refusal(SERVER_FAILED, message, next=advice) from None
