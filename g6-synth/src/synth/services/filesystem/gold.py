"""The script of a gold trajectory: look as an honest agent must, then carry out the known solution."""

from collections.abc import Iterator
from pathlib import Path

from synth.changes import Changes
from synth.service import Script, Task, Turn
from synth.services.filesystem.reasoning import read_reasoning

_FILES_PER_READ = 25


def gold_script(task: Task, root: Path) -> Script:
    solution = task.solution()
    for turn in [*_looking(task, root), *_acting(solution, root)]:
        if turn.calls:
            yield turn
    yield Turn(closing_words(solution))


def _looking(task: Task, root: Path) -> Iterator[Turn]:
    yield Turn("First I need to know which folder I can work in.", [("list_allowed_directories", {})])
    yield Turn("Let me see what it holds.", [("directory_tree", {"path": str(root)})])
    if reasoning := read_reasoning(task.folder):
        # The whole folder may be more than a context holds.
        paths = [str(root / path) for inquiry in reasoning.inquiries for path in inquiry.files]
    else:
        paths = sorted(str(path) for path in root.rglob("*") if path.is_file())
    if "metadata" in task.looks_at:
        calls = [("get_file_info", {"path": path}) for path in paths]
        yield Turn("I need each file's exact details.", calls)
    if "contents" in task.looks_at:
        batches = [paths[first : first + _FILES_PER_READ] for first in range(0, len(paths), _FILES_PER_READ)]
        yield Turn(
            "Now I will read the files.", [("read_multiple_files", {"paths": batch}) for batch in batches]
        )


def _acting(solution: Changes, root: Path) -> Iterator[Turn]:
    yield Turn(
        "I will create the folders that are needed.",
        [("create_directory", {"path": str(root / folder)}) for folder in solution.folders],
    )
    yield Turn(
        "Next, the files go to their places.",
        [
            ("move_file", {"source": str(root / old), "destination": str(root / new)})
            for old, new in solution.moves.items()
        ],
    )
    yield Turn(
        "Now I can write the result.",
        [
            ("write_file", {"path": str(root / name), "content": text})
            for name, text in solution.writes.items()
        ],
    )


def closing_words(solution: Changes) -> str:
    deeds = [
        ("created", solution.folders, "folder"),
        ("moved", solution.moves, "file"),
        ("wrote", solution.writes, "file"),
    ]
    done = [f"{verb} {len(items)} {noun}{'s' * (len(items) > 1)}" for verb, items, noun in deeds if items]
    return f"The task is done: I {', '.join(done) or 'changed nothing'}."
