import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from g6.core.llm import ToolCall
from support.agents import write_result
from synth.evaluation.trajectory import Thought, ToolResult
from synth.exporting.chat import ChatStyle, chat_messages, relocated

# The shape that tool-calling models' templates share: arguments are a mapping, walked key by key.
CHAT_TEMPLATE = """\
{% for tool in tools %}<tool>{{ tool.function | tojson }}</tool>{% endfor %}
{% for message in messages %}<{{ message.role }}>{{ message.content }}
{% for call in message.tool_calls or [] %}<call {{ call.function.name }}
{%- for name, value in call.function.arguments | items %} {{ name }}={{ value | tojson }}
{%- endfor %}>{% endfor %}
{% endfor %}"""

FIRST_CALL_ONLY = CHAT_TEMPLATE.replace("message.tool_calls or []", "(message.tool_calls or [])[:1]")
RAISING = "{% for m in messages if (m.tool_calls or [])[1:] %}{{ raise_exception('One call!') }}{% endfor %}"
AS_JSON = "{% for m in messages %}{{ m.content }}{% for c in m.tool_calls or [] %}@{% endfor %}{% endfor %}"


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("flags", [[], ["--arguments-as-text"]])
def test_datasets_loads_the_export_unchanged(synth, solved, tmp_path, flags):
    from datasets import Dataset

    synth("export", solved / "results" / "gold", "--out", tmp_path / "data", *flags)
    for split in ("train", "test"):
        path = tmp_path / "data" / f"{split}.jsonl"
        assert list(Dataset.from_json(str(path), cache_dir=str(tmp_path / "cache"))) == rows(path)


def test_a_chat_template_renders_every_row(synth, solved, tmp_path):
    from tokenizers import Tokenizer, models
    from transformers import PreTrainedTokenizerFast

    synth("export", solved / "results" / "gold", "--out", tmp_path, "--test-fraction", 0)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE()), chat_template=CHAT_TEMPLATE)
    for row in rows(tmp_path / "train.jsonl"):
        text = tokenizer.apply_chat_template(row["messages"], tools=row["tools"], tokenize=False)
        assert '<tool>{"name": "move_file"' in text
        assert '<call directory_tree path="/' in text
        assert [message["role"] for message in row["messages"][:4]] == ["system", "user", "assistant", "tool"]
        assert (row["source"], row["reward"]) == ("scripted", 1)
    assert not (tmp_path / "test.jsonl").exists()


@pytest.fixture
def one_task(solved):
    """A gold trajectory with several calls in one turn."""
    return next(solved.glob("results/gold/*/run-1/*__size_classification"))


@pytest.mark.parametrize(
    ("template", "flags", "loss", "advice"),
    [
        (FIRST_CALL_ONLY, [], "tool calls", "Add --one-call-a-turn."),
        (RAISING + CHAT_TEMPLATE, [], "One call!", "Add --one-call-a-turn."),
        (
            AS_JSON.replace("@", "{{ c.function.name + c.function.arguments }}"),
            [],
            "fails",
            "Add --arguments",
        ),
        (AS_JSON.replace("@", "{{ c.function | tojson }}"), ["--arguments-as-text"], "quoted", "Leave out"),
        (AS_JSON.replace("@", "{{ c.function.name }}"), [], "tool calls", "No option"),
        (CHAT_TEMPLATE.replace("{{ message.content }}", ""), [], "tool results", "No option"),
        ("{% if", [], "fails", "No option"),
    ],
    ids=["drops", "raises", "needs text", "needs objects", "no arguments", "no results", "broken"],
)
def test_a_template_that_loses_a_call_is_refused(synth, one_task, tmp_path, template, flags, loss, advice):
    (tmp_path / "t.jinja").write_text(template)
    reply = synth("export", one_task, "--out", tmp_path / "data", "--template", tmp_path / "t.jinja", *flags)
    card = reply["warning_card"]
    assert card["code"] == "G6_E_SYNTH_TEMPLATE_LOSES"
    assert loss in card["message"]
    assert card["next"].startswith(advice)
    assert not (tmp_path / "data").exists()


def test_lengths_are_the_tokens_of_a_given_model(synth, one_task, tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, chat_template=FIRST_CALL_ONLY)
    tokenizer.save_pretrained(tmp_path / "model")

    flags = ["--template", tmp_path / "model", "--one-call-a-turn"]
    lengths = synth("export", one_task, "--out", tmp_path / "data", *flags)["lengths"]

    (row,) = rows(tmp_path / "data" / "train.jsonl")
    text = tokenizer.apply_chat_template(row["messages"], tools=row["tools"], tokenize=False)
    assert (lengths["unit"], lengths["longest"]) == ("tokens", len(text.split()))


@pytest.mark.parametrize("name", ["empty.jinja", "config.json", "missing/t.jinja"])
def test_a_template_that_cannot_be_loaded_is_named(synth, one_task, tmp_path, name):
    (tmp_path / "empty.jinja").touch()
    (tmp_path / "config.json").write_text("[]")
    card = synth("export", one_task, "--out", tmp_path / "data", "--template", tmp_path / name)[
        "warning_card"
    ]
    assert (card["code"], name in card["message"]) == ("G6_E_SYNTH_TEMPLATE_UNUSABLE", True)


def test_plain_results_and_a_stable_path_make_two_runs_export_alike(synth, solved, tmp_path):
    again = tmp_path / "again"
    shutil.copytree(solved, again, ignore=shutil.ignore_patterns("results"))
    synth("solve", "--dir", again, "--tasks", "structure_mirror")
    first = next(solved.glob("results/gold/*/run-1/*__structure_mirror"))
    flags = ["--plain-results", "--workdir", "/work/", "--test-fraction", 0]
    synth("export", first, again / "results", "--out", tmp_path / "data", *flags)
    one, other = rows(tmp_path / "data" / "train.jsonl")
    assert one == other
    assert one["messages"][3]["content"] == "Allowed directories:\n/work"


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=4), max_size=4))
def test_one_call_a_turn_keeps_every_call_beside_its_result(ids_by_turn):
    steps, expected = [], []
    for turn, ids in enumerate(ids_by_turn):
        names = [f"tool_{turn}_{index}" for index in range(len(ids))]
        steps += [Thought("Next."), *map(ToolCall, ids, names, ["{}"] * 4), *map(ToolResult, ids, names)]
        expected += [(name, name) for name in names]
    messages = chat_messages(steps, ChatStyle(one_call_a_turn=True))
    assert expected == [
        (call["function"]["name"], following["content"])
        for message, following in pairwise(messages)
        for call in message.get("tool_calls", [])
    ]


def test_a_path_is_replaced_however_json_spells_it():
    old = "/tmp/José's files"
    texts = [json.dumps({"path": f"{old}/a"}, ensure_ascii=only_ascii) for only_ascii in (True, False)]
    steps = relocated([ToolCall("1", "read", text) for text in texts], old, "/work")
    assert [step.arguments for step in steps] == ['{"path": "/work/a"}'] * 2


def test_prompts_are_split_as_their_trajectories_are(synth, solved, tmp_path):
    flags = ["--test-fraction", 0.3, "--seed", 5]
    synth("export", solved / "results" / "gold", "--out", tmp_path / "chats", *flags)
    synth("export", "--format", "prompts", "--dir", solved, "--out", tmp_path / "prompts", *flags)
    for split in ("train.jsonl", "test.jsonl"):
        prompts = {row["task"]: row["prompt"] for row in rows(tmp_path / "prompts" / split)}
        assert prompts == {row["task"]: row["messages"][:2] for row in rows(tmp_path / "chats" / split)}


def test_an_option_of_another_format_is_not_ignored(g6):
    done = g6("synth", "export", "--format", "prompts", "--plain-results")
    assert (done.returncode, "--plain-results" in done.stderr) == (2, True)


def test_one_environment_stays_in_one_split_whatever_it_is_called(synth, solved, tmp_path):
    results = tmp_path / "results"
    for name in ("same", "renamed", "foreign"):
        shutil.copytree(solved / "results" / "gold", results / name)
    for path in results.glob("*/*/run-1/*/meta.json"):
        meta = json.loads(path.read_text())
        if path.parts[-5] == "renamed":
            meta["task_name"] = f"copy_of_{meta['task_name']}"
        if path.parts[-5] == "foreign":
            del meta["synth"]
        path.write_text(json.dumps(meta))

    synth("export", results, "--out", tmp_path / "data", "--test-fraction", 0.5)

    train, test = (
        {row["task"].removeprefix("copy_of_") for row in rows(tmp_path / "data" / f"{split}.jsonl")}
        for split in ("train", "test")
    )
    assert not train & test
    assert abs(len(train) - len(test)) <= 1


def test_the_stored_attempt_exports_as_the_stored_dataset(synth, tmp_path):
    stored = Path(__file__).parents[1] / "stored"
    synth("export", stored / "attempt-1", "--out", tmp_path)
    assert rows(tmp_path / "train.jsonl") == rows(stored / "dataset-1" / "train.jsonl")


def test_failures_are_exported_only_on_request_and_outages_never(synth, tmp_path):
    results = tmp_path / "results"
    write_result(results, "a__t", messages=[{"role": "user", "content": "half a pair: \ud800"}])
    write_result(results, "b__t", success=False)
    write_result(results, "c__t", success=False, error="Service unavailable")

    assert synth("export", results, "--out", tmp_path / "passes")["left_out"] == {"failed": 1, "unscored": 1}
    synth("export", results, "--out", tmp_path / "all", "--include-failed", "--test-fraction", 0)
    exported = rows(tmp_path / "all" / "train.jsonl")
    assert [(row["task"], row["reward"], len(row["tools"])) for row in exported] == [
        ("a__t", 1, 14),
        ("b__t", 0, 14),
    ]


def test_an_export_never_overwrites_and_is_never_half_written(synth, tmp_path):
    (write_result(tmp_path / "results", "a__t") / "messages.json").write_text("[")
    assert (
        "messages.json"
        in synth("export", tmp_path / "results", "--out", tmp_path / "data")["warning_card"]["message"]
    )
    assert not (tmp_path / "data").exists()
    assert (
        "already exists"
        in synth("export", tmp_path / "results", "--out", tmp_path)["warning_card"]["message"]
    )
