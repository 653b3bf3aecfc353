"""Running a model on tasks, k times each, and resuming where an earlier run stopped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from g6.core import Call, Output, Refusal, WarningCard
from synth.evaluation.agent import AgentLimits
from synth.evaluation.attempt import Player, make_attempt
from synth.evaluation.codes import SCORED, STALE_RESULTS, UNSCORED
from synth.evaluation.pool import Pool, in_parallel, require_servers
from synth.evaluation.results import OUTAGE_PREFIX, Attempt, AttemptMeta, attempt_folder
from synth.evaluation.run_summary import write_run_summary
from synth.evaluation.scores import ModelScores, score_models
from synth.llm import model_caller
from synth.service import Task

# A wrong key or a dead provider fails every attempt, and thousands may be waiting.
_OUTAGES_IN_A_ROW = 20


class RunOutcome(Output):
    results: str
    attempts: int
    resumed: int
    passed: int
    failed: int
    unscored: int
    not_started: int
    causes: list[str]
    scores: list[ModelScores]

    def require_complete(self) -> None:
        if missing := self.unscored + self.not_started:
            raise Refusal(
                UNSCORED,
                " ".join([f"{missing} of {self.attempts} attempts were not scored.", *self.causes]),
                next="Fix the cause and run the same command again: scored attempts are kept.",
                fields=self,
            )

    def card(self) -> WarningCard:
        return WarningCard(
            SCORED,
            f"{self.passed} of {self.attempts} attempts passed ({self.resumed} kept from an earlier run).",
            next=f"Read them with `g6 synth report {self.results}`.",
        )


@dataclass(frozen=True)
class _Slot:
    task: Task
    folder: Path


def model_player(
    model: str | None, root: Path, *, api_base: str | None, reasoning_effort: str, limits: AgentLimits
) -> Player:
    options = {} if reasoning_effort == "default" else {"reasoning_effort": reasoning_effort}
    caller = model_caller(model, root, api_base=api_base, options=options)
    caller.check(temperature=limits.temperature, max_tokens=limits.max_tokens, **options)
    return Player(caller.model, lambda _: caller, limits, reasoning_effort=reasoning_effort)


def run_model(
    player: Player,
    tasks: Sequence[Task],
    experiment: Path,
    *,
    k: int,
    jobs: int,
    server: str | None,
    call: Call,
) -> RunOutcome:
    """Fill `experiment` with `k` scored attempts at each task, keeping those that it already holds."""
    ready = [task for task in tasks if task.environment.exists()]
    stranded = [task for task in tasks if not task.environment.exists()]
    slots = [
        _Slot(task, attempt_folder(experiment, player.folder_name, task, run))
        for run in range(1, k + 1)
        for task in ready
    ]
    kept = {slot: attempt for slot in slots if (attempt := _scored_attempt(slot, player))}
    waiting = [slot for slot in slots if slot not in kept]

    def attempt_slot(slot: _Slot, pool: Pool, check_cancelled: Callable[[], None]) -> Attempt:
        return make_attempt(player, slot.task, pool, slot.folder, check_cancelled)

    attempts = list(kept.values())
    outages_in_a_row = 0
    require_servers([slot.task for slot in waiting], server)
    with in_parallel(attempt_slot, waiting, jobs, server) as finished:
        call.progress(len(attempts), len(slots), "starting")
        for attempt in finished:
            attempts.append(attempt)
            call.progress(len(attempts), len(slots), f"{attempt.task}: {attempt.outcome}")
            outages_in_a_row = outages_in_a_row + 1 if attempt.outcome == "unscored" else 0
            if outages_in_a_row == _OUTAGES_IN_A_ROW:
                break
    for run_folder in {attempt.folder.parent for attempt in attempts}:
        write_run_summary(run_folder)

    outcomes = Counter(attempt.outcome for attempt in attempts)
    return RunOutcome(
        results=str(experiment),
        attempts=k * len(tasks),
        resumed=len(kept),
        passed=outcomes["pass"],
        failed=outcomes["fail"],
        unscored=outcomes["unscored"],
        not_started=k * len(tasks) - len(attempts),
        causes=_causes(attempts, stranded),
        scores=score_models(attempts, k),
    )


def _scored_attempt(slot: _Slot, player: Player) -> Attempt | None:
    if not (slot.folder / "meta.json").exists():
        return None
    attempt = Attempt.read(slot.folder)
    if attempt.outcome == "unscored":
        return None
    if differences := list(_differences(attempt.meta, slot.task, player)):
        raise Refusal(
            STALE_RESULTS,
            f"{slot.folder} holds an attempt made with {' and '.join(differences)}.",
            next="Choose another --exp-name, or delete that folder.",
        )
    return attempt


def _differences(saved: AttemptMeta, task: Task, player: Player) -> Iterator[str]:
    """What would make a saved attempt's score mean something else than a new one's."""
    origin, limits = saved.synth, player.limits
    if origin is None:
        return
    if origin.task_sha256 != task.digests()[1]:
        yield f"another version of {task.name}"
    settings: list[tuple[str, object, object]] = [
        ("--model", saved.model_name, player.name),
        ("--reasoning-effort", saved.reasoning_effort, player.reasoning_effort),
        ("--temperature", origin.temperature, limits.temperature),
        ("--max-tokens", origin.max_tokens, limits.max_tokens),
    ]
    # An attempt that ended short of both the old and the new limit is the same under either.
    if (saved.turn_count or 0) >= min(origin.max_turns, limits.turns):
        settings.append(("--max-turns", origin.max_turns, limits.turns))
    if saved.timeout and saved.agent_execution_time >= min(saved.timeout, limits.seconds):
        settings.append(("--timeout", saved.timeout, limits.seconds))
    for flag, then, now in settings:
        if then != now:
            yield f"no {flag}" if then is None else f"{flag} {then}"


def _causes(attempts: Sequence[Attempt], stranded: Sequence[Task]) -> list[str]:
    outages = [attempt.meta.execution_result for attempt in attempts if attempt.outcome == "unscored"]
    causes = [result.explanation.removeprefix(OUTAGE_PREFIX) for result in outages[-1:]]
    if stranded:
        causes.append(
            f"{len(stranded)} task(s) have no environment, such as {stranded[0].environment}; "
            "--tasks can leave them out."
        )
    return causes
