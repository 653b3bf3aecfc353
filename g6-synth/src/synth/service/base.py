"""All that self-check, production and evaluation know of an MCP service."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from synth.service.container import Container
from synth.service.session import Session
from synth.service.task import Task
from synth.service.verifying import Verdict
from synth.tree import Tree

ENVIRONMENTS = "test_environments"


class Judgement(NamedTuple):
    """What a verifier said of one answer, in a self-check or an audit."""

    passed: bool
    output: str = ""
    crashed: bool = False

    @classmethod
    def of(cls, verdict: Verdict) -> "Judgement":
        return cls(verdict.passed, verdict.output + (verdict.error or ""), verdict.crashed)


class Finding(NamedTuple):
    """One answer, and its judgement. Discards are counted by `kind`; `detail` is particular to the task."""

    kind: str
    detail: str
    should_pass: bool
    judgement: Judgement

    @property
    def wrong(self) -> bool:
        """Whether the verifier accepted a wrong answer or rejected a valid one."""
        return self.judgement.passed != self.should_pass


@dataclass(frozen=True)
class Rendering:
    """A blueprint as it is written."""

    files: Mapping[str, str]
    """The task's folder, apart from `description.md`, `verify.py` and `meta.json`."""
    state: str
    """The initial state as text, for `meta.json`."""
    fingerprint: str
    """A SHA-256 of the initial state."""
    environment: Tree | None = None
    """What goes in `test_environments/`."""
    solved: Tree | None = None
    """What `--solutions` keeps."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """More entries for `synth` in `meta.json`."""


class Service(ABC):
    """One kind of environment with its MCP server. An instance holds no state, and threads share it."""

    name: ClassVar[str]
    """MCPMark's name for the service, which is its folder under `tasks/`."""
    solution_file: ClassVar[str] = "solution.json"
    """The file in a generated task's folder that holds its solution."""
    state_file: ClassVar[str | None] = None
    """The file in a task's folder that holds its initial state, unless that is under `environments`."""
    is_default: ClassVar[bool] = False
    """Whether its generators run when `--types` names none, and `--server` is about its server."""

    def environments(self, root: Path) -> Path:
        """The folder that holds each category's initial state, for the tasks under `root`."""
        return root / ENVIRONMENTS

    def open_checks(self) -> AbstractContextManager[Any]:
        """Starts what a run's self-checks share, such as a server, and gives a picklable handle."""
        return nullcontext()

    @abstractmethod
    def render(self, blueprint: Any) -> Rendering:
        """The blueprint as files. Raises `Discard` if an agent's tools can't carry out its solution."""

    @abstractmethod
    def examine(self, blueprint: Any, handle: Any) -> Iterable[Finding]:
        """Tries the verifier on the solution, the untouched state, each near miss and each valid variant,
        and on the faults that any of this service's tasks can have."""

    @abstractmethod
    def audit(self, task: Task, solved: Path | None) -> Iterable[Finding]:
        """Tries a written task's verifier, in the sandbox: on the solution first, and then on faults.

        `solved` is a folder like those that `--solutions` keeps; without it the task has its solution file.
        """

    @abstractmethod
    def require_server(self, server: str | Path | None) -> None:
        """Installs the MCP server if need be, or refuses with what is missing. A run calls it first."""

    def tool_schemas(self) -> list[dict[str, Any]] | None:
        """The server's tools, for exporting attempts that MCPMark saved. With None, those are left out."""
        return None

    def container(self, task: Task) -> Container | None:
        """The task for `export --format harbor`, which leaves it out if this is None."""
        return None

    @abstractmethod
    def open_session(self, server: str | Path | None) -> Session:
        """A session that has no task yet. `server` is the user's `--server`, if this service is the default.

        It must not need the MCP server until tools are asked for.
        """
