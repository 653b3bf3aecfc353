from g6.core import Block, get_registry
from g6.core.testing import check_block


def test_the_installed_block_conforms() -> None:
    block = get_registry().component("sample_name")
    assert isinstance(block, Block)
    check_block(block)


def test_words_are_counted() -> None:
    reply = get_registry().invoke("sample_name", "count_words", {"text": "a b c"}).unwrap()
    assert reply["words"] == 3
