"""Tasks as a `Task` of Inspect AI."""

from collections.abc import Mapping, Sequence
from typing import Any

from g6.core import require
from synth.adapters.rollout import Rollout, TaskSource, lasting_pool, runnable_tasks
from synth.evaluation.agent import SYSTEM_PROMPT, AgentLimits
from synth.evaluation.tasks import load_task

require("inspect_ai", package="inspect-ai")

from anyio.to_thread import run_sync  # noqa: E402
from inspect_ai import Task  # noqa: E402
from inspect_ai.dataset import Sample  # noqa: E402
from inspect_ai.model import ChatMessageSystem, ChatMessageUser  # noqa: E402
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr  # noqa: E402
from inspect_ai.solver import Generate, Solver, TaskState, solver  # noqa: E402
from inspect_ai.tool import ToolDef, ToolParams  # noqa: E402

__all__ = ["inspect_task"]

_ROLLOUTS: dict[str, Rollout] = {}


def inspect_task(
    source: TaskSource = ".", select: Sequence[str] | str = (), *, partial: bool = False, **options: Any
) -> Task:
    """A list of tasks, or those in a folder that holds `tasks/`, narrowed by `select` as by `--tasks`.

    Each sample gets a fresh environment, with its tools in `state.tools`. With `partial`, a failure earns
    up to 0.9. A server's failure is the sample's error. `options` go to `Task`. Refuses if a server is
    missing."""
    samples = [
        Sample(
            input=[ChatMessageSystem(content=SYSTEM_PROMPT), ChatMessageUser(content=task.prompt)],
            id=f"{task.service}/{task.suite}/{task.name}",
            metadata={
                "folder": str(task.folder),
                "service": task.service,
                "generator": task.generator,
                "difficulty": task.difficulty,
            },
        )
        for task in runnable_tasks(source, select)
    ]
    defaults = {"name": "g6_synth", "turn_limit": AgentLimits.turns}
    return Task(
        samples, setup=environment(), scorer=verifier(partial), cleanup=_end, **{**defaults, **options}
    )


@solver
def environment() -> Solver:
    pool = lasting_pool()

    async def start(state: TaskState, generate: Generate) -> TaskState:
        task = load_task(state.metadata["folder"])
        rollout = _ROLLOUTS[state.uuid] = await run_sync(Rollout, pool, task)
        state.tools = [_tool(rollout, tool).as_tool() for tool in rollout.tools]
        return state

    return start


@scorer(metrics=[mean(), stderr()])
def verifier(partial: bool) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        said = [message.text for message in state.messages if message.role == "assistant"]
        answer = said[-1] if said else ""
        verdict = await run_sync(_ROLLOUTS[state.uuid].score, answer, partial)
        return Score(value=verdict.reward, answer=answer, explanation=verdict.output + (verdict.error or ""))

    return score


async def _end(state: TaskState) -> None:
    if rollout := _ROLLOUTS.pop(state.uuid, None):
        await run_sync(rollout.end)


def _tool(rollout: Rollout, tool: Mapping[str, Any]) -> ToolDef:
    async def call(**arguments: Any) -> str:
        return await run_sync(rollout.call, tool["name"], arguments)

    parameters = ToolParams.model_validate(tool["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name  # Inspect insists on one.
    # Inspect would cut a result at 16 kB, and a task may need all of a longer one.
    return ToolDef(
        call, tool["name"], tool["description"] or tool["name"], parameters, parallel=False, max_output=0
    )
