"""For reinforcement learning: make a fresh environment, let a policy act in it, and score it."""

from synth.evaluation.agent import SYSTEM_PROMPT
from synth.evaluation.environment import Environment, Verdict
from synth.evaluation.tasks import Task, find_tasks
from synth.services.filesystem.server import FilesystemServer

__all__ = ["SYSTEM_PROMPT", "Environment", "FilesystemServer", "Task", "Verdict", "find_tasks"]
