"""Fresh environments, filled from local folders alone so that a `g6*` look-up fails."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.programs import REPOSITORY

UV = str(Path(sys.executable).with_name("uv"))
FROM_EXTRAS = ["jsonschema-rs", "mcp", "pdfminer.six", "ruamel.yaml", "pytest", "setuptools"]


def run(*command, check=True, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0 or not check, f"{command}\n{finished.stdout}\n{finished.stderr}"
    return finished


class Environment:
    uv = UV

    def __init__(self, folder, tool, third_party):
        self.folder, self.tool = folder, tool
        self.bin = folder / "venv" / "bin"
        self.variables = os.environ | {
            "PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}",
            "VIRTUAL_ENV": str(self.bin.parent),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(third_party),
        }
        self.uv_sources = ["--no-index", "--find-links", third_party]
        creator = (
            [sys.executable, "-m", "venv"] if tool == "pip" else [UV, "venv", "--python", sys.executable]
        )
        run(*creator, self.bin.parent)

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, env=self.variables, **options)

    def install(self, *requirements, **options):
        installer = ["pip", "install"] if self.tool == "pip" else [UV, "pip", "install", *self.uv_sources]
        return self.run(*installer, *requirements, **options)

    def uninstall(self, name):
        self.run(*(["pip", "uninstall", "--yes"] if self.tool == "pip" else [UV, "pip", "uninstall"]), name)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A git repository of the tracked files, as they are now."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY
    ).stdout.split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git", "-c", "user.name=G6", "-c", "user.email=g6@example.invalid", "commit", "-m", "Copy", cwd=folder
    )
    return folder


@pytest.fixture(scope="session")
def wheels(checkout):
    """The wheel of each member and plugin, by distribution name."""
    run(
        UV,
        "build",
        "--all-packages",
        "--wheel",
        "--no-build-isolation",
        "--python",
        sys.executable,
        cwd=checkout,
    )
    return {wheel.name.partition("-")[0].replace("_", "-"): wheel for wheel in checkout.glob("dist/g6_*.whl")}


@pytest.fixture(scope="session")
def third_party(tmp_path_factory):
    """A folder of everything from an index that these tests install."""
    members = [tomllib.loads(file.read_text())["project"] for file in REPOSITORY.glob("g6-*/pyproject.toml")]
    needed = [each for member in members for each in member["dependencies"] if not each.startswith("g6")]
    folder = tmp_path_factory.mktemp("third-party")
    run(sys.executable, "-m", "pip", "download", "--dest", folder, *needed, *FROM_EXTRAS)
    return folder


@pytest.fixture
def environment(tmp_path, third_party):
    return lambda tool="uv": Environment(tmp_path, tool, third_party)
