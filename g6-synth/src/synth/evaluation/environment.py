"""One attempt after another at tasks of any service: reset, tools, call and score."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from json import dumps
from pathlib import Path
from typing import Any, Self

from g6.core import Refusal
from g6.core.llm import ToolCall
from synth.codes import SERVER_FAILED
from synth.evaluation.codes import UNSOLVED
from synth.evaluation.trajectory import (
    Instruction,
    Step,
    Thought,
    ToolResult,
    arguments_of,
    encode_trajectory,
)
from synth.service import Script, ServerCommand, Session, Task, Verdict
from synth.service.registry import service_named

# Keeps a pass well ahead of the best failure.
_BEST_FAILURE = 0.9
BAD_CALL = "Error: a call needs a tool's name, and its arguments must be one valid JSON object."


class Environment:
    """A fresh, private copy of a task's state, for one thread. `close`, or a `with` block, ends it.

    The MCP server starts when tools are first used. `server` chooses the filesystem server, as `--server`
    does. A failure that is not the agent's is raised as a `Refusal`, and `reset` recovers from it.
    """

    root: Path
    """The attempt's private folder, which for a filesystem task holds its files."""

    def __init__(self, task: Task, *, server: str | Path | None = None) -> None:
        self.task = task
        self._server = server
        self._sessions: dict[str, Session] = {}
        self._current: Session | None = None
        self._steps: list[Step] = []
        try:
            self.reset()
        except BaseException:
            self.close()
            raise

    def reset(self, task: Task | None = None) -> None:
        """Starts a new attempt at `task`, of any service, or at the same task. Servers are kept warm."""
        self.task = task = task or self.task
        self._current, self._steps = None, []
        if task.service not in self._sessions:
            service = service_named(task.service)
            self._sessions[task.service] = service.open_session(self._server if service.is_default else None)
        self._sessions[task.service].reset(task)
        self._current = self._sessions[task.service]
        self.root = self._current.root

    @property
    def command(self) -> ServerCommand:
        """What starts the MCP server on this attempt's state, for a stack that has its own MCP client."""
        return self._session.command()

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The tools' schemas, in OpenAI's chat format."""
        return self._session.tools

    def call(self, name: str, arguments: Mapping[str, Any], *, plain: bool = False) -> str:
        """Runs a tool. Returns the whole result as MCPMark shows it, errors included, or its `plain` text."""
        call = ToolCall(f"call_{len(self._steps) // 2 + 1}", name, dumps(dict(arguments), default=str))
        # A lone surrogate, which a model can write in JSON, would end the connection.
        sendable = name.isprintable() and arguments_of(call) is not None
        result = ToolResult(call.id, self._session.call(name, arguments) if sendable else BAD_CALL)
        self._steps += [call, result]
        return result.text if plain else result.raw

    def score(self, trajectory: bytes | None = None, *, answer: str = "", partial: bool = False) -> Verdict:
        """Runs the verifier, in the sandbox, on the state as it is now.

        `trajectory` is the `messages.json` that a verifier may read through `MCP_MESSAGES`. By default it
        holds the calls made here and then `answer`, the agent's last message. With `partial`, a failure's
        reward is up to 0.9, by how much of the known solution is in place.
        """
        if trajectory is None:
            steps = [*self._steps, Thought(answer)] if answer else self._steps
            trajectory = encode_trajectory([Instruction(self.task.prompt), *steps] if steps else [])
        verdict = self._session.verify(trajectory)
        if verdict.passed or not partial or not self.task.solution_file.exists():
            return verdict
        return replace(verdict, partial_reward=_BEST_FAILURE * self._session.progress(trajectory))

    def gold(self, *, worked: bool = False) -> Script:
        """The turns of an agent that solves the task. Send it the plain text of each turn's results."""
        if not self.task.solution_file.exists():
            raise Refusal(UNSOLVED, f"{self.task.name} has no {self.task.solution_name}.")
        return self._session.worked() if worked else self._session.gold()

    def close(self) -> None:
        with ExitStack() as closing:
            for session in self._sessions.values():
                closing.callback(session.close)
            self._sessions, self._current = {}, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _session(self) -> Session:
        if self._current is None:
            message = "The environment is closed, or its last reset failed."
            raise Refusal(SERVER_FAILED, message, next="Call `reset` first.")
        return self._current
