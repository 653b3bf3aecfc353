"""Reference paths, on generated input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from g6.navigator.steps.references import BadReference, parse_reference, value_at

SEGMENTS = st.lists(st.text("ab_é -", min_size=1, max_size=3) | st.integers(0, 3), max_size=5)


def holding(segments, value):
    for segment in reversed(segments):
        value = [None] * segment + [value] if isinstance(segment, int) else {segment: value}
    return value


def read(output, path):
    return value_at(output, parse_reference({"$from": 0, "path": path}, earlier=1))


@given(SEGMENTS)
def test_every_spelling_of_a_path_reaches_the_same_value(segments):
    dotted = ".".join(map(str, segments))
    bracketed = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in segments)
    output = holding(segments, "found")
    assert [read(output, path) for path in (segments, dotted, bracketed.removeprefix("."))] == ["found"] * 3


@given(st.text(".[]-01a ²٠", min_size=1, max_size=6))
def test_no_other_text_reaches_a_value(path):
    output = {"a": ["found"]}
    try:
        value = read(output, path)
    except BadReference:
        return
    assert value == (["found"] if path == "a" else "found")
    assert path == "a" or path.replace("0", "") in ("a.", "a[]")


@pytest.mark.parametrize("path", ["a[0]b", "a[0]0", ".a", "a..0", "a.[0]"])
def test_a_misspelt_path_is_not_read_as_another(path):
    with pytest.raises(BadReference):
        read({"a": {"0b": 1, "00": 1, "0": 1}}, path)
