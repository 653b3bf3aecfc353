"""Examples with `run`, rich values and distributions; modules of several files; and references."""

import math

import numpy as np
import pytest

from g6.code.adapt_library_synthesizer import AdaptLibrarySynthesizerBlock

MEAN = """
class Mean:
    def __init__(self):
        self.total = self.count = 0

    def add(self, x):
        self.total, self.count = self.total + x, self.count + 1
        return self.total / self.count

def double(xs):
    xs *= 2

def same(x):
    return x
"""
CLIP = "def clip(x):\n    return 4093 if x > 4093 else x\n"
INTEGERS = {"name": "clips", "given": {"x": "st.integers()"}, "run": "clip(x)", "max_examples": 30}


def check(source, *examples, reference=None, **options):
    files = source if isinstance(source, dict) else {"implementation.py": source}
    if reference:
        options["reference"] = {"implementation.py": reference}
    request = {"files": files, "examples": list(examples), "timeout_seconds": 60, "dry_run": False}
    result = AdaptLibrarySynthesizerBlock().invoke("run_checks", request | options)
    return {
        **result.to_dict(),
        "code": result.code.removeprefix("G6_E_SYNTH_"),
        "message": result.card.message,
    }


def test_run_covers_classes_sessions_updates_in_place_and_rich_values():
    rich = [math.nan, -math.inf, 1 + 2j, b"\0", {1, 2}, {(1, 2): 3}, np.float32([[0.5]])]
    typed = {"$g6": "array", "value": [1, 2], "dtype": "int8"}
    reply = check(
        MEAN,
        {"run": "mean = Mean()\nmean.add(1)\nmean.add(2)", "expected": 1.5},
        {"run": "mean.add(6)", "continues": True, "expected": 3},
        {"run": "x = np.arange(3.0); double(x); x", "expected": np.array([0.0, 2, 4])},
        {"run": "double(x); x", "kwargs": {"x": typed}, "expected": np.int8([2, 4])},
        {"run": "from averages import Mean as M\nM().add('a')", "raises": "TypeError"},
        {"run": "for x in 1, 2: same(x)", "prints": "1\n2\n"},
        {"function": "same", "args": [rich], "expected": rich},
        name="averages",
    )
    assert (reply["failures"], reply["examples"]["passed"]) == ([], 7)


def test_an_example_may_end_with_an_assertion_or_print_a_rounded_number():
    reply = check(
        MEAN,
        {"run": "assert same(1) == 1"},
        {"run": "assert same(1) == 2"},
        {"run": "np.testing.assert_allclose(same(1), 2)"},
        {"run": "same(1 / 3)", "prints": "0.3333"},
        {"run": "same(1 / 3)", "prints": "0.34"},
        tolerance={"abs": 1e-4},
    )
    assert [failure["index"] for failure in reply["failures"]] == [1, 2, 4]


def test_an_example_that_does_not_put_the_module_to_the_test_fails():
    reply = check(
        MEAN,
        {"run": "Median().add(1)", "raises": "Exception"},
        {"run": "round(1.2)", "expected": 1},
        {"run": "from operator import pos as same", "prints": ""},
        {"run": "same(1)", "prints": "1", "continues": True},
        {"run": "same(1)", "prints": "True"},
    )
    assert [(each["index"], each["problem"][:20]) for each in reply["failures"]] == [
        (0, "the example's own co"),
        (1, "it uses none of the "),
        (2, "it uses none of the "),
        (4, 'expected "True", got'),
    ]
    assert check(MEAN, {"run": "same(", "expected": 1})["code"] == "BAD_EXAMPLE"


def test_a_module_may_be_several_files_but_never_its_tests():
    files = {
        "implementation.py": "import parts.low\nfrom . import high\ndef f(): return parts.low.f() + high.X",
        "parts/low.py": "from high import X\ndef f():\n    return 1 // X",
        "high.py": "X = 0",
        "unused.py": "import os.(",
    }
    example = {"function": "f", "expected": 2}
    assert "(line 3 in parts/low.py)" in check(files, example)["message"]
    assert check(files | {"high.py": "X = 1"}, example)["passed"]
    reply = check({"implementation.py": "import test_examples", "test_examples.py": ""}, example)
    assert reply["code"] == "UNDECLARED_IMPORT"
    missing = check("import helper", example)
    assert "put its file beside" in missing["warning_card"]["next"]


def test_every_source_of_chance_is_seeded():
    source = """
import os, random, numpy as np
def f():
    draws = [random.random(), random.Random().random(), np.random.rand(), np.random.default_rng().random()]
    return [*draws, os.urandom(4).hex(), list({"a", "b", "c", "d"})]
"""
    example = {"function": "f", "expected": 0}
    first, again, other = (
        check(source, example, imports=["numpy"], seed=seed)["failures"][0]["actual"] for seed in (0, 0, 1)
    )
    assert first == again
    assert all(a != b for a, b in zip(first[:5], other, strict=False))


def test_a_biased_shuffle_fails_its_distribution_and_a_fair_one_passes():
    source = """
import random
def fair(xs):
    random.shuffle(xs)
    return xs
def biased(xs):
    for i in range(len(xs)):
        j = random.randrange(len(xs))
        xs[i], xs[j] = xs[j], xs[i]
    return xs
def uniform(): return random.random()
"""
    orders = [[[a, b, 3 - a - b], 1 / 6] for a in range(3) for b in range(3) if a != b]
    shuffled = {"args": [[0, 1, 2]], "distribution": {"probabilities": orders, "samples": 12_000}}
    reply = check(
        source,
        {"function": "fair", **shuffled},
        {"function": "biased", **shuffled},
        {"function": "uniform", "distribution": {"cdf": [[0, 0], [0.25, 0.25], [1, 1]]}},
        {"function": "uniform", "distribution": {"cdf": [[0.25, 0.35]]}},
        {"function": "uniform", "distribution": {}},
        reference="import random\ndef uniform(): return 1 - random.random()",
    )
    assert [failure["index"] for failure in reply["failures"]] == [1, 3]


def test_the_reference_answers_examples_and_the_reply_has_the_largest_error():
    examples = [{"function": "f", "args": [x]} for x in (0.1, 3.0)]
    reference = "def f(x): return x * x"
    near = check("def f(x): return x * x + 1e-13", *examples, reference=reference)
    assert near["passed"]
    assert near["largest_error"] == pytest.approx(1e-13, rel=0.01)
    far = check("def f(x): return x * 3", *examples, reference=reference)
    assert (far["code"], far["failures"][0]["expected"]) == ("EXAMPLE_FAILED", 0.1 * 0.1)
    assert check("def f(x): return x * 3", *examples, reference=reference, tolerance={"abs": 0.3})["passed"]


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("def f(xs): return 1 / 0", "it raised ZeroDivisionError"),
        ("def f(xs): xs.sort()", "its value is None"),
        ("import implementation_of_mine", "did not load"),
        ("def f(:", "not valid"),
    ],
)
def test_a_reference_with_no_answer_is_no_pass(reference, cause):
    reply = check("def f(xs): pass", {"function": "f", "args": [[1]]}, reference=reference)
    assert (reply["code"], cause in reply["message"]) == ("BAD_REFERENCE", True)


def test_a_reference_that_nothing_uses_is_listed_as_not_run():
    reply = check(CLIP, {"function": "clip", "args": [1], "expected": 1}, reference=CLIP)
    assert (reply["passed"], "reference" in reply["not_run"]) == (True, True)
    assert "reference was not used" in reply["message"]
    assert "reference" not in check(CLIP, {"function": "clip", "args": [1], "expected": 1})["message"]


def test_the_code_under_test_has_neither_the_reference_nor_its_answers():
    source = """
import gc, os
def clip(x):
    seen = repr([each for each in gc.get_objects() if type(each) in (dict, list)])
    return [os.listdir(), "answer-" + "7f3a" in seen]
"""
    reply = check(source, properties=[INTEGERS], reference="def clip(x): return 'answer-7f3a'")
    assert 'got [["implementation.py"], false]' in reply["message"]


def test_a_difference_on_one_boundary_is_found_and_shrunk():
    wrong = "def clip(x):\n    return 0 if x == 4000 + 94 else min(x, 4093)\n"
    rule = INTEGERS | {"given": {"x": "st.integers()", "y": "st.integers()"}, "max_examples": 100}
    reply = check(wrong, properties=[rule], reference=CLIP)
    assert (reply["code"], reply["largest_error"]) == ("REFERENCE_DIFFERS", 4093)
    assert [(each["values"], each["shrunk"]) for each in reply["counterexamples"]] == [
        ({"x": "4094", "y": "0"}, True)
    ]


def test_a_large_setting_does_not_loosen_the_comparison_of_small_arrays():
    given = {"x": "arrays(2, 'float32', 0, 1)", "base": "st.just(10000.0)"}
    rule = {"name": "same", "given": given, "run": "f(x, base)", "max_examples": 5}
    reply = check("def f(x, base): return x + 0.01", properties=[rule], reference="def f(x, base): return x")
    assert reply["code"] == "REFERENCE_DIFFERS"


def test_inputs_aimed_at_edges_are_only_those_that_the_strategies_allow():
    given = {
        "i": "st.integers(3, 4000)",
        "x": "st.floats(0, 1, exclude_min=True)",
        "s": "st.text('ab', min_size=2, max_size=5)",
        "b": "st.binary(max_size=3)",
        "a": "arrays((i % 3, 40), 'float32', 1, 2)",
    }
    holds = (
        "3 <= i <= 4000 and 0 < x <= 1 and set(s) <= {'a', 'b'} and 2 <= len(s) <= 5 and len(b) < 4"
        " and a.shape == (i % 3, 40) and bool(((1 <= a) & (a <= 2)).all())"
    )
    rule = {"name": "allowed", "given": given, "holds": holds, "max_examples": 60}
    reply = check(CLIP, {"run": "clip(1)", "expected": 1}, properties=[rule])
    assert "on 60 inputs and 60 more aimed at edges" in reply["message"]


def test_the_calls_in_a_property_are_compared_with_the_reference_too():
    rule = {
        "name": "bounded",
        "given": {"x": "st.integers()"},
        "holds": "clip(x) <= 4093",
        "max_examples": 30,
    }
    example = {"function": "clip", "args": [1]}
    reply = check("def clip(x): return min(abs(x), 4093)", example, properties=[rule], reference=CLIP)
    assert (reply["code"], reply["counterexamples"][0]["values"]) == ("REFERENCE_DIFFERS", {"x": "-1"})


def test_where_the_reference_breaks_down_is_skipped_but_what_it_raises_on_purpose_is_owed():
    reference = """
def clip(x):
    if x == 1: raise ValueError("one")
    return [1 / x, float("nan")][x == 2]
"""
    rule = INTEGERS | {"given": {"x": "st.integers(0, 4)"}}
    right = "def clip(x):\n    if x == 1: raise ValueError\n    return 1 / (x or 1)"
    assert (
        "(2 on which the reference failed" in check(right, properties=[rule], reference=reference)["message"]
    )
    lax = check("def clip(x): return 1 / (x or 1)", properties=[rule], reference=reference)
    assert "x=1: expected it to raise ValueError" in lax["message"]


@pytest.mark.parametrize(
    ("crashing", "blamed"), [(0, ": the run exited"), (1, ": the reference's run exited")]
)
def test_a_crash_on_a_generated_input_is_laid_at_the_right_door(crashing, blamed):
    sources = [CLIP, CLIP]
    sources[crashing] = "import os\ndef clip(x): os._exit(3)"
    reply = check(sources[0], properties=[INTEGERS], reference=sources[1])
    assert (reply["code"], f"x=0{blamed}" in reply["message"]) == ("NO_RESULT", True)


def test_growth_is_reported_beside_the_references():
    reply = check(
        "def f(n): return sum(1 for i in range(n) for j in range(n))",
        {"function": "f", "args": [2]},
        reference="def f(n): return sum(n for i in range(n))",
        growth={"run": "f(n)", "sizes": [50, 800]},
    )
    assert reply["growth"]["implementation"]["exponent"] > reply["growth"]["reference"]["exponent"] + 0.4


def test_gradients_that_nothing_has_are_no_pass():
    reply = check(CLIP, {"function": "clip", "args": [1.0]}, reference=CLIP, gradients=True)
    assert (reply["code"], reply["checks"][5]["status"]) == ("BAD_REFERENCE", "failed")


@pytest.mark.slow
def test_mutants_that_only_a_property_or_the_reference_catches_are_counted():
    source = "def clip(x):\n    if x > 5:\n        return 5\n    return x\n"
    rule = INTEGERS | {"given": {"x": "st.integers(0, 9)"}}
    example = {"function": "clip", "args": [1], "expected": 1}
    alone = check(source, example, mutate=True)["strength"]
    beside = check(source, example, properties=[rule], reference=source, mutate=True)["strength"]
    assert (alone["caught"], alone["lines_not_run"]) == (1, [3])
    assert (beside["caught"], beside["lines_not_run"]) == (3, [])
    assert [each["mutated"] for each in beside["survivors"]] == ["x >= 5"]
