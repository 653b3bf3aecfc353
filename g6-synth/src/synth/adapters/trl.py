"""Tasks as an environment of TRL's `GRPOTrainer`."""

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from types import GenericAlias
from typing import Any, ClassVar, Literal

from g6.core import Refusal, require
from synth.adapters.rollout import Rollout, TaskSource, lasting_pool, runnable_tasks
from synth.evaluation.pool import Pool
from synth.evaluation.prompts import prompt_rows
from synth.service import Task

__all__ = ["grpo_arguments"]

_SIMPLE_TYPES: dict[str, type] = {"string": str, "integer": int, "number": float, "boolean": bool}


def grpo_arguments(
    source: TaskSource = ".", select: Sequence[str] | str = (), *, partial: bool = False
) -> dict[str, Any]:
    """`train_dataset`, `environment_factory` and `reward_funcs` for `GRPOTrainer`.

    `source` is a list of tasks, or the folder that holds `tasks/`, which `select` narrows as `--tasks` does.
    With `partial`, a failure earns up to 0.9. A rollout whose server failed has the reward None, which TRL
    leaves out. Refuses if a server can't be started."""
    datasets = require("datasets", package="trl")
    tasks, pool = runnable_tasks(source, select), lasting_pool()
    by_service = {task.service: task for task in tasks}

    def verifier(
        completions: list[list[dict[str, Any]]], environments: list[_TaskEnvironment], **_: object
    ) -> list[float | None]:
        return [
            environment._reward(_last_words(completion), partial)
            for completion, environment in zip(completions, environments, strict=True)
        ]

    rows = [{**row, "environment": row["service"]} for row in prompt_rows(tasks)]
    by_folder = {str(task.folder): task for task in tasks}
    return {
        "train_dataset": datasets.Dataset.from_list(rows),
        "environment_factory": {
            name: _with_tools(pool, task, by_folder) for name, task in by_service.items()
        },
        "reward_funcs": [verifier],
    }


class _TaskEnvironment:
    """TRL offers each public method but `reset` to the model as a tool, so the rest are private."""

    _pool: ClassVar[Pool]
    _tasks: ClassVar[Mapping[str, Task]]
    _rollout: Rollout | Refusal | None = None

    def reset(self, folder: str, **_: object) -> None:
        if isinstance(self._rollout, Rollout):
            self._rollout.end()
        try:
            self._rollout = Rollout(self._pool, self._tasks[folder])
        except Refusal as outage:
            self._rollout = outage

    def _started(self) -> Rollout:
        if not isinstance(self._rollout, Rollout):
            raise self._rollout or RuntimeError("Call `reset` first.")
        return self._rollout

    def _reward(self, answer: str, partial: bool) -> float | None:
        try:
            return self._started().score(answer, partial).reward
        except Refusal as outage:
            warnings.warn(f"A rollout was not scored: {outage.message}", stacklevel=1)
            return None


def _with_tools(pool: Pool, sample: Task, tasks: Mapping[str, Task]) -> type[_TaskEnvironment]:
    probe = Rollout(pool, sample)
    probe.end()
    members = {tool["name"]: _tool_method(tool) for tool in probe.tools}
    return type(
        f"{sample.service.title()}Tools", (_TaskEnvironment,), {**members, "_pool": pool, "_tasks": tasks}
    )


def _tool_method(tool: Mapping[str, Any]) -> Callable[..., str]:
    """A method with the signature and docstring from which Transformers makes a tool's schema."""

    def method(self: _TaskEnvironment, /, **arguments: Any) -> str:
        return self._started().call(tool["name"], arguments)

    properties, required = tool["parameters"].get("properties", {}), tool["parameters"].get("required", ())
    hints = {name: _hint(schema) for name, schema in properties.items()}
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            annotation=hint,
            default=Parameter.empty if name in required else None,
        )
        for name, hint in hints.items()
    ]
    documented = [f"    {name}: {_description(name, schema)}" for name, schema in properties.items()]
    method.__name__ = method.__qualname__ = tool["name"]
    method.__doc__ = "\n".join(
        [" ".join((tool["description"] or tool["name"]).split()), "", "Args:", *documented]
    )
    method.__annotations__ = hints
    vars(method)["__signature__"] = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *parameters])
    return method


def _hint(schema: Mapping[str, Any]) -> Any:
    literal: Any = Literal
    match schema:
        case {"enum": list(choices)}:
            return literal[tuple(choices)]
        case {"type": "array", "items": dict(items)}:
            return GenericAlias(list, _hint(items))
        case {"type": "array" | "object" as kind}:
            return list if kind == "array" else dict
        case {"type": str(kind)} | {"type": [str(kind), *_]} if kind in _SIMPLE_TYPES:
            return _SIMPLE_TYPES[kind]
        case {"anyOf": [dict(first), *_]}:
            return _hint(first)
    return Any


def _description(name: str, schema: Mapping[str, Any]) -> str:
    """A type hint can't hold an object's fields or a default, so the description does."""
    words = schema.get("description") or schema.get("title") or name
    if "properties" in (inner := schema.get("items", schema)):
        words += f" (schema of each object: {json.dumps(inner)})"
    if "default" in schema:
        words += f" (default: {json.dumps(schema['default'])})"
    return " ".join(words.split())


def _last_words(completion: Sequence[Mapping[str, Any]]) -> str:
    said = [message.get("content") for message in completion if message["role"] == "assistant"]
    return str(said[-1] or "") if said else ""
