"""Whatever is drawn, an edit that goes through leaves a program that logs the same."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from support.projects import apply, ask, code_of, write_project

PRELUDE = "LOG = []\n\n\ndef noted(value):\n    LOG.append(value)\n    return value\n\n\n"
NAMES = ["a", "b", "c"]
ARGUMENTS = st.sampled_from(["1", "2 + 3", "noted(4)", "noted(5)", "len(LOG)"])


def expressions(leaves):
    forms = st.sampled_from(["{} - {}", "{} * {}", "({} if {} else 0)", "({} or {})", "noted({} + {})"])
    return st.recursive(leaves, lambda inner: st.builds(str.format, forms, inner, inner), max_leaves=4)


@st.composite
def calls(draw):
    placed = draw(st.integers(0, 3))
    keywords = [f"{name}={draw(ARGUMENTS)}" for name in draw(st.permutations(NAMES[placed:]))]
    return f"f({', '.join([*(draw(ARGUMENTS) for _ in range(placed)), *keywords])})"


def log_of(program):
    names = {}
    exec(program, names)
    return names["LOG"]


def assert_the_log_stays(edits):
    """`edits` draws a program, an op and its arguments. Refusing nearly all of them does not pass."""
    written = []

    @settings(max_examples=50)
    @given(edits)
    def edit(drawn):
        program, op, args = drawn
        with tempfile.TemporaryDirectory() as folder:
            reply = ask(op, write_project(Path(folder), {"m.py": PRELUDE + program}), path="m.py", **args)
            written.append(code_of(reply) != "G6_E_REFACTORING_REFUSED")
            if written[-1]:
                apply(reply)
                assert log_of(Path(folder, "m.py").read_text()) == log_of(PRELUDE + program)

    edit()
    assert sum(written) > len(written) / 5


CHANGES = st.one_of(
    st.fixed_dictionaries({"order": st.permutations(NAMES)}),
    st.fixed_dictionaries({"keyword_only": st.lists(st.sampled_from(NAMES), min_size=1, unique=True)}),
    st.sampled_from([{"remove": ["c"]}, {"add": [{"name": "d", "value": "0"}], "order": ["d", "a"]}]),
)


def test_a_new_signature():
    def edit(call, change):
        return (
            f"def f(a, b, c):\n    return a * 10 + b\n\n\nnoted({call})\n",
            "change_signature",
            {"name": "f", **change},
        )

    assert_the_log_stays(st.builds(edit, calls(), CHANGES))


def test_an_inlined_function():
    def edit(body, call, around):
        return (
            f"def f(a, b, c):\n    return {body}\n\n\nr = {around}{call}\nnoted(r)\n",
            "inline",
            {"name": "f"},
        )

    bodies = expressions(st.sampled_from([*NAMES, "noted(9)"]))
    assert_the_log_stays(st.builds(edit, bodies, calls(), st.sampled_from(["", "2 * "])))


def test_an_inlined_variable():
    def edit(value, use):
        return (
            f"def run():\n    x = {value}\n    return {use}\n\n\nnoted(run())\n",
            "inline",
            {"name": "run.x"},
        )

    uses = expressions(st.just("x") | ARGUMENTS).filter(lambda text: "x" in text)
    assert_the_log_stays(st.builds(edit, expressions(ARGUMENTS), uses))
