import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from g6.core import Refusal
from g6.navigator.steps.files import read_plan

STEPS = [{"component": "c", "op": "o", "args": {"text": "a\nb\n", "n": 1}}]
YAML = "- component: c\n  op: o\n\n  args:\n    text: |\n      a\n      b\n    n: 1  # one\n"


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_plan(folder / name).steps


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plan.json", json.dumps(STEPS)),
        ("PLAN.JSON", "\ufeff" + json.dumps({"steps": STEPS}, indent="\t").replace("\n", "\r\n")),
        ("plan.yaml", YAML),
        ("plan.yml", "\ufeff---\r\nsteps:\r\n" + YAML.replace("\n", "\r\n")),
        ("plan", YAML),
        ("plan.txt", json.dumps(STEPS, indent="\t")),
    ],
)
def test_a_plan_reads_the_same_however_it_was_saved(tmp_path, name, text):
    assert read(tmp_path, name, text) == STEPS


def test_yaml_keeps_words_dates_and_keys_as_typed(tmp_path):
    text = (
        "{a: no, on: on, 1: 2024-01-31, t: 12:30, z: 007, f: 1e3, b: true, n: ~, m: {<<: {x: 1, y: 1}, y: 2}}"
    )
    assert read(tmp_path, "plan.yaml", text) == {
        "a": "no",
        "on": "on",
        "1": "2024-01-31",
        "t": "12:30",
        "z": "007",
        "f": 1000.0,
        "b": True,
        "n": None,
        "m": {"x": 1, "y": 2},
    }


def test_a_merged_anchor_can_be_merged_again(tmp_path):
    levels = [f"- &a{n + 1} {{<<: [*a{n}, *a{n}], k: {n}}}" for n in range(60)]
    assert read(tmp_path, "plan.yaml", "\n".join(["- &a0 {j: 1}", *levels]))[-1] == {"j": 1, "k": 59}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("plan.json", '[{"op": 1,}]', "line 1"),
        ("plan.json", '[{"op": 1, "op": 2}]', "twice"),
        ("plan.yaml", "- op: 1\n  op: 2\n", "line 2"),
        ("plan.yaml", "- a\n---\n- b\n", "single document"),
        ("plan.yaml", "- !!python/name:os.getcwd ''", "constructor"),
        ("plan.yaml", "- !!int seven", "seven"),
        ("plan.yaml", "- " * 200_000, "64 levels"),
        ("plan.json", "[" * 200_000, "deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_plan_names_the_cause(tmp_path, name, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, name, text)


@given(
    st.lists(
        st.sampled_from([*"-:[]{},?\n\t\0 ", "a", "<<", "&x ", "*x", "!!bool ", "!!timestamp ", "!!set "])
    )
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    try:
        read(tmp_path_factory.getbasetemp(), "fuzzed.yaml", "".join(pieces))
    except Refusal as refusal:
        assert refusal.code in ("G6_E_NAV_PLAN_UNREADABLE", "G6_E_NAV_PLAN_TOO_LARGE")


def test_a_file_may_choose_its_outputs_and_a_misspelt_key_is_named(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps({"steps": STEPS, "outputs": {"a": 1}}))
    assert read_plan(tmp_path / "plan.json") == (STEPS, {"a": 1})
    with pytest.raises(Refusal, match="Did you mean `outputs`"):
        read(tmp_path, "plan.json", json.dumps({"steps": STEPS, "output": {}}))


@pytest.mark.parametrize("name", ["plan.json", "plan.yaml"])
def test_too_many_values_are_refused_before_any_is_built(tmp_path, monkeypatch, name):
    for limit in ("_MAX_FILE_VALUES", "_MAX_YAML_NODES"):
        monkeypatch.setattr(f"g6.navigator.steps.files.{limit}", 100)
    assert read(tmp_path, name, json.dumps(['\\",[{' * 500])) == ['\\",[{' * 500]
    with pytest.raises(Refusal, match="PLAN_TOO_LARGE"):
        read(tmp_path, name, "[" + "[]," * 500 + "] never parsed")
