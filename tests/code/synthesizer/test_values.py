"""How values cross the sandbox and are compared. These run in this process, since they need no child."""

import json
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from g6.code.adapt_library_synthesizer.harness.distributions import misfit
from g6.code.adapt_library_synthesizer.harness.matching import Matcher
from g6.code.adapt_library_synthesizer.harness.scenarios import problem_with
from g6.code.adapt_library_synthesizer.harness.values import decode, encode

HASHABLE = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.binary() | st.text()
VALUES = st.recursive(
    HASHABLE
    | st.complex_numbers(allow_nan=False)
    | st.just({"$g6": "bytes"})
    | st.sets(HASHABLE, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(HASHABLE, inner, max_size=3)
    ),
    max_leaves=6,
)
DTYPES = hnp.floating_dtypes() | hnp.integer_dtypes() | hnp.boolean_dtypes() | hnp.complex_number_dtypes()


def sent(value):
    return json.loads(json.dumps(encode(value), allow_nan=False))


def difference(expected, actual, **options):
    return Matcher(**options).difference(sent(expected), sent(actual))


@given(VALUES)
def test_a_value_comes_back_as_it_went_and_matches_only_itself(value):
    back = decode(sent(value))
    assert (back, type(back)) == (value, type(value))
    assert difference(value, back) is None
    assert difference(value, [back]) is not None


@given(hnp.arrays(DTYPES, hnp.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_an_array_of_any_layout_keeps_its_items_shape_and_dtype(array):
    back = decode(sent(array.T))
    np.testing.assert_array_equal(back, array.T)
    assert (back.shape, back.dtype.name) == (array.T.shape, array.dtype.name)
    assert difference(array, array.copy()) is None


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (math.nan, math.nan),
        ({1.0, "a", (1, 2)}, frozenset({(1.0, 2), 1, "a"})),
        (np.float32([1, np.nan, np.inf]), np.float32([1 + 1e-6, np.nan, np.inf])),
        (np.array([1e6, 0]), np.array([1e6 + 1e-4, 1e-13])),
        ([0.1, 0.2], np.float32([0.1, 0.2])),
        (np.float32(0.1), 0.1),
        (b"ab", bytearray(b"ab")),
    ],
)
def test_these_match(expected, actual):
    assert difference(expected, actual) is None


@pytest.mark.parametrize(
    ("expected", "actual", "cause"),
    [
        (np.ones((2, 1)), np.ones(2), "shape (2, 1), got (2,)"),
        (np.ones(2), np.ones(2, "f4"), "dtype float64, got float32"),
        (np.eye(2), np.eye(2) + np.array([[0, 0], [1e-8, 0]]), "at [1, 0]: expected 0.0, got 1e-08 (1 of 4"),
        (np.array([np.inf]), np.array([1e308]), "expected inf"),
        (np.array([1e308]), np.array([-1e308]), "got -1e+308"),
        (np.array([1.0]), np.array([np.nan]), "got nan"),
        (np.array([2**62]), np.array([2**62 + 1]), "1 of 1 int64"),
        (np.ones(1), [1.0], "expected array([1.0], dtype=float64), got [1.0]"),
        ([0.3], np.float16([0.3]), "expected 0.3"),
        ([1, 2], np.ma.array([1, 2], mask=[0, 1]), "got null"),
        (math.inf, -math.inf, "got -inf"),
        (1j, -1j, "expected 1j"),
        ({1}, {True}, "got true"),
        (b"a", "a", "expected b'a'"),
    ],
)
def test_these_differ(expected, actual, cause):
    assert cause in difference(expected, actual)


def test_a_tolerance_replaces_the_default_and_the_largest_error_is_of_the_whole_value():
    assert difference(np.float32([1]), np.float32([1 + 1e-6]), tolerance={"rel": 0, "abs": 0})
    matcher = Matcher({"rel": 0, "abs": 0.1})
    assert "at [0]" in matcher.difference(sent([0.0, np.zeros(2)]), sent([0.5, np.array([0, 2.0])]))
    assert matcher.largest_error == 2


@pytest.mark.parametrize(
    "forged",
    [
        {"$g6": "array", "dtype": "object", "shape": [1], "base64": "AAAAAAAAAAA="},
        {"$g6": "array", "dtype": "float64", "shape": [9], "base64": ""},
        {"$g6": ["array"]},
        {"$g6": "set", "value": 3},
        math.nan,
    ],
)
def test_a_malformed_record_fails_and_does_not_crash(forged):
    for expected in (np.ones(1), [1.0], {1}, 1.0):
        assert problem_with({"expected": sent(expected)}, {"value": forged}, Matcher())


@pytest.mark.parametrize(
    ("shown", "printed", "tolerance", "matches"),
    [
        ("(0.5, True)", "(np.float64(0.5), np.True_)", None, True),
        ("np.float32(0.5)", "np.float64(0.5)", None, False),
        ("array([ 1.,  -2.5])", "array([ 1. ,\n       -2.5])", None, True),
        ("tensor([0.85])", "tensor([0.8500])", None, True),
        ("tensor([1])", "tensor([1.])", None, False),
        ("0.731", "0.7310585", None, False),
        ("0.731", "np.float64(0.7310585)", 1e-3, True),
        ("[0.731, 0]", "[0.7310585, 1e-17]", 1e-3, True),
        ("0.731", "0.7330585", 1e-3, False),
        ("0.731", "-0.731", 1e-3, False),
        ("array([1.], dtype=float32)", "array([1.], dtype=float64)", 100, False),
        ("[1.0, 2.0]", "[1.0, 2.0, 3.0]", 100, False),
        ("'a b'", "'ab'", 1e-3, False),
    ],
)
def test_a_doctest_allows_for_layout_and_rounding_and_nothing_else(shown, printed, tolerance, matches):
    matcher = Matcher(tolerance and {"rel": 0, "abs": tolerance})
    assert (problem_with({"prints": shown}, {"value": printed}, matcher) is None) == matches


def test_right_samples_raise_false_alarms_no_more_often_than_stated():
    rng = random.Random(1)
    settings = {"samples": 100, "false_alarm": 0.1}
    stated = settings | {"probabilities": [[0, 0.2], [1, 0.8]]}

    def draw():
        return [int(rng.random() < 0.8) for _ in range(100)]

    assert sum(bool(misfit(stated, draw(), None)) for _ in range(200)) <= 20
    assert sum(bool(misfit(settings, draw(), draw())) for _ in range(200)) <= 20


def test_samples_that_differ_only_in_how_their_parts_depend_on_each_other_are_caught():
    rng = random.Random(1)
    apart = [[rng.gauss(), rng.gauss()] for _ in range(500)]
    together = [[number, number] for number in (rng.gauss() for _ in range(500))]
    assert "difference" in misfit({"samples": 500, "false_alarm": 1e-6}, together, apart)
