"""Which names a module or class body has bound so far.

Such a body looks further out for a name that has no value yet, so order decides what a read means.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from g6.code.meta_programming.syntax.scopes.model import Occurrence


class BoundNames:
    def __init__(self) -> None:
        self._possible: set[str] = set()
        self._branches: list[set[str]] = [set()]
        self._loop_depths: list[int] = []
        self._trusting_in_loop: dict[str, list[Occurrence]] = {}

    @property
    def certain(self) -> set[str]:
        """The names that the current branch has bound on every path."""
        return self._branches[-1]

    def judge(self, found: Occurrence) -> None:
        """Sets whether the name has a value where it occurs."""
        depths = [depth for depth, branch in enumerate(self._branches) if found.name in branch]
        if not depths:
            found.bound = "maybe" if found.name in self._possible or self._loop_depths else "no"
            return
        found.bound = "yes"
        if self._loop_depths and depths[-1] < self._loop_depths[-1]:
            self._trusting_in_loop.setdefault(found.name, []).append(found)

    def bind(self, name: str, *, certainly: bool) -> None:
        self._possible.add(name)
        if certainly:
            self.certain.add(name)

    def unbind(self, name: str) -> None:
        for branch in self._branches:
            branch.discard(name)
        # The loop may come round again to a read that relied on a value from before it.
        for found in self._trusting_in_loop.pop(name, []) if self._loop_depths else []:
            found.bound = "maybe"

    @contextmanager
    def branch(self, *, loop: bool = False) -> Iterator[set[str]]:
        """Code that may not run, or not to its end. Gives the names that it binds if it does."""
        if loop:
            self._loop_depths.append(len(self._branches))
        self._branches.append(set())
        yield self.certain
        if loop:
            self._loop_depths.pop()
        self._branches.pop()

    def join(self, alternatives: list[set[str]]) -> None:
        """Records that one of these branches has run to its end."""
        if alternatives:
            self.certain.update(set.intersection(*alternatives))
