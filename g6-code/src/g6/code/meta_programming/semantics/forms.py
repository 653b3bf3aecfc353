"""The spellings that can be made from a name, and whether a piece of text is one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from g6.code.meta_programming.semantics.libraries.facts import Case, LibraryFact

_JOINT = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _JOINT.split(name) if word]


def _pascal(name: str) -> str:
    return "".join(word.capitalize() for word in words_of(name))


CASES: dict[Case, Callable[[str], str]] = {
    "same": lambda name: name,
    "bare": lambda name: name.lstrip("_"),
    "private": lambda name: f"_{name}",
    "lower": str.lower,
    "snake": lambda name: "_".join(words_of(name)),
    "upper": str.upper,
    "constant": lambda name: "_".join(words_of(name)).upper(),
    "kebab": lambda name: "-".join(words_of(name)),
    "camel": lambda name: _pascal(name)[:1].lower() + _pascal(name)[1:],
    "pascal": _pascal,
}


@dataclass(frozen=True)
class Match:
    """A spelling inside a whole word: `pages` in `book__pages__gt`."""

    word: str
    start: int
    spelling: str
    case: Case

    @property
    def is_whole(self) -> bool:
        return self.word == self.spelling


@dataclass(frozen=True)
class Forms:
    cases: tuple[Case, ...] = ("same",)
    affixes: tuple[str, ...] = ()

    @classmethod
    def of(cls, fact: LibraryFact) -> "Forms":
        return cls(fact.cases, fact.affixes)

    def __or__(self, other: "Forms") -> "Forms":
        return Forms((*self.cases, *other.cases), (*self.affixes, *other.affixes))

    def spellings(self, name: str) -> dict[str, Case]:
        """Where two cases give the same text, the first counts."""
        is_one_word = len(words_of(name)) == 1  # Capitalized, it is far more often a label.
        cases = (case for case in reversed(self.cases) if not (case == "pascal" and is_one_word))
        return {text: case for case in cases if (text := CASES[case](name))}

    def matches(self, text: str, spelling: str, case: Case) -> Iterator[Match]:
        """Each place where the spelling stands alone, between the `__` of a lookup, or in a known affix."""
        for found in re.finditer(rf"(?<!\w)(\w*?){re.escape(spelling)}(\w*)", text):
            before, after = found[1], found[2]
            frame = f"{before.rpartition('__')[2]}{{}}{after.partition('__')[0]}"
            is_dunder = before == "__" and after == "__"
            if (frame == "{}" and not is_dunder) or any(fnmatchcase(frame, affix) for affix in self.affixes):
                yield Match(found[0], len(before), spelling, case)


EXACT = Forms()
ANY_CASE = Forms(tuple(CASES))
ANY_FORM = Forms(tuple(CASES), ("*_{}", "{}_*", "*_{}_*", "{}s"))
"""What a library that G6 has never heard of may make of a name."""
