"""Finding Node.js, and installing the official filesystem server at a pinned version."""

import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

from g6.core import Refusal
from g6.core.files import staged_directory
from g6.core.keys import g6_home
from synth.evaluation.codes import NODE_MISSING, SERVER_FAILED

PACKAGE = "@modelcontextprotocol/server-filesystem"
DEFAULT_VERSION = "2026.8.31"
_SETTING = "G6_FILESYSTEM_SERVER"
_VERSION = re.compile(r"\d+\.\d+\.\d+")
_INSTALL_SECONDS = 300
# What npm needs to reach its registry. Provider keys are left out.
_NPM_VARIABLE = re.compile(
    r"PATH(EXT)?|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|TE?MP(DIR)?"
    r"|NPM_.*|NODE_.*|.*_PROXY|SSL_CERT_.*",
    re.IGNORECASE,
)
_install_lock = threading.Lock()


def server_command(server: str | Path | None = None) -> list[str]:
    """The command that starts `server`: a version, which is installed once, or the package's folder."""
    node = _program("node")
    choice = str(server or os.environ.get(_SETTING) or DEFAULT_VERSION)
    package = _installed(choice) if _VERSION.fullmatch(choice) else Path(choice)
    script = package if package.is_file() else package / "dist" / "index.js"
    if not script.is_file():
        raise Refusal(
            SERVER_FAILED,
            f"`{choice}` is neither a version, such as {DEFAULT_VERSION}, nor a folder with dist/index.js.",
            next=f"Correct --server or {_SETTING}.",
        )
    return [node, str(script.resolve())]


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise Refusal(
        NODE_MISSING,
        f"`{name}` is not on PATH, and the filesystem server ({PACKAGE}) needs Node.js.",
        next="Install Node.js 20 or later, with npm, from https://nodejs.org or your package manager.",
    )


def _installed(version: str) -> Path:
    prefix = g6_home() / "servers" / f"filesystem-{version}"
    with _install_lock:
        try:
            if not prefix.exists():
                with staged_directory(prefix) as staging:
                    _npm_install(f"{PACKAGE}@{version}", staging)
        except (Refusal, OSError):
            if not prefix.exists():  # Otherwise another process got there first.
                raise
    return prefix / "node_modules" / PACKAGE


def _npm_install(requirement: str, prefix: Path) -> None:
    options = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    try:
        subprocess.run(
            [_program("npm"), "install", *options, requirement],
            env={name: value for name, value in os.environ.items() if _NPM_VARIABLE.fullmatch(name)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_INSTALL_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        complaint = " ".join((error.stderr or b"it timed out").decode(errors="replace").split())[:300]
        raise Refusal(
            SERVER_FAILED,
            f"npm could not install {requirement}: {complaint}",
            next="Check the network, or install the package yourself and pass its folder as --server.",
        ) from None
