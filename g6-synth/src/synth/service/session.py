"""One attempt after another at a service's tasks, with whatever can be kept warm between them."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from synth.service.connection import Connection, ServerCommand
from synth.service.scratch import Scratch, remove_tree
from synth.service.task import Task
from synth.service.verifying import Verdict


class Turn(NamedTuple):
    """What a scripted agent says, and the tools that it calls. No call needs another's result."""

    text: str
    calls: Sequence[tuple[str, Mapping[str, Any]]] = ()


Script = Generator[Turn, list[str], None]
"""Is sent the text of each call's result. Its last turn has no calls, and is its answer."""


class Session(ABC):
    """Used by one thread at a time. A failure that is not the agent's is raised as a `Refusal`."""

    keeps_server: ClassVar[bool] = False
    """Whether one MCP server can serve attempt after attempt. `command` must then never change."""
    task: Task
    root: Path
    """The attempt's private folder. Its path is the same after each reset."""

    def __init__(self) -> None:
        self._scratch = Scratch()
        self._connection: Connection | None = None
        self.root = self._scratch.path / "attempt" / "workspace"

    @abstractmethod
    def provision(self) -> None:
        """Puts the initial state of `self.task` in place of any earlier one. `root` is new and empty."""

    @abstractmethod
    def command(self) -> ServerCommand:
        """What starts the MCP server for this attempt, installing it first if need be."""

    @abstractmethod
    def verify(self, trajectory: bytes) -> Verdict:
        """Runs the task's verifier on the state as it is now. `trajectory` is a `messages.json`."""

    @abstractmethod
    def gold(self) -> Script:
        """An agent that looks as an honest one must, and then carries out the task's known solution."""

    def worked(self) -> Script:
        """Like `gold`, but showing its reasoning and varying its ways, for a service that can."""
        return self.gold()

    def progress(self, trajectory: bytes) -> float:
        """How much of the known solution is in place, from 0 to 1. See `share_done`."""
        return 0.0

    def reset(self, task: Task) -> None:
        task.require_environment()
        if self._connection and not (self.keeps_server and self._connection.answers()):
            self.disconnect()
        self.task = task
        remove_tree(self.root.parent)
        self.root.mkdir(parents=True)
        self.provision()

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools' schemas, in OpenAI's chat format."""
        return self._connect().tools

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Runs a tool, and returns the text that MCPMark shows a model: the whole result, errors included."""
        return self._connect().call(name, arguments)

    @property
    def connected(self) -> bool:
        """Whether this session has started its MCP server."""
        return self._connection is not None

    def disconnect(self) -> None:
        """Ends the MCP server. The next use of the tools starts another."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def close(self) -> None:
        """A subclass that starts anything else ends it here, after calling this."""
        self.disconnect()
        self._scratch.close()

    def _connect(self) -> Connection:
        self._connection = self._connection or Connection(self.task.service, self.command())
        return self._connection
