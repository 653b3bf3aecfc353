"""Finding a quotation in a paper whose typesetting has wrapped, hyphenated and ligatured it."""

import re
import unicodedata
from collections.abc import Sequence

from g6.code.adapt_library_synthesizer import codes
from g6.code.adapt_library_synthesizer.oracle.examples import Example
from g6.core import Refusal

# Not NFKC, which would also make 10² the same as 102.
_TYPOGRAPHY = str.maketrans(
    {chr(point): unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)}
    | {"‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "−": "-"}
    | dict.fromkeys("\u200b\u2060\ufeff\x01\x02", "")
)
_WORD_BREAK = "\x01"
"""Stands for an end-of-line hyphen between letters, which may or may not belong to the word."""
_HYPHEN_BREAK = "\x02"
"""Stands for any other end-of-line hyphen, which stays: SHA-256, x-y."""
_WITHOUT_GAPS = str.maketrans("", "", f" -{_WORD_BREAK}{_HYPHEN_BREAK}")
_SCRIPT_CHARACTERS = {"^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ", "_": "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₘₙₜ"}
_SCRIPT = r"(?:\{[^{}]{1,80}\}|-?[^\W_]{1,80})"
_LINE_END = r"[ \t]*[\r\n]\s*"


class SearchableText:
    def __init__(self, text: str) -> None:
        self._text = _normalised(text)
        self._letters = self._text.translate(_WITHOUT_GAPS)

    def contains(self, quote: str) -> bool:
        wanted = _normalised(quote)
        # A plain search settles most misses, where the pattern could take quadratic time.
        if not wanted or wanted.translate(_WITHOUT_GAPS) not in self._letters:
            return False
        return wanted in self._text or re.search(_pattern(wanted), self._text) is not None


def require_quotes(examples: Sequence[Example], paper_text: str | None) -> None:
    searchable: dict[str, SearchableText] = {}
    for index, example in enumerate(examples):
        if example.paper_quote is None:
            continue
        text = example.paper_text or paper_text
        if not text:
            raise Refusal(
                codes.QUOTE_NOT_FOUND,
                f"Example {index} has a `paper_quote`, but there is no text to find it in.",
                "Pass `paper_text` (`--paper` on the command line).",
            )
        if text not in searchable:
            searchable[text] = SearchableText(text)
        if not searchable[text].contains(example.paper_quote):
            raise Refusal(
                codes.QUOTE_NOT_FOUND,
                f"The `paper_quote` of example {index} is not in the paper: {example.paper_quote[:200]!r}.",
                "Copy it from the extracted text; letter case and punctuation count.",
            )


def _normalised(text: str) -> str:
    text = _with_plain_scripts(unicodedata.normalize("NFC", text)).translate(_TYPOGRAPHY)
    text = re.sub(rf"\xad(?:{_LINE_END})?", "", text)
    text = re.sub(rf"(?<=[^\W\d_]{{2}})-{_LINE_END}(?=[^\W\d_])", _WORD_BREAK, text)
    text = re.sub(rf"(?<=\w)-{_LINE_END}(?=\w)", _HYPHEN_BREAK, text)
    return " ".join(text.split())


def _with_plain_scripts(text: str) -> str:
    """`2¹⁶` and `2^{16}` as `2^16`, and `x^2_i` as `x_i^2`. Braces stay where the meaning needs them."""
    for sign, characters in _SCRIPT_CHARACTERS.items():
        text = re.sub(f"[{characters}]+", rf"{sign}{{\g<0>}}", text).translate(
            {ord(character): unicodedata.normalize("NFKC", character) for character in characters}
        )
    text = re.sub(rf"(\^{_SCRIPT})(_{_SCRIPT})", r"\2\1", text)
    return re.sub(r"(?<=[\^_])\{([-−]?[^\W_]{1,80})\}(?![^\W_])", r"\1", text)


def _pattern(quote: str) -> str:
    any_hyphen = f"[-{_WORD_BREAK}{_HYPHEN_BREAK}]"
    special = {
        "- ": f"(?:- |[{_WORD_BREAK}{_HYPHEN_BREAK}])",
        "-": any_hyphen,
        _HYPHEN_BREAK: f"{any_hyphen} ?",
        _WORD_BREAK: f"(?:{any_hyphen} ?)?",
    }
    pieces = re.findall("- |.", quote)
    return f"{_WORD_BREAK}?".join(special.get(piece) or re.escape(piece) for piece in pieces)
