"""Finds the fact about a library's class or function."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from g6.code.meta_programming.semantics.libraries.facts import LibraryFact
from g6.code.meta_programming.semantics.libraries.known import FACTS
from g6.code.meta_programming.syntax.standard import is_standard
from g6.core.plugins import collect

_STANDARD = LibraryFact("the standard library")


class FactTable:
    """G6's own facts and those of plugins. None means a library that G6 has never heard of."""

    @cached_property
    def facts(self) -> list[LibraryFact]:
        added = collect("g6_library_facts", lambda fact: fact.name, taken={fact.name for fact in FACTS})
        return [*added.values(), *FACTS]

    def of_base(self, dotted: str) -> LibraryFact | None:
        return self._best(dotted, "bases")

    def of_call(self, dotted: str) -> LibraryFact | None:
        return self._best(dotted, "calls")

    def of_bases(self, bases: Iterable[str]) -> list[LibraryFact]:
        return [fact for base in bases if (fact := self.of_base(base))]

    def _best(self, dotted: str, role: str) -> LibraryFact | None:
        dotted = dotted.replace("typing_extensions.", "typing.")
        # Loading the plugins takes time, and they have nothing to say of the standard library.
        matches = [
            (len(pattern), fact)
            for fact in (FACTS if is_standard(dotted) else self.facts)
            for pattern in getattr(fact, role)
            if fnmatchcase(dotted, pattern)
        ]
        if matches:
            return max(matches, key=lambda match: match[0])[1]
        return _STANDARD if is_standard(dotted) else None
