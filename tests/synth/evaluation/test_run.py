import json
import os
import signal
import subprocess
import threading
import time

import pytest

from support.agents import agent, allowed_folder, replaying, tool_results, write_task, writing
from support.model_endpoint import API_KEY, Fail, Say, model_endpoint
from support.programs import G6

RESULTS = "results/synth/openai/scripted__filesystem"
RIGHT = agent(writing("hello"))


@pytest.fixture
def run(synth, tmp_path):
    """Runs a scripted model on one small task; gives the reply and the model's requests."""
    write_task(tmp_path)

    def run(model, *flags):
        with model_endpoint(then=model) as endpoint:
            return synth("run", "--dir", tmp_path, "--jobs", 1, *flags, env=endpoint.env), endpoint.requests

    return run


def saved(root, name="meta.json", run=1):
    return json.loads((root / RESULTS / f"run-{run}" / "greeting__copy" / name).read_text())


def test_replayed_gold_passes_every_task_and_doing_nothing_passes_none(synth, solved):
    for name, model, rate in [("replay", replaying(solved / "results" / "gold"), 1), ("idle", "Done.", 0)]:
        with model_endpoint(then=model) as endpoint:
            reply = synth("run", "--dir", solved, "--exp-name", name, "--jobs", 2, env=endpoint.env)
        assert reply["scores"][0]["overall"]["pass_at_1"]["value"] == rate
        assert reply["passed"] + reply["failed"] == len(list((solved / "test_environments").iterdir()))


def test_an_attempt_is_saved_in_mcpmarks_layout(run, tmp_path):
    _, requests = run(RIGHT)

    assert len(requests[0]["tools"]) == 14
    meta = saved(tmp_path)
    assert meta["execution_result"]["success"] is True
    assert (meta["task_name"], meta["model_name"], meta["turn_count"]) == (
        "greeting__copy",
        "openai/scripted",
        3,
    )
    assert meta["token_usage"] == {
        "input_tokens": 30,
        "output_tokens": 15,
        "total_tokens": 45,
        "reasoning_tokens": 0,
    }
    messages = saved(tmp_path, "messages.json")
    call = ["function_call", "function_call_output"]
    assert [message.get("type") for message in messages] == [None, "message", *call, *call, "message"]
    assert json.loads(json.loads(messages[3]["output"])["text"])["isError"] is False
    summary = json.loads((tmp_path / RESULTS / "run-1" / "summary.json").read_text())
    assert (summary["total_tasks"], summary["success_rate"]) == (1, 100)


def test_a_reused_server_shows_an_attempt_nothing_of_the_last(run, tmp_path):
    def look(root):
        return Say(tool_calls=[("list_directory", {"path": root})])

    reply, requests = run(agent(look, writing("hello")), "--k", 3)

    finished = [tool_results(request) for request in requests if len(tool_results(request)) == 3]
    roots = {allowed_folder(shown[0]) for shown in finished}
    assert reply["passed"] == len(finished) == 3
    assert not any("answer.txt" in shown[1] for shown in finished)
    assert not any(map(os.path.exists, roots))
    assert not (tmp_path / "test_environments" / "greeting" / "answer.txt").exists()


def test_attempts_run_at_the_same_time(run):
    together = threading.Barrier(2)

    def wait_for_the_other(request):
        together.wait(60)
        return "Done."

    reply, _ = run(wait_for_the_other, "--k", 2, "--jobs", 2)
    assert (reply["failed"], reply["unscored"]) == (2, 0)


@pytest.mark.parametrize("status", [401, 429, 500])
def test_a_providers_failure_is_not_scored_and_is_tried_again(run, tmp_path, status):
    reply, _ = run(agent(lambda root: Fail(status, f"no luck with {API_KEY}")))

    assert reply["warning_card"]["code"] == "G6_E_SYNTH_UNSCORED"
    assert (reply["failed"], reply["unscored"], reply["scores"][0]["overall"]["pass_at_1"]) == (0, 1, None)
    assert API_KEY not in json.dumps([reply, saved(tmp_path)])
    assert "unavailable" in saved(tmp_path)["execution_result"]["error_message"]
    assert run(RIGHT)[0]["passed"] == 1


def test_a_dead_provider_stops_the_run_early(run):
    reply, _ = run(Fail(401), "--k", 200)
    assert reply["unscored"] + reply["not_started"] == 200
    assert reply["not_started"] > 150


def test_a_server_that_dies_costs_one_unscored_attempt(run, node_modules, tmp_path):
    mark = tmp_path / "die"
    real = (node_modules / "server-filesystem-2026" / "dist" / "index.js").as_uri()
    fragile = tmp_path / "fragile.mjs"
    fragile.write_text(f"""
        import fs from "fs";
        await import({json.dumps(real)});
        const mark = {json.dumps(str(mark))};
        process.stdin.prependListener("data", () => {{
            if (fs.existsSync(mark)) {{ fs.rmSync(mark); process.exit(1); }}
        }});
    """)
    first = iter([True])

    def write(root):
        if next(first, False):
            mark.touch()
        return writing("hello")(root)

    reply, _ = run(agent(write), "--k", 2, "--server", fragile)
    assert (reply["passed"], reply["failed"], reply["unscored"]) == (1, 0, 1)
    assert "filesystem server failed" in reply["warning_card"]["message"]


def test_resume_keeps_scored_attempts_and_adds_the_missing(run):
    run("Done.")
    reply, requests = run(RIGHT, "--k", 2)
    assert (reply["resumed"], reply["failed"], reply["passed"], len(requests)) == (1, 1, 1, 3)


def test_resume_refuses_results_of_a_task_that_has_changed(run, tmp_path):
    run(RIGHT)
    (tmp_path / "test_environments" / "greeting" / "note.txt").write_text("goodbye")
    reply, requests = run(RIGHT)
    assert (reply["warning_card"]["code"], requests) == ("G6_E_SYNTH_STALE_RESULTS", [])


def test_resume_refuses_settings_that_would_have_changed_a_kept_attempt(run):
    run(RIGHT, "--temperature", 0.5)
    for flags, difference in [
        ([], "--temperature 0.5"),
        (["--temperature", 0.5, "--max-tokens", 50], "no --max-tokens"),
        (["--temperature", 0.5, "--max-turns", 2], "--max-turns 100"),
        (["--temperature", 0.5, "--timeout", 0.0001], "--timeout 3600"),
    ]:
        card = run(RIGHT, *flags)[0]["warning_card"]
        assert (card["code"], difference in card["message"]) == ("G6_E_SYNTH_STALE_RESULTS", True)
    assert run(RIGHT, "--temperature", 0.5, "--max-turns", 50, "--timeout", 7200)[0]["resumed"] == 1


def test_the_turn_limit_ends_an_attempt_and_the_verifier_still_decides(run, tmp_path):
    reply, requests = run(agent(*[writing("hello")] * 9), "--max-turns", 3)
    assert (reply["passed"], len(requests)) == (1, 3)
    assert saved(tmp_path)["execution_result"]["error_message"] == "Max turns (3) exceeded"


def test_running_out_of_time_is_the_models_failure(run, tmp_path):
    run("Done.", "--exp-name", "warm-up")  # LiteLLM loads more of itself at its first call.
    reply, _ = run(agent(lambda root: Say("Hm.", delay=600)), "--timeout", 3)
    assert reply["failed"] == 1
    assert "timed out" in saved(tmp_path)["execution_result"]["error_message"]


def test_a_provider_that_never_answers_is_not_scored(run):
    assert run(Say("Hm.", delay=600), "--timeout", 0.3)[0]["unscored"] == 1


def test_waiting_for_the_provider_does_not_use_the_models_time(run):
    run("Done.", "--exp-name", "warm-up")
    failures = [Fail(429, retry_after=3)]
    slowed = agent(lambda root: failures.pop() if failures else writing("hello")(root))
    assert run(slowed, "--timeout", 2.9)[0]["passed"] == 1


@pytest.mark.parametrize(
    ("ending", "note"),
    [
        (Fail(400, "This model's maximum prompt length is 8192 tokens."), "maximum prompt length"),
        (Fail(400, "Failed to call a function.", error_fields={"code": "tool_use_failed"}), "Failed to call"),
        (Say("", finish_reason="content_filter"), "content filter"),
    ],
)
def test_an_ending_that_the_model_caused_is_scored_and_noted(run, tmp_path, ending, note):
    reply, _ = run(agent(lambda root: ending))
    assert (reply["failed"], reply["unscored"]) == (1, 0)
    assert note in saved(tmp_path)["execution_result"]["error_message"]


def test_a_token_limit_that_leaves_no_room_for_the_prompt_is_not_scored(run):
    too_large = Fail(400, "This model's maximum context length is 8192 tokens, and you requested 9000.")
    assert run(too_large, "--max-tokens", 9000)[0]["unscored"] == 1


def test_a_temperature_that_would_be_dropped_is_refused(run):
    reply, requests = run(RIGHT, "--model", "openai/o3", "--temperature", 0.2)
    assert ("temperature=0.2" in reply["warning_card"]["message"], requests) == (True, [])


def test_bad_calls_are_answered_with_errors_and_the_model_may_recover(run, tmp_path):
    bad = [
        ("write_file", '{"path": '),
        ("write_file", "[1]"),
        ("write_file", '{"path": "a", "content": "\\ud800"}'),
        ("read_text_file", '{"head": NaN}'),
        ("delete_file", {}),
        ("read_text_file", {"path": str(tmp_path / "tasks/filesystem/standard/greeting/copy/verify.py")}),
    ]
    reply, requests = run(agent(lambda root: Say(tool_calls=bad), writing("hello")))

    assert reply["passed"] == 1
    answers = tool_results(requests[-1])[1:-1]
    assert [answer.startswith("Error:") or json.loads(answer)["isError"] for answer in answers] == [True] * 6
    resent = [call for message in requests[-1]["messages"] for call in message.get("tool_calls") or []]
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in resent)


def test_a_task_without_its_environment_does_not_stop_the_others(run, tmp_path):
    write_task(tmp_path, "lost")
    (tmp_path / "test_environments" / "lost").rename(tmp_path / "elsewhere")
    reply, _ = run(RIGHT)
    assert (reply["passed"], reply["failed"], reply["not_started"]) == (1, 0, 1)
    assert "no environment" in reply["warning_card"]["message"]


def test_a_broken_verifier_scores_nobody_and_the_trajectory_is_kept(run, tmp_path):
    (tmp_path / "tasks/filesystem/standard/greeting/copy/verify.py").write_text("import not_installed_here")
    reply, _ = run(RIGHT)
    assert (reply["failed"], reply["unscored"]) == (0, 1)
    assert "not_installed_here" in reply["warning_card"]["message"]
    assert len(saved(tmp_path, "messages.json")) == 7


def test_the_model_and_key_may_come_from_mcp_env(synth, tmp_path):
    write_task(tmp_path, suite="easy")
    with model_endpoint(then=RIGHT) as endpoint:
        settings = endpoint.env | {"G6_MODEL": "openai/v1.5"}
        (tmp_path / ".mcp_env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        synth("run", "--dir", tmp_path)
    assert set(endpoint.keys) == {API_KEY}
    assert (tmp_path / "results/synth/openai/v1-5__filesystem-easy/run-1/greeting__copy/meta.json").is_file()


def test_an_interrupt_ends_the_run_at_once_and_leaves_no_half_attempt(tmp_path):
    write_task(tmp_path)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with model_endpoint("Done.", then=Say("Hm.", delay=600)) as endpoint:
        env = os.environ | endpoint.env | {"TMPDIR": str(scratch)}
        with subprocess.Popen(
            [G6, "synth", "run", "--k", "3", "--jobs", "1"], cwd=tmp_path, env=env
        ) as process:
            while len(endpoint.requests) < 2 and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) != 0
    assert [path.parent.parent.name for path in (tmp_path / "results").rglob("meta.json")] == ["run-1"]
    assert not list(scratch.glob("g6-*"))


@pytest.mark.parametrize("flag", ["--timeout", "--temperature"])
def test_nan_is_not_a_setting(g6, flag):
    finished = g6("synth", "run", flag, "nan")
    assert (finished.returncode, "finite number" in finished.stderr) == (2, True)
