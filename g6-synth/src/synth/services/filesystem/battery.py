"""Puts answers to a verifier and records what it says."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from synth.services.filesystem.answers import Answer, folder_answers, generic_answers
from synth.services.filesystem.running import Run, Verdict
from synth.services.filesystem.stage import Stage
from synth.tree import Tree, read_tree


class Finding(NamedTuple):
    kind: str
    detail: str
    should_pass: bool
    verdict: Verdict

    @property
    def wrong(self) -> bool:
        """Whether the verifier accepted a wrong answer or rejected a valid one."""
        return self.verdict.passed != self.should_pass


def all_answers(initial: Tree, solved: Tree, sample: int, particular: Iterable[Answer]) -> Iterator[Answer]:
    """The solution, the untouched folder, the generic answers and then those `particular` to the task."""
    yield Answer("solution", "the solved folder", solved, should_pass=True)
    yield Answer("untouched", "nothing is done", initial)
    for answer in chain(generic_answers(initial, solved, sample), particular):
        # A mistake that changes nothing in this environment is no mistake.
        if not answer.tree.same_content(solved):
            yield answer


def examine(judge: Callable[[Tree], Verdict], answers: Iterable[Answer]) -> Iterator[Finding]:
    for answer in answers:
        yield Finding(answer.kind, answer.detail, answer.should_pass, judge(answer.tree))


def audit(run: Run, initial: Path, solved: Path, sample: int = 3) -> list[Finding]:
    """What `run` says of the solution, the untouched folder and each generic answer, in that order.

    Neither folder is changed. `run` is given a scratch copy, whose links point into that copy's parent.
    Raises `ValueError` if either folder holds a link or a device.
    """
    before, after = read_tree(initial), read_tree(solved)
    answers = all_answers(before, after, sample, folder_answers(before, after))
    with tempfile.TemporaryDirectory(prefix="g6-audit-") as scratch:
        return list(examine(Stage(run, Path(scratch)).judge, answers))
