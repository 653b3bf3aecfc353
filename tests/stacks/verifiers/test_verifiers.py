import json
import os
import subprocess

import pytest

from support.model_endpoint import API_KEY, Say, model_endpoint
from support.stacks import GENERATORS, gold_player, over_chat

# verifiers uses hosted services unless it is told otherwise.
LOCAL = ["--env.agent.runtime.type", "subprocess", "--env.agent.harness.id", "null", "--no-push"]


@pytest.fixture
def run(tmp_path):
    def run(root, model, *flags):
        with model_endpoint(then=model) as endpoint:
            client = ["--client.base-url", endpoint.url, "--client.api-key-var", "SCRIPTED_API_KEY"]
            done = subprocess.run(
                [
                    "vf-eval",
                    "g6-taskset",
                    "--env.taskset.dir",
                    root,
                    "--model",
                    "scripted",
                    *LOCAL,
                    *client,
                    *flags,
                ],
                cwd=tmp_path,
                env=os.environ | {"SCRIPTED_API_KEY": API_KEY},
                capture_output=True,
                text=True,
                timeout=900,
            )
        saved = list(tmp_path.rglob("traces.jsonl"))
        assert saved, done.stderr
        return [trace for line in saved[0].read_text().splitlines() for trace in json.loads(line)["traces"]]

    return run


def rewards(traces):
    assert [trace["errors"] for trace in traces if trace.get("errors")] == []
    return sorted(
        (trace["task"]["data"]["service"], trace["rewards"]["verifier"]["score"]) for trace in traces
    )


def test_gold_scores_1_on_every_service_in_rollouts_at_once(run, benchmark):
    with gold_player(benchmark) as player:
        traces = run(benchmark, over_chat(player), "--num-rollouts", "2")
    assert rewards(traces) == [(service, 1) for service in sorted([*GENERATORS] * 2)]


def test_doing_nothing_scores_0(run, benchmark):
    assert rewards(run(benchmark, "Done.", "--env.taskset.partial")) == [
        (each, 0) for each in sorted(GENERATORS)
    ]


def test_a_server_that_dies_is_an_error_and_no_score(run, benchmark, dying_server):
    def model(request):
        return "Done." if request["messages"][2:] else Say(tool_calls=[("list_allowed_directories", {})])

    (trace,) = run(benchmark, model, "--env.taskset.tasks", "uppercase")
    assert "server failed" in str(trace["errors"])
    assert not trace["rewards"].get("verifier")
