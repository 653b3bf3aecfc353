"""A fault is put into the step that writes the text, and the checks must catch what it makes."""

import pytest

from g6.code.meta_programming.refactor.extract import steps
from support.extraction import extract

SOURCE = """\
class Till:
    __rate = 2
    def total(self, prices, tip):
        subtotal = fee = 0
        subtotal += sum(prices) * self.__rate  # with tax
        if tip:
            fee = 1
        return subtotal + fee
"""
FAULTS = {
    "bad syntax": ("parses_and_compiles", {"if tip:": "if tip"}),
    "changed statement": ("tree_is_the_extract", {"fee = 1": "fee = 2"}),
    "statement out of its block": ("tree_is_the_extract", {"    fee = 1": "    pass\n    fee = 1"}),
    "swapped arguments": ("tree_is_the_extract", {"= moved_part(self, prices": "= moved_part(prices, self"}),
    "swapped results": ("tree_is_the_extract", {"return subtotal, fee": "return fee, subtotal"}),
    "coroutine not awaited": ("tree_is_the_extract", {"def ": "async def "}),
    "lost comment": ("comments_unchanged", {"  # with tax": ""}),
    "input not passed": ("names_resolve_alike", {" prices,": ""}),
    "private name not mangled": ("names_resolve_alike", {"_Till__rate": "__rate"}),
    "updated input not passed": ("values_are_carried", {"tip, subtotal,": "tip,"}),
    "earlier value not passed": ("values_are_carried", {", fee)": ")"}),
    "result not returned": ("values_are_carried", {"subtotal, fee =": "fee =", "return subtotal,": "return"}),
}


def test_a_sound_edit_lists_every_check():
    reply = extract(source=SOURCE, start_line=5, end_line=7)

    assert {check["check"] for check in reply["checks"]} == {check for check, _ in FAULTS.values()}


@pytest.mark.parametrize(("check", "replacements"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_edit_is_never_returned(monkeypatch, check, replacements):
    write_edits = steps.write_edits

    def write_faulty_edits(*given):
        edits = write_edits(*given)
        for old, new in replacements.items():
            edits = [edit._replace(text=edit.text.replace(old, new)) for edit in edits]
        return edits

    monkeypatch.setattr(steps, "write_edits", write_faulty_edits)

    reply = extract(source=SOURCE, start_line=5, end_line=7)

    assert reply["warning_card"]["code"] == "G6_E_SYNTAX_EDIT_UNCHECKED"
    assert f"`{check}`" in reply["warning_card"]["message"]
    assert "edited" not in reply
