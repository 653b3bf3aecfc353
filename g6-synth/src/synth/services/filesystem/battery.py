"""Puts answers to a verifier and records what it says."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from synth.service import Finding, Judgement, scratch_folder
from synth.services.filesystem.answers import Answer, folder_answers, generic_answers, ground_rule_variants
from synth.services.filesystem.blueprint import FilesystemBlueprint
from synth.services.filesystem.running import Run
from synth.services.filesystem.stage import Stage
from synth.tree import Tree, read_tree


def answers_to(blueprint: FilesystemBlueprint) -> Iterator[Answer]:
    return all_answers(blueprint.state, blueprint.solved, blueprint.sample, _particular_answers(blueprint))


def _particular_answers(blueprint: FilesystemBlueprint) -> Iterator[Answer]:
    initial, solved = blueprint.state, blueprint.solved
    for name, changes in blueprint.near_misses.items():
        yield Answer(f"near miss: {name}", name, changes.applied_to(initial))
    for name, changes in blueprint.valid_variants.items():
        yield Answer(f"variant: {name}", name, changes.applied_to(initial), should_pass=True)
    if blueprint.ground_rules:
        yield from folder_answers(initial, solved)
        yield from ground_rule_variants(blueprint.solution, initial, solved)


def all_answers(initial: Tree, solved: Tree, sample: int, particular: Iterable[Answer]) -> Iterator[Answer]:
    """The solution, the untouched folder, the generic answers and then those `particular` to the task."""
    yield Answer("solution", "the solved folder", solved, should_pass=True)
    yield Answer("untouched", "nothing is done", initial)
    for answer in chain(generic_answers(initial, solved, sample), particular):
        # In some environments a near miss gives the right result, and the verifier can't reject that.
        if not answer.tree.same_content(solved):
            yield answer


def examine(judge: Callable[[Tree], Judgement], answers: Iterable[Answer]) -> Iterator[Finding]:
    for answer in answers:
        yield Finding(answer.kind, answer.detail, answer.should_pass, judge(answer.tree))


def audit(run: Run, initial: Path, solved: Path, sample: int = 3) -> list[Finding]:
    """What `run` says of the solution, the untouched folder and each generic answer, in that order.

    Neither folder is changed. `run` is given a scratch copy, whose links point into that copy's parent.
    Raises `ValueError` if either folder holds a link or a device.
    """
    before, after = read_tree(initial), read_tree(solved)
    answers = all_answers(before, after, sample, folder_answers(before, after))
    with scratch_folder() as scratch:
        return list(examine(Stage(run, scratch).judge, answers))
