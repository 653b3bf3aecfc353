"""Attempts as they are saved, in MCPMark's `results/` layout."""

import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from g6.core import Refusal
from g6.core.files import staged_directory
from g6.core.llm import ToolCall
from synth.evaluation.codes import DAMAGED_RESULT, NO_RESULTS
from synth.evaluation.records import read_record
from synth.evaluation.trajectory import Step, encode_trajectory, read_trajectory
from synth.service import Task
from synth.service.task import Structure

Outcome = Literal["pass", "fail", "unscored"]

# MCPMark's own resume retries an attempt whose error holds the word "unavailable".
OUTAGE_PREFIX = "Not scored, service unavailable: "
# How MCPMark and LiteLLM word the failures that are not the model's.
_FOREIGN_OUTAGE = re.compile(
    r"ratelimit|unavailable|quota|network error|agent execution failed|internal ?server ?error|overloaded"
    r"|account balance|state duplication error|thought_signature|authenticationerror|apiconnectionerror"
    r"|connection (refused|closed|error)|too many consecutive failures",
    re.IGNORECASE,
)
_GENERATED_CATEGORY = re.compile(r"synth_(.+)_\d+")


class ExecutionResult(BaseModel):
    success: bool
    error_message: str | None = None
    verification_error: str | None = None
    verification_output: str | None = None

    @property
    def explanation(self) -> str:
        parts = (self.error_message, self.verification_output, self.verification_error)
        return "\n".join(part.strip() for part in parts if part)


class Provenance(BaseModel):
    """What G6 adds to MCPMark's `meta.json`."""

    format: Literal[1] = 1
    scripted: bool
    scored: bool
    generator: str
    difficulty: str
    environment_sha256: str
    task_sha256: str
    max_turns: int
    temperature: float | None = None
    max_tokens: int | None = None
    verifier_isolation: str | None
    structure: Structure | None = None
    root: str | None = None
    """The private folder that the attempt had."""


class AttemptMeta(BaseModel):
    """MCPMark's `meta.json`."""

    task_name: str | None = None
    model_name: str = "unknown"
    litellm_run_model_name: str | None = None
    reasoning_effort: str | None = "default"
    mcp: str = "filesystem"
    timeout: float | None = None
    time: dict[str, str] = Field(default_factory=dict)
    agent_execution_time: float = 0
    task_execution_time: float = 0
    execution_result: ExecutionResult
    token_usage: dict[str, int | None] = Field(default_factory=dict)
    turn_count: int | None = None
    synth: Provenance | None = None


@dataclass(frozen=True)
class Attempt:
    """One try at one task, saved by G6 or by MCPMark."""

    folder: Path
    meta: AttemptMeta

    @classmethod
    def read(cls, folder: Path) -> "Attempt":
        return cls(folder, read_record(folder / "meta.json", AttemptMeta, DAMAGED_RESULT))

    def steps(self) -> list[Step]:
        return read_trajectory(self.folder / "messages.json")

    @property
    def outcome(self) -> Outcome:
        result = self.meta.execution_result
        if result.success:
            return "pass"
        scored = (
            self.meta.synth.scored
            if self.meta.synth
            else not _FOREIGN_OUTAGE.search(result.error_message or "")
        )
        return "fail" if scored else "unscored"

    @property
    def task(self) -> str:
        return self.meta.task_name or self.folder.name

    @property
    def task_identity(self) -> str:
        """Equal for the runs of one task. Its name alone may recur in another suite or service."""
        return f"{self.folder.resolve().parent.parent}/{self.task}"

    @property
    def category(self) -> str:
        return self.task.partition("__")[0]

    @property
    def run(self) -> str:
        return self.folder.resolve().parent.name

    @property
    def model(self) -> str:
        effort = self.meta.reasoning_effort
        return self.meta.model_name if effort in (None, "default") else f"{self.meta.model_name} ({effort})"

    @property
    def experiment(self) -> str:
        """The folder above the model's, which is one level deeper for each slash in the model's name."""
        above = self.folder.resolve().parents[1 + len(_model_folders(self.meta.model_name)) :]
        return above[0].name if above else ""

    @property
    def scripted(self) -> bool:
        return bool(self.meta.synth and self.meta.synth.scripted)

    @property
    def generator(self) -> str:
        if self.meta.synth:
            return self.meta.synth.generator
        generated = _GENERATED_CATEGORY.fullmatch(self.category)
        return generated[1] if generated else self.category

    @property
    def difficulty(self) -> str:
        return self.meta.synth.difficulty if self.meta.synth else "unknown"

    @property
    def structure(self) -> Structure | None:
        return self.meta.synth.structure if self.meta.synth else None


def grouped(attempts: Iterable[Attempt], key: Callable[[Attempt], str]) -> dict[str, list[Attempt]]:
    groups = defaultdict(list)
    for attempt in attempts:
        groups[key(attempt)].append(attempt)
    return dict(sorted(groups.items()))


def attempt_folder(experiment: Path, model: str, task: Task, run: int) -> Path:
    *providers, name = _model_folders(model)
    service = f"{task.service}-easy" if task.suite == "easy" else task.service
    return experiment.joinpath(*providers, f"{name}__{service}", f"run-{run}", task.name)


def _model_folders(model: str) -> list[str]:
    return [part for part in model.replace(".", "-").split("/") if part] or ["unknown"]


def save_attempt(
    folder: Path, meta: AttemptMeta, steps: Sequence[Step], tools: list[dict[str, Any]]
) -> Attempt:
    """Write an attempt whole, in place of any earlier one."""
    calls = "".join(f"| {step.name} {step.arguments}\n" for step in steps if isinstance(step, ToolCall))
    if folder.exists():
        shutil.rmtree(folder)
    with staged_directory(folder) as staging:
        (staging / "messages.json").write_bytes(encode_trajectory(steps))
        (staging / "tools.json").write_bytes(json.dumps(tools).encode())
        (staging / "execution.log").write_bytes(calls.encode(errors="replace"))
        (staging / "meta.json").write_bytes(json.dumps(meta.model_dump(), indent=2).encode())
    return Attempt(folder, meta)


def trajectory_folders(path: Path) -> list[Path]:
    """The attempts' folders at or under `path`, finished or not."""
    if not path.exists():
        raise Refusal(
            NO_RESULTS, f"{path} does not exist.", next="Run `g6 synth solve` or `g6 synth run` first."
        )
    folders = [path.parent] if path.is_file() else list(_folders_with_attempts(path))
    if not folders:
        raise Refusal(NO_RESULTS, f"There is no messages.json under {path}.")
    return folders


def _folders_with_attempts(path: Path) -> Iterator[Path]:
    for parent, children, files in os.walk(path):
        children[:] = sorted(child for child in children if not child.startswith("."))
        folder = Path(parent)
        if "messages.json" in files or ("meta.json" in files and folder.parent.name.startswith("run-")):
            yield folder


def find_attempts(paths: Sequence[Path]) -> list[Attempt]:
    """Every finished attempt under any of `paths`, once."""
    folders = {folder.resolve(): folder for path in paths for folder in trajectory_folders(path)}
    attempts = [Attempt.read(folder) for folder in folders.values() if (folder / "meta.json").exists()]
    if not attempts:
        raise Refusal(NO_RESULTS, f"No attempt under {', '.join(map(str, paths))} has a verdict (meta.json).")
    return attempts
