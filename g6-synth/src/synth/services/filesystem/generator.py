"""The base class of filesystem generators: four methods, and the self-check comes with it."""

import time
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from synth.changes import Changes
from synth.content import Content
from synth.generating.base import BlueprintGenerator
from synth.inlining import _render_verify
from synth.service import scratch_folder
from synth.services.filesystem.blueprint import Evidence, FilesystemBlueprint, VerifierRuns, steps_between
from synth.tree import Tree, read_tree

__all__ = ["Generator", "Spec"]

Spec = dict[str, Any]

# File systems round times, some to two seconds.
_CLOCK_SLACK = 3


class Generator(BlueprintGenerator):
    """A kind of filesystem task. Write `build`, `description`, `verify_src` and `solve`."""

    service = "filesystem"
    looks_at: ClassVar[tuple[Evidence, ...]] = ("metadata", "contents")
    """What an honest agent must read before it can act."""
    verifier_runs: ClassVar[VerifierRuns] = "in_subprocess"
    """How the self-check runs `verify_src`. A subclass that overrides that method declares this anew.

    `in_subprocess` suits any script. `in_process` is far quicker, for one that only reads, prints and
    exits. `in_memory` is for one that ends as `loading.render_verifier` ends it, and touches no disk.
    """

    _render_verify = staticmethod(_render_verify)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "verify_src" in vars(cls) and "verifier_runs" not in vars(cls):
            cls.verifier_runs = "in_subprocess"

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

    def blueprint(self, llm: Content, rng: Random) -> FilesystemBlueprint:
        with scratch_folder() as scratch:
            folder = scratch / "environment"
            folder.mkdir()
            started = time.time()
            spec = self.build(folder, llm, rng)
            initial = _with_set_times_only(read_tree(folder), started)
            description, verifier = self.description(spec), self.verify_src(spec)
            self.solve(folder, spec)
            solved = _with_set_times_only(read_tree(folder), started)
            return FilesystemBlueprint(
                state=initial,
                description=description,
                verifier=verifier,
                solution=steps_between(initial, solved),
                near_misses=self.near_misses(spec),
                valid_variants=self.valid_variants(spec),
                looks_at=self.looks_at,
                verifier_runs=self.verifier_runs,
                oracle_result=solved,
            )


def _with_set_times_only(tree: Tree, started: float) -> Tree:
    """Forgets the times that are merely when a file was written."""
    just_now = range(int(started) - _CLOCK_SLACK, int(time.time()) + _CLOCK_SLACK)
    return replace(tree, mtimes={path: mtime for path, mtime in tree.mtimes.items() if mtime not in just_now})
