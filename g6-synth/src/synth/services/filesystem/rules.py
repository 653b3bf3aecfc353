"""A generator whose verifier is a small module of rules, on top of the shared judge."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, ClassVar

from synth.changes import Changes
from synth.content import Content
from synth.services.filesystem.blueprint import Evidence, FilesystemBlueprint
from synth.services.filesystem.generator import Generator, Spec
from synth.services.filesystem.loading import render_verifier
from synth.tree import Tree, write_tree

__all__ = ["RuleGenerator", "lay_out", "misread"]


class RuleGenerator(Generator):
    """The oracle works from what `build` planted and the verifier from the files, so each checks the other.

    The task may move inputs and write new text files, but not edit an input.
    """

    looks_at: ClassVar[tuple[Evidence, ...]] = ("contents",)
    verifier_runs = "in_memory"
    verifier: ModuleType
    """Has `expect(inputs: Inputs, rules: Rules) -> Expected`, and is inlined into `verify.py`."""

    @abstractmethod
    def solution(self, spec: Spec) -> Changes:
        """What the oracle does."""

    def solve(self, work_dir: Path, spec: Spec) -> None:
        self.solution(spec).perform(work_dir)

    def verify_src(self, spec: Spec) -> str:
        return render_verifier(self.verifier, spec["digests"], spec["folders"], spec["rules"])

    def blueprint(self, llm: Content, rng: Random) -> FilesystemBlueprint:
        # The shared judge treats every file alike, so a small sample is enough.
        return replace(super().blueprint(llm, rng), sample=2, ground_rules=True)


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
