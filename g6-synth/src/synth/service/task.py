"""A written task."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from g6.core import Refusal
from g6.core.files import read_bytes, read_text
from synth.changes import Changes
from synth.codes import DAMAGED_TASK

_WORK_ALONE = "Note: Nobody will answer questions, so finish the whole task on your own."


@dataclass(frozen=True)
class Structure:
    """What a composed task is made of."""

    world: str
    chain: tuple[str, ...]
    """The names of its parts, in order."""


@dataclass(frozen=True)
class Task:
    """One task on disk. `folder` holds its description and verifier, `environment` its initial state."""

    category_id: str
    task_id: str
    folder: Path
    environment: Path
    generator: str
    difficulty: str
    looks_at: tuple[str, ...]
    """What an honest agent must look at before it acts: `names`, `metadata` or `contents`."""
    service: str = "filesystem"
    solution_name: str = "solution.json"
    structure: Structure | None = None

    @property
    def name(self) -> str:
        return f"{self.category_id}__{self.task_id}"

    @property
    def suite(self) -> str:
        return self.folder.parent.parent.name

    @property
    def solution_file(self) -> Path:
        return self.folder / self.solution_name

    @property
    def prompt(self) -> str:
        """The user's message to the agent."""
        description = read_text(self.folder / "description.md")
        if not description.strip():
            raise Refusal(DAMAGED_TASK, f"{self.folder / 'description.md'} is empty.")
        return "\n".join([*description.strip().splitlines(), "", _WORK_ALONE])

    def solution(self) -> Changes:
        """The oracle's steps, for a generated task whose service works on a folder."""
        try:
            return Changes.from_json(read_bytes(self.solution_file))
        except (ValueError, RecursionError) as error:
            raise Refusal(DAMAGED_TASK, f"{self.solution_file} is damaged: {error}") from None

    def require_environment(self) -> Path:
        if not self.environment.exists():
            raise Refusal(
                DAMAGED_TASK,
                f"The environment of {self.name} is missing: there is no {self.environment}.",
                next="Put it there, or leave the task out with --tasks.",
            )
        return self.environment

    def digests(self) -> tuple[str, str]:
        """Digests of the environment's files, and of the whole task."""
        digest = hashlib.sha256()
        state = self.require_environment()
        for path in sorted(state.rglob("*")) if state.is_dir() else [state]:
            digest.update(os.fsencode(path.relative_to(state).as_posix()) + b"\0")
            if path.is_file():
                digest.update(hashlib.sha256(path.read_bytes()).digest())
        environment = digest.hexdigest()
        digest.update(self.prompt.encode() + read_bytes(self.folder / "verify.py"))
        return environment, digest.hexdigest()
