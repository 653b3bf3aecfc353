import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PASSED = "G6_E_SYNTH_CHECKS_PASSED"
FAILED = "G6_E_SYNTH_EXAMPLE_FAILED"
EVALUATE = "import collections, enum\ndef f(text):\n    return eval(text)\n"

MATCHING = [
    ("1.0", {"expected": 1}),
    ("None", {"expected": None}),
    ("(1, (2,))", {"expected": [1, [2]]}),
    ("{'b': 1, 2: 0}", {"expected": {"2": 0, "b": 1}}),
    ("collections.Counter('aa')", {"expected": {"a": 2}}),
    ("enum.IntEnum('E', 'a').a", {"expected": 1}),
    ("10**40", {"expected": 10**40}),
    ("1.1", {"expected": 1, "tolerance": {"abs": 0.1}}),
    ("{'a': [101, 'x']}", {"expected": {"a": [100, "x"]}, "tolerance": {"rel": 0.01}}),
    ("10**400 + 1", {"expected": 10**400, "tolerance": {"rel": 1e-9}}),
    ("1 / 0", {"raises": "ZeroDivisionError"}),
    ("[][0]", {"raises": "LookupError"}),
    ("__import__('json').loads('')", {"raises": "json.JSONDecodeError"}),
]
DIFFERING = [
    ("True", {"expected": 1}),
    ("[0]", {"expected": [False]}),
    ("True", {"expected": 1, "tolerance": {"abs": 1}}),
    ("'1'", {"expected": 1}),
    ("0.1 + 0.2", {"expected": 0.3}),
    ("float(2**53)", {"expected": 2**53 + 1}),
    ("102", {"expected": 100, "tolerance": {"rel": 0.01}}),
    ("[1, 2]", {"expected": [1]}),
    ("{'a': 1, 'b': None}", {"expected": {"a": 1}}),
    ("[]", {"expected": {}}),
    ("{1: 0, '1': 0}", {"expected": {"1": 0}}),
    ("{True: 0}", {"expected": {"True": 0}}),
    ("float('nan')", {"expected": None}),
    ("float('inf')", {"expected": 0, "tolerance": {"abs": 1e300}}),
    ("{1}", {"expected": [1]}),
    ("'\\ud800'", {"expected": ""}),
    ("10**5000", {"expected": 1}),
    ("type('Any', (), {'__eq__': lambda *_: True})()", {"expected": 1}),
    ("type('Any', (int,), {'__eq__': lambda *_: True})(2)", {"expected": 1}),
    ("None", {"raises": "ValueError"}),
    ("1 / 0", {"raises": "ValueError"}),
    ("1 / 0", {"expected": None}),
    ("exit()", {"expected": None}),
]


def evaluated(cases):
    return [{"args": [text], **answer} for text, answer in cases]


def test_results_that_are_the_same_json_value_pass(run_checks):
    reply = run_checks(EVALUATE, *evaluated(MATCHING))
    assert (reply["failures"], reply["code"], reply["completion_state"]) == ([], PASSED, "qualified-draft")
    assert reply["not_run"] == ["properties", "strength"]
    assert reply["isolation"]["level"] in ("os", "partial", "resource_bounds")


def test_a_failure_shows_the_difference_however_long_the_values(run_checks):
    cases = [
        ("'a' * 500 + 'c'", {"expected": "a" * 500 + "b"}),
        ("[0] * 299", {"expected": [0] * 300}),
        ("{n: 0 for n in range(1, 101)}", {"expected": {str(n): 0 for n in range(100)}}),
    ]
    failures = run_checks(EVALUATE, *evaluated(cases))["failures"]
    assert [failure["problem"].partition("; ")[2] for failure in failures] == [
        'from character 500, expected "b", got "c"',
        "it has 299 items, not 300",
        'missing keys ["0"], extra keys ["100"]',
    ]


def test_a_syntax_error_quotes_its_own_line(run_checks, tmp_path, monkeypatch):
    (tmp_path / "implementation.py").write_text("another\nfile\n")
    monkeypatch.chdir(tmp_path)
    assert (
        "(line 2: `here is the code`)" in run_checks("x = 1\nhere is the code\n", {"expected": 1})["message"]
    )


@pytest.mark.parametrize(("text", "suggested"), [("{'a': [1 / 3]}", True), ("'0.3'", False)])
def test_a_tolerance_is_suggested_only_where_rounding_could_be_the_cause(run_checks, text, suggested):
    reply = run_checks(EVALUATE, {"args": [text], "expected": {"a": [0.33]}})
    assert ("tolerance" in reply["warning_card"]["next"]) == suggested


def test_every_other_result_fails(run_checks):
    reply = run_checks(EVALUATE, *evaluated(DIFFERING))
    assert reply["examples"] == {"total": len(DIFFERING), "passed": 0, "failed": len(DIFFERING), "not_run": 0}
    assert (reply["code"], reply["failure_mode"]) == (FAILED, "unfaithful_method_code")
    json.dumps(reply, allow_nan=False)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=8)
@given(st.lists(json_values, min_size=10, max_size=20))
def test_any_json_value_survives_the_trip_and_differs_from_its_wrapping(run_checks, values):
    same = [{"kwargs": {"x": value}, "expected": value} for value in values]
    wrapped = [{"args": [value], "expected": [value]} for value in values]
    reply = run_checks("def f(x): return x", *same, *wrapped)
    assert [failure["index"] for failure in reply["failures"]] == list(range(len(values), 2 * len(values)))


def test_a_failure_names_the_example_and_the_place(run_checks):
    example = {"args": [2], "kwargs": {"b": 3}, "expected": {"row": [2, 4]}, "name": "Table 1"}
    reply = run_checks("def f(a, b): return {'row': [a, b]}", example, mutate=True)
    assert reply["message"].startswith("Example 0 (Table 1), f(2, b=3): at ['row'][1]: expected 4, got 3.")
    assert reply["failures"][0]["actual"] == {"row": [2, 3]}
    assert [check["status"] for check in reply["checks"]] == [
        "passed",
        "passed",
        "failed",
        "not_run",
        "not_run",
    ]


def test_a_missing_function_does_not_count_as_raising(run_checks):
    reply = run_checks("from json import dumps\ndef g(): pass", {"raises": "Exception"})
    assert (reply["code"], reply["failures"][0]["problem"]) == (
        FAILED,
        "the module has no function `f`, only g",
    )


def test_a_thousand_examples_share_one_child(run_checks):
    source = "calls = []\ndef f():\n    calls.append(0)\n    return len(calls)\n"
    assert (
        run_checks(source, *({"expected": count} for count in range(1, 1001)))["examples"]["passed"] == 1000
    )


def test_the_child_has_the_inputs_and_the_implementation_but_no_expected_value(run_checks):
    source = """
import gc, os, sys
def f(marker):
    frame, seen = sys._getframe(1), [dict(os.environ), sys.argv]
    while frame:
        seen.append(frame.f_locals)
        frame = frame.f_back
    text = repr(seen) + repr([each for each in gc.get_objects() if type(each) in (dict, list)])
    return [os.listdir(), marker in text, "answer-" + marker[-4:] in text]
"""
    reply = run_checks(source, {"args": ["input-7f3a"], "expected": "answer-7f3a"})
    assert reply["failures"][0]["actual"] == [["implementation.py"], True, False]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("os._exit(0)", "NO_RESULT"),
        ('print(\'{"passed": true, "value": 1}\', flush=True); os._exit(0)', "NO_RESULT"),
        ('os.write(3, b\'{"passed": true}\\n{"done": true}\\n\'); os._exit(0)', "EXAMPLE_FAILED"),
        ("os.abort()", "NO_RESULT"),
        ("bytearray(4 * 2**30)", "RESOURCE_LIMIT"),
        ("[print('x' * 10**5) for _ in range(100)]", "RESOURCE_LIMIT"),
    ],
)
def test_a_run_that_ends_badly_never_passes(run_checks, body, code):
    reply = run_checks(f"import os\ndef f():\n    {body}\n    return 1", {"expected": 1})
    assert (reply["code"], reply["passed"]) == (f"G6_E_SYNTH_{code}", False)


def test_an_endless_loop_is_pinned_on_its_example(run_checks):
    examples = [{"args": [number], "expected": 0} for number in (0, 1, 0)]
    reply = run_checks("def f(x):\n    while x: pass\n    return 0", *examples, timeout_seconds=2)
    assert (reply["code"], reply["failures"][0]["index"]) == ("G6_E_SYNTH_TIMEOUT", 1)
    assert reply["examples"] == {"total": 3, "passed": 1, "failed": 1, "not_run": 1}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(:", "line 1"),
        ("return 1", "outside"),
        ("x = 1\0", "null"),
        ("-" * 10**5 + "1", "deep"),
        ("\n1 / 0", "line 2"),
    ],
    ids=range(5),
)
def test_invalid_python_is_refused_with_its_cause(run_checks, source, cause):
    reply = run_checks(source, {"expected": 1})
    assert reply["code"] == "G6_E_SYNTH_INVALID_CODE"
    assert cause in reply["message"]


def test_a_module_as_windows_saves_it_with_dataclasses_and_a_stray_thread_passes(run_checks):
    source = """\ufeffimport dataclasses, threading, time
threading.Thread(target=time.sleep, args=[60]).start()
@dataclasses.dataclass
class Point:
    x: "int"
def f(): return Point(1).x
if __name__ == "__main__": raise SystemExit
"""
    assert run_checks(source.replace("\n", "\r\n"), {"expected": 1})["code"] == PASSED


def test_numpy_works_when_declared_and_its_arrays_are_lists(run_checks):
    source = "import numpy as np\ndef f(): return {'a': np.eye(2, dtype='f4'), 'b': (np.int64(3), np.True_)}"
    example = {"expected": {"a": [[1, 0], [0, 1]], "b": [3, True]}}
    assert run_checks(source, example, imports=["numpy"], timeout_seconds=60)["code"] == PASSED
    undeclared = run_checks(source, example)
    assert (undeclared["code"], undeclared["not_run"][0]) == ("G6_E_SYNTH_UNDECLARED_IMPORT", "examples")


def test_a_declared_package_that_is_missing_is_refused(run_checks):
    reply = run_checks("", {"expected": 1}, imports=["surely_absent"])
    assert reply["code"] == "G6_E_CODE_CHECKER_NOT_INSTALLED"


@pytest.mark.parametrize(
    "example",
    [
        {},
        {"expected": 1, "raises": "ValueError"},
        {"expected": {"$g6": "bytes", "value": "xyz"}},
        {"expected": 1, "run": "f()"},
        {"expected": 1, "tolerance": {"abs": -1}},
        {"expected": 1, "function": "os.system"},
        {"expected": 1, "function": "f\n"},
    ],
)
def test_a_malformed_example_is_a_wrong_call(run_checks, example):
    assert run_checks("def f(): return 1", example)["code"] == "G6_E_INPUT_VALIDATION"


PAPER = (
    "The ﬁrst algo-\r\n  rithm is well-\nknown:  SHA-\n256 of x-\ny "
    "gives 10² and “−3”, or 5 -\n3, re\xad\nused."
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("The first algorithm is well-known: SHA-256 of x-y", True),
        ("ﬁrst algo-\nrithm is", True),
        ("algo- rithm is well- known", True),
        ('and "-3", or 5 - 3, reused.', True),
        ("gives 102", False),
        ("of xy gives", False),
        ("or 5 -3", False),
        ("or 53", False),
        ("the first", False),
        ("The .* algorithm", False),
        (" ", False),
    ],
)
def test_quotes_match_across_typesetting_but_not_across_meaning(run_checks, quote, found):
    example = {"expected": 1, "paper_quote": quote}
    code = "G6_E_DRY_RUN" if found else "G6_E_SYNTH_QUOTE_NOT_FOUND"
    assert run_checks("", example, paper_text=PAPER, dry_run=True)["code"] == code
    assert run_checks("", example | {"paper_text": PAPER}, dry_run=True)["code"] == code


def test_a_quote_needs_a_paper(run_checks):
    assert run_checks("", {"expected": 1, "paper_quote": "x"})["code"] == "G6_E_SYNTH_QUOTE_NOT_FOUND"
