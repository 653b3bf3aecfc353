"""The frame of a description: varied in its words, and always stating the shared judge's rules."""

from collections.abc import Iterable, Sequence
from random import Random

from synth.services.filesystem.generator import Spec

__all__ = ["describe", "listed"]

_LEADS = (
    "Use the filesystem tools for this task.",
    "Do the following with the filesystem tools.",
    "You have filesystem tools and one folder to work in.",
    "This job is done entirely with the filesystem tools.",
)
_STEP_HEADINGS = ("What to do", "Steps", "Your task", "Instructions")
_RULE_HEADINGS = ("Ground rules", "How the result is checked", "Constraints", "Before you finish")
_PATHS = (
    "Paths are relative to the folder you have access to and use `/`. Names are case-sensitive.",
    "Every path is case-sensitive, uses `/`, and starts from the folder that your tools can reach.",
)
_INPUTS = (
    "Every existing file must keep its exact bytes and, unless a step above moves it, its path.",
    "Don't edit or remove any existing file, and move one only where a step above says to.",
)
_STRAYS = (
    "Create no file, folder or link beyond those asked for: a stray one fails the task.",
    "Any file, folder or link that was not asked for, even a scratch one, makes the result wrong.",
)
_FOLDERS = "Existing folders stay where they are. One that your moves leave empty may remain."
_TEXT = (
    "Write UTF-8 text with no byte-order mark, holding exactly what is described: no extra headings, "
    "blank lines or spaces. Lines may end in LF or CRLF, and one final newline is optional."
)


def describe(
    spec: Spec, titles: Sequence[str], openings: Sequence[str], steps: Iterable[str], *, writes: bool = True
) -> str:
    """Markdown with one of the titles, one of the openings, every non-empty step and the ground rules."""
    rng = Random(spec["voice"])
    numbered = rng.random() < 0.6
    items = []
    for number, step in enumerate(filter(None, steps), 1):
        marker = f"{number}. " if numbered else "- "
        items.append(marker + step.replace("\n", "\n" + " " * len(marker)))
    rules = [
        rng.choice(_PATHS),
        rng.choice(_INPUTS),
        _FOLDERS,
        rng.choice(_STRAYS),
        *([_TEXT] if writes else []),
    ]
    parts = [
        f"# {rng.choice(titles)}",
        f"{rng.choice(_LEADS)} {rng.choice(openings)}",
        f"## {rng.choice(_STEP_HEADINGS)}",
        "\n".join(items),
        f"## {rng.choice(_RULE_HEADINGS)}",
        "\n".join(f"- {rule}" for rule in rules),
    ]
    return "\n\n".join(parts) + "\n"


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """The names as code, in a phrase: `a`, `b` and `c`."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
