"""Saved attempts as chat-format rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from g6.core import Call, Refusal
from g6.core.files import read_json
from synth.evaluation.codes import NO_RESULTS
from synth.evaluation.results import Attempt
from synth.evaluation.trajectory import Step, ToolResult
from synth.exporting.chat import ChatStyle, chat_messages, relocated
from synth.exporting.dataset import Export, Row, characters_in, write_dataset
from synth.exporting.holdout import Traits
from synth.exporting.splits import Origin, Splitter, held_out_in
from synth.exporting.templates import ChatTemplate
from synth.service.registry import installed_services

_FORMAT = 1


@dataclass(frozen=True)
class Selection:
    source: str = "all"
    include_failed: bool = False

    def reason_to_leave_out(self, attempt: Attempt) -> str | None:
        if self.source not in ("all", _source(attempt)):
            return "of another source"
        if attempt.outcome == "unscored":
            return "unscored"
        return "failed" if attempt.outcome == "fail" and not self.include_failed else None


def export_attempts(
    attempts: Sequence[Attempt],
    folder: Path,
    *,
    selection: Selection,
    splitter: Splitter,
    style: ChatStyle,
    workdir: str | None,
    template: ChatTemplate | None,
    call: Call,
) -> Export:
    schemas_of = cache(_tool_schemas)

    def reason_to_leave_out(attempt: Attempt) -> str | None:
        if reason := selection.reason_to_leave_out(attempt):
            return reason
        has_schemas = (attempt.folder / "tools.json").exists() or schemas_of(attempt.meta.mcp)
        return None if has_schemas else "without tool schemas"

    reasons = list(map(reason_to_leave_out, attempts))
    chosen = [attempt for attempt, reason in zip(attempts, reasons, strict=True) if reason is None]
    left_out = Counter(reason for reason in reasons if reason)
    if not chosen:
        found = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
        hint = "Add --include-failed to export failures too." if "failed" in left_out else None
        raise Refusal(NO_RESULTS, f"There is nothing to export: the attempts are {found}.", next=hint)
    placements = splitter.place([_origin(attempt) for attempt in chosen])

    def rows() -> Iterator[Row]:
        for done, (attempt, placement) in enumerate(zip(chosen, placements, strict=True)):
            call.progress(done, len(chosen))
            steps = attempt.steps()
            if workdir and (root := _working_folder(attempt, steps)):
                steps = relocated(steps, root, workdir)
            saved_tools = attempt.folder / "tools.json"
            tools = read_json(saved_tools) if saved_tools.exists() else schemas_of(attempt.meta.mcp)
            messages = chat_messages(steps, style)
            if template:
                template.require_whole(steps, tools, style, attempt.task)
            fields = {
                "messages": messages,
                "tools": tools,
                "task": attempt.task,
                "environment": placement.environment,
                "generator": attempt.generator,
                "difficulty": attempt.difficulty,
                "source": _source(attempt),
                "model": attempt.model,
                "reward": float(attempt.outcome == "pass"),
                "format": _FORMAT,
            }
            yield Row(
                placement.split, fields, (template.length if template else characters_in)(messages, tools)
            )

    return write_dataset(
        rows(),
        folder,
        template.unit if template else "characters",
        rows_are="trajectories",
        left_out=left_out,
        held_out=held_out_in(placements),
        checked_with=template.source if template else None,
    )


def _source(attempt: Attempt) -> str:
    return "scripted" if attempt.scripted else "model"


def _origin(attempt: Attempt) -> Origin:
    state = attempt.meta.synth.environment_sha256 if attempt.meta.synth else None
    return Origin(attempt.category, state, Traits(attempt.generator, attempt.difficulty, attempt.structure))


def _working_folder(attempt: Attempt, steps: Sequence[Step]) -> str | None:
    """The attempt's private folder. Where it was not recorded, the server's own answer names it."""
    if attempt.meta.synth and attempt.meta.synth.root:
        return attempt.meta.synth.root
    for step in steps:
        if isinstance(step, ToolResult):
            match step.text.splitlines():
                case ["Allowed directories:", root]:
                    return root
    return None


def _tool_schemas(service: str) -> object:
    """MCPMark's own results hold no schemas, so they come from the server itself."""
    installed = installed_services().get(service)
    return installed and installed.tool_schemas()
