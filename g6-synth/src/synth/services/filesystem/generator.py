"""The base class of filesystem generators: four methods, and the self-check comes with it."""

import tempfile
import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Literal

from synth.changes import Changes
from synth.content import Content
from synth.generators.base import Discard, Draft, TaskGenerator
from synth.inlining import _render_verify
from synth.services.filesystem.answers import Answer
from synth.services.filesystem.battery import Finding, all_answers, examine
from synth.services.filesystem.loading import load_verifier
from synth.tree import Tree, read_tree

__all__ = ["Generator", "Spec"]

Spec = dict[str, Any]
Evidence = Literal["names", "metadata", "contents"]

# File systems round times, some to two seconds.
_CLOCK_SLACK = 3


class Generator(TaskGenerator):
    """A kind of filesystem task. Write `build`, `description`, `verify_src` and `solve`."""

    service = "filesystem"
    looks_at: ClassVar[tuple[Evidence, ...]] = ("metadata", "contents")
    """What an honest agent must read before it can act."""
    _sample: ClassVar[int] = 16
    """On how many files, lines or folders the self-check tries each fault."""

    _render_verify = staticmethod(_render_verify)

    @abstractmethod
    def build(self, env_dir: Path, llm: Content, rng: Random) -> Spec:
        """Writes the initial files, and returns what the other methods need to know about them."""

    @abstractmethod
    def description(self, spec: Spec) -> str:
        """The instructions for the model. They must state all that the verifier enforces."""

    @abstractmethod
    def verify_src(self, spec: Spec) -> str:
        """A self-contained `verify.py`, which exits with 0 only if `$FILESYSTEM_TEST_DIR` is solved."""

    @abstractmethod
    def solve(self, work_dir: Path, spec: Spec) -> None:
        """The oracle: does the task in place."""

    def near_misses(self, spec: Spec) -> Mapping[str, Changes]:
        """Plausible wrong solutions by name, as changes to the initial files. Each must be rejected."""
        return {}

    def valid_variants(self, spec: Spec) -> Mapping[str, Changes]:
        """Other solutions that the description allows. Each must be accepted."""
        return {}

    def _particular_answers(self, spec: Spec, initial: Tree, solved: Tree) -> Iterator[Answer]:
        """What the self-check tries beyond the generic answers."""
        for name, changes in self.near_misses(spec).items():
            yield Answer(f"near miss: {name}", name, changes.applied_to(initial))
        for name, changes in self.valid_variants(spec).items():
            yield Answer(f"variant: {name}", name, changes.applied_to(initial), should_pass=True)

    def draft(self, llm: Content, rng: Random, handle: None = None) -> Draft:
        with tempfile.TemporaryDirectory(prefix="g6-synth-") as scratch:
            folder = Path(scratch, "environment")
            folder.mkdir()
            started = time.time()
            spec = self.build(folder, llm, rng)
            initial = _with_set_times_only(read_tree(folder), started)
            description, source = self.description(spec), self.verify_src(spec)
            if not description.strip():
                raise Discard("the description is empty")
            self.solve(folder, spec)
            solved = _with_set_times_only(read_tree(folder), started)
            try:
                solution = Changes.between(initial, solved)
            except ValueError as error:
                raise Discard("an agent's tools can't do what the oracle does", str(error)) from error
            answers = all_answers(
                initial, solved, self._sample, self._particular_answers(spec, initial, solved)
            )
            findings = list(map(_sound, examine(load_verifier(source, Path(scratch)), answers)))
        valid = sum(finding.should_pass for finding in findings)
        return Draft(
            files={"description.md": description, "verify.py": source, "solution.json": solution.to_json()},
            state=initial.draw(),
            fingerprint=initial.fingerprint(),
            wrong_rejected=len(findings) - valid,
            valid_accepted=valid,
            environment=initial,
            solved=solved,
            meta={"looks_at": list(self.looks_at), "mtimes": dict(initial.mtimes)},
            warnings=tuple(sorted(set(_bad_manners(findings)))),
        )


def _with_set_times_only(tree: Tree, started: float) -> Tree:
    """Forgets the times that are merely when a file was written."""
    just_now = range(int(started) - _CLOCK_SLACK, int(time.time()) + _CLOCK_SLACK)
    return replace(tree, mtimes={path: mtime for path, mtime in tree.mtimes.items() if mtime not in just_now})


def _sound(finding: Finding) -> Finding:
    if not finding.wrong:
        return finding
    if finding.should_pass:
        said = finding.verdict.output.strip()[-300:] or "nothing"
        raise Discard(f"rejected a valid answer: {finding.kind}", f"the verifier said: {said}")
    raise Discard(f"accepted a wrong answer: {finding.kind}", finding.detail)


def _bad_manners(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.verdict.crashed:
            yield "its verifier crashes on some wrong answers instead of saying why they fail"
        elif not finding.should_pass and not finding.verdict.output.strip():
            yield "its verifier rejects some wrong answers without saying why"
