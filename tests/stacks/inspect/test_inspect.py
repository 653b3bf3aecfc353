import pytest
from inspect_ai import eval as evaluate

from support.agents import write_task
from support.model_endpoint import API_KEY, Say, model_endpoint
from support.stacks import GENERATORS, gold_player, over_chat
from synth.adapters.inspect_ai import inspect_task


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def run(task, model, **options):
        with model_endpoint(then=model) as endpoint:
            monkeypatch.setenv("SCRIPTED_API_KEY", API_KEY)
            (log,) = evaluate(
                task,
                model="openai-api/scripted/model",
                model_base_url=endpoint.url,
                log_dir=str(tmp_path / "logs"),
                display="none",
                max_retries=0,
                fail_on_error=False,
                **options,
            )
        return log.samples

    return run


def rewards(samples):
    assert [sample.error for sample in samples if sample.error] == []
    return sorted((sample.metadata["service"], sample.scores["verifier"].value) for sample in samples)


def test_gold_scores_1_on_every_service_in_attempts_at_once(run, benchmark):
    with gold_player(benchmark) as player:
        samples = run(inspect_task(benchmark), over_chat(player), epochs=2)
    assert rewards(samples) == [(service, 1) for service in sorted([*GENERATORS] * 2)]


def test_doing_nothing_scores_0(run, benchmark):
    assert rewards(run(inspect_task(benchmark, partial=True), "Done.")) == [
        (each, 0) for each in sorted(GENERATORS)
    ]


def test_a_long_result_is_shown_whole_and_a_turn_limit_is_scored(run, benchmark, tmp_path):
    write_task(tmp_path, files={"note.txt": "x" * 40_000})
    reading = Say(tool_calls=[("read_text_file", {"path": "note.txt"})])
    (sample,) = run(inspect_task(tmp_path, turn_limit=2), reading)
    assert (sample.messages[3].text, sample.scores["verifier"].value) == ("x" * 40_000, 0)


def test_a_server_that_dies_is_an_error_and_no_score(run, benchmark, dying_server):
    first_call = Say(tool_calls=[("list_allowed_directories", {})])
    (sample,) = run(inspect_task(benchmark, "uppercase", turn_limit=2), first_call)
    assert ("server failed" in sample.error.message, sample.scores or {}) == (True, {})
