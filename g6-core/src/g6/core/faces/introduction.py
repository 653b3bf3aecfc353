"""What an agent reads before its first call: the jobs that the installed components do, and how to ask."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from g6.core.kernel.blocks import Component
from g6.core.kernel.ops import Op

# With the tools' schemas, this keeps the introduction within 1,500 tokens however much is installed.
_MOST_JOB_CHARACTERS = 1900
_LONGEST_JOB = 100
_ADVICE = (
    "Prefer it to editing text or trusting code by eye: it says what it checked, or refuses with a code "
    "and what to do next. A dry run is not a pass."
)


@dataclass(frozen=True)
class Introduction:
    instructions: str
    tool_notes: dict[str, str]
    """What to add to a tool's description, by the tool's name. Some hosts show no instructions."""


@dataclass(frozen=True)
class _Job:
    words: str
    call: str
    tool: str

    @property
    def line(self) -> str:
        return f"\n- {self.words}: {self.call}"


def introduce(components: Iterable[Component]) -> Introduction:
    """Declared jobs come first, then the summaries of the components that declare none."""
    installed = list(components)
    declared = [_job_of(each, op) for each in installed for op in each.known_ops.values() if op.job]
    others = [
        _Job(_short(each.summary), each.name, "g6_find")
        for each in installed
        if not any(op.job for op in each.known_ops.values())
    ]
    jobs = list(_within_budget(declared, others))
    listed = "; ".join(job.words for job in jobs if job.tool != "g6_find" or not declared)
    notes = {
        tool: "".join(job.line for job in jobs if job.tool == tool)
        for tool in ("g6_read", "g6_invoke", "g6_find")
    }
    if notes["g6_find"]:
        notes["g6_find"] = " Also installed:" + notes["g6_find"]
    return Introduction(
        f"Use G6 to: {listed}. {_ADVICE}" if listed else "G6 has no component installed.", notes
    )


def _job_of(component: Component, op: Op) -> _Job:
    required = op.parameters.schema.get("required", ()) if op.parameters else ()
    usual = op.job_args or ", ".join(required)
    tool = "g6_read" if op.effect == "read" else "g6_invoke"
    return _Job(_short(op.job), f"{component.name} {op.name}({usual})", tool)


def _within_budget(declared: list[_Job], others: list[_Job]) -> Iterator[_Job]:
    room = _MOST_JOB_CHARACTERS
    for job in (*declared, *others):
        # The instructions repeat the words of a declared job.
        cost = len(job.line) + (len(job.words) if job in declared or not declared else 0)
        if cost <= room:
            room -= cost
            yield job


def _short(text: str) -> str:
    return " ".join(text.split()).partition(". ")[0].rstrip(".")[:_LONGEST_JOB]
