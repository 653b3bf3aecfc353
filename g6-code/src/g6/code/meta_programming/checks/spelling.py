"""When two spellings differ by a rename and nothing else."""

import re
import unicodedata
from dataclasses import dataclass

_WORDS = re.compile(r"([\w\x80-\U0010ffff]+)")


@dataclass(frozen=True)
class Renaming:
    """Both names are normalized."""

    old: str
    new: str
    derived: frozenset[tuple[str, str]] = frozenset()
    """Other forms of the two names that may change too, even inside a word: `API_URL` to `ENDPOINT`."""

    @property
    def stems(self) -> tuple[str, ...]:
        """What every spelling of each name holds, with or without a class's name mangled onto it."""
        return tuple(name.strip("_").rpartition("__")[2] or name for name in (self.old, self.new))

    def explains(self, before: str, after: str) -> bool:
        """Whether the texts are the same, but for some words that went from the old name to the new."""
        if before == after:
            return True
        old_parts = _WORDS.split(unicodedata.normalize("NFKC", before))
        new_parts = _WORDS.split(unicodedata.normalize("NFKC", after))
        if len(old_parts) == len(new_parts) and all(map(self._explains_word, old_parts, new_parts)):
            return True
        return bool(self.derived) and self._explains_derived(before, after)

    def _explains_derived(self, before: str, after: str) -> bool:
        pairs = {*self.derived, (self.old, self.new)}
        olds = sorted({old for old, _ in pairs}, key=len, reverse=True)
        pattern = ""
        for index, part in enumerate(re.split(f"({'|'.join(map(re.escape, olds))})", before)):
            allowed = [part, *(new for old, new in pairs if index % 2 and old == part)]
            pattern += f"(?:{'|'.join(map(re.escape, allowed))})"
        return re.fullmatch(pattern, after) is not None

    def _explains_word(self, before: str, after: str) -> bool:
        if before == after or (_spells(before, self.old) and _spells(after, self.new)):
            return True
        # A class's private names carry the class's name.
        private = _unmangled(before, self.old)
        return private.startswith("__") and private == _unmangled(after, self.new)


def _spells(word: str, name: str) -> bool:
    shorter, longer = sorted((word, name), key=len)
    return word == name or (shorter.startswith("__") and longer.startswith("_") and longer.endswith(shorter))


def _unmangled(word: str, class_name: str) -> str:
    stem = class_name.lstrip("_")
    return word.removeprefix(f"_{stem}") if stem else word
