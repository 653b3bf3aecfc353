"""Tasks as a `Taskset` of verifiers.

verifiers runs tools in a process of their own, and scores in the task's. So each environment lives in
the task's process, and one shared tool server relays every rollout's calls to it over a private socket.
"""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from g6.core import require
from synth.adapters.rollout import Rollout, lasting_pool, runnable_tasks
from synth.evaluation.agent import SYSTEM_PROMPT
from synth.evaluation.tasks import load_task

require("verifiers.v1", package="verifiers>=0.4")

import verifiers.v1 as vf  # noqa: E402
from mcp.types import CallToolResult, TextContent, Tool  # noqa: E402

__all__ = ["SynthTaskset"]

_POOL = lasting_pool()


class SynthState(vf.State):
    socket: str = ""


class SynthData(vf.TaskData):
    folder: str
    service: str
    generator: str
    difficulty: str
    partial: bool


class SynthConfig(vf.TasksetConfig):
    dir: Path = Path()
    """The folder that holds tasks/."""
    tasks: list[str] = Field(default_factory=list)
    """Categories, parts of names or tasks' folders. By default, all."""
    partial: bool = False
    """Whether a failure earns up to 0.9, by how much of the solution is in place."""


@dataclass(frozen=True)
class _Served:
    trace: vf.Trace
    rollout: Rollout
    listener: asyncio.Server


_SERVED: dict[str, _Served] = {}


class SynthTask(vf.Task[SynthData, SynthState]):
    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        # A task is not told when a rollout fails, so the next one frees its environment.
        for failed in [served.trace for served in _SERVED.values() if served.trace.is_completed]:
            await _end(failed)
        rollout = await asyncio.to_thread(Rollout, _POOL, load_task(self.data.folder))

        async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            call = json.loads(await reader.read())
            reply = await asyncio.to_thread(rollout.call, *call) if call else rollout.tools
            writer.write(json.dumps(reply).encode())
            writer.close()

        trace.state.socket = str(rollout.root.with_name("tools"))
        listener = await asyncio.start_unix_server(answer, trace.state.socket)
        _SERVED[trace.id] = _Served(trace, rollout, listener)

    @vf.reward
    async def verifier(self, trace: vf.Trace) -> float:
        try:
            verdict = await asyncio.to_thread(
                _SERVED[trace.id].rollout.score, trace.last_reply, self.data.partial
            )
        finally:
            await _end(trace)
        return verdict.reward


async def _end(trace: vf.Trace) -> None:
    if served := _SERVED.pop(trace.id, None):
        served.listener.close()
        await asyncio.to_thread(served.rollout.end)


class SynthTools(vf.Toolset[vf.SharedToolsetConfig, SynthState]):
    TOOL_PREFIX = None

    def register(self, mcp: Any) -> None:
        # The tools depend on the rollout's service, so none is registered ahead.
        mcp.list_tools, mcp.call_tool = self._with_state(self._list), self._with_state(self._call)

    async def _list(self) -> list[Tool]:
        return [
            Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
            for tool in await self._relay()
        ]

    async def _call(self, name: str, arguments: dict[str, Any], context: object = None) -> CallToolResult:
        return CallToolResult(content=[TextContent(type="text", text=await self._relay(name, arguments))])

    async def _relay(self, *call: object) -> Any:
        reader, writer = await asyncio.open_unix_connection(self.state.socket)
        try:
            writer.write(json.dumps(call).encode())
            writer.write_eof()
            return json.loads(await reader.read())
        finally:
            writer.close()


class SynthTaskset(vf.Taskset[SynthTask, SynthConfig]):
    """Every task under `dir`, of any service. A server's failure is the rollout's error."""

    def load(self) -> Iterator[SynthTask]:
        for task in runnable_tasks(self.config.dir, self.config.tasks):
            data = SynthData(
                name=task.name,
                prompt=task.prompt,
                system_prompt=SYSTEM_PROMPT,
                folder=str(task.folder),
                service=task.service,
                generator=task.generator,
                difficulty=task.difficulty,
                partial=self.config.partial,
            )
            yield SynthTask(data, self.config.task)

    @classmethod
    def toolsets(cls, config: SynthConfig) -> list[vf.Toolset]:
        return [SynthTools(vf.SharedToolsetConfig())]


if __name__ == "__main__":
    SynthTools.run()
