"""Gold trajectories: each task's known solution, performed through the real server."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from g6.core import Call, Output, Refusal, WarningCard
from g6.core.llm import LLMReply, LLMRequest, ToolCall
from synth.evaluation.agent import AgentLimits
from synth.evaluation.attempt import Player, make_attempt
from synth.evaluation.codes import SOLVED, UNSOLVED
from synth.evaluation.environment import Environment
from synth.evaluation.pool import Pool, in_parallel, require_servers
from synth.evaluation.results import attempt_folder
from synth.evaluation.run_summary import write_run_summary
from synth.evaluation.trajectory import ToolResult
from synth.service import Task


class Solving(Output):
    results: str
    solved: int
    failed: dict[str, str]
    without_solution: list[str]

    def card(self) -> WarningCard:
        message = f"Solved {self.solved} task(s) through the real server, and each verifier passed."
        if self.without_solution:
            message += f" Left out {len(self.without_solution)} without a stored solution."
        return WarningCard(SOLVED, message, next=f"Read them with `g6 synth trace {self.results} --list`.")


class _GoldCaller:
    """Stands where a model would, and says what the service's gold script says."""

    def __init__(self, environment: Environment, worked: bool = False) -> None:
        self._script = environment.gold(worked=worked)
        self._numbers = count(1)
        self._awaited = 0

    def complete(self, request: LLMRequest) -> LLMReply:
        if self._awaited:
            shown = request.messages[-self._awaited :]
            turn = self._script.send([ToolResult("", message["content"]).text for message in shown])
        else:
            turn = next(self._script)
        self._awaited = len(turn.calls)
        calls = [
            ToolCall(f"call_{next(self._numbers)}", tool, json.dumps(dict(arguments), ensure_ascii=False))
            for tool, arguments in turn.calls
        ]
        return LLMReply(turn.text, tool_calls=tuple(calls))


GOLD = Player("scripted", _GoldCaller, AgentLimits(), scripted=True)
WORKED = Player("scripted-worked", partial(_GoldCaller, worked=True), AgentLimits(), scripted=True)


def solve_tasks(
    tasks: Sequence[Task],
    experiment: Path,
    *,
    jobs: int,
    server: str | None,
    call: Call,
    worked: bool = False,
) -> Solving:
    """Save a gold trajectory for each task that has a solution, in place of any earlier one."""
    solvable = [task for task in tasks if task.solution_file.exists()]
    if not solvable:
        raise Refusal(
            UNSOLVED,
            f"None of the {len(tasks)} tasks has a stored solution.",
            next="Only tasks from `g6 synth generate` carry their solution.",
        )
    player = WORKED if worked else GOLD
    run_folders = set()

    def solve(task: Task, pool: Pool, check_cancelled: Callable[[], None]) -> dict[str, str]:
        """The task's name with why it failed, or nothing."""
        folder = attempt_folder(experiment, player.name, task, run=1)
        try:
            attempt = make_attempt(player, task, pool, folder, check_cancelled)
        except Refusal as refusal:
            return {task.name: refusal.message}
        run_folders.add(folder.parent)
        return {} if attempt.outcome == "pass" else {task.name: attempt.meta.execution_result.explanation}

    failed: dict[str, str] = {}
    require_servers(solvable, server)
    with in_parallel(solve, solvable, jobs, server) as finished:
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
