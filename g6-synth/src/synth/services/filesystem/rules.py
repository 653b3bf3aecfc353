"""A generator whose verifier is a small module of rules, on top of the shared judge."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, ClassVar

from synth.changes import Changes
from synth.services.filesystem.answers import Answer, folder_answers
from synth.services.filesystem.generator import Evidence, Generator, Spec
from synth.services.filesystem.loading import render_verifier
from synth.tree import Tree, parents, write_tree


class RuleGenerator(Generator):
    """The oracle works from what `build` planted and the verifier from the files, so each checks the other.

    The task may move inputs and write new text files, but not edit an input.
    """

    looks_at: ClassVar[tuple[Evidence, ...]] = ("contents",)
    _sample = 2  # The shared judge treats every file alike.
    verifier: ModuleType
    """Has `expect(inputs: Inputs, rules: Rules) -> Expected`, and is inlined into `verify.py`."""

    @abstractmethod
    def solution(self, spec: Spec) -> Changes:
        """What the oracle does."""

    def solve(self, work_dir: Path, spec: Spec) -> None:
        self.solution(spec).perform(work_dir)

    def verify_src(self, spec: Spec) -> str:
        return render_verifier(self.verifier, spec["digests"], spec["folders"], spec["rules"])

    def _particular_answers(self, spec: Spec, initial: Tree, solved: Tree) -> Iterator[Answer]:
        yield from super()._particular_answers(spec, initial, solved)
        yield from folder_answers(initial, solved)
        yield from _allowed_by_the_ground_rules(self.solution(spec), initial, solved)


def _allowed_by_the_ground_rules(solution: Changes, initial: Tree, solved: Tree) -> Iterator[Answer]:
    def variant(name: str, tree: Tree) -> Answer:
        return Answer(f"variant: {name}", name, tree, should_pass=True)

    bare = {path: text.removesuffix("\n").encode() for path, text in solution.writes.items()}
    for name, ending in [("LF", b"\n"), ("CRLF", b"\r\n")]:
        texts = {path: text.replace(b"\n", ending) for path, text in bare.items()}
        yield variant(f"{name} and no final newline", solved.with_files(texts))
        ended = {path: text + ending for path, text in texts.items()}
        yield variant(f"{name} and a final newline", solved.with_files(ended))
    if solution.moves:
        held_files = {folder for path in initial.files for folder in parents(path)}
        in_use = {
            folder for path in [*solved.files, *(solved.folders - held_files)] for folder in parents(path)
        }
        yield variant("emptied folders removed", solved.without(*(held_files - in_use)))


def lay_out(
    env_dir: Path,
    rng: Random,
    files: Mapping[str, str | bytes],
    rules: Mapping[str, Any],
    *,
    empty_folders: Iterable[str] = (),
    mtimes: Mapping[str, int] | None = None,
    **planted: Any,
) -> Spec:
    """Writes the environment and returns its spec. The verifier gets `rules`, and never `planted`."""
    encoded = {path: data.encode() if isinstance(data, str) else data for path, data in sorted(files.items())}
    tree = replace(Tree().with_files(encoded).with_folders(empty_folders), mtimes=mtimes or {})
    write_tree(tree, env_dir)
    return {
        "digests": {path: hashlib.sha256(data).hexdigest() for path, data in encoded.items()},
        "folders": sorted(tree.folders),
        "rules": dict(rules),
        "voice": rng.getrandbits(32),
        **planted,
    }


def misread(spec: Spec, **rules: Any) -> Spec:
    """The spec as someone who got these rules wrong would have it."""
    return {**spec, "rules": {**spec["rules"], **rules}}
