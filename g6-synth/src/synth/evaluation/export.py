"""Trajectories as chat-format JSON Lines, in splits that share no environment."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from g6.core import Call, Output, Refusal, WarningCard
from g6.core.files import read_json, staged_directory
from g6.core.llm import ToolCall
from synth.evaluation.agent import SYSTEM_PROMPT
from synth.evaluation.codes import EXPORTED, NO_RESULTS
from synth.evaluation.results import Attempt
from synth.evaluation.trajectory import Instruction, Step, Thought, ToolResult, arguments_of
from synth.services.filesystem.server import FilesystemServer

_FORMAT = 1


class Export(Output):
    folder: str
    train: int
    test: int
    left_out: dict[str, int]

    def card(self) -> WarningCard:
        message = f"Wrote {self.train} training and {self.test} test trajectories to {self.folder}."
        if self.left_out:
            message += f" Left out: {', '.join(f'{count} {why}' for why, count in self.left_out.items())}."
        return WarningCard(EXPORTED, message)


def export_attempts(
    attempts: Sequence[Attempt],
    folder: Path,
    *,
    test_fraction: float,
    seed: int,
    source: str,
    include_failed: bool,
    arguments_as_text: bool,
    call: Call,
) -> Export:
    """Write `train.jsonl` and `test.jsonl`. An empty split gets no file, as `datasets` can't load one."""
    reasons = [_reason_to_leave_out(attempt, source, include_failed) for attempt in attempts]
    chosen = [attempt for attempt, reason in zip(attempts, reasons, strict=True) if reason is None]
    left_out = Counter(reason for reason in reasons if reason)
    if not chosen:
        found = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
        hint = "Add --include-failed to export failures too." if "failed" in left_out else None
        raise Refusal(NO_RESULTS, f"There is nothing to export: the attempts are {found}.", next=hint)
    environments = _environments(chosen)
    held_out = _held_out(set(environments), test_fraction, seed)
    splits = ["test" if environment in held_out else "train" for environment in environments]
    default_tools = cache(_default_tools)
    with staged_directory(folder) as staging, ExitStack() as stack:
        files = {split: stack.enter_context((staging / f"{split}.jsonl").open("wb")) for split in set(splits)}
        for done, (attempt, environment, split) in enumerate(zip(chosen, environments, splits, strict=True)):
            call.progress(done, len(chosen))
            row = _row(attempt, environment, arguments_as_text, default_tools)
            files[split].write(json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n")
    return Export(
        folder=str(folder), train=splits.count("train"), test=splits.count("test"), left_out=left_out
    )


def _reason_to_leave_out(attempt: Attempt, source: str, include_failed: bool) -> str | None:
    if attempt.meta.mcp != "filesystem":
        return "of another service"
    if source not in ("all", _source(attempt)):
        return "of another source"
    if attempt.outcome == "unscored":
        return "unscored"
    return "failed" if attempt.outcome == "fail" and not include_failed else None


def _source(attempt: Attempt) -> str:
    return "scripted" if attempt.scripted else "model"


def _environments(attempts: Sequence[Attempt]) -> list[str]:
    """A name for each attempt's environment. Attempts linked by category or by content get the same."""
    alias: dict[str, str] = {}

    def name_of(key: str) -> str:
        while key in alias:
            key = alias[key]
        return key

    for attempt in attempts:
        if origin := attempt.meta.synth:
            first, second = sorted([name_of(attempt.category), name_of(origin.environment_sha256)])
            if first != second:
                alias[second] = first
    return [name_of(attempt.category) for attempt in attempts]


def _held_out(environments: set[str], fraction: float, seed: int) -> set[str]:
    shuffled = sorted(environments, key=lambda name: hashlib.sha256(ascii((seed, name)).encode()).digest())
    wanted = max(1, round(fraction * len(shuffled))) if fraction else 0
    return set(shuffled[: min(wanted, len(shuffled) - 1)])


def _row(
    attempt: Attempt, environment: str, arguments_as_text: bool, default_tools: Callable[[], object]
) -> dict[str, Any]:
    tools = attempt.folder / "tools.json"
    return {
        "messages": _chat_messages(attempt.steps(), arguments_as_text),
        "tools": read_json(tools) if tools.exists() else default_tools(),
        "task": attempt.task,
        "environment": environment,
        "generator": attempt.generator,
        "difficulty": attempt.difficulty,
        "source": _source(attempt),
        "model": attempt.model,
        "reward": float(attempt.outcome == "pass"),
        "format": _FORMAT,
    }


def _default_tools() -> object:
    """MCPMark's own results hold no schemas, so they come from the server itself."""
    with TemporaryDirectory() as empty, FilesystemServer() as server:
        server.open(Path(empty))
        return server.tools


def _chat_messages(steps: Sequence[Step], arguments_as_text: bool) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": SYSTEM_PROMPT}]
    tool_of_call: dict[str, str] = {}

    def assistant_turn() -> dict[str, Any]:
        if messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": ""})
        return messages[-1]

    for step in steps:
        match step:
            case Instruction(text):
                messages.append({"role": "user", "content": text})
            case Thought(text):
                turn = assistant_turn()
                turn["content"] += f"\n{text}" if turn["content"] else text
            case ToolCall(call_id, name, text):
                tool_of_call[call_id] = name
                function = {
                    "name": name,
                    "arguments": text if arguments_as_text else arguments_of(step) or {},
                }
                tool_call = {"id": call_id, "type": "function", "function": function}
                assistant_turn().setdefault("tool_calls", []).append(tool_call)
            case ToolResult(call_id, raw):
                name = tool_of_call.get(call_id, "")
                messages.append({"role": "tool", "tool_call_id": call_id, "name": name, "content": raw})
    return messages
