"""Examples and properties in each format that people save them in."""

import math
from pathlib import Path

import numpy as np
import pytest

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock
from g6.code.adapt_library_synthesizer.formats import read_examples, read_properties
from g6.core import Refusal

SCALE = """
def scale(xs, by=2):
    if not by:
        raise ValueError("zero")
    return [x * by for x in xs]
"""
EXAMPLES = [
    {"function": "scale", "args": [[1, 2]], "kwargs": {"by": 1e-8}, "expected": [1e-8, math.inf]},
    {"function": "scale", "args": ["no"], "raises": "ValueError"},
]
CSV = 'function,arg0,by,expected,raises\nscale,"[1, 2]",1e-8,"[1e-8, Infinity]",\nscale,no,,,ValueError\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scaling.py").write_text(SCALE)


def saved(name, text):
    Path(name).write_bytes(text.encode())
    return Path(name)


def run_checks(**args):
    request = {"code_path": "scaling.py", "timeout_seconds": 60, "dry_run": False}
    return AdaptLibrarySynthesizerBlock().invoke("run_checks", request | args)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CSV),
        (
            "a.CSV",
            "\ufeffTable 1\r\n\r\n" + CSV.replace("function", "Function").replace("\n", "\r\n,,,,\r\n"),
        ),
        (
            "a.csv",
            "sep=;\nfunction;arg0;by;expected;raises\n"
            "scale;[1, 2];1E-08;[1e-8, Infinity]\nscale;'no';;;ValueError",
        ),
        (
            "a.yml",
            "- {function: scale, args: [[1, 2]], kwargs: {by: 1e-8}, expected: [1e-8, .inf]}\n"
            "- {function: scale, args: [no], raises: ValueError}",
        ),
    ],
    ids=range(4),
)
def test_tables_and_yaml_give_the_same_examples(name, text):
    read = read_examples(saved(name, text))
    assert [{key: value for key, value in each.items() if key != "name"} for each in read] == EXAMPLES


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "function;x;expected\nf;1,5;3", "Line 2 of a.csv has `1,5`"),
        ("a.csv", "function,x,expected\nf,007,3", "could be a number or text"),
        ("a.csv", "function,x,expected\nf,[1,2],3", "under no column name"),
        ("a.csv", 'function,x,expected\nf,"[1",3', "neither JSON nor"),
        ("a.csv", "function,x,x\nf,1,2", "`x` twice"),
        ("a.csv", "function,arg0,arg2\nf,1,2", "skips a position"),
        ("a.csv", "x,expected\n1,2", "--function"),
        ("a.yaml", "- {function: f, expected: 1, expected: 2}", "duplicate key"),
        ("a.yaml", "a: &a [*a]", "over 1,000,000 values"),
        ("a.npz", "text", "not a readable .npz"),
        ("a.npy", "", "numpy.savez"),
        ("a.txt", "  >>> f(1)\n 2", "not valid doctest text"),
    ],
    ids=range(12),
)
def test_an_ambiguous_or_damaged_file_is_refused_with_the_cause(name, text, cause):
    with pytest.raises(Refusal) as refused:
        read_examples(saved(name, text))
    assert cause in f"{refused.value.message} {refused.value.next}"


def test_an_npz_file_holds_several_examples_and_never_a_pickle():
    Path("scaling.py").write_text("def scale(xs, by): return xs * by")
    xs = np.float32([1, 2])
    np.savez(
        "a.npz", by=3, **{"a/xs": xs, "a/expected": xs * 3, "b/arg0": xs, "b/expected": np.float64(xs * 3)}
    )
    failures = run_checks(examples_path="a.npz", function="scale").fields["failures"]
    assert [(each["name"], each["problem"]) for each in failures] == [
        ("b", "expected an array of dtype float64, got float32")
    ]
    np.savez("b.npz", expected=np.array([{}]))
    assert "no pickled objects" in run_checks(examples_path="b.npz", function="scale").card.next


DOCTEST = """\
Scaling, in a README.

```pycon
>>> from scaling import scale
>>> xs = [1, 2]
>>> scale(xs)
[2, 4]
>>> scale(xs * 50, by=3)  # doctest: +ELLIPSIS
[3, 6, ..., 6]
>>> scale(xs, 0)
Traceback (most recent call last):
ValueError: zero
>>> scale(None)  # doctest: +SKIP
>>> print(scale(xs, 5))
[5, 11]
```
"""


def test_a_doctest_is_one_session_and_a_failure_names_its_line():
    reply = run_checks(examples_path=saved("README.md", DOCTEST.replace("\n", "\r\n"))).fields
    assert (reply["examples"]["passed"], [each["name"] for each in reply["failures"]]) == (3, ["line 14"])
    docstrings = saved("a.py", 'def f():\n    """\n    >>> 1\n    1\n    """\nclass C:\n    ">>> 2"')
    assert [(each["name"], each["continues"]) for each in read_examples(docstrings)] == [
        ("line 3", False),
        ("line 7", False),
    ]


TESTS = """
import pytest
from hypothesis import example, given, settings, strategies as st
from scaling import scale

@settings(max_examples=10)
@given(st.lists(st.integers()))
def test_length(xs):
    assert len(scale(xs)) == len(xs)

@example(by=987654321)
@settings(max_examples=10)
@given(by=st.integers(1, 9))
def test_small(by):
    return scale([1], by) < [10]

def test_one_is_refused():
    with pytest.raises(ValueError):
        scale([], 1)
"""


def test_hypothesis_tests_are_properties():
    examples = [{"function": "scale", "args": [[1]], "expected": [2]}]
    reply = run_checks(examples=examples, properties_path=saved("rules.py", TESTS)).fields
    assert [(each["property"], each["values"]) for each in reply["counterexamples"]] == [
        ("test_small", {"by": "987654321"}),
        ("test_one_is_refused", {}),
    ]


@pytest.mark.parametrize(
    "source",
    [
        "@pytest.mark.parametrize('x', [1])\ndef test_a(x): pass",
        "def test_a(tmp_path): pass",
        "class TestA:\n    def test_a(self): pass",
        "def helper(): pass",
    ],
)
def test_a_test_that_would_not_run_as_written_is_refused_and_not_dropped(source):
    with pytest.raises(Refusal) as refused:
        read_properties(saved("rules.py", source))
    assert refused.value.code == "G6_E_SYNTH_BAD_PROPERTY"
