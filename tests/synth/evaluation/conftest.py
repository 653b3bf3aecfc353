import json

import pytest
from click.testing import CliRunner

from g6.core import Refusal, Result
from synth import generate_tasks
from synth.generators import REGISTRY
from synth.plugin import g6_commands


@pytest.fixture(autouse=True)
def _installed_server(node_modules, monkeypatch):
    monkeypatch.setenv("G6_FILESYSTEM_SERVER", str(node_modules / "server-filesystem-2026"))


@pytest.fixture(scope="session")
def synth():
    """Runs a command in this process, which saves importing LiteLLM each time, and gives its reply."""

    def invoke(name, *args, env=None):
        command = g6_commands()[0].commands[name]
        try:
            done = CliRunner().invoke(command, [*map(str, args), "--json"], env=env, catch_exceptions=False)
        except Refusal as refusal:
            return Result.refused(refusal).to_dict()
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    return invoke


@pytest.fixture(scope="session")
def solved(synth, node_modules, tmp_path_factory):
    """One task of every filesystem generator, with gold trajectories. Tests leave its files as they are."""
    root = tmp_path_factory.mktemp("solved")
    keys = [key for key, generator in REGISTRY.items() if generator.service == "filesystem"]
    generate_tasks(root, n=len(keys), seed=7, types=keys, use_llm=False)
    reply = synth("solve", "--dir", root, "--jobs", 2, "--server", node_modules / "server-filesystem-2026")
    assert reply["solved"] == len(keys), reply
    return root
