import json

import pytest

EXAMPLE = {"args": [[2, 1]], "expected": [1, 2]}
SORTS = {
    "name": "sorts",
    "given": {"xs": "st.lists(st.integers())"},
    "holds": "f(xs) == sorted(xs)",
    "max_examples": 40,
}


@pytest.fixture
def with_properties(run_checks):
    return lambda source, *rules, timeout_seconds=60: run_checks(
        source, EXAMPLE, properties=[SORTS | rule for rule in rules], timeout_seconds=timeout_seconds
    )


def test_properties_that_hold_pass(with_properties):
    smallest = {"holds": "f(xs)[0] == least(xs)", "assume": "xs", "setup": "def least(xs): return min(xs)"}
    reply = with_properties("def f(xs): return sorted(xs)", {}, smallest)
    assert (reply["passed"], reply["not_run"]) == (True, ["strength"])
    assert "80 inputs" in reply["message"]


def test_each_broken_property_gets_a_shrunk_counterexample(with_properties):
    source = "def f(xs):\n    return sorted(set(xs)) if xs else xs[0]"
    reply = with_properties(
        source, {"assume": "xs", "max_examples": 200}, {"name": "total", "holds": "bool(f(xs) or True)"}
    )
    assert reply["code"] == "G6_E_SYNTH_PROPERTY_FAILED"
    found = [(each["values"], each["shrunk"]) for each in reply["counterexamples"]]
    assert found == [({"xs": "[0, 0]"}, True), ({"xs": "[]"}, True)]
    assert "IndexError" in reply["counterexamples"][1]["problem"]


@pytest.mark.parametrize(
    "source",
    [
        "def f(xs):\n    xs[:] = [1, 2]\n    return xs",
        "def sorted(xs): return [1, 2]\nf = sorted",
    ],
    ids=["changes its argument", "replaces a built-in"],
)
def test_an_implementation_cannot_bend_the_other_side_of_a_property(with_properties, source):
    assert with_properties(source, {})["counterexamples"][0]["values"] == {"xs": "[]"}


def test_an_exit_during_a_property_is_no_pass_and_names_the_input(with_properties):
    reply = with_properties("import os\ndef f(xs): return sorted(xs) if xs else os._exit(0)", {})
    assert reply["code"] == "G6_E_SYNTH_NO_RESULT"
    assert [(each["values"], each["shrunk"]) for each in reply["counterexamples"]] == [({"xs": "[]"}, False)]


def test_a_failure_stands_when_the_run_is_stopped_while_shrinking_it(with_properties):
    source = (
        "import os\nfailed = []\n"
        "def f(xs):\n"
        "    if failed: os._exit(0)\n"
        "    if len(xs) > 2: failed.append(xs); return []\n"
        "    return sorted(xs)"
    )
    reply = with_properties(source, {})
    [found] = reply["counterexamples"]
    assert (reply["code"], found["shrunk"]) == ("G6_E_SYNTH_PROPERTY_FAILED", False)
    assert len(json.loads(found["values"]["xs"])) > 2


def test_an_exception_is_laid_at_the_door_of_the_code_that_raised_it(with_properties):
    reply = with_properties(
        "def f(xs):\n    assert xs\n    return sorted(xs)",
        {"assume": "f(xs) != [7]"},
        {"given": {"xs": "st.just([]).map(f)"}},
        {"assume": "xs", "holds": "f(xs).size > 0"},
    )
    by_implementation = "line 2 of the implementation raised AssertionError: no message"
    assert reply["code"] == "G6_E_SYNTH_PROPERTY_FAILED"
    assert [each["problem"] for each in reply["counterexamples"]] == [
        by_implementation,
        f"while its inputs were being made, {by_implementation}",
        "the property's own code raised AttributeError: 'list' object has no attribute 'size'",
    ]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"holds": "assert f(xs)"}, "`holds` is not valid"),
        ({"holds": "(x > 0 for x in f(xs))"}, "generator"),
        ({"holds": "g(xs) == xs"}, "'g' is not defined"),
        ({"assume": "xs.size"}, "no attribute 'size'"),
        ({"setup": "f = sorted"}, "replaces `f`"),
        ({"given": {"xs": "[1]"}}, "Strategy"),
        ({"given": {"xs": "st.just([])"}, "assume": "xs"}, "no generated input"),
    ],
)
def test_a_property_that_cannot_be_tested_is_neither_a_pass_nor_a_catch(with_properties, rule, cause):
    reply = with_properties("def f(xs): return sorted(xs)", rule)
    assert reply["code"] == "G6_E_SYNTH_BAD_PROPERTY"
    assert cause in reply["message"]


GRADE = '''\
def f(mark: int) -> str:
    """Grades a mark."""
    if mark >= 50:
        return "pass"
    return "fail"
'''


def test_strength_shows_what_to_add_until_nothing_is_missed(run_checks):
    weak = run_checks(GRADE, {"args": [80], "expected": "pass"}, mutate=True)
    assert weak["passed"]
    assert weak["strength"] == {
        "mutants": 3,
        "possible_mutants": 3,
        "caught": 1,
        "survivors": [
            {"file": "implementation.py", "line": 3, "original": "mark >= 50", "mutated": "mark > 50"},
            {"file": "implementation.py", "line": 3, "original": "50", "mutated": "51"},
        ],
        "lines_not_run": [5],
        "other_lines_not_run": {},
    }
    edges = [{"args": [50], "expected": "pass"}, {"args": [49], "expected": "fail"}]
    strong = run_checks(GRADE, *edges, mutate=True)["strength"]
    assert (strong["caught"], strong["survivors"], strong["lines_not_run"]) == (3, [], [])


def test_a_mutant_that_never_ends_is_caught_and_the_count_is_bounded(run_checks):
    source = "def f(n):\n    while n:\n        n -= 1\n    return n"
    strength = run_checks(source, {"args": [3], "expected": 0}, mutate=True, max_mutants=1)["strength"]
    assert (strength["mutants"], strength["possible_mutants"], strength["caught"]) == (1, 2, 1)


def test_one_mutant_leaves_nothing_behind_for_the_next(run_checks):
    source = (
        "import math, os\n"
        "def f():\n"
        "    is_fresh = not (hasattr(math, 'mark') or os.path.exists('mark'))\n"
        "    math.mark = open('mark', 'w'), 1, 2, 3\n"
        "    return is_fresh\n"
    )
    strength = run_checks(source, {"expected": True}, mutate=True)["strength"]
    assert [each["mutated"] for each in strength["survivors"] if each["line"] == 4] == ["2", "3", "4"]


def test_a_mutant_that_meets_a_limit_is_caught_and_the_rest_still_run(run_checks):
    source = "def f():\n    print('x' * 10**7 if False else '')\n    unused = 1\n    return 5\n"
    strength = run_checks(source, {"expected": 5}, mutate=True)["strength"]
    survivors = [each["original"] for each in strength["survivors"]]
    assert ("False" in survivors, "1" in survivors, "5" in survivors) == (False, True, False)
