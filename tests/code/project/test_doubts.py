"""Settling doubts by group, suggestions, and what plugins and installed libraries add."""

from g6.code.meta_programming import LibraryFact
from g6.code.meta_programming.semantics.libraries import table
from support.projects import apply, ask, code_of, write_project
from support.renames import rename

CARTS = {
    "shop.py": "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\n",
    "conftest.py": "import pytest\n@pytest.fixture\ndef cart(request): return request.param\n",
    "test_a.py": "def test_a(cart):\n    cart.total()\ndef show(bill):\n    bill.total(), bill.total()\n",
    "test_b.py": "def test_b(cart):\n    cart.total()\n",
}
TOTAL = {"path": "shop.py", "old": "Cart.total", "new": "price"}


def test_one_choice_settles_all_uses_of_a_fixture_or_variable(tmp_path):
    doubts = ask("rename_symbol", write_project(tmp_path, CARTS), **TOTAL)["uncertain"]
    choices = {use["group"]: use["suggestion"] for use in doubts}
    assert len(doubts) == 4
    assert choices == {"cart@conftest.py:3": "rename", "bill@test_a.py:3": "skip"}

    reply = ask("rename_symbol", tmp_path, **TOTAL, uncertain=choices)

    assert reply["counts"]["changes"] == 3
    assert [use["line"] for use in reply["left_alone"] if use["kind"] == "skipped"] == [4, 4]


def test_a_skipped_dotted_string_is_listed_as_left_alone(tmp_path):
    write_project(tmp_path, {"lib.py": "def run(): ...\n", "main.py": 'TARGET = "lib.run"\n'})
    reply = ask("rename_module", tmp_path, path="lib.py", new="tools", uncertain={"dotted strings": "skip"})
    assert code_of(reply) == "G6_E_SYNTAX_EDITED"
    assert reply["counts"]["dotted_string"] == 1


def test_a_plugins_fact_removes_the_doubt_about_an_unknown_library(tmp_path, monkeypatch):
    source = "import orchard\nclass Tree(orchard.Record):\n    height: int\n    sort_by = ['height']\n"
    args = {"path": "trees.py", "old": "height", "new": "size"}
    write_project(tmp_path, {"trees.py": source})
    assert "contract" in {use["cause"] for use in ask("rename_symbol", tmp_path, **args)["uncertain"]}
    fact = LibraryFact(
        "an orchard record", bases=("orchard.Record",), uses="sort_by", field_lists=("sort_by",)
    )
    monkeypatch.setattr(table, "collect", lambda hook, key, taken: {key(fact): fact})

    apply(ask("rename_symbol", tmp_path, **args))

    assert (tmp_path / "trees.py").read_text() == source.replace("height", "size")


def test_a_pydantic_field_and_its_validator_still_work_together(tmp_path, capsys):
    source = (
        "from pydantic import BaseModel, field_validator\n"
        "class Line(BaseModel):\n    qty: int\n    @field_validator('qty')\n"
        "    def clamp(cls, value): return max(value, 1)\n"
        "print(Line.model_validate(Line(qty=0)).model_copy().qty)\n"
    )
    apply(
        ask(
            "rename_symbol",
            write_project(tmp_path, {"order.py": source}),
            path="order.py",
            old="qty",
            new="n",
        )
    )
    edited = (tmp_path / "order.py").read_text()
    exec(edited, {"__name__": "order"})
    assert capsys.readouterr().out == "1\n"
    assert "qty" not in edited


def test_one_module_refuses_a_fixture_that_its_tests_ask_for():
    source = "import pytest\n@pytest.fixture\ndef cart(): return 1\ndef test_it(cart): assert cart\n"
    for line in (3, 4):
        reply = rename(source=source, old="cart", new="basket", line=line)
        assert (code_of(reply), reply["reason"]) == ("G6_E_SYNTAX_RENAME_REFUSED", "looked_up")


def test_one_module_warns_of_a_decorator_that_may_read_the_name():
    reply = rename(source="import jobs\n@jobs.task\ndef send(): ...\n", old="send", new="post")
    assert reply["edited"].endswith("def post(): ...\n")
    assert [warning[:7] for warning in reply["warnings"]] == ["Line 2:"]
