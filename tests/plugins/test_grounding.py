import pytest
from hypothesis import given
from hypothesis import strategies as st

from g6.core import get_registry
from g6.core.testing import check_block


def check(claim, **sources):
    return get_registry().invoke("grounding", "check_claim", {"claim": claim, "sources": sources}).to_dict()


def test_the_block_conforms():
    check_block(get_registry().component("grounding"))


def test_each_occurrence_is_placed_in_its_source():
    reply = check("tea is dry", a="Nothing.", b="First.\r\nTea  is\ndry, and tea is dry.")
    assert (reply["found"], reply["count"], reply["closest"]) == (True, 2, None)
    assert reply["occurrences"] == [
        {"source": "b", "line": 2, "start": 8, "end": 19, "text": "Tea  is\ndry"},
        {"source": "b", "line": 3, "start": 25, "end": 35, "text": "tea is dry"},
    ]
    assert (
        reply["completion_state"] == "qualified-draft"
        and "not make it true" in reply["warning_card"]["message"]
    )


@pytest.mark.parametrize(
    ("claim", "source", "found"),
    [
        ('it\'s "fine"', "It’s “fine”", True),
        ("caf\u00e9 au lait", "cafe\u0301 au\u00a0lait", True),
        ("Smith", "Smith's view", True),
        ("空は青い", "今日の空は青いです", True),
        ("pages 3-5", "pages 3–5", True),
        ("legal", "illegal", False),
        ("we can", "we can't", False),
        ("rose by 5", "rose by 50", False),
        ("rose by 5", "rose by 5.3", False),
        ("5 degrees", "-5 degrees", False),
        ("5 grams", "about .5 grams", False),
        ("10", "10²", False),
        ("cafe", "cafe\u0301", False),
    ],
)
def test_words_match_whole_whatever_their_typography(claim, source, found):
    assert check(claim, source=source)["found"] is found


def test_an_absent_claim_gives_the_closest_passage():
    reply = check(
        "The sky is green today.", a="The sea is wide.", b="It rained. The sky is blue today. We left."
    )
    assert (reply["found"], reply["warning_card"]["code"]) == (False, "G6_E_CLAIM_ABSENT")
    assert (reply["closest"]["source"], reply["closest"]["text"]) == ("b", "The sky is blue today.")
    assert reply["similarity"] == 0.833
    assert check("Zebras.", a="Nothing alike.", b="")["closest"] is None


@pytest.mark.parametrize(
    ("claim", "sources"),
    [(" \n", {"a": "x"}), ("x", {}), ("x" * 5001, {"a": "x"}), ("x", {"a": "x" * 5_000_001})],
    ids=range(4),
)
def test_empty_or_oversized_input_is_refused(claim, sources):
    assert check(claim, **sources)["warning_card"]["code"] == "G6_E_INPUT_VALIDATION"


@given(st.text(), st.text(min_size=1).filter(str.strip), st.text())
def test_a_claim_set_between_spaces_is_always_found(before, claim, after):
    source = f"{before} {claim} {after}"
    reply = check(claim, source=source)
    assert reply["found"]
    assert all(source[place["start"] : place["end"]] == place["text"] for place in reply["occurrences"])


def test_a_brief_reply_counts_every_occurrence_and_shows_the_first():
    declared = get_registry().component("grounding").known_ops["check_claim"]
    brief = declared.brief(check("tea", a="tea " * 200))
    assert (brief["count"], [each["start"] for each in brief["occurrences"]]) == (200, [0, 4, 8, 12, 16])
