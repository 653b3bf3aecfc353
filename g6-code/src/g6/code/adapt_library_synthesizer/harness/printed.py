"""Comparing what a doctest shows with what was printed."""

import re
from collections.abc import Mapping
from typing import Any

from .matching import Matcher

# NumPy 2 prints `np.float64(0.5)` and `np.True_` where NumPy 1 printed `0.5` and `True`.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:float|u?int)\d+\(([^()]*)\)|(True|False)_)")
_ARRAY = re.compile(r"\b(array|Array|tensor)\(")
_NUMBER = re.compile(r"(?<![\w.])(-?(?:\d{1,400}\.?\d*|\.\d+)(?:e[-+]?\d+)?)")
_PADDING = re.compile(r"(?<!\w) | (?!\w)")


def misprint(example: Mapping[str, Any], printed: str, matcher: Matcher) -> str | None:
    """As doctest compares, with any `# doctest: +FLAG` in the example's code.

    Besides, the layout of an array does not count, and with a tolerance numbers need only be near."""
    import doctest

    flags = doctest.DONT_ACCEPT_TRUE_FOR_1
    for directive in re.findall(r"#\s*doctest:(.*)", example.get("run", "")):
        for name in re.findall(r"\+(\w+)", directive):
            flags |= doctest.OPTIONFLAGS_BY_NAME.get(name, 0)
    wanted, got = (re.sub(r"(?m)[ \t]+$", "", text).rstrip("\n") for text in (example["prints"], printed))
    bare_wanted, bare_got = (_NUMPY_SCALAR.sub(r"\1\2", text) for text in (wanted, got))
    shown = bare_got if bare_wanted == wanted else got
    if doctest.OutputChecker().check_output(f"{wanted}\n", f"{shown}\n", flags):
        return None
    if (matcher.tolerance or _ARRAY.search(wanted)) and _have_same_content(wanted, shown, matcher):
        return None
    return Matcher().difference(wanted, got)


def _have_same_content(wanted: str, got: str, matcher: Matcher) -> bool:
    # The numbers are at the odd positions.
    first, second = (_NUMBER.split(" ".join(text.split())) for text in (wanted, got))
    if [_PADDING.sub("", text) for text in first[::2]] != [_PADDING.sub("", text) for text in second[::2]]:
        return False
    return all(_is_near(*pair, matcher) for pair in zip(first[1::2], second[1::2], strict=True))


def _is_near(wanted: str, got: str, matcher: Matcher) -> bool:
    is_whole = [text.lstrip("-").isdigit() for text in (wanted, got)]
    if wanted == got or all(is_whole) or (any(is_whole) and not matcher.tolerance):
        return wanted == got
    return matcher.difference(float(wanted), float(got)) is None
