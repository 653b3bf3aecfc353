"""One attempt, from a fresh environment to its saved verdict."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from g6.core import Refusal
from g6.core.llm import LLMCaller
from synth.evaluation.agent import AgentLimits, Episode, play
from synth.evaluation.environment import Environment
from synth.evaluation.pool import Pool
from synth.evaluation.results import (
    OUTAGE_PREFIX,
    Attempt,
    AttemptMeta,
    ExecutionResult,
    Provenance,
    save_attempt,
)
from synth.evaluation.trajectory import encode_trajectory
from synth.service import Task, Verdict


@dataclass(frozen=True)
class Player:
    """Who attempts the tasks: a model, or the script that performs a known solution."""

    name: str
    caller_for: Callable[[Environment], LLMCaller]
    limits: AgentLimits
    scripted: bool = False
    reasoning_effort: str = "default"

    @property
    def folder_name(self) -> str:
        return self.name if self.reasoning_effort == "default" else f"{self.name}-{self.reasoning_effort}"


def make_attempt(
    player: Player, task: Task, pool: Pool, folder: Path, check_cancelled: Callable[[], None]
) -> Attempt:
    started_at, start = datetime.now(UTC), time.monotonic()
    environment_sha256, task_sha256 = task.digests()
    prompt = task.prompt
    with ExitStack() as stack:
        agent_start, root = time.monotonic(), None
        try:
            environment = stack.enter_context(pool.environment(task))
            environment.tools  # noqa: B018 (starts the server, whose failure is an outage)
        except Refusal as failure:
            episode = Episode([], outage=failure.message)
        else:
            caller = player.caller_for(environment)
            agent_start, root = time.monotonic(), str(environment.root)
            episode = play(caller, prompt, environment, player.limits, check_cancelled)
        agent_seconds = time.monotonic() - agent_start
        verdict = None
        if not episode.outage:
            try:
                verdict = environment.score(encode_trajectory(episode.steps))
            except Refusal as failure:
                episode.outage = failure.message
    usage = episode.usage
    meta = AttemptMeta(
        task_name=task.name,
        model_name=player.name,
        litellm_run_model_name=None if player.scripted else player.name.rpartition("/")[2],
        reasoning_effort=player.reasoning_effort,
        mcp=task.service,
        timeout=player.limits.seconds,
        time={"start": started_at.isoformat(), "end": datetime.now(UTC).isoformat()},
        agent_execution_time=agent_seconds,
        task_execution_time=time.monotonic() - start,
        execution_result=_execution_result(episode, verdict),
        token_usage={**asdict(usage), "total_tokens": usage.input_tokens + usage.output_tokens},
        turn_count=episode.turns,
        synth=Provenance(
            scripted=player.scripted,
            scored=verdict is not None,
            generator=task.generator,
            difficulty=task.difficulty,
            structure=task.structure,
            environment_sha256=environment_sha256,
            task_sha256=task_sha256,
            root=root,
            max_turns=player.limits.turns,
            temperature=player.limits.temperature,
            max_tokens=player.limits.max_tokens,
            verifier_isolation=verdict.isolation.level if verdict else None,
        ),
    )
    return save_attempt(folder, meta, episode.steps, episode.tools)


def _execution_result(episode: Episode, verdict: Verdict | None) -> ExecutionResult:
    if verdict is None:
        return ExecutionResult(success=False, error_message=f"{OUTAGE_PREFIX}{episode.outage}")
    return ExecutionResult(
        success=verdict.passed,
        error_message=episode.stopped_by,
        verification_error=verdict.error,
        verification_output=verdict.output,
    )
