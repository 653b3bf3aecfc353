"""A component's guide as a `SKILL.md`, and its ops as Markdown reference."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from g6.core.kernel import codes
from g6.core.kernel.blocks import Component
from g6.core.kernel.files import write_atomically
from g6.core.kernel.ops import Op
from g6.core.kernel.results import Refusal
from g6.core.kernel.schemas import field_rows

# The Agent Skills format's limits.
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024


def export_skills(components: Iterable[Component], folder: Path, force: bool) -> list[Path]:
    skills = {folder / skill_name(each) / "SKILL.md": skill_text(each).encode() for each in components}
    differing = [str(path) for path, text in skills.items() if path.exists() and path.read_bytes() != text]
    if differing and not force:
        message = f"These differ from what would be written: {', '.join(differing)}."
        raise Refusal(codes.DESTINATION_NOT_EMPTY, message, "Pass `--force` to replace them.")
    for path, text in skills.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)
    return list(skills)


def skill_name(component: Component) -> str:
    return re.sub(r"[_-]+", "-", f"g6-{component.name}".lower())[:_LONGEST_NAME].strip("-")


def skill_text(component: Component) -> str:
    description = " ".join([component.summary, *(op.purpose for op in component.known_ops.values())])
    # A JSON string is a YAML one too, whatever it holds.
    quoted = json.dumps(description[:_LONGEST_DESCRIPTION], ensure_ascii=False)
    parts = [f"---\nname: {skill_name(component)}\ndescription: {quoted}\n---", component.guide.strip()]
    if component.known_ops:
        parts += ["## Op reference", f'Call one with `g6_invoke("{component.name}", OP, ARGS)`.']
        parts += [op_reference(op.name, op) for op in component.known_ops.values()]
    return "\n\n".join(parts) + "\n"


def op_reference(title: str, op: Op) -> str:
    traits = [f"Effect: `{op.effect or 'undeclared'}`", f"cost: {op.cost}", op.maturity]
    parts = [
        f"### `{title}`",
        op.purpose,
        "; ".join([*traits, "**sensitive**"] if op.sensitive else traits) + ".",
    ]
    if rows := field_rows(op.parameters.schema if op.parameters else {}):
        named = [(f"`{row.name}`", *row[1:]) for row in rows]
        parts.append(markdown_table(["parameter", "type", "default", "meaning"], named))
    if rows := field_rows(op.output_schema() or {}):
        named_outputs = [(f"`{row.name}`", row.type, row.meaning) for row in rows]
        parts.append(markdown_table(["output", "type", "meaning"], named_outputs))
    if op.example is not None:
        parts.append(f"```json\n{json.dumps(op.example)}\n```")
    return "\n\n".join(parts)


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"

    return "\n".join([line(headers), "|---" * len(headers) + "|", *map(line, rows)])
