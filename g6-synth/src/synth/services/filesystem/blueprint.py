"""A filesystem task as a value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from synth.blueprint import Blueprint, Discard
from synth.changes import Changes
from synth.tree import Tree

__all__ = ["FilesystemBlueprint"]

Evidence = Literal["names", "metadata", "contents"]
VerifierRuns = Literal["in_subprocess", "in_process", "in_memory"]


@dataclass(frozen=True, kw_only=True)
class FilesystemBlueprint(Blueprint[Tree, Changes]):
    """The state is a folder in memory, and each answer is a change to it."""

    looks_at: tuple[Evidence, ...] = ("metadata", "contents")
    """What an honest agent must read before it can act."""
    verifier_runs: VerifierRuns = "in_subprocess"
    """How the self-check runs the verifier. See `Generator.verifier_runs`."""
    sample: int = 16
    """On how many files, lines or folders the self-check tries each fault."""
    ground_rules: bool = False
    """Whether the description states the rules of `wording.describe`, on empty folders and line ends."""
    oracle_result: Tree | None = None
    """The folder that the oracle left. Unlike `solution`, it can show that emptied folders were removed."""

    @cached_property
    def solved(self) -> Tree:
        return self.oracle_result or self.solution.applied_to(self.state)


def steps_between(initial: Tree, solved: Tree) -> Changes:
    try:
        return Changes.between(initial, solved)
    except ValueError as error:
        raise Discard("an agent's tools can't do what the oracle does", str(error)) from error
