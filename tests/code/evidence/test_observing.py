"""In each project, a comment gives what the tests must say of the doubt on its line."""

import re

import pytest

from support.canaries import needs_sandbox
from support.projects import code_of, read_project
from support.tested import TILE, rename, unittests, with_tests, write

pytestmark = needs_sandbox


def assert_as_commented(root, reply):
    expected = {
        f"{path}:{number}": found[1]
        for path, text in read_project(root).items()
        for number, line in enumerate(text.split("\n"), 1)
        if (found := re.search("# (.*)", line))
    }
    assert "evidence" in reply, reply["warning_card"]
    places = reply["evidence"]["settled"] + reply["evidence"]["unsettled"]
    said = {
        place["id"].rpartition(":")[0]: f"{place['choice'] or ''} {place['grounds']}".strip()
        for place in places
    }
    assert said == expected


RECEIVERS = """
    import dataclasses

    @dataclasses.dataclass(slots=True)
    class Tile:
        def area(self): return 1
        def sides(self): return 4

    class Field:
        def area(self): return 2

    class Proxy:
        __class__ = property(lambda self: Tile)
        def __getattr__(self, name): return vars(Tile)[name].__get__(Tile())

    class Anything:
        def __getattr__(self, name): return int

    def of_tile(x): return x.area()  # rename observed
    def of_class(x): return x.area  # rename observed
    def of_subclass(x): return x.area()  # rename observed
    def of_proxy(x): return x.area()  # rename observed
    def of_field(x): return x.area()  # skip observed
    def of_both(x): return x.area()  # mixed
    def of_anything(x): return x.area()  # no_evidence
    def never_run(x): return x.area()  # no_evidence
    def by_string(x): return getattr(x, "area")()  # rename observed
    def only_lacking(x): return hasattr(x, "area")  # no_evidence
    def sometimes_lacking(x): return hasattr(x, "area")  # mixed
    def in_text(x): return f"{x.area()}"  # rename observed

    def in_a_branch(x, wanted):
        x.sides()
        if wanted:
            return x.area()  # rename same_variable

    def rebound(x, other):
        x.sides()
        if other:
            x = other
            return x.area()  # no_evidence

    def narrowed(x, kind):
        x.sides()
        if not isinstance(x, kind):
            return x.area()  # no_evidence
"""


def test_a_receiver_is_settled_by_what_it_was(tmp_path, bare):
    calls = """
        call("of_tile", T()), call("of_class", T), call("of_subclass", type("Sub", (T,), {})()),
        call("of_proxy", s.Proxy()), call("of_field", s.Field()), call("of_both", T()),
        call("of_both", s.Field()), call("of_anything", s.Anything()), call("by_string", T()),
        call("only_lacking", 1), call("in_text", T()),
        call("sometimes_lacking", 1), call("sometimes_lacking", T()), call("in_a_branch", T(), False),
        call("rebound", T(), None), call("narrowed", T(), T)
    """
    imports = "import shapes as s; T = s.Tile; call = lambda name, *args: vars(s)[name](*args)"
    write(
        tmp_path, {"shapes.py": RECEIVERS, "test_it.py": unittests(imports, test_all=" ".join(calls.split()))}
    )
    reply = rename(tmp_path, python=bare)
    assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
    assert "weaker than proof" in reply["warning_card"]["message"]
    assert_as_commented(tmp_path, reply)


def test_a_keyword_is_settled_by_the_function_that_it_reached(tmp_path, bare):
    shapes = """
        import functools

        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs): return function(*args, **kwargs)
            return wrapper

        class Tile:
            @logged
            def grow(self, n=1): return n

        class Field:
            def grow(self, n=1): return n

        class Relay:
            def __init__(self, to): self.to = to
            def grow(self, **options): return self.to(**options)

        def tile(x): return x.grow(n=2)  # rename observed
        def field(x): return x.grow(n=2)  # skip observed
        def relayed(x): return x.grow(n=2)  # rename observed
    """
    imports = "import shapes as s; call = lambda name, *args: vars(s)[name](*args)"
    body = 'call("tile", s.Tile()), call("field", s.Field()), call("relayed", call("Relay", s.Tile().grow))'
    write(tmp_path, {"shapes.py": shapes, "test_it.py": unittests(imports, test_all=body)})
    reply = rename(tmp_path, "Tile.grow.n", "by", python=bare)
    assert_as_commented(tmp_path, reply)
    assert code_of(reply) == "G6_E_EDIT_TESTED"


def test_a_string_is_settled_by_the_lookup_that_it_reached(tmp_path, bare):
    shapes = """
        class Tile:
            def __init__(self): self.area = 1

        class Field:
            def __init__(self): self.area = 2

        def read(x, name): return getattr(x, name)
        def dump(x, names): return {name: getattr(x, name) for name in names}
        def spelled(x): return getattr(x, "aera"[::-1][:2] + "ea")

        def tile(): return read(Tile(), "area")  # rename observed
        def field(): return read(Field(), "area")  # skip observed
        def as_data(): return dump(Tile(), ["area"])  # mixed
    """
    tests = unittests("from shapes import *", test_all="tile(), field(), as_data(), spelled(Tile())")
    reply = rename(write(tmp_path, {"shapes.py": shapes, "test_it.py": tests}), python=bare)
    assert_as_commented(tmp_path, reply)
    assert reply["evidence"]["computed_reads"] == ["shapes.py:9"]


def test_a_fixture_speaks_for_the_tests_that_did_not_run(tmp_path, with_pytest):
    files = {
        "shapes.py": TILE + "def measure(tile: Tile): return tile.area()\n",
        "conftest.py": "import pytest, shapes\n@pytest.fixture\ndef tile(): return vars(shapes)['Tile']()",
        "test_run.py": """
            import shapes

            def test_tile(tile): assert tile.area() == 1  # rename observed

            def test_fake():
                class Fake:
                    def area(self): return 3  # rename observed
                assert vars(shapes)["mea" + "sure"](Fake()) == 3

            def test_namesake():
                class Room:
                    def area(self): return 3  # skip own_test
                assert Room()
        """,
        "test_left_out.py": "def test_tile(tile): assert tile.area() == 1  # rename same_variable\n",
    }
    reply = rename(write(tmp_path, files), python=with_pytest, tests=["test_run.py"])
    assert_as_commented(tmp_path, reply)
    assert reply["evidence"]["lines_not_run"] == {"test_left_out.py": [1]}


def test_a_string_that_its_own_test_depends_on_is_left_to_the_caller(tmp_path, bare):
    shapes = "import dataclasses\n@dataclasses.dataclass\nclass Tile:\n    area: int\n"
    tests = unittests("from shapes import Tile", test_shown='assert repr(Tile(1)) == "Tile(area=1)"')
    reply = rename(write(tmp_path, {"shapes.py": shapes, "test_it.py": tests}), python=bare)
    assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
    assert [test["name"] for test in reply["evidence"]["broken"]] == ["test_it.py::Tests::test_shown"]
    assert code_of(rename(tmp_path, python=bare, uncertain="rename")) == "G6_E_EDIT_TESTED"


def test_no_test_settles_a_contract(tmp_path, bare):
    shapes = """
        import dataclasses, json

        @dataclasses.dataclass
        class Tile:
            area: int

        def load(text): return Tile(**json.loads(text))
        def save(tile: Tile): return json.dumps(dataclasses.asdict(tile))
    """
    tests = unittests("from shapes import *", test_round_trip="assert load(save(Tile(1))) == Tile(1)")
    reply = rename(write(tmp_path, {"shapes.py": shapes, "test_it.py": tests}), python=bare)
    assert code_of(reply) == "G6_E_SYNTAX_UNCERTAIN_USES"
    assert {use["cause"] for use in reply["uncertain"] if not use["choice"]} == {"contract"}


@pytest.mark.slow
def test_each_of_several_steps_is_observed_as_the_earlier_ones_left_the_project(tmp_path, bare):
    shapes = TILE + "    def sides(self): return 4\n\nshow = lambda x: (x.area(), x.sides())\n"
    tests = unittests("import shapes", test_it="assert vars(shapes)['sh' + 'ow'](shapes.Tile()) == (1, 4)")
    write(tmp_path, {"shapes.py": shapes, "test_it.py": tests})
    steps = [
        {"op": "rename_symbol", "args": {"path": "shapes.py", "old": old, "new": new}}
        for old, new in (("Tile.area", "surface"), ("Tile.sides", "edges"))
    ]
    reply = with_tests("refactor", tmp_path, {"steps": steps}, python=bare)
    assert code_of(reply) == "G6_E_EDIT_TESTED", reply["warning_card"]
    assert "(x.surface(), x.edges())" in reply["diff"]
    overruled = with_tests("refactor", tmp_path, {"steps": steps, "uncertain": "skip"}, python=bare)
    assert code_of(overruled) == "G6_E_EDIT_BREAKS_TESTS"
