"""What the tests of each training stack share: a task of each service, and a model that plays its gold."""

import json
from contextlib import contextmanager

import pytest
from g6_synth_postgres import mcp_server

from support.model_endpoint import Say
from support.programs import need
from synth import generate_tasks
from synth.rl import Environment, find_tasks

GENERATORS = {"filesystem": "uppercase", "playwright": "web_best_offer", "postgres": "pg_report_view"}


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory, node_modules):
    """A folder with one easy task of each service."""
    need("chromium")
    root = tmp_path_factory.mktemp("benchmark")
    keys = list(GENERATORS.values())
    generate_tasks(root, n=len(keys), seed=1, types=keys, difficulty="easy", use_llm=False, jobs=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("G6_FILESYSTEM_SERVER", str(node_modules / "server-filesystem-2026"))
        patch.setenv("G6_PLAYWRIGHT_SERVER", str(node_modules / "@playwright" / "mcp"))
        patch.setenv(mcp_server.SETTING, mcp_server.server_program())
        yield root


@contextmanager
def gold_player(root):
    """A function from a conversation's prompt and results so far, turn by turn, to gold's next turn.

    It sees only what a model would: its own environments just supply the scripts."""
    environments = {task.prompt: Environment(task) for task in find_tasks(root)}

    def next_turn(prompt, results):
        environment = next(each for own, each in environments.items() if own in prompt)
        script, waiting = environment.gold(), list(results)
        turn = next(script)
        while waiting:
            shown, waiting = waiting[: len(turn.calls)], waiting[len(turn.calls) :]
            turn = script.send(shown)
        # The script names its own folder, and the attempt's is in the server's first answer.
        folder = results[0].splitlines()[-1] if results and results[0].startswith("Allowed") else ""
        calls = json.loads(json.dumps(list(turn.calls)).replace(str(environment.root), folder))
        return Say(turn.text, calls)

    try:
        yield next_turn
    finally:
        for environment in environments.values():
            environment.close()


def over_chat(next_turn):
    """The player as a reply of `model_endpoint`."""

    def text_of(message):
        content = message["content"]
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    def reply(request):
        prompt = next(text_of(message) for message in request["messages"] if message["role"] == "user")
        return next_turn(prompt, [text_of(each) for each in request["messages"] if each["role"] == "tool"])

    return reply


@pytest.fixture
def dying_server(benchmark, node_modules, tmp_path, monkeypatch):
    """Makes the filesystem server exit at its first tool call."""
    real = node_modules / "server-filesystem-2026" / "dist" / "index.js"
    (tmp_path / "dying.mjs").write_text(
        f"await import({json.dumps(real.as_uri())});\n"
        "process.stdin.prependListener('data', (data) => data.includes('tools/call') && process.exit(1));\n"
    )
    monkeypatch.setenv("G6_FILESYSTEM_SERVER", str(tmp_path / "dying.mjs"))
