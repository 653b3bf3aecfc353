"""G6 imports this module at every start, so heavy imports belong inside the ops."""

from pydantic import Field

from g6.core import Block, Case, Code, Output, Params, Refusal, hookimpl, op

NO_WORDS = Code("G6_E_SAMPLE_NAME_NO_WORDS", "The text holds no words.")


class CountParams(Params):
    text: str = Field(description="The text to read.")


class WordCount(Output):
    words: int = Field(description="How many words the text has.")


@op(
    effect="read",
    example={"text": "one two"},
    cases=[
        Case({"text": "one two three"}, expect={"words": 3}),
        Case({"text": " spaced \n out "}, expect={"words": 2}),
        Case({"text": " "}, refuses=NO_WORDS),
    ],
)
def count_words(params: CountParams) -> WordCount:
    """Count the words in a text."""
    words = params.text.split()
    if not words:
        raise Refusal(NO_WORDS, "`text` is empty or all spaces.", "Pass some words.")
    return WordCount(words=len(words))


@hookimpl
def g6_components() -> list[Block]:
    return [Block("sample_name", "Facts about a text.", ops=[count_words])]
