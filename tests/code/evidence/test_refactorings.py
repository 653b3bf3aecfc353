"""The tests settle doubts and vouch for every refactoring, and not only for a rename."""

import pytest

from support.canaries import needs_sandbox
from support.projects import code_of
from support.tested import unittests, with_tests, write

pytestmark = needs_sandbox

SHAPES = """
    def of_tile(x): return x.area()
    def of_field(x): return x.area()
    def others(x): return x.spare(), x.twice()

    class Tile:
        def area(self):
            return 1
        def spare(self):
            return 5

    class Field:
        def area(self): return 2
        def spare(self): return 6
        def twice(self): return 7

    def twice(n):
        return n * 2

    def four():
        return twice(2)
"""
TESTS = unittests(
    "import shapes as s; call = lambda name, *args: vars(s)[name](*args)",
    test_area="assert (call('of_tile', s.Tile()), call('of_field', s.Field())) == (1, 2)",
    test_others="assert (call('others', s.Field()), s.four()) == ((6, 7), 4)",
)
ADDING = {"path": "shapes.py", "name": "Tile.area", "add": [{"name": "unit", "value": {"*": "1"}}]}
RENAMING = {"path": "shapes.py", "old": "Tile.area", "new": "size"}
BOTH = [("1", "rename"), ("2", "skip")]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shapes"), {"shapes.py": SHAPES, "test_it.py": TESTS})


def choices(places):
    return [(place["id"].split(":")[1], place["choice"]) for place in places]


@pytest.mark.parametrize(
    ("op", "args", "settled"),
    [
        ("change_signature", ADDING, BOTH),
        ("move_symbols", {"names": ["Tile.area"], "to": "sizes.py"}, BOTH),
        ("move_symbols", {"names": ["twice", "four"], "to": "sums.py"}, [("3", "skip")]),
        ("delete_symbols", {"names": ["Tile.spare"]}, [("3", "skip")]),
        ("inline", {"name": "twice", "line": 16}, [("3", "skip")]),
    ],
)
def test_a_restructuring_is_settled_and_vouched_for(root, bare, op, args, settled):
    reply = with_tests(op, root, {"path": "shapes.py", **args}, python=bare)
    assert code_of(reply) == "G6_E_EDIT_TESTED", reply["warning_card"]
    assert choices(reply["evidence"]["settled"]) == settled


def test_a_use_that_was_observed_and_cannot_be_changed_holds_the_edit(root, bare):
    reply = with_tests("delete_symbols", root, {"path": "shapes.py", "names": ["Tile.area"]}, python=bare)
    assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
    assert reply["evidence"]["unsettled"] == [
        {"id": "shapes.py:1:25", "choice": None, "grounds": "observed", "seen": ["Tile"]}
    ]


def test_lines_that_only_shift_are_not_changed_lines(root, bare):
    reply = with_tests(
        "move_symbols", root, {"path": "shapes.py", "names": ["twice"], "to": "sums.py"}, python=bare
    )
    assert reply["evidence"]["lines_run"] == {"shapes.py": [1], "sums.py": [1, 2]}


def test_two_steps_each_report_the_place_that_they_share(root, bare):
    steps = [{"op": "change_signature", "args": ADDING}, {"op": "rename_symbol", "args": RENAMING}]
    reply = with_tests("refactor", root, {"steps": steps}, python=bare)
    assert choices(reply["evidence"]["settled"]) == BOTH * 2
