"""Finding the tasks of every installed service, in MCPMark's layout."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from g6.core import Refusal
from g6.core.suggest import did_you_mean
from synth.codes import DAMAGED_TASK
from synth.evaluation.codes import NO_TASKS
from synth.evaluation.records import read_record
from synth.service import Service, Task
from synth.service.registry import installed_services, service_named
from synth.service.task import Structure


class _Origin(BaseModel):
    generator: str | None = None
    difficulty: str | None = None
    looks_at: tuple[str, ...] = ("metadata", "contents")
    structure: Structure | None = None


class _TaskMeta(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    category_id: str | None = None
    task_id: str | None = None
    difficulty: str = "unknown"
    mcp: Any = None
    synth: _Origin = _Origin()


def find_tasks(root: str | Path = ".", select: Sequence[str] | str = ()) -> list[Task]:
    """The installed services' tasks under `root`, or those that match any of `select`.

    As in MCPMark, a selection is `all`, a category, `category/task`, or else part of a task's name.
    It may also be a service's name, or the path of a task's folder.
    """
    root = Path(root).resolve()
    patterns = [select] if isinstance(select, str) else list(select) or ["all"]
    paths = [pattern for pattern in patterns if _is_task_folder(Path(pattern))]
    chosen = [load_task(path, root) for path in paths]
    if names := [pattern for pattern in patterns if pattern not in paths]:
        tasks = _all_tasks(root)
        chosen += [task for name in names for task in _matching(tasks, name)]
    return _distinct(chosen)


def load_task(folder: str | Path, root: str | Path = ".") -> Task:
    """The task in `folder`. If that is not under a `tasks/`, its environment is looked for under `root`."""
    folder, root = Path(folder).resolve(), Path(root).resolve()
    if not _is_task_folder(folder):
        raise Refusal(NO_TASKS, f"{folder} is not a task: it needs description.md and verify.py.")
    if folder.match("tasks/*/*/*/*"):
        service, root = service_named(folder.parts[-4]), folder.parents[4]
    else:
        service = _declared_service(_meta(folder))
    return _load(folder, service, service.environments(root))


def left_out_notices(root: Path) -> list[str]:
    """What to tell a user who asked for every task under `root`."""
    return [
        f"left out {count} task(s) of `{service}`, which no installed plugin supplies."
        for service, count in _tasks_without_a_service(root).items()
    ]


def _tasks_without_a_service(root: Path) -> dict[str, int]:
    """How many tasks under `root` belong to each service that is not installed."""
    others = [each for each in sorted(root.glob("tasks/*/")) if each.name not in installed_services()]
    return {each.name: count for each in others if (count := len(_task_folders(each)))}


def _all_tasks(root: Path) -> list[Task]:
    tasks = []
    for name, service in installed_services().items():
        environments = service.environments(root)
        tasks += [_load(folder, service, environments) for folder in _task_folders(root / "tasks" / name)]
    if tasks:
        return tasks
    if others := _tasks_without_a_service(root):
        raise Refusal(
            NO_TASKS,
            f"No installed plugin supplies the services of the tasks under {root}: {', '.join(others)}.",
            next="Install their plugins. `g6 doctor` lists plugins that failed to load.",
        )
    raise Refusal(
        NO_TASKS,
        f"There is no task under {root / 'tasks'}.",
        next="Run `g6 synth generate` here, or name the folder that holds `tasks` with --dir.",
    )


def _task_folders(service_folder: Path) -> list[Path]:
    return [
        folder
        for folder in sorted(service_folder.glob("*/*/*"))
        if _is_task_folder(folder) and not any(part.startswith(".") for part in folder.parts[-3:])
    ]


def _is_task_folder(folder: Path) -> bool:
    return (folder / "description.md").is_file() and (folder / "verify.py").is_file()


def _meta(folder: Path) -> _TaskMeta:
    path = folder / "meta.json"
    return read_record(path, _TaskMeta, DAMAGED_TASK) if path.exists() else _TaskMeta()


def _declared_service(meta: _TaskMeta) -> Service:
    match meta.mcp:
        case [str(name), *_]:
            return service_named(name)
    return next(service for service in installed_services().values() if service.is_default)


def _load(folder: Path, service: Service, environments: Path) -> Task:
    meta = _meta(folder)
    category_id, task_id = meta.category_id or folder.parent.name, meta.task_id or folder.name
    for name in (category_id, task_id):
        if Path(name).name != name or name == ".." or not name.isprintable():
            raise Refusal(
                DAMAGED_TASK, f"{folder / 'meta.json'} gives the id {name!r}, which can't name a folder."
            )
    return Task(
        category_id=category_id,
        task_id=task_id,
        folder=folder,
        environment=folder / service.state_file if service.state_file else environments / category_id,
        generator=meta.synth.generator or category_id,
        difficulty=meta.synth.difficulty or meta.difficulty,
        looks_at=meta.synth.looks_at,
        structure=meta.synth.structure,
        service=service.name,
        solution_name=service.solution_file,
    )


def _matching(tasks: list[Task], pattern: str) -> list[Task]:
    if pattern.lower() == "all":
        return tasks
    exact = [task for task in tasks if pattern in (task.category_id, f"{task.category_id}/{task.task_id}")]
    exact = exact or [task for task in tasks if task.service == pattern]
    if matches := exact or [task for task in tasks if pattern in task.name]:
        return matches
    hint = did_you_mean(
        pattern, sorted({name for task in tasks for name in (task.category_id, task.generator)})
    )
    raise Refusal(NO_TASKS, f"None of the {len(tasks)} tasks matches `{pattern}`.{hint}")


def _distinct(tasks: Iterable[Task]) -> list[Task]:
    by_name: dict[tuple[str, str, str], Task] = {}
    for task in tasks:
        first = by_name.setdefault((task.service, task.suite, task.name), task)
        if first != task:
            raise Refusal(
                DAMAGED_TASK,
                f"{first.folder} and {task.folder} are both named {task.name}.",
                next="Make the ids in each meta.json equal to its folder names.",
            )
    return list(by_name.values())
