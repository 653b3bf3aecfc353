"""Bounds a text's length in tokens without a tokenizer, since G6 can't know which the host's model uses."""

import math

_LOWER_CASE_AND_SPACE = b"abcdefghijklmnopqrstuvwxyz "


def most_tokens(text: str) -> int:
    """A token for each byte, but two for three lower-case letters or spaces, as random letters take.

    Prose and code take between a third and a half of this.
    """
    data = text.encode()
    others = len(data.translate(None, _LOWER_CASE_AND_SPACE))
    return others + math.ceil((len(data) - others) * 2 / 3)
