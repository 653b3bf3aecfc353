"""For reinforcement learning on any service: reset an environment, let a policy act in it, and score it."""

from synth.evaluation.agent import SYSTEM_PROMPT
from synth.evaluation.environment import Environment
from synth.evaluation.pool import Pool
from synth.evaluation.prompts import prompt_rows
from synth.evaluation.selecting import sometimes_passed
from synth.evaluation.tasks import find_tasks, load_task
from synth.exporting.splits import split_tasks
from synth.service import Task, Verdict
from synth.services.filesystem.server import FilesystemServer

__all__ = [
    "SYSTEM_PROMPT",
    "Environment",
    "FilesystemServer",
    "Pool",
    "Task",
    "Verdict",
    "find_tasks",
    "load_task",
    "prompt_rows",
    "sometimes_passed",
    "split_tasks",
]
