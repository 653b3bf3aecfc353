"""Gold trajectories: each task's known solution, performed through the real server."""

from collections.abc import Callable, Sequence
from pathlib import Path

from g6.core import Call, Output, Refusal, WarningCard
from g6.core.llm import ScriptedCaller
from synth.evaluation.agent import AgentLimits
from synth.evaluation.attempt import Player, make_attempt
from synth.evaluation.codes import SOLVED, UNSOLVED
from synth.evaluation.environment import Environment
from synth.evaluation.results import attempt_folder
from synth.evaluation.run_summary import write_run_summary
from synth.evaluation.server_pool import on_servers
from synth.evaluation.tasks import Task
from synth.services.filesystem.gold import gold_replies
from synth.services.filesystem.server import FilesystemServer


class Solving(Output):
    results: str
    solved: int
    failed: dict[str, str]
    without_solution: list[str]

    def card(self) -> WarningCard:
        message = f"Solved {self.solved} task(s) through the real server, and each verifier passed."
        if self.without_solution:
            message += f" Left out {len(self.without_solution)} without a solution.json."
        return WarningCard(SOLVED, message, next=f"Read them with `g6 synth trace {self.results} --list`.")


def _gold_script(environment: Environment) -> ScriptedCaller:
    task, root = environment.task, environment.root
    return ScriptedCaller(*gold_replies(task, task.solution(), root))


GOLD = Player("scripted", _gold_script, AgentLimits(), scripted=True)


def solve_tasks(
    tasks: Sequence[Task], experiment: Path, *, jobs: int, server: str | None, call: Call
) -> Solving:
    """Save a gold trajectory for each task that has a solution, in place of any earlier one."""
    solvable = [task for task in tasks if task.solution_file.exists()]
    if not solvable:
        raise Refusal(
            UNSOLVED,
            f"None of the {len(tasks)} tasks has a solution.json.",
            next="Only tasks from `g6 synth generate` carry their solution.",
        )
    run_folders = set()

    def solve(task: Task, server: FilesystemServer, check_cancelled: Callable[[], None]) -> dict[str, str]:
        """The task's name with why it failed, or nothing."""
        folder = attempt_folder(experiment, GOLD.name, task, run=1)
        try:
            attempt = make_attempt(GOLD, task, server, folder, check_cancelled)
        except Refusal as refusal:
            return {task.name: refusal.message}
        run_folders.add(folder.parent)
        return {} if attempt.outcome == "pass" else {task.name: attempt.meta.execution_result.explanation}

    failed: dict[str, str] = {}
    with on_servers(solve, solvable, jobs, server) as finished:
        for done, failure in enumerate(finished, start=1):
            failed |= failure
            call.progress(done, len(solvable))
    for run_folder in run_folders:
        write_run_summary(run_folder)
    solving = Solving(
        results=str(experiment),
        solved=len(solvable) - len(failed),
        failed=dict(sorted(failed.items())),
        without_solution=[task.name for task in tasks if not task.solution_file.exists()],
    )
    if failed:
        name, reason = min(failed.items())
        message = f"{len(failed)} of {len(solvable)} tasks were not solved. The first is {name}: {reason}"
        raise Refusal(UNSOLVED, message, next="Add --json to see them all.", fields=solving)
    return solving
