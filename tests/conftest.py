import os
import signal
import subprocess
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from g6.core import get_registry
from support.programs import G6, REPOSITORY, need, unavailable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A job started in the background ignores Ctrl-C, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _without_the_persons_settings(tmp_path_factory):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("G6_")}
    kept = {name: value for name, value in kept.items() if not name.endswith("_API_KEY")}
    with mock.patch.dict(os.environ, kept, clear=True, G6_HOME=str(tmp_path_factory.mktemp("home"))):
        # The registry lasts for the process, so it must not first be filled under one test's servers.
        dict(get_registry().components)
        yield


@pytest.fixture(autouse=True)
def _own_g6_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("G6_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def g6():
    """Runs the real command line."""

    def run(*args, cwd=None, env=None, stdin=None):
        env = os.environ | {name: str(value) for name, value in (env or {}).items()}
        command = [G6, *map(str, args)]
        return subprocess.run(
            command, cwd=cwd, env=env, input=stdin or "", capture_output=True, encoding="utf-8", timeout=600
        )

    return run


@pytest.fixture(scope="session")
def node_modules():
    need("node")
    folder = REPOSITORY / "tests" / "node" / "node_modules"
    return folder if folder.is_dir() else unavailable("`make test` has not installed the npm packages")
