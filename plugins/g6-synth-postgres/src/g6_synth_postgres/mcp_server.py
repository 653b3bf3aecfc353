"""Installing `postgres-mcp`, the MCP server that MCPMark uses, in a Python environment of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from g6.core import Refusal
from synth.codes import SERVER_FAILED
from synth.service import ServerCommand, install_once

VERSION = "0.3.0"
SETTING = "G6_POSTGRES_MCP"
_PYTHON = ">=3.12"
# It fails on mcp 2.
REQUIREMENTS = (f"postgres-mcp=={VERSION}", "mcp<2")
OVERRIDES = Path(__file__).with_name("mcp_server_overrides.txt")
_ADVICE = f"Check the network, or install postgres-mcp yourself and set {SETTING} to its program."


def server_command(url: str) -> ServerCommand:
    return ServerCommand([server_program(), "--access-mode=unrestricted"], {"DATABASE_URI": url})


def server_program() -> str:
    """The path of `postgres-mcp`: the one that the setting names, or else G6's own, installed once."""
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return str(Path(found).absolute())
        raise Refusal(SERVER_FAILED, f"`{chosen}` is not a program.", next=f"Correct {SETTING}, or unset it.")
    return str(install_once(f"postgres-mcp-{VERSION}", _installation, _ADVICE) / "bin" / "postgres-mcp")


def _installation(folder: Path) -> list[list[str]]:
    from uv import find_uv_bin

    uv = find_uv_bin()
    # `--directory` keeps the settings of a project in the working directory out of it.
    here = ["--directory", str(folder), "--quiet"]
    return [
        [uv, "venv", *here, "--relocatable", "--python", _python(uv), str(folder)],
        [
            uv,
            "pip",
            "install",
            *here,
            "--python",
            str(folder),
            "--overrides",
            str(OVERRIDES),
            *REQUIREMENTS,
        ],
    ]


def _python(uv: str) -> str:
    if sys.version_info >= (3, 12):
        return sys.executable
    # pyenv's other versions are on no PATH.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders = [os.environ.get("PATH", ""), *map(str, sorted(pyenv.glob("versions/3.*/bin")))]
    found = subprocess.run(
        [uv, "python", "find", "--no-project", "--no-python-downloads", _PYTHON],
        env={"PATH": os.pathsep.join(folders), "HOME": str(Path.home())},
        capture_output=True,
        text=True,
    )
    if found.returncode == 0:
        return found.stdout.strip()
    raise Refusal(
        SERVER_FAILED,
        "postgres-mcp needs Python 3.12 or later, and none was found.",
        next=f"Install one, as with `uv python install 3.12`, or set {SETTING} to an installed postgres-mcp.",
    )
