import base64
import inspect
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from g6.core import Result, WarningCard
from g6.core.faces.brief import MOST_TOKENS, paged
from g6.core.faces.catalog import CATALOG
from g6.core.faces.tokens import most_tokens
from support.tokens import tokens

RANDOM = random.Random(0)


def pages(fields, message="Done."):
    page = paged(Result("qualified-draft", WarningCard("G6_E_DRAFT", message), fields)).to_dict()
    while "next_page" in page:
        yield page
        page = CATALOG.invoke("g6_read", {"cursor": page["next_page"]["cursor"]}).to_dict()
    yield page


def text_in(value):
    """Every leaf's text in order, which stays the same wherever a page ends."""
    if isinstance(value, dict | list):
        return "".join(map(text_in, value.values() if isinstance(value, dict) else value))
    return str(value)


def fields_of(page):
    return {name: page[name] for name in list(page)[2:] if name != "next_page"}


@pytest.mark.parametrize(
    "text",
    [
        inspect.getsource(json.decoder) * 3,
        base64.b64encode(RANDOM.randbytes(20_000)).decode(),
        "".join(RANDOM.choices(string.ascii_lowercase, k=30_000)),
        " ".join(RANDOM.choices(string.ascii_lowercase, k=15_000)),
        "".join(chr(RANDOM.randrange(0x4E00, 0x9FFF)) for _ in range(8000)),
        '\x01"\\' * 4000,
    ],
    ids=["code", "base64", "letters", "words", "chinese", "escapes"],
)
def test_no_page_is_too_long_for_a_real_tokenizer_and_nothing_is_lost(text):
    read = list(pages({"diff": text}, message=text[:4000]))
    assert max(map(tokens, read)) <= MOST_TOKENS
    assert all(list(page)[:2] == ["completion_state", "warning_card"] for page in read)
    assert "".join(page.get("diff", "") for page in read) == text
    rest = "".join(page.get("message_continued", "") for page in read)
    assert read[0]["warning_card"]["message"] + rest == text[:4000]


LEAVES = (
    st.integers() | st.none() | st.builds(str.__mul__, st.text("a\n{é", max_size=4), st.integers(0, 4000))
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["", "a", "b"]), inner),
    max_leaves=8,
)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from("xyz"), VALUES))
def test_pages_hold_every_value_once_and_in_order(fields):
    read = list(pages(fields))
    assert text_in([fields_of(page) for page in read]) == text_in(fields)
    assert all(most_tokens(json.dumps(page, ensure_ascii=False)) <= MOST_TOKENS for page in read)


def test_a_lists_items_stay_whole():
    findings = [{"line": line, "text": "word " * 20} for line in range(300)]
    read = list(pages({"findings": findings}))
    assert len(read) > 1
    assert [finding for page in read for finding in page["findings"]] == findings


def test_a_key_longer_than_a_page_is_paged_as_text():
    fields = {"a": {"K" * 20_000: 1}}
    assert json.loads("".join(page["reply_as_json"] for page in pages(fields))) == fields


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ({"component": "meta_programming", "op": "apply_edit"}, "G6_E_OP_NOT_READ_ONLY"),
        ({"component": "meta_programming", "op": "pars"}, "G6_E_UNKNOWN_OP"),
        ({"component": "meta_programming"}, "G6_E_INPUT_VALIDATION"),
        ({"cursor": "old"}, "G6_E_PAGE_EXPIRED"),
    ],
)
def test_reading_refuses_what_it_cannot_do(args, code):
    assert CATALOG.invoke("g6_read", args).code == code
