"""Real virtual environments, filled from this one."""

import subprocess
import sys
import sysconfig
from pathlib import Path

PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py.py")


def make_venv(folder: Path, *options: str) -> Path:
    """Returns the folder of its packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, folder], check=True)
    return next(folder.glob("lib/python*/site-packages"))


def install(packages: Path, *names: str) -> None:
    installed = Path(sysconfig.get_path("purelib"))
    subprocess.run(["cp", "-Rp", *(installed / name for name in names), packages], check=True)
