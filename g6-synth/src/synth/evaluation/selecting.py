"""Chooses tasks by how a model has fared on them."""

from collections.abc import Sequence
from pathlib import Path

from g6.core import Refusal
from synth.evaluation.codes import NO_RESULTS
from synth.evaluation.results import find_attempts, grouped
from synth.service import Task


def sometimes_passed(tasks: Sequence[Task], results: str | Path) -> list[Task]:
    """The tasks that the one model under `results` has both passed and failed: those that give RL a signal.

    Scripted and unscored attempts don't count, nor do those at a task that has changed since.
    Refuses if `results` holds several models, or no task here with two scored attempts.
    """
    attempts = [
        each for each in find_attempts([Path(results)]) if not each.scripted and each.outcome != "unscored"
    ]
    if len(models := sorted({attempt.model for attempt in attempts})) > 1:
        raise Refusal(
            NO_RESULTS,
            f"{results} holds attempts of several models: {', '.join(models)}.",
            next="Name the folder of one of them.",
        )
    by_name = grouped(attempts, lambda attempt: f"{attempt.meta.mcp}/{attempt.task}")

    def outcomes(task: Task) -> list[str]:
        own = by_name.get(f"{task.service}/{task.name}", [])
        digest = own and task.digests()[1]
        return [each.outcome for each in own if not each.meta.synth or each.meta.synth.task_sha256 == digest]

    tried = {task: outcomes(task) for task in tasks}
    if all(len(each) < 2 for each in tried.values()):
        raise Refusal(
            NO_RESULTS,
            f"None of the {len(tasks)} tasks, as it is now, has two scored attempts by a model in {results}.",
            next="Run `g6 synth run` on them with --k 2 or more.",
        )
    return [task for task, each in tried.items() if len(set(each)) > 1]
