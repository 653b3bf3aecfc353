"""Tasks as rows of prompts, with no trajectory."""

from collections.abc import Iterable
from typing import Any

from synth.evaluation.agent import SYSTEM_PROMPT
from synth.service import Task


def prompt_rows(tasks: Iterable[Task]) -> list[dict[str, Any]]:
    """A row for each task, whose `prompt` is the opening messages. `load_task` takes its `folder`."""
    return [
        {
            "prompt": [
                {"role": "system", "content": SYSTEM_PROMPT},
                {"role": "user", "content": task.prompt},
            ],
            "task": task.name,
            "folder": str(task.folder),
            "service": task.service,
            "generator": task.generator,
            "difficulty": task.difficulty,
        }
        for task in tasks
    ]
