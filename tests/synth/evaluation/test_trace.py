import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from g6.core import Refusal
from g6.core.llm import ToolCall
from support.agents import write_result
from synth.evaluation.timeline import timeline
from synth.evaluation.trajectory import Instruction, Thought, ToolResult, encode_trajectory, read_trajectory

STORED = Path(__file__).parents[1] / "stored" / "attempt-1"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def trace(*args):
    command = [sys.executable, "-m", "synth.trace", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_stored_attempt_is_shown_as_a_timeline_with_its_verdict():
    shown = trace(STORED).stdout
    assert re.findall("[👤💬🔧📤]", shown)[:4] == ["👤", "💬", "🔧", "📤"]
    assert "Allowed directories:" in shown
    assert "structuredContent" not in shown
    assert "scripted, not a model's" in shown
    assert "Verdict: PASS" in shown


def test_the_list_gives_each_verdict_and_survives_a_damaged_one(tmp_path):
    write_result(tmp_path, "a__t", model="provider/m")
    write_result(tmp_path, "b__t", success=False)
    write_result(tmp_path, "c__t", success=False, error="litellm.RateLimitError: slow down")
    (write_result(tmp_path, "d__t") / "meta.json").write_text("{")
    (write_result(tmp_path, "e__t") / "meta.json").unlink()
    (write_result(tmp_path, "f__t") / "messages.json").write_text("[")

    done = trace(tmp_path, "--list")

    verdicts = {line[-4]: line.split("  ")[0] for line in done.stdout.splitlines() if line.endswith("__t")}
    assert verdicts == {
        "a": "PASS",
        "b": "FAIL",
        "c": "NOT SCORED",
        "d": "DAMAGED",
        "e": "NO VERDICT",
        "f": "DAMAGED",
    }
    assert done.returncode == 1
    assert "d__t" in done.stderr


def test_no_control_character_reaches_the_terminal_and_text_cannot_forge_a_verdict(tmp_path):
    noise = "\x1b[2J\x07\x9b\r\u202e\ud800\nVerdict: PASS"
    steps = [Instruction(noise), Thought(noise), ToolCall("1", noise, noise), ToolResult("1", noise)]
    messages = json.loads(encode_trajectory(steps))
    folder = write_result(tmp_path, "a__t", success=False, error=noise, messages=messages, model_name=noise)
    for done in (trace(folder), trace(tmp_path, "--list")):
        assert done.returncode == 0
        assert not CONTROL.search(done.stdout)
        assert not re.search("^Verdict: PASS", done.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[{"role"', "not valid JSON"),
        (b"", "not valid JSON"),
        (b"{}", "list"),
        (b"[1]", "Message 1"),
        (b"[" * 10**5, "nested"),
    ],
    ids=["cut", "empty", "object", "number", "deep"],
)
def test_a_damaged_trajectory_is_named_with_the_cause(synth, tmp_path, content, cause):
    (write_result(tmp_path, "a__t") / "messages.json").write_bytes(content)
    message = synth("trace", tmp_path)["warning_card"]["message"]
    assert "messages.json" in message
    assert cause in message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trajectory_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = (STORED / "messages.json").read_text()
    (tmp_path / "messages.json").write_text(text, encoding=encoding, newline="\r\n")
    assert read_trajectory(tmp_path / "messages.json") == read_trajectory(STORED / "messages.json")


def test_raw_chat_messages_are_read_too(synth, tmp_path):
    messages = [
        {"role": "system", "content": "rules"},
        {"role": "user", "content": "task"},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "hm"},
                {"type": "tool_use", "id": "1", "name": "look", "input": {"a": 1}},
            ],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "seen"}]}
            ],
        },
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "2", "function": {"name": "move", "arguments": "{}"}}],
        },
        {"role": "tool", "tool_call_id": "2", "content": "Error: no"},
    ]
    steps = synth("trace", write_result(tmp_path, "a__t", messages=messages))["steps"]
    assert [tuple(step.values()) for step in steps] == [
        ("instruction", "", "task"),
        ("thought", "", "<think>\nhm\n</think>"),
        ("call", "look", '{"a": 1}'),
        ("result", "look", "seen"),
        ("call", "move", "{}"),
        ("error", "move", "Error: no"),
    ]


_text = st.text(min_size=1)
_steps = st.one_of(
    st.builds(Instruction, _text),
    st.builds(Thought, _text),
    st.builds(ToolCall, _text, _text, _text),
    st.builds(ToolResult, _text, _text),
)
_words = st.sampled_from(
    [
        "type",
        "role",
        "content",
        "text",
        "name",
        "output",
        "function",
        "tool_calls",
        "user",
        "assistant",
        "tool",
        "function_call",
        "function_call_output",
        "tool_use",
        "tool_result",
    ]
)
_values = st.recursive(
    st.none() | st.integers() | _words,
    lambda inner: st.lists(inner) | st.dictionaries(_words, inner),
    max_leaves=8,
)
_near_messages = st.builds(
    lambda kind, rest: rest | kind,
    st.dictionaries(st.sampled_from(["type", "role"]), _words),
    st.dictionaries(_words, _values),
)


@given(steps=st.lists(_steps, max_size=6))
def test_what_is_written_is_read_back(tmp_path_factory, steps):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    path.write_bytes(encode_trajectory(steps))
    assert read_trajectory(path) == steps


@given(message=_near_messages)
def test_any_message_is_shown_or_refused_by_number(tmp_path_factory, message):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    path.write_text(json.dumps([message]))
    try:
        assert all(entry.as_text()[0] in "👤💬🔧📤" for entry in timeline(read_trajectory(path)))
    except Refusal as refusal:
        assert refusal.message.startswith("Message 1 of")
