"""The script of a gold trajectory: look as an honest agent must, then carry out the known solution."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from g6.core.llm import LLMReply, ToolCall
from synth.changes import Changes
from synth.evaluation.tasks import Task

_FILES_PER_READ = 25

_Calls = list[tuple[str, dict[str, Any]]]


def gold_replies(task: Task, solution: Changes, root: Path) -> list[LLMReply]:
    """The turns of an agent that solves `task` in `root`. A turn's calls don't need each other's results."""
    numbers = count(1)
    turns = [*_looking(task.looks_at, root), *_acting(solution, root)]
    replies = [
        LLMReply(
            text,
            tool_calls=tuple(
                ToolCall(f"call_{next(numbers)}", tool, json.dumps(arguments, ensure_ascii=False))
                for tool, arguments in calls
            ),
        )
        for text, calls in turns
        if calls
    ]
    return [*replies, LLMReply(_closing_words(solution))]


def _looking(looks_at: Sequence[str], root: Path) -> Iterator[tuple[str, _Calls]]:
    yield "First I need to know which folder I can work in.", [("list_allowed_directories", {})]
    yield "Let me see what it holds.", [("directory_tree", {"path": str(root)})]
    paths = sorted(str(path) for path in root.rglob("*") if path.is_file())
    if "metadata" in looks_at:
        calls = [("get_file_info", {"path": path}) for path in paths]
        yield "I need each file's exact details.", calls
    if "contents" in looks_at:
        batches = [paths[first : first + _FILES_PER_READ] for first in range(0, len(paths), _FILES_PER_READ)]
        yield "Now I will read the files.", [("read_multiple_files", {"paths": batch}) for batch in batches]


def _acting(solution: Changes, root: Path) -> Iterator[tuple[str, _Calls]]:
    yield (
        "I will create the folders that are needed.",
        [("create_directory", {"path": str(root / folder)}) for folder in solution.folders],
    )
    yield (
        "Next, the files go to their places.",
        [
            ("move_file", {"source": str(root / old), "destination": str(root / new)})
            for old, new in solution.moves.items()
        ],
    )
    yield (
        "Now I can write the result.",
        [
            ("write_file", {"path": str(root / name), "content": text})
            for name, text in solution.writes.items()
        ],
    )


def _closing_words(solution: Changes) -> str:
    deeds = [
        ("created", solution.folders, "folder"),
        ("moved", solution.moves, "file"),
        ("wrote", solution.writes, "file"),
    ]
    done = [f"{verb} {len(items)} {noun}{'s' * (len(items) > 1)}" for verb, items, noun in deeds if items]
    return f"The task is done: I {', '.join(done) or 'changed nothing'}."
